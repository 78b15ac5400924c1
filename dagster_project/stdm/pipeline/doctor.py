"""A walk through an org's set-up, in the order in which an admin would fix it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from stdm.catalog import TABLES
from stdm.common.errors import DataRefusedError, StdmError, UsageError
from stdm.common.wording import count
from stdm.home import Home
from stdm.lake.manifest import Verdict
from stdm.lake.pull_state import require_same_org
from stdm.quality import org, org_counts, org_mappings
from stdm.quality.rules import Measure
from stdm.sources.data360 import tables
from stdm.sources.data360.client import Client, ForbiddenError, connect
from stdm.sources.data360.downloads import midnight

STEPS = (
    "sign-in",
    "home",
    "data space",
    "permission",
    "package",
    "tables",
    "mappings",
    "recent rows",
)


class Finding(NamedTuple):
    step: str
    state: Verdict
    detail: str


@dataclass
class Diagnosis:
    findings: list[Finding] = field(default_factory=list)
    exit_status: int = 0
    rows: int = 0
    """How many a first run would pull."""

    def note(self, step: str, measures: Iterable[Measure], if_fine: str) -> bool:
        """Record a step. False when it found something that would stop a run."""
        faults = [
            Finding(step, verdict, measure.message)
            for measure in measures
            if (verdict := measure.verdict) is not Verdict.PASSED
        ]
        self.findings += faults or [Finding(step, Verdict.PASSED, if_fine)]
        if is_blocked := any(fault.state is Verdict.BLOCKED for fault in faults):
            self.exit_status = DataRefusedError.exit_status
        return not is_blocked

    def steps_left(self) -> list[str]:
        done = {finding.step for finding in self.findings}
        return [step for step in STEPS if step not in done]


def diagnose(home: Home, now: datetime) -> Diagnosis:
    if not home.settings.org.is_set_up:
        raise UsageError(
            f"No org is set up for {home.root}. Take a login of the sf CLI with "
            "`stdm init --org ALIAS`, or set STDM_ORG_URL, STDM_CLIENT_ID and STDM_CLIENT_SECRET. "
            "docs/salesforce.md has the steps."
        )
    diagnosis = Diagnosis()
    try:
        with connect(home.settings.org) as client:
            _walk(diagnosis, client, home, now)
    except StdmError as error:
        diagnosis.findings.append(Finding(diagnosis.steps_left()[0], Verdict.BLOCKED, str(error)))
        is_set_up_fault = isinstance(error, ForbiddenError)
        diagnosis.exit_status = (DataRefusedError if is_set_up_fault else error).exit_status
    for step in diagnosis.steps_left():
        diagnosis.findings.append(Finding(step, Verdict.NOT_CHECKED, "Fix what is blocked first."))
    diagnosis.findings.sort(key=lambda finding: STEPS.index(finding.step))
    return diagnosis


def _walk(diagnosis: Diagnosis, client: Client, home: Home, now: datetime) -> None:
    diagnosis.note("sign-in", [], f"Signed in to org {client.org_id}.")
    require_same_org(home, client.org_id)
    diagnosis.note("home", [], f"{home.root} holds no other org's rows.")

    space = org.data_space(client)
    # A query in a data space that does not exist would fail whatever the user may do.
    can_query = diagnosis.note("data space", [space], space.message)
    if can_query:
        permission = org.permission(client)
        can_query = diagnosis.note("permission", [permission], permission.message)
    package = org.package(client)
    diagnosis.note("package", [package], package.message)
    if can_query:
        _walk_tables(diagnosis, client, home, now)


def _walk_tables(diagnosis: Diagnosis, client: Client, home: Home, now: datetime) -> None:
    dmos = tables.find_dmos(client)
    pairs = org_counts.pair_up(client, dmos)
    found = (
        f"Found {len(dmos.found)} of the {len(TABLES)} DMOs that stdm reads, with every core one."
    )
    diagnosis.note("tables", org.dmos(client, pairs), found)
    if not dmos.found:
        return

    settings = home.settings.org
    start = midnight(now.date() - timedelta(days=settings.compare_days))
    settled = now - timedelta(hours=settings.look_back_hours)
    counted = [(p, org_counts.fetch(client, p, start, now)) for p in pairs if p.dmo]
    mappings = [m for pair, counts in counted for m in org_mappings.measure(client, pair, counts)]
    diagnosis.note("mappings", mappings, "Each field that the metrics need is rightly mapped.")

    diagnosis.rows = sum(day.rows for _, counts in counted for day in (counts.dmo or {}).values())
    recent = [m for pair, counts in counted for m in org_counts.measure(pair, counts, settled)]
    stale_before = now - timedelta(hours=home.settings.stale_after_hours)
    recent += [
        org.recent_rows(pair.table, counts.dmo, stale_before.date())
        for pair, counts in counted
        if pair.table.is_core and counts.dmo is not None
    ]
    agree = f"{count(diagnosis.rows, 'row')} since {start.date()}, and DLOs and DMOs agree."
    diagnosis.note("recent rows", recent, agree)
