"""Finding the turns in one trace.

When the agent asks for confirmation, the plan goes on in the same trace once the user has answered.
No step records that answer, so it shows only as a pause after a reply, or in a variable.
"""

from collections.abc import Sequence
from itertools import pairwise

from stdm.sources.traces.shapes import Step

_PAUSE_MS = 1000
"""The runtime does not stand idle this long after a reply, unless it waits for the user."""
_INPUT_VARIABLES = ("$System.LastCustomerInput", "__user_input__")


def turn_positions(plan: Sequence[Step]) -> list[range]:
    """The positions of each turn's steps."""
    after_replies = [position + 1 for position, step in enumerate(plan) if step.is_reply]
    starts = [
        after + offset
        for after, until in pairwise([*after_replies, len(plan)])
        if (offset := _next_turn(plan[:after], plan[after:until])) is not None
    ]
    return [range(*bounds) for bounds in pairwise([0, *starts, len(plan)])]


def times(steps: Sequence[Step]) -> list[int]:
    return [time for step in steps for time in (step.start, step.end) if time]


def answer_in(steps: Sequence[Step]) -> str | None:
    """What the user last said, if these steps put it in a variable."""
    values = (
        update.variable_new_value
        for step in steps
        for update in step.data.variable_updates or ()
        if update.variable_name in _INPUT_VARIABLES
    )
    return next((value for value in values if value and isinstance(value, str)), None)


def _next_turn(before: Sequence[Step], after: Sequence[Step]) -> int | None:
    """Where a new turn starts among the steps after a reply. Checks of that reply start none."""
    if not any(s.is_question or s.is_reply or s.is_action or s.is_model_call for s in after):
        return None
    clock = max(times(before), default=0)
    for offset, step in enumerate(after):
        has_paused = clock and step.start and step.start - clock >= _PAUSE_MS
        if step.is_question or (has_paused and not step.is_check):
            return offset
        clock = max([clock, *times([step])])
    if answer_in(after) is None:
        return None
    return next(offset for offset, step in enumerate(after) if not step.is_check)
