"""dbt's profile: how it reaches the engine."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import urlsplit

from stdm import duck
from stdm.errors import UsageError
from stdm.settings import Warehouse

PASSWORD_VARIABLE = "STDM_TRINO_PASSWORD"

Targets: TypeAlias = dict[str, dict[str, Any]]


def for_duckdb(draft: Path, config: duck.Config) -> Targets:
    build = {
        "type": "duckdb",
        "path": str(draft),
        "config_options": config,
        # dbt reads the path as a URL, so a "#" in it would lose the name. Attaches nothing.
        "database": draft.stem,
        "attach": [{"path": ":memory:", "alias": draft.stem}],
    }
    # Parsing opens no database. A target without the home's path keeps it cached after a move.
    return {"build": build, "parse": {"type": "duckdb", "path": draft.name}}


def for_trino(settings: Warehouse) -> Targets:
    if not (find_spec("trino") and find_spec("pyiceberg")):
        raise UsageError(
            'engine = "trino" needs the trino extra. In a clone: pip install ".[trino]"'
        )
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
