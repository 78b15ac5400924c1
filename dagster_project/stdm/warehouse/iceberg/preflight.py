"""Making sure that Trino reads what was just written, before dbt is blamed for a setting."""

import os

import trino
from pyiceberg.table import Table

from stdm.common.errors import StdmError, UsageError
from stdm.home.settings import Warehouse
from stdm.warehouse.profile import PASSWORD_VARIABLE


def require_seen(settings: Warehouse, table: Table) -> None:
    """The table must have a row."""
    password = os.environ.get(PASSWORD_VARIABLE)
    auth = trino.auth.BasicAuthentication(settings.user, password) if password else None
    query = f'select "$path" from {settings.catalog}.{".".join(table.name())}'
    try:
        with trino.dbapi.Connection(settings.url, settings.port, settings.user, auth=auth) as con:
            paths = [path for (path,) in con.cursor().execute(query).fetchall()]
    except trino.exceptions.TrinoQueryError as error:
        if error.error_name == "CATALOG_NOT_FOUND":
            raise UsageError(
                f"Trino has no catalog {settings.catalog}. Set [warehouse] catalog in stdm.toml."
            ) from None
        if error.error_name not in ("SCHEMA_NOT_FOUND", "TABLE_NOT_FOUND"):
            raise StdmError(f"Trino could not read {table.location()}: {error.message}") from None
        paths = []
    except (trino.exceptions.Error, trino.exceptions.HttpError) as error:
        raise StdmError(
            f"Could not use Trino at {settings.url}: {error}\n"
            f"Check that it is up, [warehouse] url and user in stdm.toml, and {PASSWORD_VARIABLE}."
        ) from None
    if not any(table.location().rpartition("/")[2] in path for path in paths):
        raise UsageError(
            f"Trino's catalog {settings.catalog} does not show the tables that stdm wrote. "
            "STDM_ICEBERG_URL must name its database, and [warehouse] jdbc_catalog_name must be "
            "its iceberg.jdbc-catalog.catalog-name."
        )
