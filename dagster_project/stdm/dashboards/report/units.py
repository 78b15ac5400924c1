"""How each kind of value is written."""

from typing import Any, Literal

Unit = Literal["count", "share", "ms", "usd", "age", "day", "text", "id"]

NO_VALUE = "\N{EN DASH}"
_HOUR_MS = 3_600_000
_LONGEST_TEXT = 300


def written(value: Any, unit: Unit) -> str:
    if value is None:
        return NO_VALUE
    match unit:
        case "count":
            return f"{value / 1e6:,.1f}M" if value >= 1e6 else f"{value:,.0f}"
        case "share":
            return f"{value:.1%}"
        case "ms":
            return f"{value / 1000:,.2f} s"
        case "usd":
            return f"${value:,.0f}" if value >= 1000 else f"${value:,.2f}"
        case "age":
            hours = max(0, value) / _HOUR_MS
            return f"{hours:.1f} h" if hours < 48 else f"{hours / 24:,.0f} days"
        case "day":
            return f"{value.day} {value:%b}"
        case "text" | "id":
            return str(value) if len(value) <= _LONGEST_TEXT else f"{value[:_LONGEST_TEXT]}…"
