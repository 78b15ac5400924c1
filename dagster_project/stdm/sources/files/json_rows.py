"""JSON: SOQL and query-sql replies, with or without the CLI's envelope; arrays; JSON Lines."""

import re
from collections import defaultdict
from pathlib import Path

import duckdb
import msgspec

from stdm.catalog.recognise import recognise, table_named
from stdm.common import duck
from stdm.sources.extract import (
    CUT_SHORT,
    EMPTY,
    MAX_ROW_BYTES,
    TOO_LONG,
    Extract,
    NotOursError,
    UnreadableError,
)
from stdm.sources.files import replies, text
from stdm.sources.files.discovery import InputFile
from stdm.sources.files.replies import Rows

MAX_DEPTH = 500
_HEAD_BYTES = 100_000
_SIGN_OF_OURS = re.compile(
    rb'__c"|__dl[lm]|"(totalSize|records|rowCount)"|\A\{\s*"(status"\s*:\s*0|data"\s*:\s*\[\s*\[\s*")',
    re.IGNORECASE,
)
_TOO_DEEP = re.compile(rb'(?<![\[{])(?:(?:\[|\{\s*"\w*"\s*:)\s*){%d}' % (MAX_DEPTH + 1))
_STRING_VALUE = re.compile(rb'"(?:[^"\\]++|\\.)*+"?(\s*:)?')
_KEYS_OF_A_REPLY = ({"records", "totalSize"}, {"data", "returnedRows"}, {"result", "warnings"})


def read(con: duck.Connection, file: InputFile, scratch: Path) -> Extract:
    path = text.as_utf8(file.path, text.encoding_of(file.path), scratch)
    with path.open("rb") as stream:
        head = stream.read(_HEAD_BYTES).lstrip()
    if not head:
        raise UnreadableError(EMPTY)
    try:
        # Brackets in a string are text, so strings are emptied first.
        if _TOO_DEEP.search(_STRING_VALUE.sub(rb'""\1', head)):
            raise RecursionError
        return _extract(con, replies.find_rows(path, head, scratch), file.name)
    except RecursionError:
        raise UnreadableError(
            f"its JSON nests past the limit of {MAX_DEPTH} levels, as no export does. Remove it."
        ) from None
    except (msgspec.DecodeError, duckdb.InvalidInputException) as error:
        if not (_SIGN_OF_OURS.search(head) or table_named(file.name)):
            raise NotOursError("not a Salesforce export") from error
        raise UnreadableError(_explain(error)) from error


def _explain(error: Exception) -> str:
    """The cause, without the parser's own words: DuckDB's can quote a cell."""
    if "maximum_object_size" in str(error):
        return TOO_LONG
    if isinstance(error, msgspec.ValidationError):
        return f"it is not a query reply that stdm knows ({error})."
    if re.search("truncated|unexpected end|Missing closing", str(error)):
        return f"its JSON stops before its end, {CUT_SHORT}"
    where = re.search(r"byte \d+( in (line|record/value) \d+)?", str(error))
    place = f" at {where[0]}" if where else ""
    return f"it is not valid JSON{place}, or was cut short there. Fix it, or export it again."


def _extract(con: duck.Connection, rows: Rows, name: str) -> Extract:
    objects = f"""read_json_objects(
        {duck.file_list([rows.path])}, format = '{rows.layout}', hive_partitioning = false,
        compression = 'uncompressed', maximum_object_size = {MAX_ROW_BYTES}
    )"""
    if rows.headers is None:
        keys = _keys(con, objects, rows)
        headers = [spellings[0] for spellings in keys]
        typed = duck.scalar(con, f"select json ->> '$.attributes.type' from {objects} limit 1")
        name = typed or name
    else:
        keys, headers = [[str(position)] for position in range(len(rows.headers))], rows.headers
    match = recognise(headers, name)
    if match is None:
        raise NotOursError("its fields are not those of a table that stdm reads")

    flat = [key for spellings in keys for key in spellings]
    pointers = ", ".join(duck.literal("/" + k.replace("~", "~0").replace("/", "~1")) for k in flat)
    columns = ", ".join(
        f"coalesce({', '.join(f'cells[{flat.index(key) + 1}]' for key in spellings)}) as c{at}"
        for at, spellings in enumerate(keys)
    )
    cells = f"select json_extract_string(json, [{pointers}]) as cells from {objects}"
    return Extract(match, headers, f"select {columns} from ({cells})", promised_rows=rows.promised)


def _keys(con: duck.Connection, objects: str, rows: Rows) -> list[list[str]]:
    """The spellings of each key that any row has. A row may leave out its nulls."""
    key_sets = duck.values(con, f"select distinct json_keys(json) from {objects}")
    if not key_sets:
        if rows.promised:
            raise UnreadableError(f"it holds none of its {rows.promised:,} rows. Export it again.")
        raise NotOursError("no rows")
    keys = {key for each in key_sets for key in each or ()} - {"attributes"}
    if "errorCode" in keys:
        raise UnreadableError("it holds an error from Salesforce, not rows. Export it again.")
    if any(keys >= pair for pair in _KEYS_OF_A_REPLY):
        raise UnreadableError("it holds several replies. Join their rows into one list of rows.")
    spellings = defaultdict(list)
    for key in sorted(keys):
        spellings[key.strip().lower()].append(key)
    return list(spellings.values())
