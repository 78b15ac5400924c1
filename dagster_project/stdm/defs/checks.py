"""The guard's rules, dbt's tests and the age of the rows, as Dagster's asset checks.

Steps report a check only when it really ran, and the job plans none. Dagster shows a planned check
that a failed run did not reach as failed, which would bury the one that did fail.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta

import dagster as dg

from stdm.common.wording import minute
from stdm.defs.resources import Keys
from stdm.home import Home
from stdm.lake.freshness import by_table
from stdm.lake.manifest import Delivery, Verdict
from stdm.lake.store import Lake
from stdm.pipeline import messages
from stdm.warehouse import reader
from stdm.warehouse.project import NodeResult

FRESH_ROWS = "fresh_rows"
_ERROR, _WARN = dg.AssetCheckSeverity.ERROR, dg.AssetCheckSeverity.WARN


def of_rule(spec: dg.AssetCheckSpec, judged: list[Delivery]) -> Iterator[dg.AssetCheckEvaluation]:
    """It names no file, because Dagster keeps a check's result apart from its run."""
    found = [(each, check) for each in judged for check in each.checks if check.rule == spec.name]
    verdicts = {check.verdict for _, check in found} - {Verdict.NOT_CHECKED}
    lines = [
        f"Delivery {each.number}, {check.table or 'all tables'}: {check.verdict.value}"
        + (f", {check.odd_rows:,} of {check.rows:,}" if check.odd_rows else "")
        for each, check in found
        if check.verdict is not Verdict.PASSED
    ]
    if verdicts:
        severity = _ERROR if Verdict.BLOCKED in verdicts else _WARN
        yield _evaluation(spec.key, verdicts == {Verdict.PASSED}, severity, ". ".join(lines))


def of_test(spec: dg.AssetCheckSpec, result: NodeResult) -> dg.AssetCheckEvaluation:
    said = "dbt could not run it." if result.status == "error" else result.message
    severity = _ERROR if result.has_failed else _WARN
    return _evaluation(spec.key, result.status == "pass", severity, said)


def freshness(keys: Keys, home: Home, now: datetime) -> dg.AssetCheckEvaluation | None:
    """None while there is no feed to judge. A freshness policy would go by the last run alone."""
    build, tables = reader.published(home), by_table(Lake.open(home), now)
    if build is None or not any(table.is_watched and table.newest for table in tables):
        return None
    stale = messages.staleness(tables)
    # The lake may have newer rows that no build has taken up.
    if not stale and now - build.as_of > timedelta(hours=home.settings.stale_after_hours):
        stale = f"no rows published since {minute(build.as_of)}."
    key = dg.AssetCheckKey(keys.asset("warehouse"), FRESH_ROWS)
    return _evaluation(key, not stale, _WARN, f"There are {stale}" if stale else "")


def _evaluation(
    key: dg.AssetCheckKey, passed: bool, severity: dg.AssetCheckSeverity, said: str
) -> dg.AssetCheckEvaluation:
    return dg.AssetCheckEvaluation(
        key.asset_key, key.name, passed, severity=severity, description=said or None
    )
