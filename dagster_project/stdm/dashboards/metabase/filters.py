"""The five filters: as clauses of a question, as widgets of a dashboard, and the link between."""

import uuid
from collections.abc import Mapping

from stdm.dashboards.boards import Dataset, Filter
from stdm.dashboards.metabase.api import Json

FIELD_TABLE = "fct_sessions"
FIELDS = {
    Filter.DATES: "session_date",
    Filter.AGENT: "agent_name",
    Filter.VERSION: "agent_version",
    Filter.CHANNEL: "channel",
}
"""Where each field filter gets its type and its choices. Traffic, with no column, is a variable."""


def condition(dataset: Dataset) -> str:
    """Metabase drops a clause in [[ ]] when its filter is empty, and binds the values."""
    return "true" + "".join(
        f"\n[[and {'' if each in FIELDS else f'{column} = '}{{{{{_name(each)}}}}}]]"
        for each, column in dataset.filters.items()
    )


def template_tags(dataset: Dataset, field_ids: Mapping[str, int]) -> Json:
    tags: Json = {}
    for each, column in dataset.filters.items():
        tag: Json = {"id": _id(each), "name": _name(each), "display-name": each.value}
        tags[_name(each)] = tag | {"type": "text"}
        if each in FIELDS:
            tags[_name(each)] |= {
                "type": "dimension",
                "dimension": ["field", field_ids[FIELDS[each]], None],
                "widget-type": _type(each),
                # Without it, Metabase would name the field's own table, which is in a subquery.
                "alias": f"dataset.{column}",
            }
    return tags


def parameter(each: Filter, default: object) -> Json:
    widget: Json = {
        "id": _id(each),
        "name": each.value,
        "slug": _name(each),
        "type": _type(each),
        "sectionId": _type(each).split("/")[0],
    }
    if each is Filter.TRAFFIC:
        widget |= {
            "isMultiSelect": False,
            "values_query_type": "list",
            "values_source_type": "static-list",
            "values_source_config": {"values": ["Live", "Test"]},
        }
    return widget | ({"default": default} if default else {})


def mapping(each: Filter, card_id: int) -> Json:
    target = ["dimension" if each in FIELDS else "variable", ["template-tag", _name(each)]]
    return {"parameter_id": _id(each), "card_id": card_id, "target": target}


def _name(each: Filter) -> str:
    return each.name.lower()


def _id(each: Filter) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_URL, f"stdm:{each.name}"))


def _type(each: Filter) -> str:
    return "date/all-options" if each is Filter.DATES else "string/="
