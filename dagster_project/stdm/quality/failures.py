"""The two places where a step reports failure. If either breaks, errors read as zero."""

from collections.abc import Iterator

from stdm.catalog.tracing import ACTION_TYPES
from stdm.common import duck
from stdm.common.wording import count
from stdm.quality import rules
from stdm.quality.groups import SAMPLE_ROWS, SourceGroup, sample
from stdm.quality.profile import Bucket, Segment, Tally
from stdm.quality.rules import ENOUGH_ROWS, Measure

_TOO_UNLIKELY = 1e-4


def measure(group: SourceGroup, segment: Segment) -> Iterator[Measure]:
    if group.table.name != "steps" or not group.has("error"):
        return
    yield _errors_gone(group, segment)
    yield _status_gone(group, segment)
    odd_rows, rows = segment.every["payload_as_error"], segment.every["rows"]
    finding = (
        f"holds a payload and not an error in {odd_rows:,} of {count(rows, 'row')}, so healthy "
        f"steps would count as failed. {group.check_mapping}"
    )
    yield group.measure(
        rules.COLUMNS_IN_PLACE, "error", odd_rows, rows, finding, where=segment.where
    )


def output_in_input(group: SourceGroup, buckets: list[Bucket]) -> Iterator[Measure]:
    """Reads payloads, so it looks only at days on which no action's output has a status."""
    if group.table.name != "steps" or not (group.has("input") and group.has("output")):
        return
    actions = [bucket for bucket in buckets if bucket.row_type in ACTION_TYPES]
    days = {c.day for c in actions} - {c.day for c in actions if c.counts["with_status"]}
    if parts := sample([part for part in group.parts if part.day in days]):
        odd_rows, rows = group.con.execute(
            f"""select count(action_status(plain(input))), count(*)
            from (select step_type, input from {group.scan(parts)} limit {SAMPLE_ROWS})
            where step_type in {duck.text_list(ACTION_TYPES)}"""
        ).fetchall()[0]
        finding = (
            f"is swapped with {group.header('input')}, which holds the result of {odd_rows:,} of "
            f"{count(rows, 'action')}, so failed actions would read as successes. "
            f"{group.check_mapping}"
        )
        yield group.measure(rules.COLUMNS_IN_PLACE, "output", odd_rows, rows, finding)


def _errors_gone(group: SourceGroup, segment: Segment) -> Measure:
    """No errors is also what a good day looks like, so it takes a second sign to block."""
    new, before = segment.new, segment.before
    rows, sign, is_proof = new["rows"], "", False
    if before["filled error"] and not new["filled error"] and rows >= ENOUGH_ROWS:
        proof = _proof_of_lost_errors(new, before)
        usual = rows * before["filled error"] // before["rows"]
        sign, is_proof = proof, bool(proof)
        if not proof and usual >= ENOUGH_ROWS:
            sign = f"about {usual:,} would be usual"
    finding = (
        f"has a value in 0 of {count(rows, 'new row')}, though {sign}, so errors would read as "
        f"zero. {group.check_mapping}"
    )
    odd_rows, where = rows if sign else 0, segment.where
    return group.measure(
        rules.ERRORS_REPORTED, "error", odd_rows, rows, finding, where=where, may_block=is_proof
    )


def _proof_of_lost_errors(new: Tally, before: Tally) -> str:
    if not new["written error"] and before["written error"] > before["rows"] / 2:
        return "earlier rows had a message or NOT_SET"
    # Two more failures than were seen, so that a short history is not taken for a law.
    with_message = before["failed_with_error"] / (before["failed"] + 2)
    if (1 - with_message) ** new["failed"] < _TOO_UNLIKELY:
        return f"the outputs report {count(new['failed'], 'failure')}"
    return ""


def _status_gone(group: SourceGroup, segment: Segment) -> Measure:
    row_types = segment.before.types_with("with_status", 0.98) & set(ACTION_TYPES)
    rows = segment.every.among(row_types, "filled output")
    rows -= segment.every.among(row_types, "error_without_status")
    with_status = segment.every.among(row_types, "with_status")
    finding = (
        f"reports a status in {with_status:,} of {count(rows, 'action')}, though earlier ones all "
        f"did, so failed actions would read as successes. {group.check_mapping}"
    )
    odd_rows = rows - with_status if rows >= ENOUGH_ROWS else 0
    return group.measure(
        rules.ERRORS_REPORTED, "output", odd_rows, rows, finding, where=segment.where
    )
