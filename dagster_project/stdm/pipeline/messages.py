"""What a run says of its stages, on the console and in its errors."""

import logging
from collections.abc import Sequence

from stdm.alerts.messages import plain
from stdm.common.errors import DataRefusedError, StdmError
from stdm.common.wording import count, minute
from stdm.home import Home
from stdm.lake.freshness import Freshness
from stdm.lake.manifest import Delivery, Source, Verdict
from stdm.metrics import headline
from stdm.warehouse import reader
from stdm.warehouse.build import Draft
from stdm.warehouse.project import NodeResult

log = logging.getLogger(__name__)

_MOST_LISTED = 10


def log_landed(landed: list[Delivery]) -> bool:
    """Gives whether any file was read."""
    sources = [source for delivery in landed for source in delivery.sources]
    warn("Skipped %s", [f"{s.name}: {s.skipped}" for s in sources if s.skipped])
    if read := [source for source in sources if not source.skipped and not source.refusal]:
        rows = count(sum(source.rows for source in read), "row")
        log.info("Landed %s from %s", rows, count(len(read), "file"))
    return bool(read)


def log_outdated(sources: list[Source]) -> None:
    found = [f"{count(s.outdated_rows, 'row')} of {s.name}" for s in sources if s.outdated_rows]
    warn("Kept the correction of %s, which repeats an earlier version.", found)
    if found:
        log.warning("To go back to a file's values, use `stdm run --overwrite PATH`.")


def log_published(place: str, draft: Draft, record: reader.Build) -> None:
    log.info("Published %s: %s recomputed", place, count(draft.session_count, "session"))
    if draft.rebuilt_because and draft.previous:
        moves = headline.moves(draft.previous.headline, record.headline)
        moved = f"Moved: {'; '.join(moves)}" if moves else "No headline number moved"
        log.info("Rebuilt because %s. %s.", draft.rebuilt_because, moved)


def staleness(tables: list[Freshness]) -> str | None:
    stale = [table for table in tables if table.is_stale]
    newest = max((table.newest for table in stale if table.newest), default=None)
    names = ", ".join(table.table.name for table in stale)
    return f"no {names} since {minute(newest)}." if newest else None


def held_by(held: list[Delivery]) -> str | None:
    """For an alert. It names only the checks, because their messages can quote the data."""
    checks = [check for each in held for check in each.checks]
    names = sorted({plain(check.rule) for check in checks if check.verdict is Verdict.BLOCKED})
    return f"A delivery is held by these checks: {', '.join(names)}." if names else None


def raise_if_refused(home: Home, held: list[Delivery], *, has_published: bool = False) -> None:
    causes = [cause for delivery in held for cause in delivery.messages(Verdict.BLOCKED)]
    if causes:
        rest = "Everything else was published." if has_published else still_shown(home)
        raise DataRefusedError("\n".join([*_shortened([f"Refused {c}" for c in causes]), rest]))


class BuildError(StdmError):
    """dbt failed. `results` says how each of its models and tests went."""

    results: Sequence[NodeResult] = ()


class FailedTestError(BuildError, DataRefusedError):
    """Only tests failed, so the fault is in the data."""


def build_failure(home: Home, draft: Draft) -> StdmError:
    failed = draft.failures
    is_test = all(result.status == "fail" for result in failed)
    causes = "\n".join(f"dbt: {result.name}: {result.message}" for result in failed)
    if "Out of Memory Error" in causes:
        return memory_failure(home, f"building {', '.join(result.name for result in failed)}")
    if "type=INTERNAL_ERROR" in causes:
        causes += "\nTrino itself failed, perhaps by losing a node. Run again once it is healthy."
    error = (FailedTestError if is_test else BuildError)(f"{causes}\n{still_shown(home)}")
    error.results = draft.results
    return error


def disk_failure(home: Home, error: Exception) -> StdmError:
    return StdmError(
        f"Could not read or write a file: {error}\nNo row was lost. Free some disk "
        f"space or fix the permissions, then run again. {still_shown(home)}"
    )


def memory_failure(home: Home, doing: str) -> StdmError:
    """In place of DuckDB's message, which advises settings that a user cannot reach."""
    return StdmError(
        f"{home.settings.memory_mb:,} MB of memory was too little for {doing}. No row was lost. "
        f"Double memory_mb in {home.settings_file}, then run again. {still_shown(home)}"
    )


def still_shown(home: Home) -> str:
    if shown := reader.published(home):
        return f"The warehouse still shows the run of {minute(shown.as_of)}."
    return "Nothing was published."


def warn(template: str, items: list[str]) -> None:
    for line in _shortened([template % item for item in items]):
        log.warning("%s", line)


def _shortened(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_LISTED
    return [*lines[:_MOST_LISTED], f"... and {more:,} more"] if more > 1 else lines
