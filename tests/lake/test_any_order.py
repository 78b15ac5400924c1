from contextlib import nullcontext

import pytest

from stdm.catalog import TABLES
from stdm.common.errors import DataRefusedError
from stdm.lake.store import Lake
from tests.dealing import CORRECTED, END, deal_badly, small_org
from tests.support import deliver, lake_rows

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def org():
    return small_org(seed=5, sessions_per_day=6, days=2)


@pytest.mark.parametrize("seed", range(20))
def test_refusals_corrections_and_repeats_in_any_order_lose_nothing(home, org, tmp_path, seed):
    for folder, is_refused, ledger in deal_badly(org, tmp_path, seed, count=3):
        with pytest.raises(DataRefusedError) if is_refused else nullcontext():
            deliver(home, folder, as_of=END)
        assert len(Lake.open(home).manifest.held) == len(ledger.held)
        for name, corrected in CORRECTED.items():
            columns = (TABLES[name].key, *corrected)
            assert lake_rows(home, name, *columns) == ledger.expected(name, columns)
