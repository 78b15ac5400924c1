"""What the rest of the package may ask of an org."""

import html
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import httpx
import msgspec

from stdm.home import settings
from stdm.sources.data360.failures import (
    BadRequestError,
    ForbiddenError,
    MissingTableError,
    NotFoundError,
    OrgError,
    SignInError,
)
from stdm.sources.data360.paging import Execution, LostResultError
from stdm.sources.data360.session import API, Session
from stdm.sources.data360.transport import Transport

__all__ = [
    "Client",
    "Download",
    "ForbiddenError",
    "MissingTableError",
    "NotFoundError",
    "OrgError",
    "Result",
    "SignInError",
    "connect",
]

_ENTITIES = "/services/data/v66.0/ssot/metadata-entities"  # Earlier versions lack it.
_SUBMISSIONS = 4
_PROBE = '<"&>'

T = TypeVar("T")


@dataclass(frozen=True)
class Result:
    columns: list[str]
    rows: list[list[Any]]


@dataclass(frozen=True)
class Download:
    columns: list[str]
    row_count: int
    is_escaped: bool
    """The cells hold HTML entities, which the reader must undo."""


class _Entity(msgspec.Struct):
    name: str


class _Entities(msgspec.Struct, rename="camel"):
    metadata: list[_Entity]
    next_page_url: str | None = None
    next_batch_id: str | None = None


class Client:
    def __init__(self, session: Session, data_space: str) -> None:
        self._session = session
        self.org_id = session.org_id
        self.data_space = data_space
        self.rows_processed = 0

    def get(self, path: str, **params: Any) -> Any:
        return self._session.call("GET", API + path, object, params=params or None)

    def entities(self, entity_type: str) -> list[str] | None:
        """The names of the org's DMOs or DLOs, or None when it will not list them all."""
        first = httpx.URL(
            _ENTITIES, params={"entityType": entity_type, "dataspace": self.data_space}
        )
        url, seen, names = first, set(), list[str]()
        while url not in seen:
            seen.add(url)
            try:
                page = self._session.call("GET", url.raw_path.decode(), _Entities)
            except (ForbiddenError, NotFoundError, BadRequestError):
                return None
            names += [entity.name for entity in page.metadata]
            # Salesforce does not document how this list is paged; its other lists use these two.
            if page.next_page_url:
                url = httpx.URL(page.next_page_url)
            elif page.next_batch_id:
                url = first.copy_set_param("nextBatchId", page.next_batch_id)
            else:
                return names
        return None

    def query(self, sql: str) -> Result:
        """A result small enough to hold in memory, with its text as the org stores it."""
        execution, rows = self._run(sql, _parse)
        return Result(execution.columns, [list(map(self._unescaped, row)) for row in rows])

    def download(self, sql: str, path: Path) -> Download:
        """Write a whole result to `path`, one JSON array of rows to a line, or leave no file."""
        is_escaped = self._is_escaped
        try:
            execution, _ = self._run(sql, lambda pages: _write(pages, path))
        except BaseException:
            path.unlink(missing_ok=True)
            raise
        return Download(execution.columns, execution.row_count, is_escaped)

    @cached_property
    def _is_escaped(self) -> bool:
        _, rows = self._run(f"SELECT '{_PROBE}' AS probe", _parse)
        return rows != [[_PROBE]]

    def _unescaped(self, cell: Any) -> Any:
        may_be_escaped = isinstance(cell, str) and "&" in cell
        return html.unescape(cell) if may_be_escaped and self._is_escaped else cell

    def _run(self, sql: str, read: Callable[[Iterator[msgspec.Raw]], T]) -> tuple[Execution, T]:
        for _ in range(_SUBMISSIONS):
            execution = Execution(self._session, self.data_space, sql)
            try:
                return execution, read(execution.pages())
            except LostResultError as error:
                cause = str(error)
            finally:
                self.rows_processed += execution.rows_processed
        raise OrgError(f"{cause} The query was tried {_SUBMISSIONS} times. Run again later.")


@contextmanager
def connect(org: settings.Org) -> Iterator[Client]:
    with closing(Transport()) as transport:
        yield Client(Session(org, transport), org.data_space)


def _parse(pages: Iterator[msgspec.Raw]) -> list[list[Any]]:
    return [row for page in pages for row in msgspec.json.decode(page)]


def _write(pages: Iterator[msgspec.Raw], path: Path) -> None:
    with path.open("wb") as file:
        for page in pages:
            # JSON escapes line breaks inside strings, so any that are left are only layout.
            file.write(bytes(page).translate(None, b"\r\n") + b"\n")
