"""Which dates each build replaced, so that a copy of the marts can catch up with only those."""

import uuid
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

import msgspec

from stdm.common import duck
from stdm.warehouse.routing import DATABASE

if TYPE_CHECKING:
    from dbt.contracts.graph.manifest import Manifest

_TABLE = "_stdm.changes"


@dataclass(frozen=True)
class Changes:
    token: str
    """Names the latest build. Random, since a restored home counts its builds over again."""
    date_columns: dict[str, str]
    """The tables in which nothing changed but rows of `dates` and rows with no date."""
    dates: list[date] | None
    """None when anything may have changed."""


def record(con: duck.Connection, manifest: "Manifest") -> None:
    """Add this build, while its scope is still attached."""
    date_columns = {
        node.alias: column
        for node in manifest.nodes.values()
        if node.config.materialized == "replace_touched"
        and node.config.meta.get("touched_by")
        and (column := node.config.meta.get("date_column"))
    }
    con.execute(f"""
        create table if not exists {_TABLE}
            (number bigint, token varchar, date_columns varchar, dates date[]);
        insert into {_TABLE} select
            (select count(*) from {_TABLE}),
            '{uuid.uuid4()}',
            {duck.literal(msgspec.json.encode(date_columns).decode())},
            (select list(touched_date) from {DATABASE}.run.dates);
    """)


def since(con: duck.Connection, token: str | None) -> Changes:
    """What changed after the build with this token, which a rebuilt warehouse does not know."""
    latest = duck.records(con, f"from {_TABLE} order by number desc limit 1")[0]
    number = duck.scalar(con, f"select number from {_TABLE} where token = {duck.literal(token)}")
    dates = None
    if number is not None:
        touched = f"select distinct unnest(dates) from {_TABLE} where number > {number} order by 1"
        dates = duck.values(con, touched)
    return Changes(latest["token"], msgspec.json.decode(latest["date_columns"]), dates)
