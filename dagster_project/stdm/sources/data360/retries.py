"""How long to wait, and how often to try again."""

import random
import time
from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TypeVar

from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

from stdm.sources.data360.failures import TransientError

SECOND = 1.0
"""Every wait is a multiple of this, so that tests can shrink them all."""
ATTEMPTS = 7
_LONGEST_WAIT_SECONDS = 300

T = TypeVar("T")


def pause(seconds: float) -> None:
    time.sleep(seconds * SECOND)


def retrying(attempt: Callable[[], T]) -> T:
    return Retrying(
        retry=retry_if_exception_type(TransientError),
        stop=stop_after_attempt(ATTEMPTS),
        wait=_seconds_to_wait,
        sleep=pause,
        reraise=True,
    )(attempt)


def _seconds_to_wait(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = _seconds_in(error.retry_after or "") if isinstance(error, TransientError) else 0
    backoff = random.uniform(0.5, 1) * 2.0 ** (state.attempt_number - 1)
    return min(max(asked, backoff), _LONGEST_WAIT_SECONDS)


def _seconds_in(retry_after: str) -> float:
    """The header holds either a number of seconds or a date."""
    if retry_after.isdecimal():
        return int(retry_after)
    try:
        return (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds()
    except (TypeError, ValueError):
        return 0
