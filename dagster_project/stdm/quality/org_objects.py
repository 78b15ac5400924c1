"""What an org has installed: the standard data model, and a DMO for each DLO."""

from collections.abc import Iterator
from dataclasses import dataclass

from stdm.catalog import TABLES, Table
from stdm.quality import org_rules
from stdm.quality.org_rules import WHERE_TO_MAP, failed, not_checked, passed
from stdm.quality.rules import Measure
from stdm.sources.data360.client import Client
from stdm.sources.data360.failures import BadRequestError, ForbiddenError, NotFoundError
from stdm.sources.data360.tables import Dmos, OrgTable, find

_PACKAGES = (
    "SELECT SubscriberPackage.NamespacePrefix, SubscriberPackageVersion.MajorVersion, "
    "SubscriberPackageVersion.MinorVersion FROM InstalledSubscriberPackage"
)
_LEAST = "{}.{}".format(*org_rules.LEAST_PACKAGE)


@dataclass(frozen=True)
class Pair:
    """A catalog table's two objects in the org, where it has them."""

    table: Table
    dmo: OrgTable | None
    dlo: OrgTable | None
    is_dlo_forbidden: bool = False
    forbidden_dmo: str | None = None
    """The name of a DMO that the user may not query. `dmo` is then None."""

    @property
    def dlo_name(self) -> str:
        return self.dlo.name if self.dlo else self.table.dlo


def pair_up(client: Client, dmos: Dmos) -> list[Pair]:
    listed = client.entities("DataLakeObject")
    pairs = []
    for name, table in TABLES.items():
        if name in dmos.forbidden:
            pairs.append(Pair(table, None, None, forbidden_dmo=dmos.forbidden[name]))
            continue
        dmo = dmos.found.get(name)
        try:
            pairs.append(Pair(table, dmo, find(client, table, listed, is_dlo=True)))
        except ForbiddenError:
            pairs.append(Pair(table, dmo, None, is_dlo_forbidden=True))
    return pairs


def package(client: Client) -> Measure:
    rule = org_rules.PACKAGE_VERSION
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
    if max(versions) >= org_rules.LEAST_PACKAGE:
        return passed(rule, None, f"{found}.")
    return failed(
        rule,
        None,
        f"{found}, and session tracing needs {_LEAST} or later. Upgrade it; Setup > Installed "
        "Packages shows the version.",
    )


def forbidden(table: Table, name: str) -> Measure:
    return failed(
        org_rules.OPTIONAL_DMOS,
        table,
        f"The user may not query {name}, so the pull goes on without {table.name}. Give their "
        "permission set access to it. The next run then pulls its recent days, and `stdm backfill` "
        "older ones.",
    )


def dmos(client: Client, pairs: list[Pair]) -> Iterator[Measure]:
    for pair in pairs:
        table = pair.table
        rule = org_rules.CORE_DMOS if table.is_core else org_rules.OPTIONAL_DMOS
        if pair.dmo:
            yield passed(rule, table)
        elif pair.forbidden_dmo:
            yield forbidden(table, pair.forbidden_dmo)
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
