"""Runs a statement and spells its rows as the API does. DuckDB does the work for each row."""

from stdm.common import duck
from tests.standin.faults import Fault

_TIME = "TIMESTAMP WITH TIME ZONE"
_API_TYPES = {_TIME: "TimestampTZ", "VARCHAR": "Varchar", "BIGINT": "BigInt", "BOOLEAN": "Bool"}
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;", "\\": "&#92;"}


def run(db, sql, faults, wants_entities):
    """The result's metadata, and each of its rows as JSON text."""
    with db.cursor() as con:
        result = con.sql(sql)
        types = [str(each) for each in result.types]
        aliases = [f"c{position}" for position in range(len(types))]
        cells = [_cell(*pair, faults, wants_entities) for pair in zip(aliases, types, strict=True)]
        rows = duck.values(
            con, f"select json_array({', '.join(cells)}) from ({sql}) as t({', '.join(aliases)})"
        )
        metadata = [
            {"name": name, "type": _API_TYPES.get(kind, "Numeric"), "nullable": True}
            for name, kind in zip(result.columns, types, strict=True)
        ]
    return metadata, rows


def _cell(column, kind, faults, wants_entities):
    if kind == _TIME:
        return _time(f"make_timestamp(epoch_us({column}))", faults)
    if kind == "VARCHAR" and (faults.fires(Fault.ENTITY_ESCAPING) or wants_entities):
        for sign, entity in _ENTITIES.items():
            column = f"replace({column}, {duck.literal(sign)}, '{entity}')"
    if kind in ("DOUBLE", "BIGINT") and faults.fires(Fault.NUMBERS_AS_TEXT):
        return f"{column}::varchar"
    return column


def _time(time, faults):
    trimmed = f"rtrim(rtrim(strftime({time}, '%Y-%m-%dT%H:%M:%S.%f'), '0'), '.')"
    usual = f"{trimmed} || '+00:00'"
    if not faults.fires(Fault.TIMESTAMP_SPELLINGS):
        return usual
    endings = ("T%H:%M:%S.%g+00:00", " %H:%M:%S.%g UTC", "T%H:%M:%S.%gZ", "T%H:%M:%S.%g+0000")
    others = [f"strftime({time}, '%Y-%m-%d{ending}')" for ending in endings]
    spellings = [usual, *others, f"{trimmed} || 'Z'"]
    # Picked by the second, so that one value is spelt the same way in every pull.
    cases = " ".join(f"when {at} then {spelling}" for at, spelling in enumerate(spellings))
    return f"case second({time}) % {len(spellings)} {cases} end"
