"""Borrows the login of Salesforce's command-line tool."""

import json
import os
import re
import shutil
import subprocess
from typing import Any

from stdm.common.errors import UsageError
from stdm.sources.data360.failures import Redactor, SignInError
from stdm.sources.data360.grant import Grant, checked_grant

_TIMEOUT_SECONDS = 120
# On Windows `sf` is a batch file, whose arguments pass through a shell.
_ALIAS = re.compile(r"\w[\w@.+ -]*")


def borrow(alias: str, redactor: Redactor) -> Grant:
    if not _ALIAS.fullmatch(alias):
        raise UsageError(f"sf_alias {alias!r} is not an alias or a username. See `sf org list`.")
    shown = _ask(["org", "display"], alias, redactor)
    token = shown.get("accessToken")
    if not token or str(token).startswith("[REDACTED"):  # Newer versions give it only on request.
        token = _ask(["org", "auth", "show-access-token"], alias, redactor).get("accessToken")
    return checked_grant(token, shown.get("instanceUrl"), shown.get("id"), redactor)


def _ask(command: list[str], alias: str, redactor: Redactor) -> dict[str, Any]:
    reply = _run([*command, "--target-org", alias, "--json"])
    if not reply.get("status") and isinstance(result := reply.get("result"), dict):
        return result
    cause = redactor.clean(str(reply.get("message", "it gave no answer in JSON"))).rstrip(".")
    raise SignInError(
        f"`sf {' '.join(command)}` failed for {alias}: {cause}. "
        f"Log in with `sf org login web --alias {alias}`."
    )


def _run(arguments: list[str]) -> dict[str, Any]:
    if not (program := shutil.which("sf")):
        raise UsageError(
            "stdm.toml sets sf_alias, but `sf` is not on the PATH. Install the Salesforce CLI, or "
            "remove sf_alias and set STDM_ORG_URL, STDM_CLIENT_ID and STDM_CLIENT_SECRET."
        )
    try:
        output = subprocess.run(
            [program, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            env=os.environ | {"SF_DISABLE_TELEMETRY": "true", "NO_COLOR": "1"},
        ).stdout.decode(errors="replace")
        # A notice about updates can come before the JSON.
        reply: dict[str, Any] = json.JSONDecoder().raw_decode(output, output.index("{"))[0]
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return {}  # These errors carry the output, and so the token.
    return reply
