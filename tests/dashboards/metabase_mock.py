"""A strict stand-in for Metabase on loopback. It refuses what refers to nothing."""

import itertools
import json
import re
import threading
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import msgspec

from tests.dashboards.metabase_schemas import NEW, UPDATED

KEY = "mb_key-of-the-test="
FIELDS = dict(enumerate(["session_date", "agent_name", "agent_version", "channel"], 901))


class Metabase:
    def __init__(self):
        self.url, self.writes, self.writes_left, self.can_scan = "", [], None, True
        self.reinstall()

    def reinstall(self):
        self.objects = {model: {} for model in NEW}
        self.ids, self.is_scanned = itertools.count(1), False

    def named(self, model, name):
        (found,) = [each for each in self.objects[model].values() if each["name"] == name]
        return found

    def answer(self, method, path, body):
        route = re.split("[/?]", path.removeprefix("/api/"))
        if route[1:] and int(route[1]) not in self.objects[route[0]]:
            return 404, "Not found."
        if method == "GET":
            return 200, self.read(route)
        if self.writes_left == len(self.writes):
            return 500, {"message": f"Could not take {body}"}
        self.writes.append((method, path))
        match method, *route:
            case "POST", model:
                return 200, self.save(model, next(self.ids), body, NEW)
            case "PUT", model, number:
                return 200, self.save(model, int(number), body, UPDATED)
            case "POST", "database", _, "sync_schema":
                self.is_scanned = self.can_scan
                return 200, {"status": "ok"}
        raise KeyError(path)

    def read(self, route):
        match route:
            case ["database"]:
                return {"data": [self.shown("database", n) for n in self.objects["database"]]}
            case ["collection"]:
                live = [c for c in self.objects["collection"].values() if not c["archived"]]
                return [{"id": "root", "name": "Our analytics"}, *live]
            case "database", number, "include=tables.fields":
                return {"tables": self.tables(int(number))}
            case "collection", number, "items":
                return {"data": self.items(int(number))}
            case "card", number:
                return self.shown("card", int(number)) | {"dataset_query": str(uuid.uuid4())}
            case (model, number) | ("card" as model, number, "legacy-mbql=true"):
                return self.shown(model, int(number))
        raise KeyError(route)

    def tables(self, number):
        schema = self.objects["database"][number]["details"]["schema-filters-patterns"]
        fields = [{"id": field_id, "name": name} for field_id, name in FIELDS.items()]
        return [{"schema": schema, "name": "fct_sessions", "fields": fields}] * self.is_scanned

    def items(self, number):
        return [
            {"id": each["id"], "model": model, "name": each["name"]}
            for model in ("card", "dashboard")
            for each in self.objects[model].values()
            if each["collection_id"] == number and not each["archived"]
        ]

    def shown(self, model, number):
        found = self.objects[model][number] | {"view_count": uuid.uuid4().int % 1000}
        if model == "database":
            found["details"] = found["details"] | {"password": "**MetabasePass**"}
        return found

    def save(self, model, number, body, schemas):
        content = {k: v for k, v in body.items() if (k, schemas) != ("archived", UPDATED)}
        if content:
            msgspec.convert(content, schemas[model])
            assert content.get("collection_id") in (None, *self.objects["collection"])
            if model == "card":
                self.check_query(body["dataset_query"])
            if "dashcards" in body:
                self.check_grid(body)
                body["dashcards"] = [each | {"id": next(self.ids)} for each in body["dashcards"]]
        mark = str(uuid.uuid4())
        new = {"id": number, "archived": False, "entity_id": mark, "created_at": mark}
        new |= {"collection": {"location": "/"}, "dashboard": {"dashcards": []}}.get(model, {})
        self.objects[model].setdefault(number, new).update(body)
        return self.shown(model, number)

    def check_query(self, query):
        assert query["database"] in self.objects["database"]
        tags = query["native"]["template-tags"]
        assert set(re.findall(r"{{(.*?)}}", query["native"]["query"])) == tags.keys()
        for name, tag in tags.items():
            assert tag["name"] == name
            if tag["type"] == "dimension":
                is_date = FIELDS[tag["dimension"][1]].endswith("_date")
                assert is_date == tag["widget-type"].startswith("date/")

    def check_grid(self, body):
        types = {parameter["id"]: parameter["type"] for parameter in body["parameters"]}
        assert len({each["id"] for each in body["dashcards"]}) == len(body["dashcards"])
        taken = set()
        for each in body["dashcards"]:
            card = self.objects["card"][each["card_id"]]
            assert not card["archived"]
            columns = range(each["col"], each["col"] + each["size_x"])
            cells = set(
                itertools.product(columns, range(each["row"], each["row"] + each["size_y"]))
            )
            assert columns.stop <= 24
            assert not cells & taken
            taken |= cells
            for mapping in each["parameter_mappings"]:
                kind, (_, name) = mapping["target"]
                tag = card["dataset_query"]["native"]["template-tags"][name]
                assert mapping["card_id"] == card["id"]
                assert (kind == "dimension") == (tag["type"] == "dimension")
                assert types[mapping["parameter_id"]] == tag.get("widget-type", "string/=")


@contextmanager
def serving(monkeypatch, tls=None):
    metabase = Metabase()

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, reply = 401, "Unauthenticated"
            try:
                if self.headers["X-API-Key"] == KEY:
                    status, reply = metabase.answer(
                        self.command, self.path, json.loads(sent or "0")
                    )
            except (AssertionError, KeyError, msgspec.ValidationError) as error:
                status, reply = 400, {"errors": repr(error)}
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        do_GET = do_POST = do_PUT = answer  # noqa: N815

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        metabase.url = f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("STDM_METABASE_URL", metabase.url)
        monkeypatch.setenv("STDM_METABASE_API_KEY", KEY)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("STDM_METABASE_POSTGRES_URL", raising=False)
        monkeypatch.setattr("stdm.dashboards.metabase.connection.POLL_SECONDS", 0)
        try:
            yield metabase
        finally:
            server.shutdown()
