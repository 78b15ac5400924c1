"""The state of a home, as `stdm status` shows it."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from stdm.alerts import agent_health, messages, names
from stdm.alerts.ledger import Ledger
from stdm.catalog import TABLES, Kind
from stdm.common import duck
from stdm.common.wording import count, minute
from stdm.home import Home, last_run
from stdm.ingest import holding
from stdm.lake import damage, freshness
from stdm.lake.manifest import ASIDE, Delivery, Source, Status, Verdict
from stdm.lake.store import Lake
from stdm.metrics import budget
from stdm.warehouse import reader

_MOST_ROWS_NAMED = 5
_DELIVERIES_SEARCHED = 20


class Item(NamedTuple):
    kind: str
    name: str
    state: str
    detail: str
    rows: int | None = None
    time: datetime | None = None


def survey(home: Home, now: datetime) -> list[Item]:
    lake = Lake.open(home)
    damage.check(lake)
    return [
        *_run(home),
        *_losses(lake),
        *_alerts(home, now),
        *_credits(home),
        *_pull(lake),
        *_tables(lake, now),
        *_gaps(lake),
        *_held(lake),
        *_checks(lake),
        *_set_aside(lake),
        *_impossible_times(lake),
        *_waiting(home),
        *_agents_and_rules(home, lake, now),
    ]


def _run(home: Home) -> Iterator[Item]:
    if run := last_run.load(home):
        note = "It is under way, or was killed." if run.outcome == "unfinished" else run.message
        if run.outcome == "refused" and not note.startswith("dbt: "):
            # The held delivery's own line gives the cause.
            note = note.splitlines()[-1]
        detail = f"Started {minute(run.started_at)}. {note}".strip()
        yield Item("run", "last", run.outcome, detail, time=run.started_at)


def _losses(lake: Lake) -> Iterator[Item]:
    for table, line in damage.describe(lake).items():
        yield Item("rows", table, "lost", f"{line} {damage.advice(lake)}")


def _alerts(home: Home, now: datetime) -> Iterator[Item]:
    ledger = Ledger.load(home)
    for incident in ledger.incidents:
        if incident.is_open:
            until = ledger.silenced_until(incident, now)
            detail = messages.line(incident) + (f" Silent until {minute(until)}." if until else "")
            state = "silenced" if until else "open"
            yield Item("alert", incident.id, state, detail, time=incident.first_at)
    for letter in ledger.outbox:
        message, left = letter.message, count(len(letter.receivers), "receiver")
        detail = f'"{message.title}" has yet to reach {left}. The next run will retry.'
        yield Item("message", message.incident_id, "undelivered", detail, time=letter.written_at)


def _agents_and_rules(home: Home, lake: Lake, now: datetime) -> Iterator[Item]:
    if not home.warehouse.exists():
        return
    ledger, settings = Ledger.load(home), home.settings
    is_stale = any(table.is_stale for table in freshness.by_table(lake, now))
    with reader.marts(home) as con:
        for rule, problem in names.unmatched(con, settings.alerts):
            yield Item("rule", rule, "unmatched", problem)
        for each in agent_health.of_agents(con, ledger, settings, now, is_stale=is_stale):
            yield Item("agent", each.agent, each.state, each.detail, time=each.last_hour)


def _credits(home: Home) -> Iterator[Item]:
    if not home.warehouse.exists():
        return
    with reader.marts(home) as con:
        # A warehouse of an earlier release has no status until its next run.
        has_status = "log_status" in duck.values(con, "show tables")
        if not (filling := has_status and duck.scalar(con, "select newest_date from log_status")):
            return
        month = budget.outlook(con, filling, home.settings.cost.monthly_credit_budget)
    live, test, total = (
        "unknown" if each is None else f"{each:,.0f}"
        for each in (month.used.live, month.used.test, month.used.total)
    )
    detail = f"Up to {filling}: {live} live, {test} test, {total} in all. {month.summary}"
    yield Item("credits", f"{filling:%Y-%m}", month.verdict, detail)


def _last_pull(lake: Lake, status: Status | None = None) -> Delivery | None:
    recent = islice(lake.deliveries(), _DELIVERIES_SEARCHED)
    return next((each for each in recent if each.pulled and status in (None, each.status)), None)


def _pull(lake: Lake) -> Iterator[Item]:
    if last := _last_pull(lake):
        rows = count(sum(source.rows for source in last.sources), "row")
        detail = f"{rows} on {minute(last.landed_at)}; the org processed {last.rows_processed:,}"
        yield Item("pull", "last", last.status.value, detail, last.rows_processed, last.landed_at)


def _tables(lake: Lake, now: datetime) -> Iterator[Item]:
    for table in freshness.by_table(lake, now):
        detail = count(table.stored_rows, "stored row")
        if table.newest:
            state = "stale" if table.is_stale else "fresh" if table.is_watched else "loaded"
            detail += f", the newest of {minute(table.newest)}"
        else:
            state = "undated" if table.stored_rows else "empty"
        yield Item("table", table.table.name, state, detail, table.stored_rows, table.newest)


def _gaps(lake: Lake) -> Iterator[Item]:
    for table, gap in freshness.gaps(lake).items():
        yield Item("rows", table, "missing", f"There are {gap}")


def _held(lake: Lake) -> Iterator[Item]:
    for held in lake.manifest.held:
        rows = sum(source.rows for source in held.waiting) or None
        yield Item(
            "delivery", str(held.number), "held", holding.awaited(held), rows, held.landed_at
        )


def _checks(lake: Lake) -> Iterator[Item]:
    """Why each held delivery is held, and the warnings of the last admitted one and pull."""
    admitted = next((each for each in lake.deliveries() if each.status is Status.ADMITTED), None)
    shown = [*lake.manifest.held, admitted, _last_pull(lake, Status.ADMITTED)]
    for delivery in {each.number: each for each in shown if each}.values():
        for check in delivery.checks:
            if check.verdict in (Verdict.BLOCKED, Verdict.WARNED):
                detail = f"Delivery {delivery.number}, {check.message}"
                verdict = check.verdict.value
                yield Item("check", check.rule, verdict, detail, check.odd_rows, delivery.landed_at)


def _set_aside(lake: Lake) -> Iterator[Item]:
    aside = [part for part in lake.manifest.parts if part.day == ASIDE]
    for name in sorted({part.table for part in aside}):
        table = TABLES[name]
        rows = lake.scan(table, [part for part in aside if part.table == name])
        with duck.connect() as con:
            groups = con.execute(
                f"select _source, _bad_column, count(*), min(_row, {_MOST_ROWS_NAMED}) "
                f"from {rows} group by all order by all"
            ).fetchall()
        for number, column, total, first in groups:
            sources = (s for each in lake.deliveries() for s in each.sources if s.number == number)
            source = next(sources, Source("a file"))
            wanted = {Kind.TIME: "a time", Kind.NUMBER: "a number"}.get(table[column].kind, "an id")
            where = ", ".join(map(str, first)) + (" ..." if total > len(first) else "")
            header = source.headers.get(column, column)
            detail = f"{source.name}, data row {where}: {header} is not {wanted}"
            yield Item("rows", name, "set aside", f"{count(total, 'row')} of {detail}", total)


def _impossible_times(lake: Lake) -> Iterator[Item]:
    for table in TABLES.values():
        if rows := sum(part.impossible_rows for part in lake.parts(table)):
            detail = f"{count(rows, 'row')} came with a time that cannot be true, read as no time"
            yield Item("rows", table.name, "impossible time", detail, rows)


def _waiting(home: Home) -> Iterator[Item]:
    if not home.warehouse.exists():
        return
    with reader.marts(home) as con:
        groups = con.execute(
            "select source_table, parent_table, sum(row_count) from fct_waiting_rows "
            "group by all order by all"
        ).fetchall()
    for name, parent, rows in groups:
        detail = f"{count(rows, 'row')} whose parent in {parent} has not arrived"
        yield Item("rows", name, "waiting", detail, rows)
