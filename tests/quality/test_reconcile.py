from datetime import timedelta

import pytest

from stdm.catalog import Layer
from stdm.common.errors import DataRefusedError
from stdm.lake.manifest import Verdict
from tests.dealing import END
from tests.quality.orgs import filled, findings, swapped
from tests.rows import step, turn
from tests.support import deliver, export

STEPS = [
    step(f"a{n}", "t", error="Timed out", span_id=f"s{n}", previous_step_id=f"p{n}")
    for n in range(200)
]


@pytest.fixture
def both(home, tmp_path):
    def deliver_both(mapped, days_later=5):
        dlo = export(tmp_path / "dlo", {"steps": STEPS}, layer=Layer.DLO)
        dmo = export(tmp_path / "dmo", {"steps": list(mapped)})
        return deliver(home, dlo, dmo, as_of=END + timedelta(days=days_later))

    return deliver_both


def test_over_one_row_in_a_hundred_missing_from_the_dmo_blocks(both):
    with pytest.raises(DataRefusedError, match="AiAgentInteractionStep lacks 3 of the 200 rows"):
        both(STEPS[3:])


def test_fewer_missing_rows_warn(both):
    assert findings(both(STEPS[2:])) == [("dlo_rows_in_dmo", Verdict.WARNED, 2)]


def test_rows_and_cells_missing_within_the_look_back_are_lag(both):
    lagging = [row | {"error": None} for row in STEPS[100:150]] + STEPS[150:]
    assert findings(both(lagging, days_later=3)) == []


@pytest.mark.parametrize("error", [None, "Something else"])
def test_a_value_that_the_mapping_lost_blocks_at_once(both, error):
    cause = "ssot__ErrorMessageText__c differs from .*errorMessageText__c in 200 of the 200"
    with pytest.raises(DataRefusedError, match=cause):
        both(map(filled(error=error), STEPS), days_later=0)


def test_values_that_feed_no_metric_warn(both):
    judged = both(map(swapped("span_id", "previous_step_id"), STEPS))
    assert findings(judged) == [("dlo_values_in_dmo", Verdict.WARNED, 200)] * 2


def test_no_dlo_export_is_reported_once_as_not_checked(give):
    (judged,) = give(interactions=[turn("t", "s")], steps=STEPS[:1])
    (told,) = judged.messages(Verdict.NOT_CHECKED)
    assert told.startswith("No DLO export")
