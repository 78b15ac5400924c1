"""Checks of an org's set-up: access, the standard data model, and a DMO for each DLO."""

from collections.abc import Iterator
from datetime import date, datetime

from stdm.catalog import Table
from stdm.quality import org_counts, org_mappings, rules
from stdm.quality.contract import WHERE_TO_MAP
from stdm.quality.org_counts import Days, Pair
from stdm.quality.rules import Measure, Rule, failed, not_checked, passed
from stdm.sources.data360.client import Client
from stdm.sources.data360.failures import BadRequestError, ForbiddenError, NotFoundError
from stdm.sources.data360.tables import Dmos

_PACKAGES = (
    "SELECT SubscriberPackage.NamespacePrefix, SubscriberPackageVersion.MajorVersion, "
    "SubscriberPackageVersion.MinorVersion FROM InstalledSubscriberPackage"
)
_LEAST_PACKAGE = (1, 130)
_LEAST = "{}.{}".format(*_LEAST_PACKAGE)

# Only `stdm doctor` checks these. A run learns them by failing, or by finding no rows.
_PERMISSION = Rule("permission", "The user may query Data 360.", block_above=0)
_DATA_SPACE = Rule("data_space", "The org has the home's data space.", block_above=0)
_RECENT_ROWS = Rule("recent_rows", "Each core table has recent rows.")


def measure(
    client: Client, found: Dmos, start: datetime, end: datetime, settled_before: datetime
) -> list[Measure]:
    """Every org rule. Days that end after `settled_before` may lag, and are not compared."""
    pairs = org_counts.pair_up(client, found)
    measures = [package(client), *dmos(client, pairs)]
    for pair in pairs:
        if pair.dmo:
            counts = org_counts.fetch(client, pair, start, end)
            measures += org_mappings.measure(client, pair, counts)
            measures += org_counts.measure(pair, counts, settled_before)
    return measures


def package(client: Client) -> Measure:
    rule = rules.PACKAGE_VERSION
    by_hand = f"Look in Setup > Installed Packages: it must be {_LEAST} or later."
    try:
        records = client.get("/tooling/query", q=_PACKAGES)["records"]
    except (ForbiddenError, NotFoundError, BadRequestError):
        # To a user without the right, the Tooling API says that there is no such type.
        cause = "The user may not list packages, so the Salesforce Standard Data Model is unknown."
        return not_checked(rule, None, f"{cause} {by_hand}")
    versions = [
        (int(version["MajorVersion"]), int(version["MinorVersion"]))
        for record in records
        if (record.get("SubscriberPackage") or {}).get("NamespacePrefix") == "ssot"
        and (version := record.get("SubscriberPackageVersion"))
    ]
    if not versions:
        # Orgs with `std__` objects may need no package, and missing DMOs have their own rule.
        cause = "The org lists no Salesforce Standard Data Model (SSOT) package."
        return not_checked(rule, None, f"{cause} {by_hand}")
    found = "The Salesforce Standard Data Model (SSOT) package is {}.{}".format(*max(versions))
    if max(versions) >= _LEAST_PACKAGE:
        return passed(rule, None, f"{found}.")
    return failed(
        rule,
        None,
        f"{found}, and session tracing needs {_LEAST} or later. Upgrade it; Setup > Installed "
        "Packages shows the version.",
    )


def dmos(client: Client, pairs: list[Pair]) -> Iterator[Measure]:
    for pair in pairs:
        table = pair.table
        rule = rules.CORE_DMOS if table.is_core else rules.OPTIONAL_DMOS
        if pair.dmo:
            yield passed(rule, table)
        elif pair.forbidden_dmo:
            yield org_counts.forbidden(table, pair.forbidden_dmo)
        elif pair.dlo:
            yield failed(
                rule,
                table,
                f"{pair.dlo.name} is there but {table.dmo} is not, so its rows cannot be pulled. "
                f"Map the DLO to that DMO {WHERE_TO_MAP}.",
            )
        elif table.is_core:
            yield failed(
                rule,
                table,
                f"Found neither {table.dmo} nor {table.dlo} in the data space "
                f"{client.data_space}. Turn on Agentforce Session Tracing in Setup, or set "
                "data_space in stdm.toml to the one that it writes to.",
            )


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
