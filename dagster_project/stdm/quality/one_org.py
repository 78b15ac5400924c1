"""Whether a delivery's rows come from the home's own org, and not from its sandbox or another."""

from collections import Counter

from stdm.common import duck
from stdm.common.wording import count
from stdm.lake import org_ids
from stdm.lake.manifest import Delivery, Status
from stdm.lake.pull_state import PullState
from stdm.lake.store import Lake
from stdm.quality import rules
from stdm.quality.groups import landed, name_of
from stdm.quality.rules import Measure


def measure(con: duck.Connection, lake: Lake, delivery: Delivery) -> list[Measure]:
    """It names no table, so the whole delivery is held: some tables do not name their org."""
    sources = landed(delivery)
    counts = org_ids.rows_by_org(con, lake, (part for source in sources for part in source.parts))
    arriving: Counter[str] = Counter()
    for (org, _), rows in sorted(counts.items()):
        arriving[org] += rows
    if not arriving:
        return []
    own, whose = _orgs_of_home(con, lake, delivery, set(arriving)), "this home holds"
    if not own:
        own, whose = {arriving.most_common(1)[0][0]}, "the others are from"
    foreign = sorted(arriving.keys() - own)
    odd_rows = sum(arriving[org] for org in foreign)
    files = [s for s in sources if any(counts[org, s.number] for org in foreign)]
    message = (
        f"{name_of(files or sources)}: {count(odd_rows, 'row')} of org {', '.join(foreign)}, but "
        f"{whose} org {', '.join(sorted(own))}, so their numbers would be added together. Give "
        "each org a home of its own with --home, or accept the delivery if they belong together."
    )
    return [Measure(rules.ONE_ORG, None, None, odd_rows, arriving.total(), message)]


def _orgs_of_home(
    con: duck.Connection, lake: Lake, delivery: Delivery, arriving: set[str]
) -> set[str]:
    """Those of its rows, or else the one that it pulls from."""
    passed = (each for each in lake.manifest.open_deliveries if each.status is Status.PASSED)
    parts = [*lake.manifest.parts, *(part for each in passed for part in each.parts)]
    # The last file nearly always settles it, so the whole lake is read only for a new org.
    last = [part for part in parts if part.table == "sessions" and not part.is_traced][-1:]
    if arriving <= (recent := org_ids.orgs_in(con, lake, last)):
        return recent
    signed_in = None if delivery.pulled else PullState.load(lake.home).org_id
    return org_ids.orgs_in(con, lake, parts) or set(filter(None, [signed_in]))
