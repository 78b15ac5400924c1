"""Periods of days, as users type them."""

import calendar
import re
from datetime import date

from stdm.common.errors import UsageError
from stdm.metrics import Period


def parse_period(text: str) -> Period | None:
    """A month, a day, or FIRST..LAST of either. None for what does not start like a date."""
    if not re.match(r"\d{4}-\d\d", text):
        return None
    first, _, last = text.partition("..")
    try:
        period = _span(first)[0], _span(last or first)[1]
    except ValueError:
        raise UsageError(
            f"Write {text} as 2026-11, 2026-11-03 or 2026-11-01..2026-11-07."
        ) from None
    if period[0] > period[1]:
        raise UsageError(f"The period {text} ends before it starts.")
    return period


def _span(text: str) -> Period:
    if len(text) > len("2026-11"):
        return date.fromisoformat(text), date.fromisoformat(text)
    first = date.fromisoformat(f"{text}-01")
    return first, first.replace(day=calendar.monthrange(first.year, first.month)[1])
