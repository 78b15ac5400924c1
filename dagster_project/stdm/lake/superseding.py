"""Removing the rows of traces that a delivery supersedes, before it is admitted.

An export adds to what is known, but a trace is its whole turn: a rewritten one takes the place of
the old, which is a repeat if it comes again. And where the org's own rows tell of the same turn or
session, the trace's give way.
"""

from dataclasses import dataclass

from msgspec.structs import replace

from stdm.catalog import TABLES, Kind, Table
from stdm.common import duck
from stdm.lake import schema
from stdm.lake.manifest import ASIDE, Delivery, Part
from stdm.lake.store import Lake
from stdm.sources.traces.rows import LATER_TURN, MARK, MARKED_COLUMN, OF_THE_SESSION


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
        if any(part.is_traced for part in self.delivery.parts):
            self._drop_outdated()
        self.con.execute(f"""
            create or replace temp table arriving_turns as
            select interaction_id, session_id from {self.lake.scan(turns, self._arriving(turns))}
            where {is_trace(turns)};
            create or replace temp table bereft (session_id varchar)""")
        has_traces = bool(duck.scalar(self.con, "select count(*) from arriving_turns"))
        for name in MARKED_COLUMN:
            self._clear(TABLES[name], has_traces)
        self._touch_bereft()

    def _drop_outdated(self) -> None:
        """Leave out the arriving traces that were since rewritten, and note those rewritten now."""
        manifest = self.lake.manifest
        arriving, stored = map(self._digests, (self.delivery.parts, manifest.parts))
        known = set() if self.delivery.overwrites else set(manifest.rewritten_traces)
        changed = {turn for turn, digest in arriving.items() if stored.get(turn, digest) != digest}
        outdated = {turn for turn in changed if arriving[turn] in known}
        rewritten = {stored[turn] for turn in changed - outdated}
        manifest.rewritten_traces = sorted(rewritten.union(manifest.rewritten_traces))
        if not outdated:
            return
        turns, ids = TABLES["interactions"], duck.text_list(outdated)
        sessions = duck.values(
            self.con,
            f"""select session_id from {self.lake.scan(turns, self._arriving(turns))}
            group by session_id having bool_and(interaction_id in {ids})""",
        )
        for source in self.delivery.sources:
            for part in [part for part in source.parts if part.is_traced]:
                table = TABLES[part.table]
                is_outdated = f"{_turn(table)} in {ids}"
                if table.name in OF_THE_SESSION:
                    is_outdated = f"session_id in {duck.text_list(sessions)}"
                rest = f"from {self.lake.scan(table, [part])} where ({is_outdated}) is not true"
                kept = self.lake.rewrite(self.con, [part], rest)
                if table is turns:
                    source.outdated_rows += part.rows - sum(each.rows for each in kept)
                self.lake.swap([part], kept)

    def _digests(self, parts: list[Part]) -> dict[str, str]:
        """Each traced turn's digest. It reads no text, so it is the same once that is dropped."""
        lines = []
        for table in map(TABLES.__getitem__, ("interactions", "messages", "steps")):
            cells = [duck.identifier(c.name) for c in table.of_kind(Kind.LABEL, Kind.TIME)]
            cells += (f"{column.name}_bytes" for column in table.of_kind(Kind.TEXT))
            rows = self.lake.scan(
                table, [p for p in parts if p.is_traced and p.table == table.name]
            )
            line = f"concat_ws('|', {table.key}, {', '.join(cells)})"
            lines.append(f"select interaction_id, {line} as line from {rows}")
        query = f"""select interaction_id, md5(string_agg(line, chr(10) order by line))
            from ({" union ".join(lines)}) group by interaction_id"""
        return dict(self.con.execute(query).fetchall())

    def _arriving(self, table: Table) -> list[Part]:
        return [p for p in self.delivery.parts if p.table == table.name and p.day != ASIDE]

    def _clear(self, table: Table, has_traces: bool) -> None:
        lake, arriving, held = self.lake, self._arriving(table), self.lake.parts(table)
        suspects = [part for part in held + arriving if part.day in self.days]
        if not suspects or not (arriving or has_traces):
            return
        traced = f"(from {lake.scan(table, suspects)} where {is_trace(table)})"
        # The org's rows that were here before have already met the traces that were.
        others = lake.scan(table, held + arriving if has_traces else arriving)
        owner = schema.clean(table["interaction_id" if "interaction_id" in table else "session_id"])
        # An org that has a plan's first turn has its later ones too, under ids of its own.
        self.con.execute(f"""
            create or replace temp table superseded as
            select _hash from {traced}
            where split_part({owner}, '{LATER_TURN}', 1)
                in (select {owner} from {others} where not {is_trace(table)})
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
