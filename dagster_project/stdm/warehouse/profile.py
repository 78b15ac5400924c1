"""dbt's profile: how it reaches the engine."""

import os
from importlib.util import find_spec
from typing import Any, TypeAlias
from urllib.parse import urlsplit

from stdm.common import duck
from stdm.common.errors import UsageError
from stdm.home.settings import Warehouse

MARTS = "warehouse"
"""In DuckDB, the name of the draft."""
PASSWORD_VARIABLE = "STDM_TRINO_PASSWORD"

Targets: TypeAlias = dict[str, dict[str, Any]]


def for_duckdb(database: str, config: duck.Config) -> Targets:
    # The caller has attached the marts. dbt must be told that they may be, and attaches nothing.
    marts = {
        "type": "duckdb",
        "database": MARTS,
        "attach": [{"path": ":memory:", "alias": MARTS}],
    }
    shared = {"path": database, "config_options": config, "keep_open": False}
    # Parsing opens no database. A target without the home's own keeps it cached after a move.
    return {"build": marts | shared | {"settings": {"search_path": MARTS}}, "parse": marts}


def for_trino(settings: Warehouse) -> Targets:
    require_trino_extra()
    url = urlsplit(settings.url)
    target = {
        "type": "trino",
        "http_scheme": url.scheme,
        "host": url.hostname,
        "port": settings.port,
        "cert": True,
        "user": settings.user,
        "database": settings.catalog,
        "schema": settings.draft_schema,
        "timezone": "UTC",
        "threads": 4,
    }
    if not os.environ.get(PASSWORD_VARIABLE):
        return {"build": target, "parse": target}
    if url.scheme != "https":
        raise UsageError(f"{PASSWORD_VARIABLE} is set, so [warehouse] url must start with https.")
    # dbt fills this in, so the password is never written down.
    password = f"{{{{ env_var('{PASSWORD_VARIABLE}') }}}}"
    return {"build": target | {"method": "ldap", "password": password}, "parse": target}


def require_trino_extra() -> None:
    if not (find_spec("trino") and find_spec("pyiceberg")):
        raise UsageError(
            'engine = "trino" needs the trino extra. In a clone: pip install ".[trino]"'
        )
