"""The guard with an org: whether its DMOs hold what its DLOs were given."""

from datetime import datetime
from typing import TYPE_CHECKING

from stdm.quality import org_rules
from stdm.quality.rules import Measure

if TYPE_CHECKING:
    from stdm.sources.data360.client import Client
    from stdm.sources.data360.tables import Dmos

ORG_RULES = (
    org_rules.PACKAGE_VERSION,
    org_rules.CORE_DMOS,
    org_rules.OPTIONAL_DMOS,
    org_rules.METRIC_MAPPINGS,
    org_rules.OTHER_MAPPINGS,
    org_rules.DAILY_ROWS,
    org_rules.METRIC_FILL,
    org_rules.OTHER_FILL,
)


def measure(
    client: "Client",
    dmos: "Dmos",
    start: datetime,
    end: datetime,
    settled_before: datetime,
) -> list[Measure]:
    """Every org rule. Days that end after `settled_before` may lag, and are not compared."""
    # Dagster's definitions import the rules, and should not pay for an HTTP client.
    from stdm.quality import org_counts, org_mappings, org_objects

    pairs = org_objects.pair_up(client, dmos)
    measures = [org_objects.package(client), *org_objects.dmos(client, pairs)]
    for pair in pairs:
        if pair.dmo:
            counts = org_counts.fetch(client, pair, start, end)
            measures += org_mappings.measure(client, pair, counts)
            measures += org_counts.measure(pair, counts, settled_before)
    return measures
