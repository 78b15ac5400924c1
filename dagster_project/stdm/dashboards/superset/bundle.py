"""Superset's import format: a ZIP of one YAML file for each object."""

import io
import json
import zipfile
from typing import Any

import duckdb

from stdm.common import duck
from stdm.common.errors import UsageError
from stdm.dashboards.boards import BOARDS, CHARTS, DATASETS, Dataset, Filter
from stdm.dashboards.superset.charts import chart_file, for_trino, uuid_of
from stdm.dashboards.superset.connection import Connection
from stdm.dashboards.superset.layout import dashboard_file
from stdm.home import Home
from stdm.warehouse import reader

Document = dict[str, Any]

_DATABASE_UUID = uuid_of("database", "marts")


def documents(home: Home, connection: Connection) -> dict[str, Document]:
    """By their paths in the bundle."""
    # With no `type` in the metadata, both the dashboard importer and the assets importer take it.
    files: dict[str, Document] = {"metadata": {}, "databases/stdm": _database(connection)}
    with reader.marts(home) as con:
        for dataset in DATASETS:
            files[f"datasets/stdm/{dataset.name}"] = _dataset(con, dataset, connection.schema)
    for chart in map(chart_file, map(for_trino, CHARTS) if connection.is_trino else CHARTS):
        files[f"charts/{chart['uuid']}"] = chart
    for board in BOARDS:
        files[f"dashboards/{board.slug}"] = dashboard_file(board)
    return {f"{name}.yaml": body | {"version": "1.0.0"} for name, body in files.items()}


def pack(home: Home, connection: Connection) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, body in documents(home, connection).items():
            # JSON is YAML. An entry with no date keeps the bundle the same from day to day.
            text = json.dumps(body, indent=2, ensure_ascii=False)
            archive.writestr(zipfile.ZipInfo(f"stdm/{name}"), text)
    return content.getvalue()


def _database(connection: Connection) -> Document:
    return {
        "uuid": _DATABASE_UUID,
        "database_name": "stdm",
        "sqlalchemy_uri": connection.uri,
        "expose_in_sqllab": True,
        "allow_dml": False,
        "allow_csv_upload": False,
        # No cache, so that a published run shows at once.
        "cache_timeout": -1,
        "extra": {"engine_params": {"connect_args": connection.connect_args}},
    }


def _dataset(con: duck.Connection, dataset: Dataset, schema: str | None) -> Document:
    try:
        described = con.execute(f"describe {dataset.sql()}").fetchall()
    except (duckdb.CatalogException, duckdb.BinderException) as error:
        raise UsageError(
            f"The warehouse lacks something that the dashboards read ({str(error).splitlines()[0]})"
            " Bring it up to date with `stdm rebuild`."
        ) from None
    labels = {
        dimension.sql: dimension.label
        for chart in CHARTS
        if chart.dataset == dataset
        for dimension in chart.dimensions
    }
    return {
        "uuid": uuid_of("dataset", dataset.name),
        "database_uuid": _DATABASE_UUID,
        "table_name": f"stdm_{dataset.name}",
        "schema": schema,
        "sql": dataset.sql(schema),
        "main_dttm_col": dataset.filters.get(Filter.DATES),
        "metrics": [],
        "columns": [
            {
                "column_name": name,
                "verbose_name": labels.get(name),
                "type": sql_type,
                "is_dttm": sql_type in ("DATE", "TIMESTAMP"),
                "groupby": True,
                "filterable": True,
            }
            for name, sql_type, *_ in described
        ],
    }
