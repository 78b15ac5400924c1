"""Which sessions an id that a user typed stands for."""

from stdm.common import duck
from stdm.common.errors import UsageError

_MOST_LISTED = 5
_MOST_SHOWN = 50


def resolve(con: duck.Connection, name: str) -> list[str]:
    """As `fitting`, but there must be one."""
    if not name:
        raise UsageError("The id is empty. `stdm sessions` lists sessions.")
    if found := fitting(con, name):
        return found
    raise UsageError(
        f"No session's id starts with {name}, and no messaging session has that id. "
        "`stdm sessions` finds sessions by time, participant or text."
    )


def fitting(con: duck.Connection, name: str) -> list[str]:
    """At most one session, or all those of a messaging session in the order that they started."""
    typed = duck.literal(name)

    def where(condition: str) -> list[str]:
        found = f"select session_id from fct_sessions where {condition} order by started_at, 1"
        return duck.values(con, f"{found} limit {_MOST_SHOWN + 1}")

    if exact := where(f"session_id = {typed}"):
        return exact
    # Salesforce writes one id with 15 characters or with 18.
    is_messaging = f"left(messaging_session_id, 15) = left({typed}, 15)"
    spanned = where(is_messaging) if len(name) in (15, 18) else []
    if 0 < len(spanned) <= _MOST_SHOWN:
        return spanned
    found = spanned or where(f"starts_with(lower(session_id), lower({typed}))")
    if len(found) > 1:
        listed = "".join(f"\n  {each}" for each in found[:_MOST_LISTED])
        raise UsageError(f"{name} fits several sessions. Give more of an id, such as:{listed}")
    return found
