"""The stand-in as a test sees it, and the route that each request takes."""

import json
import re
import threading
from contextlib import ExitStack

from tests.standin import metadata
from tests.standin.faults import Fault, Faults
from tests.standin.login import Login
from tests.standin.naming import SPACE
from tests.standin.queries import NO_SESSION, Queries
from tests.standin.store import Store
from tests.standin.wire import refusal, serving

_API = re.compile(r"^/services/data/v\d+\.0")


class StandIn:
    """An org on a loopback port. A test may change any public attribute while it runs."""

    def __init__(self, naming="Ai", faults=(), tls=None):
        self._faults = Faults(faults)
        self._store = Store(naming, self._faults)
        self._tls, self._lock, self._stack = tls, threading.Lock(), ExitStack()
        self._scripted = []
        self.login = Login()
        self._queries = Queries(self._store, self._faults, self.login)

        self.org_id = "00DXk000001demo"
        self.package_version = (1, 132)
        """None for an org without the package."""
        self.data_space = SPACE if naming == "space" else "default"
        """The one that holds the tables."""
        self.data_spaces = sorted({"default", self.data_space})
        self.db = self._store.db
        self.dmos = self._store.dmos
        """The org's `table` and `columns` names, by catalog table."""
        self.mappings = self._store.mappings
        """{DMO: {DLO: {DLO field: DMO field}}}. Editing it moves no rows."""
        self.forbidden = []
        """Patterns, such as a table's name. A statement that matches one gets a 403."""
        self.cache_key = lambda sql: sql
        """What makes two statements the same to the result cache."""
        self.statements, self.requests = [], []

    def __enter__(self):
        self._stack.callback(self.db.close)
        self.url = self.instance_url = self._stack.enter_context(serving(self._answer, self._tls))
        return self

    def __exit__(self, *_):
        self._stack.close()

    @property
    def faults(self):
        return self._faults.on

    @faults.setter
    def faults(self, faults):
        self._faults.on = set(faults)

    @property
    def fired(self):
        return self._faults.fired

    @property
    def environment(self):
        return {
            "STDM_ORG_URL": self.url,
            "STDM_CLIENT_ID": self.login.client_id,
            "STDM_CLIENT_SECRET": self.login.client_secret,
        }

    @property
    def secrets(self):
        """Everything that must never be found in a file, a log or a message."""
        return [self.login.client_secret, *self.login.tokens]

    def load(self, rows_by_table):
        """Add rows, given under the catalog's names, replacing any with the same key."""
        with self._lock:
            self._store.load(rows_by_table)

    def catch_up(self):
        """Let in what the two late faults have withheld."""
        with self._lock:
            self._store.catch_up()

    def script(self, path_ending, *replies):
        """Give these replies, each a Reply or a function of the request, before the usual ones."""
        self._scripted += [(path_ending, reply) for reply in replies]

    def tables(self):
        return self._store.tables()

    def is_in_space(self, request):
        return request.params.get("dataspace", "default") == self.data_space

    def _answer(self, request):
        with self._lock:
            self.requests.append(request)
            for position, (ending, reply) in enumerate(self._scripted):
                if request.path.endswith(ending):
                    del self._scripted[position]
                    return reply(request) if callable(reply) else reply
            if request.path == "/services/oauth2/token":
                return self.login.answer(request, f"{self.org_id[:15]}MAA", self.instance_url)
            if not self.login.admits(request):
                return NO_SESSION
            if self._faults.fires(Fault.SPENT_ALLOCATION):
                return refusal(403, "REQUEST_LIMIT_EXCEEDED", "TotalRequests Limit exceeded.")
            if (space := request.params.get("dataspace", "default")) not in self.data_spaces:
                return refusal(400, "BAD_REQUEST", f"There is no data space named {space}")
            return self._route(request, _API.sub("", request.path).rstrip("/"))

    def _route(self, request, path):
        match request.method, path.split("/")[1:]:
            case "POST", ["ssot", "query-sql"]:
                self.statements.append(sql := json.loads(request.body)["sql"])
                if any(re.search(pattern, sql) for pattern in self.forbidden):
                    return refusal(403, "INSUFFICIENT_ACCESS", "Access to this object is denied")
                sees_tables = self.is_in_space(request)
                return self._queries.submit(request, sql, sees_tables, self.cache_key(sql))
            case "GET", ["ssot", "query-sql", name]:
                return self._queries.status(name)
            case "GET", ["ssot", "query-sql", name, "rows"]:
                return self._queries.rows(request, name)
        route = metadata.ROUTES.get(path)
        if not route or (route is metadata.mappings and self._faults.fires(Fault.MAPPING_404)):
            return metadata.NOT_FOUND
        if self._faults.fires(Fault.FORBIDDEN_METADATA):
            return refusal(403, "INSUFFICIENT_ACCESS", "This user may not read metadata")
        return route(self, request)
