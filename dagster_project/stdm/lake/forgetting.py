"""Erasing sessions from the lake's bytes, and keeping them out when they are delivered again."""

import html
import json
from dataclasses import dataclass
from functools import cached_property

from stdm import duck, stored
from stdm.catalog import TABLES, Kind, Link, Table
from stdm.home import Home
from stdm.lake import extraction, schema
from stdm.lake.manifest import Part
from stdm.lake.store import Lake


class Forgotten(stored.Document, kw_only=True):
    """The MD5 of every forgotten key, by table. The ids themselves are not kept."""

    revision: int = 0
    digests: dict[str, list[str]] = {}

    @classmethod
    def load(cls, home: Home) -> "Forgotten":
        return stored.load_or_new(home.state / "forgotten.json", cls)


@dataclass
class Erasure:
    """A set of rows to erase. It grows to take in the whole session of each row in it."""

    con: duck.Connection
    lake: Lake

    def __post_init__(self) -> None:
        self.con.execute("create or replace temp table doomed (tbl varchar, id varchar)")

    def add_session(self, session_id: str) -> None:
        self.con.execute(f"insert into doomed values ('sessions', {duck.literal(session_id)})")

    def add_participant(self, participant: str) -> None:
        # A Salesforce id is the same id with or without its three-letter checksum.
        actor, wanted = schema.clean(TABLES["participants"]["actor_id"]), duck.literal(participant)
        short = "regexp_replace({}, '^([[:alnum:]]{{15}})[[:alnum:]]{{3}}$', '\\1')"
        is_them = f"{short.format(actor)} = {short.format(wanted)} or participant_id = {wanted}"
        is_person = "upper(role) is distinct from 'AGENT'"
        self._add_rows(
            TABLES["participants"], self.lake.all_parts(), f"({is_them}) and {is_person}"
        )

    def add_matching(self, text: str) -> None:
        """Rows with the text in any text or unknown column, as typed or as a payload escapes it."""
        in_json = (json.dumps(text, ensure_ascii=only)[1:-1] for only in (True, False))
        forms = {text, html.escape(text), *in_json}
        pattern = duck.literal("(?i)" + "|".join(map(duck.regex_for, forms)))
        for table in TABLES.values():
            names = [column.name for column in table.of_kind(Kind.TEXT)]
            names += [c.name for c in extraction.derived(table) if c.sql_type == "VARCHAR"]
            names += {"promoted_variables"} & schema.types(table).keys()
            cells = "|".join([*names, "_bad_value", schema.UNKNOWN_PREFIX + ".*"])
            whole = f"concat_ws(chr(10), *columns('^({cells})$'))"
            self._add_rows(table, self.lake.all_parts(), f"regexp_matches({whole}, {pattern})")

    def add_forgotten(self, forgotten: Forgotten, parts: list[Part]) -> None:
        """Rows of `parts` that were forgotten before, or whose parent was."""
        self.con.execute("create or replace temp table digests (tbl varchar, digest varchar)")
        for name, digests in forgotten.digests.items():
            self.con.execute("insert into digests select ?, unnest(?)", [name, digests])
        for table in TABLES.values():
            tests = (
                f"md5({cell}) in (select digest from digests where tbl = '{target}')"
                for target, cell in _references(table)
            )
            self._add_rows(table, parts, " or ".join(tests))

    def close_over(self, parts: list[Part]) -> None:
        """Follow links up to the sessions and down to all that they own, until nothing is new."""
        size = 0
        while size != (size := duck.scalar(self.con, "select count(*) from doomed")):
            for table in (*reversed(TABLES.values()), *TABLES.values()):
                self._add_rows(table, parts, _is_doomed(table))

    def sessions(self) -> list[str]:
        return duck.values(self.con, "select id from doomed where tbl = 'sessions' order by id")

    def row_counts(self) -> dict[str, int]:
        counts = {name: sum(found.values()) for name, found in self._rows_by_source.items()}
        return {name: count for name, count in counts.items() if count}

    def origins(self) -> list[str]:
        """The files that the rows first came from. Later copies of a row were not stored."""
        numbers = {number for found in self._rows_by_source.values() for number in found}
        sources = (source for delivery in self.lake.deliveries() for source in delivery.sources)
        return sorted({s.origin for s in sources if s.number in numbers and s.origin})

    @cached_property
    def _rows_by_source(self) -> dict[str, dict[int, int]]:
        found = {}
        for table in TABLES.values():
            rows = self.lake.scan(table, _of(table, self.lake.all_parts()))
            query = f"select _source, count(*) from {rows} where {_is_doomed(table)} group by all"
            found[table.name] = dict(self.con.execute(query).fetchall())
        return found

    def remember(self) -> bool:
        """Add the keys to the forgotten ones, and say whether any was new."""
        forgotten = Forgotten.load(self.lake.home)
        is_new = False
        query = "select tbl, list(md5(id)) from doomed group by tbl"
        for name, digests in self.con.execute(query).fetchall():
            known = set(forgotten.digests.get(name, ()))
            is_new |= not known.issuperset(digests)
            forgotten.digests[name] = sorted(known.union(digests))
        if is_new:
            forgotten.revision += 1
            stored.save(self.lake.home.state / "forgotten.json", forgotten)
        return is_new

    def erase(self, parts: list[Part]) -> None:
        """The old files stay on disk until the lake is committed and swept."""
        for table in TABLES.values():
            for part in self.lake.holding(self.con, table, _of(table, parts), _is_doomed(table)):
                rest = f"from {self.lake.scan(table, [part])} where not {_is_doomed(table)}"
                self.lake.swap([part], self.lake.rewrite(self.con, [part], rest))
        self.lake.manifest.forgotten_revision = Forgotten.load(self.lake.home).revision

    def _add_rows(self, table: Table, parts: list[Part], condition: str) -> None:
        ids = ", ".join(f"{{tbl: '{target}', id: {cell}}}" for target, cell in _references(table))
        rows = self.lake.scan(table, _of(table, parts))
        self.con.execute(
            f"""insert into doomed
            select * from (select unnest([{ids}], recursive := true) from {rows} where {condition})
            where id is not null
            except select * from doomed"""
        )


