"""Choosing rows of the lake by session, user or text, with all that belongs to their sessions."""

from dataclasses import dataclass
from functools import cached_property

from stdm.catalog import TABLES, Kind, Link, Table
from stdm.common import duck
from stdm.lake import extraction, matching, schema
from stdm.lake.manifest import Part
from stdm.lake.matching import Phrase
from stdm.lake.store import Lake

IS_PERSON = f"upper({schema.clean(TABLES['participants']['role'])}) is distinct from 'AGENT'"
"""A condition on participants."""
_INDIVIDUAL = "individual_id"
# These name whom the work ran as: an employee, or the user that serves all of an agent's guests.
_RUNNING_USERS = ("owner_id", "user_id")


@dataclass
class Selection:
    """A set of keys, in a temporary table. A row is selected if it has or points at one of them."""

    con: duck.Connection
    lake: Lake
    parts: list[Part]
    """The files to look in."""
    name: str = "selected"

    def __post_init__(self) -> None:
        self.con.execute(f"create or replace temp table {self.name} (tbl varchar, id varchar)")

    def add_session(self, session_id: str) -> None:
        self.con.execute(f"insert into {self.name} values ('sessions', {duck.literal(session_id)})")

    def add_participant(self, user: str) -> None:
        """Every row that names the user, except the work that an agent did for someone else."""
        participants = TABLES["participants"]
        rows, actor = self.scan(participants), schema.clean(participants["actor_id"])
        is_them = names_user(participants, ("participant_id", "actor_id", _INDIVIDUAL), user)
        self.add_rows(participants, f"({is_them}) and {IS_PERSON}")
        agents = f"select count(*) from {rows} where ({is_them}) and not ({IS_PERSON})"
        if duck.scalar(self.con, agents):
            return
        session = schema.clean(participants["session_id"])
        with_a_person = f"select {session} from {rows} where {IS_PERSON} and ({actor}) is not null"
        for table in TABLES.values():
            if _INDIVIDUAL in table:
                self.add_rows(table, names_user(table, (_INDIVIDUAL,), user))
            if columns := tuple(name for name in _RUNNING_USERS if name in table):
                own = schema.clean(table["session_id"]) if "session_id" in table else "null"
                is_known = f"coalesce(({own}) in ({with_a_person}), false)"
                self.add_rows(table, f"({names_user(table, columns, user)}) and not {is_known}")

    def add_matching(self, phrase: Phrase) -> None:
        for table in TABLES.values():
            self.add_rows(table, phrase.condition(words(table)))

    def add_rows(self, table: Table, condition: str) -> None:
        self.con.execute(
            f"""insert into {self.name}
            select * from (select {unnested_keys(table)} from {self.scan(table)} where {condition})
            where id is not null
            except select * from {self.name}"""
        )

    def add_related(self) -> None:
        """Follow links up to the sessions and down to all that they own, until nothing is new."""
        size = 0
        while size != (size := duck.scalar(self.con, f"select count(*) from {self.name}")):
            for table in (*reversed(TABLES.values()), *TABLES.values()):
                if self.parts_of(table):
                    self.add_rows(table, self.condition(table))

    def condition(self, table: Table) -> str:
        """True of the table's selected rows."""
        tests = (
            f"({cell}) in (select id from {self.name} where tbl = '{target}')"
            for target, cell in keys(table)
        )
        return f"coalesce({' or '.join(tests)}, false)"

    def parts_of(self, table: Table) -> list[Part]:
        return [part for part in self.parts if part.table == table.name]

    def scan(self, table: Table) -> str:
        return self.lake.scan(table, self.parts_of(table))

    @property
    def sessions(self) -> str:
        """A query of the selected sessions' ids."""
        return f"select id as session_id from {self.name} where tbl = 'sessions'"

    @cached_property
    def holding(self) -> dict[Table, list[Part]]:
        """The files that have selected rows. Ask only once the selection is complete."""
        found = {
            table: self.lake.holding(self.con, table, self.parts_of(table), self.condition(table))
            for table in TABLES.values()
        }
        return {table: parts for table, parts in found.items() if parts}

    def rows(self, table: Table) -> str:
        """A relation of the table's selected rows."""
        files = self.lake.scan(table, self.holding.get(table, ()))
        return f"(from {files} where {self.condition(table)})"


def words(table: Table) -> str:
    """SQL for a row's text, labels and unknown columns. Not its ids: a number can be in any."""
    kinds = () if table.is_lookup else (Kind.TEXT, Kind.LABEL)
    names = [column.name for column in table.of_kind(*kinds)]
    names += [c.name for c in extraction.derived(table) if c.sql_type == "VARCHAR"]
    names += {"promoted_variables"} & schema.types(table).keys()
    cells = "|".join([*names, "_bad_value", schema.UNKNOWN_PREFIX + ".*"])
    return matching.joined(f"*columns('^({cells})$')")


def names_user(table: Table, columns: tuple[str, ...], user: str) -> str:
    wanted = short_id(duck.literal(user))
    return " or ".join(f"{short_id(schema.clean(table[name]))} = {wanted}" for name in columns)


def short_id(cell: str) -> str:
    """A Salesforce id is the same id with or without its three-letter checksum."""
    return f"regexp_replace({cell}, '^([[:alnum:]]{{15}})[[:alnum:]]{{3}}$', '\\1')"


def keys(table: Table) -> list[tuple[str, str]]:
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


def unnested_keys(table: Table) -> str:
    """SQL that selects a row's `keys` as rows of `tbl` and `id`."""
    pairs = ", ".join(f"{{tbl: '{target}', id: {cell}}}" for target, cell in keys(table))
    return f"unnest([{pairs}], recursive := true)"


def _name(link: Link) -> str:
    return f"{link.table}.{link.target}" if link.target else link.table
