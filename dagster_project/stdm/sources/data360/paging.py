"""One run of a query: submit it, wait for it, and read every row that it made."""

import re
import uuid
from collections.abc import Iterator
from typing import Any, TypeVar

import msgspec

from stdm.sources.data360 import retries
from stdm.sources.data360.failures import BadRequestError, NotFoundError, OrgError
from stdm.sources.data360.session import API, Session

POLLS = 180
"""The org holds each for up to ten seconds, so a query gets about half an hour."""
_QUERIES = f"{API}/ssot/query-sql"
_PAGE_ROWS = 100_000  # The org cuts a page by its size long before this.
_LOST = re.compile(r"expired|out.of.range", re.IGNORECASE)

T = TypeVar("T")


class LostResultError(OrgError):
    """The rest of a result cannot be read. Row order is not repeatable, so start afresh."""


class _Status(msgspec.Struct, rename="camel"):
    completion_status: str
    query_id: str = ""
    row_count: int | None = None
    rows_processed: int | None = None

    @property
    def is_complete(self) -> bool:
        """`Finished` adds only that the result has been stored, and may never be reported."""
        return self.completion_status.lower() in ("resultsproduced", "finished")


class _Column(msgspec.Struct):
    name: str


class _Page(msgspec.Struct, kw_only=True):
    data: msgspec.Raw = msgspec.Raw(b"[]")
    metadata: list[_Column] | None = None


class _Submitted(_Page, kw_only=True):
    status: _Status


_split_rows = msgspec.json.Decoder(list[msgspec.Raw] | None).decode


class Execution:
    def __init__(self, session: Session, data_space: str, sql: str) -> None:
        self._session = session
        self._params = {"dataspace": data_space, "workloadName": "stdm"}
        # SQL that the org has seen in the last 24 hours may be answered with the rows of then.
        body = {"sql": f"{sql} /* stdm {uuid.uuid4()} */"}
        self._first = session.call("POST", _QUERIES, _Submitted, params=self._params, json=body)
        self._status = self._first.status
        # The id arrives percent-encoded, and must not be encoded again.
        self._path = f"{_QUERIES}/{self._status.query_id}"
        self._polls = 0
        self.columns: list[str] = []
        self.row_count = 0

    @property
    def rows_processed(self) -> int:
        return self._status.rows_processed or 0

    def pages(self) -> Iterator[msgspec.Raw]:
        """Each page's rows, unparsed. Neither a short page nor a status alone ends them."""
        if self._take(self._first):
            yield self._first.data
        while not self._status.is_complete:
            self._poll()
        while self.row_count < (self._status.row_count or 0):
            yield self._next_page()
        if self.row_count != self._status.row_count:
            raise LostResultError(
                f"The org sent {self.row_count} rows but counted {self._status.row_count}."
            )

    def _take(self, page: _Page) -> int:
        self.columns = self.columns or [column.name for column in page.metadata or ()]
        count = len(_split_rows(page.data) or ())
        self.row_count += count
        return count

    def _next_page(self) -> msgspec.Raw:
        page = self._get("/rows", _Page, offset=self.row_count, rowLimit=_PAGE_ROWS)
        if not self._take(page):
            raise LostResultError(
                f"The org stopped after {self.row_count} of {self._status.row_count} rows."
            )
        return page.data

    def _poll(self) -> None:
        if self._polls == POLLS:
            raise OrgError(
                "A query was still running after half an hour. Run again when the org is less "
                "busy, or pull fewer days."
            )
        if self._polls:
            retries.pause(1)  # In case the org answers at once instead of holding the call.
        self._polls += 1
        self._status = self._get("", _Status, waitTimeMs=10_000)

    def _get(self, suffix: str, shape: type[T], **params: Any) -> T:
        try:
            return self._session.call(
                "GET", self._path + suffix, shape, params=self._params | params
            )
        except (NotFoundError, BadRequestError) as error:
            if isinstance(error, BadRequestError) and not _LOST.search(str(error)):
                raise
            raise LostResultError("The org dropped a result before it was read whole.") from error
