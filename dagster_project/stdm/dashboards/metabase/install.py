"""Everything that `stdm metabase` puts in place, in the order in which it depends."""

import logging
import os
from contextlib import closing

from stdm.common import duck
from stdm.common.errors import StdmError
from stdm.dashboards.boards import BOARDS, CHARTS, Filter
from stdm.dashboards.metabase import connection, content
from stdm.dashboards.metabase.api import Api, Json
from stdm.dashboards.metabase.sync import Model, Sync
from stdm.home import Home
from stdm.warehouse import reader

log = logging.getLogger(__name__)

_DESCRIPTION = "Made by `stdm metabase`. It keeps up to date whatever you have not edited."


def install(home: Home, *, overwrites: bool) -> str:
    """Gives the address of the collection."""
    schema = home.settings.postgres.schema
    name, defaults = f"Agentforce ({schema})", _defaults(home)
    with closing(Api()) as api, home.lock():
        details = connection.details(schema)
        api.hide(details["password"])
        sync = Sync(api, home.state / "metabase.json", overwrites=overwrites)
        database = sync.ensure(
            Model.CONNECTION,
            {"name": name, "engine": "postgres", "details": details},
            api.call("GET", "database")["data"],
        )
        if sync.outcomes["created"] and not os.environ.get(connection.VARIABLE):
            log.warning(
                "Warning: Metabase signs in as the user that writes the marts. Name one that can "
                "only read them in %s.",
                connection.VARIABLE,
            )
        field_ids = connection.field_ids(api, database["id"], schema)
        collection_id = _collection(api, sync, name)
        items = api.call("GET", f"collection/{collection_id}/items")["data"]

        def put(model: Model, body: Json) -> Json:
            neighbours = (item for item in items if item["model"] == model)
            return sync.ensure(model, body | {"collection_id": collection_id}, neighbours)

        card_ids = {}
        for chart in CHARTS:
            card = put(Model.QUESTION, content.question(chart, schema, database["id"], field_ids))
            if not card["archived"]:
                card_ids[chart.title] = card["id"]
        for board in BOARDS:
            put(Model.DASHBOARD, content.dashboard(board, card_ids, defaults))
        sync.retire(Model.DASHBOARD, {board.title for board in BOARDS})
        # A dashboard that was left alone may still show a question that we no longer make.
        if not sync.left_alone:
            sync.retire(Model.QUESTION, {chart.title for chart in CHARTS})
    _tell(sync)
    return f"{api.url}/collection/{collection_id}"


def _defaults(home: Home) -> dict[Filter, object]:
    """Filters start where the org has data, so that no dashboard opens blank."""
    with reader.marts(home) as con:
        (org,) = duck.records(
            con,
            "select bool_and(is_test) as is_all_test, "
            "max(session_date) > current_date - 30 as is_recent from fct_sessions",
        )
    return {
        Filter.TRAFFIC: ["Test" if org["is_all_test"] else "Live"],
        Filter.DATES: "past30days~" if org["is_recent"] else None,
    }


def _collection(api: Api, sync: Sync, name: str) -> int:
    body = {"name": name, "description": _DESCRIPTION}
    at_the_top = (each for each in api.call("GET", "collection") if each.get("location") == "/")
    collection = sync.ensure(Model.COLLECTION, body, at_the_top)
    if collection["archived"]:
        raise StdmError(
            f'The collection "{collection["name"]}" is in Metabase\'s trash. Restore it, or delete '
            "it for good to start afresh."
        )
    return int(collection["id"])


def _tell(sync: Sync) -> None:
    for thing in sync.left_alone:
        log.info("Left %s alone: it was edited in Metabase, or made from elsewhere.", thing)
    if sync.left_alone:
        log.info("--overwrite replaces what was left alone.")
    if sync.outcomes:
        log.info("Metabase: %s", ", ".join(f"{n} {done}" for done, n in sync.outcomes.items()))
