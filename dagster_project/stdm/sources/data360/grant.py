"""What every way of signing in yields."""

import re
from dataclasses import dataclass, field

from stdm.sources.data360.failures import Redactor, SignInError
from stdm.sources.data360.transport import safe_origin

_ORG_ID = re.compile(r"\b00D[0-9A-Za-z]{12}")


@dataclass(frozen=True)
class Grant:
    origin: str
    org_id: str
    token: str = field(repr=False)


def checked_grant(token: object, address: object, identity: object, redactor: Redactor) -> Grant:
    """`identity` is any text that holds the org's id. Most tokens begin with it too."""
    if not (isinstance(token, str) and isinstance(address, str) and re.fullmatch("[!-~]+", token)):
        raise SignInError(
            "The sign-in gave no access token. Use the org's My Domain address, which ends in "
            ".my.salesforce.com, or log in again with `sf org login web`."
        )
    redactor.hide(token)
    if not (origin := safe_origin(address)):
        raise SignInError(
            "The sign-in named an instance that is not an https address, so the token was not "
            "sent to it. Check the org's address and any proxy in between."
        )
    if not (org_id := _ORG_ID.search(f"{identity} {token}")):
        raise SignInError("The sign-in did not say which org it is for. Check the org's address.")
    return Grant(origin, org_id[0], token)
