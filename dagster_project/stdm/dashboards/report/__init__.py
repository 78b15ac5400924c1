"""The report: the boards as one HTML file that needs no server and no network."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path

from stdm.common import atomic, duck
from stdm.common.errors import UsageError
from stdm.dashboards.boards.definitions import BOARDS, PIPELINE
from stdm.dashboards.boards.parts import ABOUT, CREDITS
from stdm.dashboards.report import draw
from stdm.dashboards.report.query import Period, Row, View, read, status
from stdm.home import Home
from stdm.metrics import METRICS, Fact, Filter, budget, measure
from stdm.metrics.query import parse_period
from stdm.warehouse import reader

# With the rows of a table, these two bound the file's size.
RECENT_DAYS = 14
MOST_AGENTS = 10

_OF_TRAFFIC = [board for board in BOARDS if board is not PIPELINE]
_ACTIVITY = [METRICS["session_count"], METRICS["turn_count"]]
_DATED_NAME = re.compile(
    r"(?P<days>[\d-]{10}_[\d-]{10}|\d{4}-(?:0[1-9]|1[0-2]))(?:-(?P<agent>.+?))?(?P<test>\.test)?\.html"
)
_DAYS = Fact("days", "agg_agent_daily", "metric_date", where="is_test is not null")


def refresh(home: Home) -> Path:
    """Replace `report.html` with the newest days."""
    atomic.write(home.report, draw.page(recent(home)))
    return home.report


def write_dated(
    home: Home, days: Period | None, agent: str | None, *, is_test: bool = False
) -> Path:
    """Write a page for management into `reports/`."""
    page = dated(home, days, agent, is_test=is_test)
    days = Period(*page.dated or ())
    name = f"{days.first:%Y-%m}" if days.is_month else f"{days.first}_{days.last}"
    name += (f"-{_file_name(agent)}" if agent else "") + (".test" if is_test else "")
    home.monthly_reports.mkdir(exist_ok=True)
    atomic.write(path := home.monthly_reports / f"{name}.html", draw.page(page))
    return path


def write_again(home: Home, page: Path) -> bool:
    """Gives whether its name is one that `write_dated` makes."""
    if page.parent != home.monthly_reports or not (name := _DATED_NAME.fullmatch(page.name)):
        return False
    days = Period(*parse_period(name["days"].replace("_", "..")))
    write_dated(home, days, name["agent"], is_test=bool(name["test"]))
    return True


def recent(home: Home) -> draw.Page:
    """Live and test traffic each end at their own newest day."""
    zone = home.settings.time_zone
    with _open(home) as (con, as_of):
        views = []
        for is_test, history in histories(con, as_of, None).items():
            days = Period.ending(history.last, RECENT_DAYS)
            before = days.previous.within(history)
            whole = View(Filter(period=days.within(history), is_test=is_test), before)
            agents = _busiest_agents(con, replace(whole.where, period=whole.both))
            views += [whole, *(View(replace(whole.where, agent=each), before) for each in agents)]
        if views:
            read(con, _OF_TRAFFIC, views, zone)
        if pipeline := recent_deliveries(con):
            read(con, [PIPELINE], [pipeline], zone)
        about = duck.scalar(con, ABOUT.select())
        return draw.Page(as_of, zone, views, status(con, home), about, pipeline)


def dated(home: Home, days: Period | None, agent: str | None, *, is_test: bool) -> draw.Page:
    """Live traffic, unless the days have none or `is_test`. They default to the newest month."""
    whose = f" of the agent {agent!r}" if agent else ""
    sessions, zone = "test sessions" if is_test else "sessions", home.settings.time_zone
    with _open(home) as (con, as_of):
        own = {k: span for k, span in histories(con, as_of, agent).items() if k or not is_test}
        if not own:
            raise UsageError(
                f"There are no dated {sessions}{whose}. "
                '`stdm sql "from dim_agents"` lists the agents.'
            )
        days = days or Period.month_of(next(iter(own.values())).last)
        # The org's dates, not the agent's: the days after an agent stopped count too.
        for traffic, history in histories(con, as_of, None).items():
            where = Filter(agent, period=days.within(history), is_test=traffic)
            if traffic in own and where.period and any(measure(con, _ACTIVITY, where).values()):
                view = View(where, days.previous.within(history), is_summary=True)
                read(con, _OF_TRAFFIC, [view], zone)
                filling = view.filling or history.last
                view.rows[CREDITS.title] = [_credits(con, home, days, agent, filling)]
                # The present state bears only on a page whose days are not over.
                state = status(con, home) if days.last >= history.last else None
                return draw.Page(as_of, zone, [view], state, dated=days)
    first, last = min(h.first for h in own.values()), max(h.last for h in own.values())
    raise UsageError(
        f"There are no {sessions}{whose} in {days}. The data runs from {first} to {last}."
    )


def _credits(
    con: duck.Connection, home: Home, days: Period, agent: str | None, filling: date
) -> Row:
    """Of a dated page's own days and agent, where the boards have the newest month."""
    if days.is_month and not agent:
        limit = home.settings.cost.monthly_credit_budget
        columns = budget.outlook(con, filling, limit, days.first).columns
    else:
        note = "Only a whole month of all agents is set against the budget."
        columns = budget.usage(con, days, agent).columns(str(days), note)
    return {field.label: columns[field.sql] for field in CREDITS.fields}


@contextmanager
def _open(home: Home) -> Iterator[tuple[duck.Connection, datetime]]:
    with reader.marts(home) as con:
        if (build := reader.published(home)) is None:
            raise UsageError(f"{home.warehouse} has no record of its build. Run `stdm rebuild`.")
        yield con, build.as_of


def histories(con: duck.Connection, as_of: datetime, agent: str | None) -> dict[bool, Period]:
    """The dates that each kind of traffic spans, by `is_test`, live first."""
    # A row dated in the future must not carry the period off. A day ahead covers every time zone.
    past = f"metric_date <= date '{as_of.date() + timedelta(1)}'"
    spans = con.execute(f"""
        select
            is_test,
            min(metric_date),
            coalesce(max(metric_date) filter ({past}), max(metric_date))
        from agg_agent_daily where {Filter(agent, is_test=None).sql(_DAYS)} group by 1 order by 1
    """)
    return {is_test: Period(first, last) for is_test, first, last in spans.fetchall()}


def _busiest_agents(con: duck.Connection, where: Filter) -> list[str]:
    return duck.values(
        con,
        f"select agent_name from agg_agent_daily where agent_name <> '' and {where.sql(_DAYS)} "
        f"group by 1 order by sum(session_count) desc, 1 limit {MOST_AGENTS}",
    )


def recent_deliveries(con: duck.Connection) -> View | None:
    """Up to the newest delivery, and back to the oldest that is still held."""
    [(first, last)] = con.execute(f"""
        select min(day) filter (is_recent or status = 'held'), max(day)
        from (
            select status, landed_at::date as day,
                day > max(day) over () - {RECENT_DAYS} as is_recent
            from log_deliveries
        )
    """).fetchall()
    return View(Filter(period=(first, last))) if last else None


def _file_name(agent: str) -> str:
    """An API name as it is. Any other loses its odd characters, and is told apart by a hash."""
    safe = re.sub(r"[^A-Za-z0-9_]+", "-", agent).strip("-")[:80]
    return safe if safe == agent else f"{safe}-{hashlib.sha256(agent.encode()).hexdigest()[:6]}"
