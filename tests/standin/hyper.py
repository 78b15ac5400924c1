"""Checks our SQL against Hyper, the engine behind Data 360. DuckDB is more forgiving."""

import tempfile

import pytest

from stdm.common import duck
from tests.standin.store import objects_in, without_comments

_TYPES = {"VARCHAR": "text", "DOUBLE": "double precision"}


def rejected(org):
    """Each statement that the org received and Hyper refuses, with the reason as a comment."""
    hyper = pytest.importorskip("tableauhyperapi", reason="Hyper has no build for this platform")
    tables, refused = org.tables(), []
    telemetry = hyper.Telemetry.DO_NOT_SEND_USAGE_DATA_TO_TABLEAU
    with (
        tempfile.TemporaryDirectory() as folder,
        hyper.HyperProcess(telemetry, parameters={"log_dir": folder}) as engine,
        hyper.Connection(engine.endpoint, f"{folder}/org.hyper", hyper.CreateMode.CREATE) as con,
    ):
        for table in tables:
            con.execute_command(_create_statement(org, table))
        for sql in {without_comments(sql): sql for sql in org.statements}.values():
            try:
                if set(objects_in(sql)) <= set(tables):
                    con.execute_list_query(sql)
            except hyper.HyperException as error:
                refused.append(f"{sql} -- {error.main_message}")
    return refused


def _create_statement(org, table):
    name = duck.identifier(table)
    with org.db.cursor() as con:
        described = con.execute(f"describe {name}").fetchall()
    columns = (f"{duck.identifier(c)} {_TYPES.get(kind, kind)}" for c, kind, *_ in described)
    return f"create table {name} ({', '.join(columns)})"
