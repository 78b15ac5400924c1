"""A dataset, as Superset's: its query, its columns and the metrics declared for its fact."""

from collections.abc import Callable
from functools import cache
from typing import Any
from uuid import NAMESPACE_URL, uuid5

import duckdb
import jinja2

from stdm.common import duck
from stdm.common.dbt_files import DIRECTORY
from stdm.common.errors import UsageError
from stdm.dashboards.boards import Dataset, Filter
from stdm.dashboards.superset.connection import Connection
from stdm.metrics import METRICS, Metric
from stdm.metrics.model import STANDARD, Dialect

Document = dict[str, Any]

TIME_COLUMN = "metric_time"
"""What Dates applies to. On a column of dates, Superset would drop a range's time of day."""

_FORMATS = {"count": ",d", "share": ".1%", "ms": ",.0f", "usd": "$,.3f", "number": ",.2~f"}


def uuid_of(kind: str, name: str) -> str:
    """Superset knows an object again by its UUID, so each is derived from a name."""
    return str(uuid5(NAMESPACE_URL, f"stdm:{kind}:{name}"))


DATABASE_UUID = uuid_of("database", "marts")


@cache
def macro(engine: str, name: str) -> Callable[..., str]:
    """dbt's own SQL for an engine, so that charts agree with the marts."""
    text = (DIRECTORY / f"macros/dialects/{engine}.sql").read_text(encoding="utf-8")
    module = jinja2.Template(text, extensions=["jinja2.ext.do"]).module
    written: Callable[..., str] = vars(module)[f"{engine}__{name}"]
    return written


class _Trino(Dialect):
    def percentile(self, value: str, fraction: float) -> str:
        return macro("trino", "percentile")(value, fraction)


def dataset_file(
    con: duck.Connection, dataset: Dataset, connection: Connection, zone: str
) -> Document:
    columns = _columns(con, dataset)
    is_dated = Filter.DATES in dataset.filters
    if is_dated:
        columns.append(_time_column(dataset, connection, zone))
    dialect = _Trino() if connection.is_trino else STANDARD
    return {
        "uuid": uuid_of("dataset", dataset.name),
        "database_uuid": DATABASE_UUID,
        "table_name": f"stdm_{dataset.name}",
        "schema": connection.schema,
        "sql": dataset.sql(connection.schema),
        "main_dttm_col": TIME_COLUMN if is_dated else None,
        "metrics": [
            _metric(each, dialect) for each in METRICS.values() if each.fact == dataset.fact
        ],
        "columns": columns,
    }


def _columns(con: duck.Connection, dataset: Dataset) -> list[Document]:
    try:
        described = con.execute(f"describe {dataset.sql()}").fetchall()
    except (duckdb.CatalogException, duckdb.BinderException) as error:
        raise UsageError(
            f"The warehouse lacks something that the dashboards read ({str(error).splitlines()[0]})"
            " Bring it up to date with `stdm rebuild`."
        ) from None
    query = "select column_name, comment from duckdb_columns() where table_name = ?"
    comments = dict(con.execute(query, [dataset.fact and dataset.fact.table]).fetchall())
    return [_column(name, sql_type, comments.get(name)) for name, sql_type, *_ in described]


def _column(name: str, sql_type: str, description: str | None) -> Document:
    return {
        "column_name": name,
        # Two columns can have one heading in different charts, so headings stay in the charts.
        "verbose_name": None,
        "description": description,
        "type": sql_type,
        "is_dttm": sql_type in ("DATE", "TIMESTAMP"),
        "groupby": True,
        "filterable": True,
    }


def _time_column(dataset: Dataset, connection: Connection, zone: str) -> Document:
    """In the zone in which dates are cut, so that a range of whole days holds exactly those."""
    if not dataset.fact:
        sql = f"cast({dataset.filters[Filter.DATES]} as timestamp)"
    elif zone == "UTC":
        sql = dataset.fact.time
    else:
        # PostgreSQL takes DuckDB's form.
        local_time = macro("trino" if connection.is_trino else "duckdb", "local_time")
        sql = local_time(dataset.fact.time, duck.literal(zone)).strip()
    return _column(TIME_COLUMN, "TIMESTAMP", f"The row's time, in {zone}.") | {"expression": sql}


def _metric(metric: Metric, dialect: Dialect) -> Document:
    return {
        "metric_name": metric.name,
        "verbose_name": f"{metric.title} (ms)" if metric.unit == "ms" else metric.title,
        "description": metric.description,
        "expression": metric.sql(dialect),
        "d3format": _FORMATS[metric.unit],
    }
