"""The two places where a step reports failure. If either breaks, errors read as zero."""

from collections.abc import Iterator

from stdm.catalog.tracing import ACTION_TYPES
from stdm.common import duck
from stdm.common.wording import count
from stdm.quality import rules
from stdm.quality.contract import CHECK_MAPPING
from stdm.quality.lots import SAMPLE_ROWS, Lot, sample
from stdm.quality.profile import Cell
from stdm.quality.rules import ENOUGH_ROWS, Measure
from stdm.quality.stretches import Stretch, Tally

_TOO_UNLIKELY = 1e-4


def measure(lot: Lot, stretch: Stretch) -> Iterator[Measure]:
    if lot.table.name != "steps" or not lot.has("error"):
        return
    yield _errors_gone(lot, stretch)
    yield _status_gone(lot, stretch)
    odd_rows, rows = stretch.every["payload_as_error"], stretch.every["rows"]
    finding = (
        f"holds a payload and not an error in {odd_rows:,} of {count(rows, 'row')}, so healthy "
        f"steps would count as failed. {CHECK_MAPPING}"
    )
    yield lot.measure(rules.COLUMNS_IN_PLACE, "error", odd_rows, rows, finding, where=stretch.where)


def output_in_input(lot: Lot, cells: list[Cell]) -> Iterator[Measure]:
    """Reads payloads, so it looks only at days on which no action's output has a status."""
    if lot.table.name != "steps" or not (lot.has("input") and lot.has("output")):
        return
    actions = [cell for cell in cells if cell.row_type in ACTION_TYPES]
    days = {c.day for c in actions} - {c.day for c in actions if c.counts["with_status"]}
    if parts := sample([part for part in lot.parts if part.day in days]):
        odd_rows, rows = lot.con.execute(
            f"""select count(action_status(plain(input))), count(*)
            from (select step_type, input from {lot.scan(parts)} limit {SAMPLE_ROWS})
            where step_type in {duck.text_list(ACTION_TYPES)}"""
        ).fetchall()[0]
        finding = (
            f"is swapped with {lot.header('input')}, which holds the result of {odd_rows:,} of "
            f"{count(rows, 'action')}, so failed actions would read as successes. {CHECK_MAPPING}"
        )
        yield lot.measure(rules.COLUMNS_IN_PLACE, "output", odd_rows, rows, finding)


def _errors_gone(lot: Lot, stretch: Stretch) -> Measure:
    """No errors is also what a good day looks like, so it takes a second sign to block."""
    new, before = stretch.new, stretch.before
    rows, sign, is_proof = new["rows"], "", False
    if before["filled error"] and not new["filled error"] and rows >= ENOUGH_ROWS:
        proof = _proof_of_lost_errors(new, before)
        usual = rows * before["filled error"] // before["rows"]
        sign, is_proof = proof, bool(proof)
        if not proof and usual >= ENOUGH_ROWS:
            sign = f"about {usual:,} would be usual"
    finding = (
        f"has a value in 0 of {count(rows, 'new row')}, though {sign}, so errors would read as "
        f"zero. {CHECK_MAPPING}"
    )
    odd_rows, where = rows if sign else 0, stretch.where
    return lot.measure(
        rules.ERRORS_REPORTED, "error", odd_rows, rows, finding, where=where, may_block=is_proof
    )


def _proof_of_lost_errors(new: Tally, before: Tally) -> str:
    if not new["written error"] and before["written error"] > before["rows"] / 2:
        return "earlier rows had a message or NOT_SET"
    # Two more failures than were seen, so that a short history is not taken for a law.
    told_twice = before["failed_with_error"] / (before["failed"] + 2)
    if (1 - told_twice) ** new["failed"] < _TOO_UNLIKELY:
        return f"the outputs report {count(new['failed'], 'failure')}"
    return ""


def _status_gone(lot: Lot, stretch: Stretch) -> Measure:
    steady = stretch.before.steady("with_status", 0.98) & set(ACTION_TYPES)
    rows = stretch.every.among(steady, "filled output")
    rows -= stretch.every.among(steady, "error_without_status")
    with_status = stretch.every.among(steady, "with_status")
    finding = (
        f"reports a status in {with_status:,} of {count(rows, 'action')}, though earlier ones all "
        f"did, so failed actions would read as successes. {CHECK_MAPPING}"
    )
    odd_rows = rows - with_status if rows >= ENOUGH_ROWS else 0
    return lot.measure(
        rules.ERRORS_REPORTED, "output", odd_rows, rows, finding, where=stretch.where
    )
