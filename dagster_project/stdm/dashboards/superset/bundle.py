"""Superset's import format: a ZIP of one YAML file for each object."""

import io
import json
import zipfile

from stdm.common import duck
from stdm.dashboards.boards import BOARDS, CHARTS, DATASETS
from stdm.dashboards.superset.charts import chart_file, for_trino
from stdm.dashboards.superset.connection import Connection
from stdm.dashboards.superset.datasets import DATABASE_UUID, Document, dataset_file
from stdm.dashboards.superset.layout import dashboard_file
from stdm.home import Home
from stdm.warehouse import reader


def documents(home: Home, connection: Connection) -> dict[str, Document]:
    """By their paths in the bundle."""
    # With no `type` in the metadata, both the dashboard importer and the assets importer take it.
    files: dict[str, Document] = {"metadata": {}, "databases/stdm": _database(connection)}
    zone = home.settings.time_zone
    with reader.marts(home) as con:
        for dataset in DATASETS:
            files[f"datasets/stdm/{dataset.name}"] = dataset_file(con, dataset, connection, zone)
        [org] = duck.records(con, "select bool_and(is_test) as is_all_test from fct_sessions")
    for chart in map(chart_file, map(for_trino, CHARTS) if connection.is_trino else CHARTS):
        files[f"charts/{chart['uuid']}"] = chart
    traffic = "Test" if org["is_all_test"] else "Live"
    # Superset lists first the dashboard that it imported last.
    for board in reversed(BOARDS):
        files[f"dashboards/{board.slug}"] = dashboard_file(board, traffic, zone)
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
        "uuid": DATABASE_UUID,
        "database_name": "stdm",
        "sqlalchemy_uri": connection.uri,
        "expose_in_sqllab": True,
        "allow_dml": False,
        "allow_csv_upload": False,
        # No cache, so that a published run shows at once.
        "cache_timeout": -1,
        "extra": {"engine_params": {"connect_args": connection.connect_args}},
    }
