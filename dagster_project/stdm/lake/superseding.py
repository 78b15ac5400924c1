"""Removing the rows of traces that a delivery supersedes, before it is admitted.

An export adds to what is known, but a trace is its whole turn: a rewritten one takes the place of
the old. And where the org's own rows tell of the same turn or session, the trace's give way.
"""

from dataclasses import dataclass

from msgspec.structs import replace

from stdm import duck
from stdm.catalog import TABLES, Table
from stdm.lake import schema
from stdm.lake.manifest import ASIDE, Delivery, Part
from stdm.lake.store import Lake
from stdm.sources.traces.rows import MARK, MARKED_COLUMN, OF_THE_SESSION


def supersede(con: duck.Connection, lake: Lake, delivery: Delivery) -> None:
    if days := {part.day for part in lake.all_parts() if part.is_traced}:
        _Superseding(con, lake, delivery, days).run()


@dataclass
class _Superseding:
    con: duck.Connection
    lake: Lake
    delivery: Delivery
    days: set[str]

    def run(self) -> None:
        turns = TABLES["interactions"]
        self.con.execute(f"""
            create or replace temp table arriving_turns as
            select interaction_id, session_id from {self.lake.scan(turns, self._arriving(turns))}
            where {is_trace(turns)};
            create or replace temp table bereft (session_id varchar)""")
        has_traces = bool(duck.scalar(self.con, "select count(*) from arriving_turns"))
        for name in MARKED_COLUMN:
            self._clear(TABLES[name], has_traces)
        self._touch_bereft()

    def _arriving(self, table: Table) -> list[Part]:
        return [p for p in self.delivery.parts if p.table == table.name and p.day != ASIDE]

    def _clear(self, table: Table, has_traces: bool) -> None:
        lake, arriving, held = self.lake, self._arriving(table), self.lake.parts(table)
        suspects = [part for part in held + arriving if part.day in self.days]
        if not suspects or not (arriving or has_traces):
            return
        traced = f"(from {lake.scan(table, suspects)} where {is_trace(table)})"
        # The org's rows that were here before have already met the traces that were.
        rivals = lake.scan(table, held + arriving if has_traces else arriving)
        owner = schema.clean(table["interaction_id" if "interaction_id" in table else "session_id"])
        self.con.execute(f"""
            create or replace temp table superseded as
            select _hash from {traced}
            where ({owner}) in (select {owner} from {rivals} where not {is_trace(table)})
            union {_outdated(table, traced, lake.scan(table, arriving))}""")
        is_gone = f"({is_trace(table)} and _hash in (from superseded))"
        for part in lake.holding(self.con, table, suspects, is_gone):
            rows = lake.scan(table, [part])
            if part.batch:
                lost = f"(from {rows} where {is_gone})"
                if "session_id" not in table:
                    lost += " inner join arriving_turns using (interaction_id)"
                self.con.execute(f"insert into bereft select distinct session_id from {lost}")
            lake.swap([part], lake.rewrite(self.con, [part], f"from {rows} where not {is_gone}"))

    def _touch_bereft(self) -> None:
        """The warehouse follows new files, so a session that only lost rows must look new."""
        if duck.scalar(self.con, "select count(*) from bereft"):
            table, batch = TABLES["sessions"], self.lake.new_batch()
            is_bereft = f"{schema.key(table)} in (from bereft)"
            parts = self.lake.holding(self.con, table, self.lake.parts(table), is_bereft)
            self.lake.swap(parts, [replace(part, batch=batch) for part in parts])


def is_trace(table: Table) -> str:
    return f"({MARKED_COLUMN[table.name]} is not distinct from '{MARK}')"


def _turn(table: Table) -> str:
    """A request names no turn, but its key from a trace is the turn's and a position."""
    return "interaction_id" if "interaction_id" in table else "request_id[:-7]"


def _outdated(table: Table, traced: str, arriving: str) -> str:
    """The hashes of traces' rows that other traces' rows replace."""
    if table.name not in OF_THE_SESSION:
        return f"""
            select _hash from {traced}
            where {_turn(table)} in (select interaction_id from arriving_turns)
                and _hash not in (select _hash from {arriving})"""
    # The session's earliest trace speaks for it, in whatever order its traces come.
    order = "agent_name is null, started_at" if "agent_name" in table else "started_at"
    if "variables" in table:
        order += ", variables_bytes is null"
    return f"""
        select _hash from {traced}
        qualify _hash <> first(_hash) over (
            partition by {table.key} order by {order}, {schema.LANDED_ORDER} desc
        )"""
