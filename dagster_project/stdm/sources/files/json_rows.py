"""JSON: SOQL and query-sql replies, with or without the CLI's envelope; arrays; JSON Lines."""

import codecs
import mmap
import re
import shutil
import uuid
from dataclasses import dataclass
from pathlib import Path

import duckdb
import msgspec

from stdm import duck
from stdm.catalog.recognise import recognise, table_named
from stdm.sources.extract import MAX_ROW_BYTES, Extract, NotOursError, UnreadableError
from stdm.sources.files import text
from stdm.sources.files.finding import InputFile

MAX_DEPTH = 500
_HEAD_BYTES = 100_000
_ABSENT = msgspec.Raw()
_SIGN_OF_OURS = re.compile(rb'__c"|"(totalSize|records|rowCount)"', re.IGNORECASE)


class _Field(msgspec.Struct):
    name: str


class _Status(msgspec.Struct, rename="camel"):
    row_count: int | None = None


class _Reply(msgspec.Struct, rename="camel"):
    """The parts of any envelope that matter. Rows stay unparsed, for DuckDB to stream."""

    result: "_Reply | None" = None
    body: "_Reply | None" = None
    records: msgspec.Raw = _ABSENT
    total_size: int | None = None
    data: msgspec.Raw = _ABSENT
    metadata: msgspec.Raw = _ABSENT
    status: _Status | int | str | None = None
    row_count: int | None = None
    exit_code: int = 0


@dataclass(frozen=True)
class _Rows:
    path: Path
    layout: str = "array"
    promised: int | None = None
    headers: list[str] | None = None
    """Given when each row is an array, not an object."""

    def read(self, function: str, *options: str) -> str:
        common = (
            f"{duck.file_list([self.path])}, format = '{self.layout}', hive_partitioning = false, "
            f"compression = 'uncompressed', maximum_object_size = {MAX_ROW_BYTES}"
        )
        return f"{function}({', '.join([common, *options])})"


def read(con: duck.Connection, file: InputFile, scratch: Path) -> Extract:
    path = _as_utf8(file.path, scratch)
    with path.open("rb") as stream:
        head = stream.read(_HEAD_BYTES).lstrip()
    if not head:
        raise UnreadableError("it is empty, as a failed export leaves it. Export it again.")
    try:
        if re.search(rb'\A[^"]*(\[\s*){%d}' % MAX_DEPTH, head):
            raise RecursionError
        return _extract(con, _find_rows(path, head, scratch), file.name)
    except RecursionError:
        raise UnreadableError(f"its JSON nests past the limit of {MAX_DEPTH} levels.") from None
    except (msgspec.DecodeError, duckdb.InvalidInputException) as error:
        if not (_SIGN_OF_OURS.search(head) or table_named(file.name)):
            raise NotOursError("not a Salesforce export") from error
        raise UnreadableError(explain(error)) from error


def explain(error: Exception) -> str:
    """The cause, without the parser's own words: DuckDB's can quote a cell."""
    if "maximum_object_size" in str(error):
        return f"a row is past the limit of {MAX_ROW_BYTES // 10**6} MB."
    if isinstance(error, msgspec.ValidationError):
        return f"it is not a query reply that stdm knows ({error})."
    if re.search("truncated|unexpected end|Missing closing", str(error)):
        return "its JSON stops before its end, so the file was cut short. Export or copy it again."
    where = re.search(r"byte \d+( in (line|record/value) \d+)?", str(error))
    return f"it is not valid JSON{f' at {where[0]}' if where else ''}. Mend it, or export it again."


def _as_utf8(path: Path, scratch: Path) -> Path:
    encoding = text.encoding_of(path)
    if codecs.lookup(encoding).name == "utf-8":
        return path
    copy = scratch / uuid.uuid4().hex
    with text.open_text(path, encoding) as source, copy.open("w", encoding="utf-8") as target:
        shutil.copyfileobj(source, target)
    return copy


def _find_rows(path: Path, head: bytes, scratch: Path) -> _Rows:
    if head.startswith(b"["):
        return _Rows(path)
    with path.open("rb") as stream:
        # Closed by the collector: the parsed reply points into it.
        content = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    try:
        reply = msgspec.json.decode(content, type=_Reply, strict=False)
    except msgspec.DecodeError as error:
        if "trailing characters" not in str(error):
            raise
        return _Rows(path, "unstructured")
    if reply.exit_code:
        raise UnreadableError("it holds the error of a failed sf command. Export it again.")
    while inner := reply.result or reply.body:
        reply = inner
    rows = scratch / uuid.uuid4().hex
    if len(reply.records):
        rows.write_bytes(memoryview(reply.records))
        return _Rows(rows, promised=reply.total_size)
    if len(reply.data) and len(reply.metadata):
        rows.write_bytes(memoryview(reply.data))
        fields = msgspec.json.decode(reply.metadata, type=list[_Field])
        promised = (reply.status if isinstance(reply.status, _Status) else reply).row_count
        return _Rows(rows, promised=promised, headers=[field.name for field in fields])
    return _Rows(path, "unstructured")


def _extract(con: duck.Connection, rows: _Rows, name: str) -> Extract:
    if rows.headers is not None:
        headers = rows.headers
        cells = [f"cells[{position + 1}]" for position in range(len(headers))]
        source = rows.read("read_json", "records = false", "columns = {cells: 'varchar[]'}")
    else:
        objects = rows.read("read_json_objects")
        key_sets = duck.values(con, f"select distinct json_keys(json) from {objects}")
        if not key_sets and not rows.promised:
            raise NotOursError("no rows")
        headers = sorted({key for keys in key_sets for key in keys or ()} - {"attributes"})
        if "errorCode" in headers:
            raise UnreadableError("it holds an error from Salesforce, not rows. Export it again.")
        name = (
            duck.scalar(con, f"select json ->> '$.attributes.type' from {objects} limit 1") or name
        )
        pointers = ("/" + key.replace("~", "~0").replace("/", "~1") for key in headers)
        cells = [f"cells[{position + 1}]" for position in range(len(headers))]
        paths = f"[{', '.join(map(duck.literal, pointers))}]"
        source = f"(select json_extract_string(json, {paths}) as cells from {objects})"
    match = recognise(headers, name)
    if match is None:
        if rows.promised and not headers:
            raise UnreadableError(f"it holds none of its {rows.promised:,} rows. Export it again.")
        raise NotOursError("its fields are not those of a table that stdm reads")
    columns = ", ".join(f"{cell} as c{position}" for position, cell in enumerate(cells))
    return Extract(match, headers, f"select {columns} from {source}", promised_rows=rows.promised)
