"""The three calls of `query-sql`: submit, status and rows."""

import itertools
import json
import math
from dataclasses import dataclass

import duckdb

from tests.standin import cells
from tests.standin.faults import Fault
from tests.standin.store import objects_in
from tests.standin.wire import Reply, refusal

_PAGE_BYTES = 2_000_000
_RESULTS_KEPT = 16
_MID_RESULT = (Fault.UNAUTHORIZED_MID_PAGE, Fault.OFFSET_OUT_OF_RANGE, Fault.EXPIRED_RESULT)
_BUSY = {
    Fault.THROTTLED: refusal(429, "TOO_MANY_REQUESTS", "Slow down"),
    Fault.THROTTLED_WITH_RETRY_AFTER: refusal(
        429, "TOO_MANY_REQUESTS", "Slow down", {"Retry-After": "3"}
    ),
    Fault.UNAVAILABLE: Reply(b"<html>Back soon</html>", 503),
}
_GONE = refusal(404, "NOT_FOUND", "The query is unknown or has expired")
NO_SESSION = refusal(401, "INVALID_SESSION_ID", "Session expired or invalid")


@dataclass
class _Query:
    id: str
    metadata: list
    rows: list[str]
    stages: list[str]
    """The statuses still to report. The last one stays."""


class Queries:
    def __init__(self, store, faults, login):
        self._store, self._faults, self._login = store, faults, login
        self._numbers, self._misses = itertools.count(), itertools.count()
        self._results, self._cache = {}, {}

    def submit(self, request, sql, sees_tables, cache_key):
        fires = self._faults.fires
        if busy := next(filter(self._faults.fires_once, _BUSY), None):
            return _BUSY[busy]
        if lacking := self._store.lacking(sql) if sees_tables else objects_in(sql):
            return self._missing_table(lacking[0])
        wants_entities = request.headers.get("X-Chatter-Entity-Encoding") != "false"
        try:
            metadata, rows = cells.run(self._store.db, sql, self._faults, wants_entities)
        except duckdb.Error as error:
            return refusal(400, "BAD_REQUEST", f"INVALID_ARGUMENT: {error}")
        if fires(Fault.RESULT_CACHE):
            metadata, rows = self._cache.setdefault(cache_key, (metadata, rows))
        has_early_rows = bool(rows) and fires(Fault.RUNNING_WITH_ROWS)
        stages = ["Running"] if fires(Fault.FLAT_STATUS) or has_early_rows else []
        stages.append("ResultsProduced" if fires(Fault.STAYS_AT_RESULTS_PRODUCED) else "Finished")
        name = f"q{next(self._numbers)}" + ("%2Fa%3D" if fires(Fault.ENCODED_QUERY_ID) else "")
        query = self._results[name] = _Query(name, metadata, rows, stages)
        if len(self._results) > _RESULTS_KEPT:
            del self._results[next(iter(self._results))]
        is_cut = "Running" in stages or any(map(self._faults.is_due, _MID_RESULT))
        page = self._page(query, 0, math.ceil(len(rows) / 2) if is_cut else len(rows))
        if "Running" in stages and not has_early_rows:
            page = []
        status = _next_status(query, len(page))
        body = _body(page, metadata=metadata, status=status)
        return Reply(body, 201 if fires(Fault.CREATED_ON_SUBMIT) else 200)

    def status(self, name):
        query = self._results.get(name)
        return Reply(_next_status(query, 0)) if query else _GONE

    def rows(self, request, name):
        once = self._faults.fires_once
        if once(Fault.UNAUTHORIZED_MID_PAGE):
            self._login.expire_sessions()
            return NO_SESSION
        if name not in self._results:
            return _GONE
        query, offset = self._results[name], int(request.params["offset"])
        if offset >= len(query.rows) or once(Fault.OFFSET_OUT_OF_RANGE):
            return refusal(400, "BAD_REQUEST", f"Offset {offset} is out of range")
        if once(Fault.EXPIRED_RESULT):
            del self._results[name]
            return _GONE
        page = self._page(query, offset, int(request.params["rowLimit"]))
        return Reply(_body(page, metadata=query.metadata))

    def _page(self, query, offset, limit):
        if len(query.rows) > 1 and self._faults.fires(Fault.SHORT_PAGES):
            limit = min(limit, math.ceil(len(query.rows) / 3))
        rows = query.rows[offset : offset + limit]
        sizes = itertools.accumulate(map(len, rows))
        fitting = sum(1 for _ in itertools.takewhile(lambda size: size <= _PAGE_BYTES, sizes))
        return rows[: max(1, fitting)]

    def _missing_table(self, name):
        message = f'table "{name}" does not exist'
        is_turn_of_400 = next(self._misses) % 2 and self._faults.fires(Fault.MISSING_TABLE_400)
        if not is_turn_of_400 and self._faults.fires(Fault.MISSING_TABLE_500):
            nested = json.dumps({"primaryMessage": message})
            return Reply({"errorCode": "BAD_REQUEST", "message": nested}, 500)
        self._faults.fires(Fault.MISSING_TABLE_400)
        return refusal(400, "BAD_REQUEST", f"INVALID_ARGUMENT: {message}")


def _next_status(query, rows_so_far):
    stage = query.stages.pop(0) if len(query.stages) > 1 else query.stages[0]
    count = rows_so_far if stage == "Running" else len(query.rows)
    return {
        "queryId": query.id,
        "completionStatus": stage,
        "rowCount": count,
        "rowsProcessed": count,
    }


def _body(page, **fields):
    """With line breaks between the rows, as a server that indents its JSON would send them."""
    rest = json.dumps({"returnedRows": len(page), **fields})
    return ('{"data": [' + ",\r\n".join(page) + "], " + rest[1:]).encode()
