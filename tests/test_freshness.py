from datetime import datetime, timedelta

from stdm.lake import freshness, upkeep
from stdm.lake.store import Lake
from tests.support import deliver, export
from tests.traces.made_up import START, exchange, save

NOW = START + timedelta(days=21)


def stale(lake: Lake, now: datetime) -> list[str]:
    return [each.table.name for each in freshness.by_table(lake, now) if each.is_stale]


def test_a_home_of_traces_alone_is_never_stale(home, tmp_path):
    deliver(home, save(tmp_path / "turn.json", exchange()))

    assert stale(Lake.open(home), NOW) == []


def test_traces_hide_no_dead_feed_even_once_compacted(home, tmp_path):
    old = {
        "interaction_id": "t",
        "session_id": "s",
        "started_at": START,
        "interaction_type": "TURN",
    }
    deliver(home, export(tmp_path / "org", {"interactions": [old | {"topic": "Billing"}]}))
    for number in range(4):
        trace = exchange(plan=f"plan-{number}", start=21 * 86_400_000)
        deliver(home, save(tmp_path / "turn.json", trace))
    lake = Lake.open(home)
    with home.lock(), lake.connect() as con:
        assert upkeep.compact(con, lake)

    assert stale(lake, NOW) == ["interactions"]
