"""The rows of boards' charts under a filter. It knows nothing of how they are drawn."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from stdm.common import duck
from stdm.dashboards.boards import Board, Chart, Field, Kind
from stdm.dashboards.boards.datasets import COVERED, SESSIONS, STATUS
from stdm.dashboards.boards.model import measure
from stdm.dashboards.boards.parts import DATE, INCIDENTS, TOP
from stdm.home import Home, last_run
from stdm.metrics import METRICS, Fact, Filter, Need

Row = dict[str, Any]
"""By its fields' labels. A tile has a row for each period, told apart by `is_current`."""

MOST_ROWS = 8

_FRACTIONS = sorted({str(each.rank / 100) for each in METRICS.values() if each.percentile})
_RECORDED = replace(INCIDENTS.dataset, template="from {fct_incidents}")
"""Without the row that stands in for none."""
_COVERAGE = Chart(
    "Coverage",
    Kind.LINES,
    SESSIONS,
    (DATE,),
    (
        measure("session_count"),
        *(Field(need.reason, f"count(case when {need.lacking} then 1 end)") for need in COVERED),
    ),
)


class Period(NamedTuple):
    first: date
    last: date

    def __str__(self) -> str:
        first, last = self
        start = f"{first.day} {first:%b}" + (f" {first.year}" if first.year != last.year else "")
        end = f"{last.day} {last:%b %Y}"
        return end if first == last else f"{start} to {end}"

    @classmethod
    def month_of(cls, day: date) -> "Period":
        first = day.replace(day=1)
        return cls(first, (first + timedelta(31)).replace(day=1) - timedelta(1))

    @classmethod
    def ending(cls, last: date, days: int) -> "Period":
        return cls(last - timedelta(days - 1), last)

    def within(self, other: "Period") -> "Period | None":
        first, last = max(self.first, other.first), min(self.last, other.last)
        return Period(first, last) if first <= last else None

    @property
    def is_month(self) -> bool:
        return self == Period.month_of(self.first)

    @property
    def previous(self) -> "Period":
        """The month before a month, or else as many days."""
        eve = self.first - timedelta(1)
        return Period.month_of(eve) if self.is_month else Period.ending(eve, len(self.days))

    @property
    def days(self) -> list[date]:
        return [self.first + timedelta(n) for n in range((self.last - self.first).days + 1)]


class Status(NamedTuple):
    """Whether all is well, as it was read."""

    line: str
    is_well: bool = False
    stale_at: datetime | None = None
    """In UTC. A page that is read after this shows `line_if_stale`."""
    line_if_stale: str = ""
    newest_date: date | None = None


@dataclass
class View:
    """One choice of the filters, and what `read` found under it."""

    where: Filter
    """It must have a period."""
    before: Period | None = None
    """The days that tiles compare with, and that trends also show."""
    is_summary: bool = False
    """For management: fewer charts, and only the agents' incidents of the period."""
    rows: dict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))
    """By the chart's title."""
    filling: date | None = None
    """The data's last day, whose rows may not all have arrived."""
    most_rows: int = MOST_ROWS
    """Of a table. Views that are read together take the first one's."""
    zone: str = "UTC"
    """That of its rows' times."""

    @property
    def current(self) -> Period:
        return Period(*self.where.period or ())

    @property
    def both(self) -> Period:
        return Period((self.before or self.current).first, self.current.last)

    @property
    def scale(self) -> float:
        """What an earlier total is multiplied by, so that more days do not read as growth.

        Two whole months are compared as they are, as their readers would.
        """
        if not self.before or (self.current.is_month and self.before.is_month):
            return 1
        return len(self.current.days) / len(self.before.days)

    def charts(self, board: Board) -> list[Chart]:
        """Without the top rows, which no filter applies to and a page shows once."""
        charts = (each for each in board.charts if (each,) not in TOP and not each.is_bi_only)
        return [each for each in charts if each.is_summary or not self.is_summary]

    @cached_property
    def gaps(self) -> dict[Need, str]:
        """The data that the period lacks, wholly or in part, in the words of "About this data"."""
        days = [row for row in self.rows[_COVERAGE.title] if row["Date"] >= self.current.first]
        found = {}
        for need in COVERED:
            if need.is_core:
                lacking, whole = (sum(day[n] for day in days) for n in (need.reason, "Sessions"))
                extent = f" for {lacking:,} of {whole:,} sessions"
            else:
                lacking, whole = sum(day[need.reason] == day["Sessions"] for day in days), len(days)
                extent = f" on {lacking} of {whole} days"
            if lacking:
                found[need] = f"{need.reason}{extent if lacking < whole else ''}."
        return found


def status(con: duck.Connection, home: Home) -> Status:
    """The warehouse's own line, with a later run that could not record how it went."""
    if not _has_status(con):
        return Status("Unknown: this warehouse has no record of the pipeline. Use stdm run.")
    recorded, run = "log_status", last_run.load(home)
    if run and run.outcome != "published":
        started_at = duck.timestamp(run.started_at)
        # The run that writes the report has recorded its outcome, and is not yet finished.
        is_news = (
            "true"
            if run.outcome != "unfinished"
            else f"run_started_at is distinct from {started_at}"
        )
        recorded = f"""(
            select * replace (
                {started_at} as run_started_at,
                if({is_news}, '{run.outcome}', run_outcome) as run_outcome
            ) from log_status
        )"""
    query = replace(STATUS, template=STATUS.template.replace("{log_status}", recorded)).sql()
    return Status(**duck.records(con, query)[0])


def _has_status(con: duck.Connection) -> bool:
    """One that an earlier release built has none until its next run."""
    return "log_status" in duck.values(con, "show tables")


