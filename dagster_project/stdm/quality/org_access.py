"""What only `stdm doctor` asks of an org. A run learns these by failing or by finding no rows."""

from datetime import date

from stdm.catalog import Table
from stdm.quality.org_counts import Days
from stdm.quality.org_rules import failed, not_checked, passed
from stdm.quality.rules import Measure, Rule
from stdm.sources.data360.client import Client
from stdm.sources.data360.failures import BadRequestError, ForbiddenError, NotFoundError

_PERMISSION = Rule("permission", "The user may query Data 360.", block_above=0)
_DATA_SPACE = Rule("data_space", "The org has the home's data space.", block_above=0)
_RECENT_ROWS = Rule("recent_rows", "Each core table has recent rows.")


def permission(client: Client) -> Measure:
    try:
        client.query("SELECT 1")
    except ForbiddenError:
        return failed(
            _PERMISSION,
            None,
            "The user may not query Data 360. Give them the Data Cloud User permission set, with "
            f"access to the data space {client.data_space}, and give the app the scopes api and "
            "cdp_query_api.",
        )
    except NotFoundError:
        cause = "The org has no Data 360 to query. Turn it on in Setup > Data Cloud Setup."
        return failed(_PERMISSION, None, cause)
    return passed(_PERMISSION, None, _PERMISSION.description)


def data_space(client: Client) -> Measure:
    wanted = client.data_space
    try:
        names = [space["name"] for space in client.get("/ssot/data-spaces")["dataSpaces"]]
    except (ForbiddenError, NotFoundError, BadRequestError):
        return not_checked(_DATA_SPACE, None, "The org did not list its data spaces for this user.")
    if wanted.lower() in map(str.lower, names):
        return passed(_DATA_SPACE, None, f"Reading the data space {wanted}.")
    return failed(
        _DATA_SPACE,
        None,
        f"The user sees no data space {wanted}, only: {', '.join(names) or 'none'}. Set data_space "
        "under [org] in stdm.toml, or give the user's permission set access to it.",
    )


def recent_rows(table: Table, days: Days, since: date) -> Measure:
    newest = max(filter(None, days), default=None)
    if newest and newest >= since:
        return passed(_RECENT_ROWS, table)
    found = f"no rows after {newest}" if newest else "no recent rows"
    return failed(
        _RECENT_ROWS,
        table,
        f"{table.label} has {found}. If agents have been in use, check that Agentforce Session "
        "Tracing is on and that its data streams are active.",
    )
