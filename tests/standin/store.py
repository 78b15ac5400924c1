"""The org's rows, as DLOs and DMOs in DuckDB, and the mappings between the two."""

import re

import pyarrow as pa

from stdm.catalog import TABLES, Kind, Layer
from stdm.common import duck
from stdm.common.duck import identifier as quoted
from tests.standin import naming
from tests.standin.faults import Fault

_TYPES = {Kind.TIME: pa.timestamp("us", "UTC"), Kind.NUMBER: pa.float64()}
_OBJECT = re.compile(r"\b\w+__dl[lm]\b")
_BLANK = (None, "", "NOT_SET")
_LATE_TABLES = ("interactions", "messages", "steps")
_STILL_OPEN = {"ended_at": None, "end_type": "NOT_SET"}


class Store:
    def __init__(self, style, faults):
        self.db = duck.connect()
        self.mappings = {}
        self.dmos = {}
        self._style, self._faults = style, faults
        self._withheld = []
        for table in TABLES.values():
            if table.is_core:
                self._create(table)

    def load(self, rows_by_table):
        for name, rows in rows_by_table.items():
            self._upsert(TABLES[name], self._on_time(name, list(rows)))

    def catch_up(self):
        while self._withheld:
            self._upsert(*self._withheld.pop(0))

    def tables(self):
        with self.db.cursor() as con:
            return duck.values(con, "show tables")

    def lacking(self, sql):
        """The objects that a statement names and the org lacks. Case counts, as in Hyper."""
        return sorted(set(objects_in(sql)) - set(self.tables()))

    def _on_time(self, name, rows):
        """Withholds every fifth child, and every other sign that a session has ended."""
        ends = [at for at, row in enumerate(rows) if _is_end(name, row)][::2]
        children = range(0, len(rows), 5) if name in _LATE_TABLES else ()
        late = set()
        for fault, positions in ((Fault.LATE_SESSION_ENDS, ends), (Fault.LATE_CHILDREN, children)):
            if positions and self._faults.fires(fault):
                late.update(positions)
        if late:
            self._withheld.append((TABLES[name], [rows[at] for at in sorted(late)]))
        if name == "sessions":
            return [row | _STILL_OPEN if at in late else row for at, row in enumerate(rows)]
        return [row for at, row in enumerate(rows) if at not in late]

    def _create(self, table):
        style = self._style
        if style != "space" and self._faults.fires(Fault.MIXED_NAMES):
            style = ("Ai", "AI", "std")[list(TABLES).index(table.name) % 3]
        dlo, dmo = naming.in_layer(table, Layer.DLO), naming.as_dmo(table, style)
        self.dmos[table.name] = dmo
        fields = {dlo.columns[c]: field for c, field in dmo.columns.items() if c in dlo.columns}
        self.mappings[dmo.table] = {dlo.table: fields}
        with self.db.cursor() as con:
            con.register("batch", _arrow(table, []))
            for names in (dlo, dmo):
                con.execute(f'create table "{names.table}" as {_renamed(names.columns)}')
            for field in dmo.other_fields:
                con.execute(f'alter table "{dmo.table}" add "{field}" varchar')

    def _upsert(self, table, rows):
        if table.name not in self.dmos:
            self._create(table)
        latest = {
            at if row.get(table.key) in _BLANK else row[table.key]: row
            for at, row in enumerate(rows)
        }
        with self.db.cursor() as con:
            con.register("batch", _arrow(table, list(latest.values())))
            for names in (naming.in_layer(table, Layer.DLO), self.dmos[table.name]):
                if names.table in self.tables():  # A test may have dropped it, or a column.
                    _replace_rows(con, table, names)


def objects_in(sql):
    return _OBJECT.findall(sql)


def without_comments(sql):
    return re.sub(r"/\*.*?\*/", "", sql)


def _is_end(name, row):
    if name == "sessions":
        return bool(row.get("ended_at")) or row.get("end_type") not in _BLANK
    return "SESSION_END" in (row.get("interaction_type"), row.get("step_type"))


def _arrow(table, rows):
    schema = pa.schema({c.name: _TYPES.get(c.kind, pa.string()) for c in table.columns})
    return pa.Table.from_pylist(rows, schema)


def _renamed(columns):
    renames = (f"{quoted(ours)} as {quoted(theirs)}" for ours, theirs in columns.items())
    return f"select {', '.join(renames)} from batch"


def _replace_rows(con, table, names):
    """A row with no key replaces those that have none and share its identity."""
    target = quoted(names.table)
    present = duck.values(con, f"describe {target}")
    columns = {ours: theirs for ours, theirs in names.columns.items() if theirs in present}
    if table.key in columns:
        key = f"held.{quoted(columns[table.key])}"
        has_key = f"coalesce({key}, '') not in ('', 'NOT_SET')"
        for condition, compared in ((has_key, ()), (f"not ({has_key})", table.identity)):
            same = " and ".join(
                f"held.{quoted(columns[name])} is not distinct from batch.{quoted(name)}"
                for name in (table.key, *compared)
                if name in columns
            )
            con.execute(f"delete from {target} as held using batch where {condition} and {same}")
    con.execute(f"insert into {target} by name {_renamed(columns)}")
