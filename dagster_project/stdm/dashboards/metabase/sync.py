"""Creating or updating one object, unless a user has edited it since it was last written."""

import hmac
import json
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

import msgspec

from stdm.common import stored
from stdm.dashboards.metabase.api import Api, Json, NotFoundError

_ONLY_IN_UPDATES = ("dashcards", "tabs", "width")


class Model(StrEnum):
    """The value is Metabase's word, and the name is its users'."""

    CONNECTION = "database"
    COLLECTION = "collection"
    QUESTION = "card"
    DASHBOARD = "dashboard"


_EDITABLE = (
    *("name", "description", "archived", "collection_id", "engine"),
    *("display", "dataset_query", "visualization_settings", "width"),
)
_OF_DETAILS = ("host", "port", "dbname", "user", "ssl", "ssl-mode", "schema-filters-patterns")
_OF_DASHCARD = (
    *("card_id", "row", "col", "size_x", "size_y", "dashboard_tab_id"),
    *("parameter_mappings", "visualization_settings"),
)


class _Written(msgspec.Struct):
    id: int
    identity: str
    sent: str
    """A digest of what was asked for."""
    seen: str
    """A digest of what Metabase made of it."""


class _State(stored.Document):
    sites: dict[str, dict[Model, dict[str, _Written]]] = {}


class Sync:
    def __init__(self, api: Api, path: Path, *, overwrites: bool) -> None:
        self._api, self._path, self._overwrites = api, path, overwrites
        self._state = stored.load_or_new(path, _State)
        site = self._state.sites.setdefault(api.url, {})
        self._written = {model: site.setdefault(model, {}) for model in Model}
        self.outcomes: Counter[str] = Counter()
        self.left_alone: list[str] = []

    def ensure(self, model: Model, body: Json, neighbours: Iterable[Json]) -> Json:
        """Gives the object as it now is. A namesake among the neighbours is never duplicated."""
        name, written = body["name"], self._written[model]
        found = self._ours(model, name)
        is_edited = found is not None and self._is_edited(model, name, found)
        if not found and (twin := next((n for n in neighbours if n["name"] == name), None)):
            found, is_edited = self._get(model, twin["id"]), True
        if found and is_edited and not self._overwrites:
            self.left_alone.append(f'the {model.name.lower()} "{name}"')
            return found
        # Keyed, because a connection's digest would otherwise give its password away.
        sent = _digest(body, self._api.key if model is Model.CONNECTION else "")
        if found and not is_edited and written[name].sent == sent:
            self.outcomes["unchanged"] += 1
            return found
        self.outcomes["updated" if found else "created"] += 1
        if not found:
            first = {key: value for key, value in body.items() if key not in _ONLY_IN_UPDATES}
            made = self._api.call("POST", model, first)
            found = self._remember(model, name, made["id"], sent if first == body else "")
            if first == body:
                return found
        restored = {"archived": False} if found.get("archived") else {}
        self._api.call("PUT", f"{model}/{found['id']}", body | restored)
        return self._remember(model, name, found["id"], sent)

    def retire(self, model: Model, kept: set[str]) -> None:
        """Move to the trash what an earlier release made, and nobody has edited."""
        for name in self._written[model].keys() - kept:
            found = self._ours(model, name)
            if found and not self._is_edited(model, name, found):
                self._api.call("PUT", f"{model}/{found['id']}", {"archived": True})
                self.outcomes["moved to the trash"] += 1
            del self._written[model][name]
            stored.save(self._path, self._state)

    def _ours(self, model: Model, name: str) -> Json | None:
        if written := self._written[model].get(name):
            with suppress(NotFoundError):
                found = self._get(model, written.id)
                return found if _identity(model, found) == written.identity else None
        return None

    def _is_edited(self, model: Model, name: str, found: Json) -> bool:
        return _digest(_snapshot(model, found)) != self._written[model][name].seen

    def _get(self, model: Model, object_id: int) -> Json:
        # The form that we write, which unlike the newer one has no random ids in it.
        options = "?legacy-mbql=true" if model is Model.QUESTION else ""
        found: Json = self._api.call("GET", f"{model}/{object_id}{options}")
        return found

    def _remember(self, model: Model, name: str, object_id: int, sent: str) -> Json:
        found = self._get(model, object_id)
        seen = _digest(_snapshot(model, found))
        self._written[model][name] = _Written(object_id, _identity(model, found), sent, seen)
        stored.save(self._path, self._state)
        return found


def _digest(content: Json, key: str = "") -> str:
    return hmac.new(
        key.encode(), json.dumps(content, sort_keys=True).encode(), "sha256"
    ).hexdigest()


def _snapshot(model: Model, found: Json) -> Json:
    """The part of an object that a user can edit, without what Metabase itself changes."""
    editable = _pick(found, _EDITABLE)
    if model is Model.CONNECTION:
        editable["details"] = _pick(found.get("details") or {}, _OF_DETAILS)
    if model is Model.DASHBOARD:
        editable["parameters"] = found["parameters"]
        editable["dashcards"] = [
            _pick(each, _OF_DASHCARD) | {"series": [card["id"] for card in each.get("series", ())]}
            for each in sorted(found["dashcards"], key=lambda each: each["id"])
        ]
    return editable


def _identity(model: Model, found: Json) -> str:
    """Tells an object from one with the same id in a Metabase that was installed afresh."""
    return str(found.get("created_at" if model is Model.CONNECTION else "entity_id"))


def _pick(found: Json, keys: tuple[str, ...]) -> Json:
    return {key: found.get(key) for key in keys}
