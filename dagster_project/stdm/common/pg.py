"""Reaching PostgreSQL. The URL is a secret, so a failure to connect is told in our own words."""

from contextlib import suppress
from typing import Any, TypeAlias

import psycopg
from psycopg.conninfo import conninfo_to_dict

from stdm.common.errors import StdmError

Postgres: TypeAlias = psycopg.Connection[tuple[Any, ...]]

_DEFAULTS = {
    "connect_timeout": "15",
    "application_name": "stdm",
    # A link that dies in silence would otherwise hold the home's lock for hours.
    "keepalives_idle": "60",
    "tcp_user_timeout": "300000",
}
_CAUSES = {
    "password": "the password is wrong or missing",
    "pg_hba.conf": "its pg_hba.conf does not let this user in from here",
    "does not exist": "the database, the user or a certificate file does not exist",
    "refused": "the connection was refused",
    "timeout": "it did not answer in time",
    "host name": "the host's name is unknown or is not on its certificate",
    "resolve host": "the host's name is unknown",
    "certificate": "its certificate could not be verified",
    "ssl": "TLS could not be agreed",
    "the database system is": "it is starting or stopping",
    "too many": "it has no connection free",
}


def parts(url: str, variable: str) -> dict[str, str]:
    with suppress(psycopg.ProgrammingError, UnicodeError):
        return {key: str(value) for key, value in conninfo_to_dict(url).items()}
    raise StdmError(
        f"{variable} is not of the form postgresql://USER:PASSWORD@HOST:5432/DATABASE. "
        "Percent-encode any of @ : / % in the password."
    )


def options(url: str, variable: str) -> dict[str, Any]:
    return _DEFAULTS | parts(url, variable) | {"client_encoding": "utf8"}


def connect(url: str, variable: str) -> Postgres:
    try:
        # Prepared statements do not survive a pooler such as PgBouncer.
        return psycopg.connect(**options(url, variable), prepare_threshold=None)
    except (psycopg.Error, UnicodeError) as error:
        text = str(error).lower()
    # Raised out here, so that no stack trace carries the driver's own message.
    cause = next((cause for sign, cause in _CAUSES.items() if sign in text), "the attempt failed")
    raise StdmError(f"Could not connect to PostgreSQL: {cause}. Check the server and {variable}.")