def read(con: duck.Connection, boards: Iterable[Board], views: Sequence[View], zone: str) -> None:
    """Give each view the rows of these boards, in one query for all charts of one shape.

    A row of the facts may be in one view that names an agent, and in one that does not.
    """
    charts = {chart.title: chart for board in boards for chart in views[0].charts(board)}
    if any(chart.dataset.fact and chart.dataset.fact.has_traffic for chart in charts.values()):
        charts[_COVERAGE.title] = _COVERAGE
        _read_incidents(con, views, zone)
        filling = (
            duck.scalar(con, "select newest_date from log_status") if _has_status(con) else None
        )
        for view in views:
            view.filling = filling
    for each in (chart for chart in charts.values() if not chart.dataset.filters):
        _read_unfiltered(con, each, views)
    alike: dict[object, list[Chart]] = defaultdict(list)
    for each in charts.values():
        shape = each.dataset, each.dimensions, each.where, each.order, _looks_back(each)
        alike[shape].append(each.with_percentiles(_from_one_sort))
    for first, *others in alike.values():
        if fact := (first.dataset.compares or first.dataset).fact:
            cells = list(dict.fromkeys(f.sql for each in (first, *others) for f in each.fields))
            found = con.execute(_select(first, fact, cells, views)).fetchall()
            for each in (first, *others):
                places = {f.label: 2 + cells.index(f.sql) for f in each.fields} | {"is_current": 1}
                for row in found:
                    local = {label: _in_zone(row[at], zone) for label, at in places.items()}
                    views[row[0]].rows[each.title].append(local)
    for view in views:
        view.zone = zone


def _in_zone(cell: Any, zone: str) -> Any:
    """The marts' times are in UTC."""
    is_time = isinstance(cell, datetime)
    return cell.replace(tzinfo=UTC).astimezone(ZoneInfo(zone)) if is_time else cell


def _read_unfiltered(con: duck.Connection, chart: Chart, views: Sequence[View]) -> None:
    if "log_status" in chart.dataset.tables and not _has_status(con):
        return
    rows = [row | {"is_current": True} for row in duck.records(con, chart.select())]
    for view in views:
        view.rows[chart.title] = rows


def _looks_back(chart: Chart) -> bool:
    return chart.kind in (Kind.NUMBER, Kind.LINES, Kind.STACK) or bool(chart.dataset.compares)


def _from_one_sort(value: str, fraction: str) -> str:
    """DuckDB works out a repeated aggregate once, so all percentiles of a value cost one."""
    return f"quantile_cont({value}, [{', '.join(_FRACTIONS)}])[{_FRACTIONS.index(fraction) + 1}]"


def _select(chart: Chart, fact: Fact, cells: list[str], views: Sequence[View]) -> str:
    """Each row starts with its view's number, and whether it is of the current period."""
    filters = [replace(v.where, period=v.both) if _looks_back(chart) else v.where for v in views]
    cases = defaultdict(list)
    for number, where in enumerate(filters):
        cases[where.agent is None].append(f"when {where.sql(fact)} then {number}")
    numbers = ", ".join(f"case {' '.join(whens)} end" for whens in cases.values())
    # A condition that DuckDB can skip old blocks of rows by.
    scanned = " or ".join(dict.fromkeys(f"({replace(w, agent=None).sql(fact)})" for w in filters))
    starts = ", ".join(f"date '{view.current.first}'" for view in views)
    rows = f"""
        select
            *,
            metric_date >= [{starts}][view + 1] as is_current,
            {[view.scale for view in views]}[view + 1] as scale
        from (
            select *, unnest([{numbers}]) as view
            from ({(chart.dataset.compares or chart.dataset).sql()})
            where ({scanned}) and ({chart.where or "true"})
        )
    """
    period = ["is_current"] if chart.kind is Kind.NUMBER else []
    groups = ", ".join(["view", *period, *(each.sql for each in chart.dimensions)])
    rank = f"row_number() over (partition by view order by {chart.ordering})"
    clauses = {
        "select": ", ".join(["view", *(period or ["true"]), *cells]),
        "from": f"({rows}) where view is not null",
        "group by": chart.measures and groups,
        "qualify": chart.limit and f"{rank} <= {views[0].most_rows}",
        "order by": chart.ordering,
    }
    return "\n".join(f"{keyword} {body}" for keyword, body in clauses.items() if body)


def _read_incidents(con: duck.Connection, views: Sequence[View], zone: str) -> None:
    """Those that are open or touch the trends, the oldest first."""
    # A day early covers every time zone.
    since = min(view.both.first for view in views) - timedelta(1)
    listed = replace(INCIDENTS, dataset=_RECORDED, limit=None)
    query = listed.select(f"status = 'open' or last_at >= date '{since}'")
    found = duck.records(con, query)
    for row in found:
        for name, label in (("began", "Since (UTC)"), ("seen", "Last seen (UTC)")):
            row[name] = _in_zone(row[label], zone)
    found.sort(key=lambda row: row["Status"] != "open")
    for view in views:
        kept = [row for row in found if _belongs(row, view)][: view.most_rows]
        view.rows[INCIDENTS.title] = sorted(kept, key=lambda row: row["began"])


def _belongs(incident: Row, view: View) -> bool:
    """One with no agent is the pipeline's own. Alerts leave test traffic out."""
    agent, is_open = incident["Agent"], incident["Status"] == "open"
    if agent and (view.where.is_test or view.where.agent not in (None, agent)):
        return False
    began, seen = incident["began"].date(), incident["seen"].date()
    if view.is_summary:
        return bool(agent and began <= view.current.last and seen >= view.current.first)
    if began > view.current.last:
        return bool(is_open)
    return bool(is_open or seen >= view.both.first)
