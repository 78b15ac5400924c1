"""Picks the way to sign in, and runs the two OAuth flows."""

import os
import time
from pathlib import Path

import httpx
import jwt

from stdm.common.errors import UsageError
from stdm.home import settings
from stdm.sources.data360 import retries, sf_cli
from stdm.sources.data360.failures import SignInError, failure, json_of, reason
from stdm.sources.data360.grant import Grant, checked_grant
from stdm.sources.data360.transport import Transport, safe_origin

_SECRET = "STDM_CLIENT_SECRET"
_JWT_VARIABLES = ("STDM_USERNAME", "STDM_PRIVATE_KEY_FILE")
_ASSERTION_SECONDS = 180


def sign_in(org: settings.Org, transport: Transport) -> Grant:
    if org.sf_alias:
        return sf_cli.borrow(org.sf_alias, transport.redactor)
    if missing := _missing_variables():
        raise UsageError(
            f"Cannot sign in to the org: set {', '.join(missing)}. "
            "To use a login of the Salesforce CLI instead, run `stdm init --org ALIAS`."
        )
    if not (origin := safe_origin(_variable("STDM_ORG_URL"))):
        raise UsageError(
            "STDM_ORG_URL must be an https address, such as https://acme.my.salesforce.com."
        )
    return retries.retrying(lambda: _request_token(org, origin, transport))


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _missing_variables() -> list[str]:
    missing = [name for name in ("STDM_ORG_URL", "STDM_CLIENT_ID") if not _variable(name)]
    if _variable(_SECRET):
        return missing
    if any(map(_variable, _JWT_VARIABLES)):
        return missing + [name for name in _JWT_VARIABLES if not _variable(name)]
    return [*missing, f"{_SECRET} (or {' and '.join(_JWT_VARIABLES)})"]


def _request_token(org: settings.Org, origin: str, transport: Transport) -> Grant:
    if secret := _variable(_SECRET):
        form = {
            "grant_type": "client_credentials",
            "client_id": _variable("STDM_CLIENT_ID"),
            "client_secret": secret,
        }
        fix = f"Check STDM_CLIENT_ID and {_SECRET}, and that the app has a run-as user."
    else:
        secret = _assertion(org.jwt_audience)
        form = {"grant_type": "urn:ietf:params:oauth:grant-type:jwt-bearer", "assertion": secret}
        fix = (
            "Check that the app holds this key's certificate and pre-authorises STDM_USERNAME. "
            'A sandbox needs jwt_audience = "https://test.salesforce.com" in stdm.toml.'
        )
    redactor = transport.redactor
    redactor.hide(secret)
    response = transport.send("POST", f"{origin}/services/oauth2/token", data=form)
    if response.is_client_error and response.status_code != httpx.codes.TOO_MANY_REQUESTS:
        raise SignInError(f"{origin} refused the sign-in: {reason(response, redactor)}. {fix}")
    if not response.is_success:
        raise failure(response, redactor)
    reply = body if isinstance(body := json_of(response), dict) else {}
    token, address = reply.get("access_token"), reply.get("instance_url")
    return checked_grant(token, address, reply.get("id"), redactor)


def _assertion(audience: str) -> str:
    claims = {
        "iss": _variable("STDM_CLIENT_ID"),
        "sub": _variable("STDM_USERNAME"),
        "aud": audience,
        "exp": int(time.time()) + _ASSERTION_SECONDS,
    }
    # The variable's value is never quoted: people put the key itself in it by mistake.
    try:
        key = Path(_variable("STDM_PRIVATE_KEY_FILE")).expanduser().read_bytes()
        return jwt.encode(claims, key, algorithm="RS256")
    except OSError as error:
        cause = f"it cannot be read ({error.strerror})"
    except (jwt.PyJWTError, ValueError, TypeError, AttributeError):
        cause = "it holds something else"
    raise UsageError(
        "STDM_PRIVATE_KEY_FILE must be the path of an RSA private key in PEM form, with no "
        f"passphrase, but {cause}."
    )
