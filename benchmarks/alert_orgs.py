"""False and caught alerts on generated orgs.

    python -m benchmarks.alert_orgs calm SESSIONS_PER_DAY SEEDS
    python -m benchmarks.alert_orgs planted SESSIONS_PER_DAY SEEDS

A generated session depends on no other, nor on its date. So one pool of sessions is planned, and
each seed deals from it to the generator's own arrival times.
"""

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
from stdm.home.settings import Settings
from stdm.sample import Recipe, traffic

END = datetime(2026, 10, 8, tzinfo=UTC)
POOL = 50_000
_LIVE_SHARE = 0.93
_ONE_AGENT = "agent_name = 'Service_Agent'"
# No new pattern comes with the errors, so only the rate can give them away.
_TRIPLE = """
    update turns set error_count = 1 from (
        select agent_name as agent, avg(least(error_count, 1)) as rate
        from pool_turns where step_count > 0 group by all
    ) where agent = agent_name and step_count > 0
    and hash(session_id, started_at) % 1000000 < 2e6 * rate / (1 - rate)"""
_DOUBLE = "update turns set ttfr_ms = 2 * ttfr_ms where true"
FAULTS = {
    "errors tripled, all agents": ("error_rate", _TRIPLE),
    "errors tripled, largest agent": ("error_rate", f"{_TRIPLE} and {_ONE_AGENT}"),
    "TTFR doubled, all agents": ("ttfr", _DOUBLE),
    "TTFR doubled, largest agent": ("ttfr", f"{_DOUBLE} and {_ONE_AGENT}"),
}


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


def planted(con: duck.Connection, sessions_per_day: int, seeds: int) -> None:
    """The bad day takes each weekday in turn, and is judged at 05:00 the next morning."""
    caught = {name: Counter[bool]() for name in FAULTS}
    for seed in range(seeds):
        day = END - timedelta(days=seed % 7)
        morning = day + timedelta(hours=29)
        deal(con, Recipe(sessions_per_day, 30, morning, seed))
        for name, (rule, update) in FAULTS.items():
            con.begin()
            con.execute(f"{update} and cast(started_at as date) = date '{day.date()}'")
            alert_marts.fill(con)
            episodes = judge(con, Settings(), morning, day).episodes
            caught[name][day.weekday() >= 5] += any(each.key.rule == rule for each in episodes)
            con.rollback()
    weekends = sum((END - timedelta(days=seed % 7)).weekday() >= 5 for seed in range(seeds))
    for name, count in caught.items():
        print(f"{name}: {count.total()} of {seeds}; at weekends {count[True]} of {weekends}")


if __name__ == "__main__":
    {"calm": calm, "planted": planted}[sys.argv[1]](pool(), int(sys.argv[2]), int(sys.argv[3]))