def keep_out(con: duck.Connection, lake: Lake, landed: list[Part]) -> None:
    """Erase forgotten rows from what has just landed."""
    forgotten = Forgotten.load(lake.home)
    if not forgotten.revision:
        return
    # The revisions differ after a kill in the middle of forgetting, or a restore of the lake.
    is_behind = forgotten.revision != lake.manifest.forgotten_revision
    parts = lake.all_parts() if is_behind else landed
    erasure = Erasure(con, lake)
    erasure.add_forgotten(forgotten, parts)
    erasure.close_over(parts)
    if erasure.remember():
        # A row that is new to us can be the missing link to rows that were waiting for it.
        parts = lake.all_parts()
        erasure.close_over(parts)
        erasure.remember()
    erasure.erase(parts)


def _of(table: Table, parts: list[Part]) -> list[Part]:
    return [part for part in parts if part.table == table.name]


def _references(table: Table) -> list[tuple[str, str]]:
    """The row's own key and each key that it points at, with the table that each belongs to."""
    others = {(_name(link), link.column) for link in (*table.links, *table.owns)}
    others |= {
        (_name(link), link.target)
        for child in TABLES.values()
        for link in child.parents
        if link.target and link.table == table.name
    }
    cells = ((name, schema.clean(table[column])) for name, column in sorted(others))
    return [(table.name, schema.key(table)), *cells]


def _name(link: Link) -> str:
    return f"{link.table}.{link.target}" if link.target else link.table


def _is_doomed(table: Table) -> str:
    tests = (
        f"({cell}) in (select id from doomed where tbl = '{target}')"
        for target, cell in _references(table)
    )
    return f"coalesce({' or '.join(tests)}, false)"
