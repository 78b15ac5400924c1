import pytest

from scripts import dbt_metrics
from stdm.common import duck
from stdm.common.errors import StdmError
from stdm.metrics import BANDS, declarations


def test_what_is_generated_from_the_declarations_is_current():
    stale = [p.name for p, text in dbt_metrics.render().items() if p.read_text("utf-8") != text]
    assert stale == [], "Run `make generate`."


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("denominator: user_turn_count", "denominator: users", "response_rate: nothing is named"),
        ("count_distinct: user_id", "count_distict: user_id", "unknown field `count_distict`"),
        (
            "denominator: user_turn_count",
            "denominator: error_rate",
            "must each be a count or a sum",
        ),
        ("      turn_count:", "      session_count:", "another fact has a metric of that name"),
    ],
)
def test_a_wrong_entry_is_named(old, new, message):
    with pytest.raises(StdmError, match=message):
        declarations.read(declarations.PATH.read_text("utf-8").replace(old, new).encode())


def test_a_band_includes_its_start_and_the_last_is_open():
    waits = "unnest([0, 999, 1000, 19999, 600000, null]) as waits (ttfr_ms)"
    with duck.connect() as con:
        found = duck.values(con, f"select {BANDS['ttfr_band'].sql()} from {waits}")
    assert found == ["0-1 s", "0-1 s", "1-2 s", "10-20 s", "20+ s", None]
