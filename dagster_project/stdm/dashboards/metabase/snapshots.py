"""The part of each Metabase object that a user can edit, without what Metabase itself changes."""

from enum import StrEnum

from stdm.dashboards.metabase.api import Json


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


def snapshot(model: Model, found: Json) -> Json:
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


def identity(model: Model, found: Json) -> str:
    """Tells an object from one with the same id in a Metabase that was installed afresh."""
    return str(found.get("created_at" if model is Model.CONNECTION else "entity_id"))


def _pick(found: Json, keys: tuple[str, ...]) -> Json:
    return {key: found.get(key) for key in keys}
