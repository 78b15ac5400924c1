"""Variables' values, and the differences between two states of them."""

import ast
import html
import json
import re
from contextlib import suppress

from stdm.catalog.tracing import RUNTIME_VARIABLE
from stdm.troubleshoot.session.model import Change

State = dict[str, str | None]


def parse(text: str | None) -> State | None:
    """Each value as JSON, by name. None when the text is absent or is not a set of variables."""
    found = _decoded(text) if text else None
    if isinstance(found, str):
        found = _decoded(found)
    if not isinstance(found, dict):
        return None
    return {
        str(name): None if value is None else json.dumps(value, ensure_ascii=False, default=str)
        for name, value in found.items()
        if not re.fullmatch(RUNTIME_VARIABLE, str(name))
    }


def changes(known: State, before_text: str | None, after_text: str | None) -> list[Change]:
    """What a step changed. `known` is the state so far, and is brought up to date."""
    before, after = parse(before_text), parse(after_text)
    if after is None:
        return []
    if before is None:
        # With no state of its own to start from, a step cannot be said to have cleared anything.
        before = {name: known.get(name) for name in after}
    known.update(dict.fromkeys(before) | after)
    return [
        Change(name, before.get(name), after.get(name))
        for name in before | after
        if before.get(name) != after.get(name)
    ]


def _decoded(text: str) -> object:
    """Orgs write JSON or Python's repr, and some clients escape either as HTML."""
    for spelling in (text, html.unescape(text)):
        for decode in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return decode(spelling)
    return None
