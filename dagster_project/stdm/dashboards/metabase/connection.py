"""Metabase's connection to PostgreSQL, and its ids for the columns that filters need."""

import logging
import os
import time

from stdm.common.errors import StdmError, UsageError
from stdm.common.pg import parts
from stdm.dashboards.metabase.api import Api, Json
from stdm.dashboards.metabase.filters import FIELD_TABLE, FIELDS
from stdm.publishing import postgres

log = logging.getLogger(__name__)

VARIABLE = "STDM_METABASE_POSTGRES_URL"
SCAN_SECONDS = 120.0
POLL_SECONDS = 2.0


def details(schema: str) -> Json:
    variable = VARIABLE if os.environ.get(VARIABLE, "").strip() else postgres.VARIABLE
    if not (url := os.environ.get(variable, "").strip()):
        raise UsageError(
            f"Metabase reads the marts from PostgreSQL. Set {postgres.VARIABLE}, use `stdm run`, "
            "then try again."
        )
    given = parts(url, variable)
    port, ssl_mode = given.get("port", "5432"), given.get("sslmode", "prefer")
    is_whole = given.keys() >= {"host", "user", "dbname"} and port.isdecimal()
    if not is_whole or given["host"].startswith("/"):
        raise UsageError(
            f"{variable} lacks the one host, user and database that Metabase needs. Set "
            f"{VARIABLE} to postgresql://USER:PASSWORD@HOST:5432/DATABASE."
        )
    return {
        "host": given["host"],
        "port": int(port),
        "dbname": given["dbname"],
        "user": given["user"],
        "password": given.get("password", ""),
        "ssl": ssl_mode != "disable",
        **({} if ssl_mode == "disable" else {"ssl-mode": ssl_mode}),
        "schema-filters-type": "inclusion",
        "schema-filters-patterns": schema,
    }


def field_ids(api: Api, database_id: int, schema: str) -> dict[str, int]:
    """By column name. Metabase learns of columns in the background, so this may wait."""
    deadline = time.monotonic() + SCAN_SECONDS
    has_asked = False
    while True:
        database = api.call("GET", f"database/{database_id}?include=tables.fields")
        found = {
            field["name"]: field["id"]
            for table in database["tables"]
            if (table["schema"], table["name"]) == (schema, FIELD_TABLE)
            for field in table["fields"]
        }
        if found.keys() >= set(FIELDS.values()):
            return found
        if time.monotonic() > deadline:
            raise StdmError(
                f"Metabase has not found {schema}.{FIELD_TABLE}. Check that `stdm run` has "
                "published to PostgreSQL and that Metabase's user may read it, then try again."
            )
        if not has_asked:
            log.info("Waiting for Metabase to scan the schema %s", schema)
            api.call("POST", f"database/{database_id}/sync_schema")
            has_asked = True
        time.sleep(POLL_SECONDS)
