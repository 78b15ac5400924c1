"""The request bodies that the mock of Metabase takes: the used part of its API reference.

They are stricter than Metabase, since an unknown key is refused.
"""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

Id = Annotated[int, Meta(ge=1)]
Index = Annotated[int, Meta(ge=0)]
Text = Annotated[str, Meta(min_length=1)]
Widget = Literal["date/all-options", "string/="]


class Closed(Struct, forbid_unknown_fields=True):
    pass


class Details(Closed, rename="kebab"):
    host: Text
    port: Id
    dbname: Text
    user: Text
    password: str
    ssl: bool
    schema_filters_type: Literal["all", "inclusion", "exclusion"]
    schema_filters_patterns: Text
    ssl_mode: Literal["allow", "prefer", "require", "verify-ca", "verify-full"] = "prefer"


class Database(Closed):
    name: Text
    engine: Literal["postgres"]
    details: Details


class Collection(Closed):
    name: Text
    description: Text | None = None


class Variable(Closed, rename="kebab", tag="text"):
    id: Text
    name: Text
    display_name: Text


class FieldFilter(Variable, rename="kebab", tag="dimension"):
    dimension: tuple[Literal["field"], Id, None]
    widget_type: Widget
    alias: str = ""


class Native(Closed, rename="kebab"):
    query: Text
    template_tags: dict[str, Variable | FieldFilter]


class Query(Closed):
    type: Literal["native"]
    database: Id
    native: Native


class Card(Closed):
    name: Text
    dataset_query: Query
    display: Literal["scalar", "line", "bar", "table"]
    visualization_settings: dict[str, Any]
    type: Literal["question"] = "question"
    description: Text | None = None
    collection_id: Id | None = None


class Parameter(Closed, rename={"section_id": "sectionId", "is_multi_select": "isMultiSelect"}):
    id: Text
    type: Widget
    name: Text
    slug: Text
    section_id: Text
    default: Any = None
    is_multi_select: bool = True
    values_query_type: Literal["list", "search", "none"] = "list"
    values_source_type: Literal["static-list", "card"] | None = None
    values_source_config: dict[Literal["values"], list[str]] | None = None


class Mapping(Closed):
    parameter_id: Text
    card_id: Id
    target: tuple[Literal["dimension", "variable"], tuple[Literal["template-tag"], Text]]


class Dashcard(Closed):
    id: int
    card_id: Id
    row: Index
    col: Index
    size_x: Id
    size_y: Id
    parameter_mappings: list[Mapping] = []
    visualization_settings: dict[str, Any] = {}


class Dashboard(Closed):
    name: Text
    description: str | None = None
    collection_id: Id | None = None
    parameters: list[Parameter] = []


class DashboardUpdate(Dashboard):
    width: Literal["fixed", "full"] = "fixed"
    tabs: tuple[()] = ()
    dashcards: list[Dashcard] = []


NEW = {"database": Database, "collection": Collection, "card": Card, "dashboard": Dashboard}
UPDATED = NEW | {"dashboard": DashboardUpdate}
