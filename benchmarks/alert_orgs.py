"""False and caught alerts on generated orgs.

    python -m benchmarks.alert_orgs calm SESSIONS_PER_DAY SEEDS
    python -m benchmarks.alert_orgs planted SESSIONS_PER_DAY SEEDS
    python -m benchmarks.alert_orgs hourly SESSIONS_PER_DAY SEEDS

A generated session depends on no other, nor on its date. So one pool of sessions is planned, and
each seed deals from it to the generator's own arrival times.
"""

import itertools
import sys
import time
from collections import Counter
from datetime import UTC, datetime, timedelta

import numpy as np
import pyarrow as pa

from benchmarks import alert_marts
from stdm.alerts.detection import judge
from stdm.alerts.episode import Episode
from stdm.common import duck
from stdm.home.settings import Alerts, Settings
from stdm.sample import Recipe, traffic

END = datetime(2026, 10, 8, tzinfo=UTC)
POOL = 50_000
_LIVE_SHARE = 0.93
_LARGEST = "agent_name = 'Service_Agent'"
_HOUR = timedelta(hours=1)


def more_errors(times: int) -> str:
    """No new pattern comes with the errors, so only the rate can give them away."""
    return f"""
        update turns set error_count = 1 from (
            select agent_name as agent, avg(least(error_count, 1)) as rate
            from pool_turns where error_count is not null group by all
        ) where agent = agent_name and error_count is not null
        and hash(session_id, started_at) % 1000000 < {times - 1}e6 * rate / (1 - rate)"""


_SLOWER = "update turns set ttfr_ms = 2 * ttfr_ms where true"
# Which turns are spoilt, and at what hour their 24 hours begin.
FAULTS = {
    "all agents": ("true", 0),
    "largest agent": (_LARGEST, 0),
    "largest agent, from 18:00": (_LARGEST, 18),
}
_SPOILT = ("error_rate", "ttfr")
_ONLY_SPOILT = Settings(alerts=Alerts(off=("escalation_rate", "tokens", "traffic", "new_error")))


def pool() -> duck.Connection:
    con = duck.connect(config=duck.OFFLINE | {"threads": 1})
    sessions, turns = alert_marts.planned(Recipe(POOL // 28, 28, END))
    con.register("pool_sessions", sessions.append_column("pick", [range(len(sessions))]))
    con.register("pool_turns", turns)
    return con


def deal(con: duck.Connection, recipe: Recipe) -> None:
    starts = [each.at for day in traffic.days_of(recipe) for each in traffic.arrivals(recipe, day)]
    rng = np.random.default_rng(recipe.seed)
    live = np.array(starts)[rng.random(len(starts)) < _LIVE_SHARE]
    picks = rng.integers(duck.scalar(con, "select count(*) from pool_sessions"), size=len(live))
    con.register("dealt", pa.table({"id": range(len(live)), "ms": live, "pick": picks}))
    con.execute("""
        create or replace table sessions as
        select s.* replace (id as session_id, epoch_ms(ms) as started_at)
        from dealt join pool_sessions s using (pick);
        create or replace table turns as
        select t.* replace (
            id as session_id, epoch_ms(ms) + (t.started_at - s.started_at) as started_at
        )
        from dealt join pool_sessions s using (pick) join pool_turns t using (session_id)""")


def groups(episodes: list[Episode]) -> int:
    """An agent's episodes that overlap are one message."""
    until: dict[str, datetime] = {}
    count = 0
    for each in episodes:
        count += each.key.agent not in until or each.first_at > until[each.key.agent]
        until[each.key.agent] = max(each.until, until.get(each.key.agent, each.until))
    return count


def calm(con: duck.Connection, sessions_per_day: int, seeds: int) -> None:
    """From an org's first day, when its baseline is thinnest."""
    orgs, rules = Counter[int](), Counter[str]()
    for seed in range(seeds):
        recipe = Recipe(sessions_per_day, 90, END, seed)
        deal(con, recipe)
        alert_marts.fill(con)
        episodes = judge(con, Settings(), END, recipe.start).episodes
        orgs[groups(episodes)] += 1
        rules.update(each.key.rule for each in episodes)
    began = time.perf_counter()
    judge(con, Settings(), END, END - timedelta(days=3))
    print(f"{sessions_per_day} a day. Orgs by false alerts: {dict(sorted(orgs.items()))}")
    print(f"By rule: {dict(rules)}. Judging 3 days took {time.perf_counter() - began:.2f} s.")


def spoil(con: duck.Connection, error_times: int, turns: str) -> None:
    """Multiply these turns' errors and double their TTFR. Neither rule sees the other's fault."""
    for update in (more_errors(error_times), _SLOWER):
        con.execute(f"{update} and ({turns})")
    alert_marts.fill(con)


def during(start: datetime, hours: int) -> str:
    first, until = duck.timestamp(start), duck.timestamp(start + hours * _HOUR)
    return f"started_at >= {first} and started_at < {until}"


def fired(con: duck.Connection, as_of: datetime, since: datetime) -> set[str]:
    return {each.key.rule for each in judge(con, _ONLY_SPOILT, as_of, since).episodes}


def planted(con: duck.Connection, sessions_per_day: int, seeds: int) -> None:
    """The fault begins on each weekday in turn, lasts 24 hours, and is judged 5 hours after."""
    caught, at_weekends, weekends = Counter[tuple[str, str]](), Counter[tuple[str, str]](), 0
    for seed in range(seeds):
        day = END - timedelta(days=seed % 7)
        weekends += day.weekday() >= 5
        deal(con, Recipe(sessions_per_day, 31, day + 48 * _HOUR, seed))
        for name, (turns, hour) in FAULTS.items():
            start = day + hour * _HOUR
            con.begin()
            spoil(con, 3, f"{turns} and {during(start, 24)}")
            for rule in fired(con, start + 29 * _HOUR, start):
                caught[rule, name] += 1
                at_weekends[rule, name] += day.weekday() >= 5
            con.rollback()
    for key in itertools.product(_SPOILT, FAULTS):
        print(f"{key}: {caught[key]} of {seeds}; at weekends {at_weekends[key]} of {weekends}")


def hourly(con: duck.Connection, sessions_per_day: int, seeds: int) -> None:
    """Each org has 14 faults, 25 hours apart. In 12 orgs, one begins at every hour of the week."""
    told = Counter[str]()
    for seed in range(seeds):
        starts = [END + 25 * (14 * seed + n) * _HOUR for n in range(14)]
        deal(con, Recipe(sessions_per_day, 42, starts[-1] + 3 * _HOUR, seed))
        spoil(con, 5, " or ".join(during(start, 2) for start in starts))
        for start in starts:
            told.update(fired(con, start + 2 * _HOUR, start))
    for rule in _SPOILT:
        print(f"{rule}: {told[rule]} of {14 * seeds} told within 2 hours")


if __name__ == "__main__":
    run = {"calm": calm, "planted": planted, "hourly": hourly}[sys.argv[1]]
    run(pool(), int(sys.argv[2]), int(sys.argv[3]))
