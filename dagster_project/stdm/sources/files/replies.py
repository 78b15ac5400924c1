"""Finding the rows in a JSON file: bare, or inside a query reply and the CLI's envelope."""

import mmap
import uuid
from dataclasses import dataclass
from pathlib import Path

import msgspec

from stdm.sources.extract import UnreadableError

_ABSENT = msgspec.Raw()


@dataclass(frozen=True)
class Rows:
    path: Path
    layout: str = "array"
    """DuckDB's name for how the rows follow each other."""
    promised: int | None = None
    headers: list[str] | None = None
    """Given when each row is an array, not an object."""


class _Field(msgspec.Struct, rename="camel"):
    name: str = ""
    place_in_order: int = 0


class _Columns(msgspec.Struct):
    columns: list[_Field] | None = None


class _Status(msgspec.Struct, rename="camel"):
    row_count: int | None = None
    completion_status: str = ""


class _Reply(msgspec.Struct, rename="camel"):
    """The parts of any envelope that matter. Rows stay unparsed, for DuckDB to stream."""

    result: "_Reply | None" = None
    body: "_Reply | None" = None
    records: msgspec.Raw = _ABSENT
    total_size: int | None = None
    data: msgspec.Raw = _ABSENT
    metadata: msgspec.Raw = _ABSENT
    returned_rows: int | None = None
    status: _Status | int | str | None = None
    row_count: int | None = None
    done: bool = True
    exit_code: int = 0


def find_rows(path: Path, head: bytes, scratch: Path) -> Rows:
    reply = None if head.startswith(b"[") else _innermost_reply(path)
    if reply is None or not (len(reply.records) or len(reply.data)):
        return Rows(path, "array" if head.startswith(b"[") else "unstructured")
    status = reply.status if isinstance(reply.status, _Status) else _Status(reply.row_count)
    if not reply.done or status.completion_status.lower().startswith("running"):
        raise UnreadableError(
            "it says that its query has more rows to come, so it is one page of several. "
            "Export all pages as one file, or query a shorter period."
        )
    copy = scratch / uuid.uuid4().hex
    copy.write_bytes(memoryview(reply.records if len(reply.records) else reply.data))
    with copy.open("rb") as stream:
        has_objects = stream.read(1000).lstrip(b"[ \t\r\n").startswith(b"{")
    headers = None if has_objects or len(reply.records) else _headers(reply)
    return Rows(copy, promised=reply.total_size or status.row_count, headers=headers)


def _innermost_reply(path: Path) -> _Reply | None:
    """None for JSON Lines."""
    with path.open("rb") as stream:
        # Closed by the collector: the parsed reply points into it.
        content = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    try:
        reply = msgspec.json.decode(content, type=_Reply, strict=False)
    except msgspec.DecodeError as error:
        if "trailing characters" not in str(error):
            raise
        return None
    if reply.exit_code:
        raise UnreadableError("it holds the error of a failed sf command. Export it again.")
    while inner := reply.result or reply.body:
        reply = inner
    return reply


def _headers(reply: _Reply) -> list[str]:
    """The Connect API lists the columns, version 3 nests that list, and version 2 keys them."""
    if not len(reply.metadata):
        if reply.returned_rows:
            raise UnreadableError("it names no columns. Export it again without omitSchema.")
        return []
    if bytes(reply.metadata).startswith(b"["):
        return [field.name for field in msgspec.json.decode(reply.metadata, type=list[_Field])]
    if listed := msgspec.json.decode(reply.metadata, type=_Columns).columns:
        return [field.name for field in listed]
    keyed = msgspec.json.decode(reply.metadata, type=dict[str, _Field])
    return sorted(keyed, key=lambda name: keyed[name].place_in_order)
