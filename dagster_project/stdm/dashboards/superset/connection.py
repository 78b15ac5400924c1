"""How Superset reaches the marts."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from stdm.common.errors import UsageError
from stdm.home import Home

# Superset takes this for a password that it must ask for, or that it already has.
_ASK_FOR_PASSWORD = "X" * 10
_HARMLESS_OPTIONS = {"host", "port", "user", "sslmode", "connect_timeout"}


@dataclass(frozen=True)
class Connection:
    uri: str
    schema: str | None = None
    connect_args: dict[str, Any] = field(default_factory=dict)

    @property
    def is_trino(self) -> bool:
        return self.uri.startswith("trino:")


def to_home(home: Home) -> Connection:
    """To the marts where they are built."""
    settings = home.settings.warehouse
    if not settings.is_trino:
        return _to_duckdb(home.warehouse)
    url, user = urlsplit(settings.url), quote(settings.user)
    return Connection(
        f"trino://{user}@{url.hostname}:{settings.port}/{settings.catalog}",
        settings.schema,
        {"http_scheme": url.scheme, "timezone": "UTC"},
    )


def _to_duckdb(warehouse: Path) -> Connection:
    if "?" in str(warehouse):
        raise UsageError(f"Superset cannot open {warehouse}: rename it to a path without a '?'.")
    # Read-only alone would still let a query read any file, the lake's included.
    config = {
        "enable_external_access": False,
        "autoinstall_known_extensions": False,
        "lock_configuration": True,
    }
    return Connection(
        f"duckdb:///{warehouse.as_posix()}", connect_args={"read_only": True, "config": config}
    )


def to_postgres(url: str, schema: str) -> Connection:
    """The same server, database and user, without any secret."""
    wrong = UsageError(
        "STDM_POSTGRES_URL should look like postgresql://USER:PASSWORD@HOST/DATABASE, "
        "with any / ? # or @ in the password percent-encoded."
    )
    try:
        parts = urlsplit(url)
    except ValueError:
        raise wrong from None
    # An @ after the host means that a password was cut in two, and half of it would be kept.
    is_split = "@" in parts.path + parts.query + parts.fragment
    if parts.scheme not in ("postgres", "postgresql") or is_split:
        raise wrong
    options = dict(parse_qsl(parts.query))
    user = parts.username or ""
    if parts.password or "password" in options:
        user += f":{_ASK_FOR_PASSWORD}"
    address = (f"{user}@" if user else "") + parts.netloc.rpartition("@")[2]
    query = urlencode({name: value for name, value in options.items() if name in _HARMLESS_OPTIONS})
    return Connection(f"postgresql://{address}{parts.path}?{query}".removesuffix("?"), schema)
