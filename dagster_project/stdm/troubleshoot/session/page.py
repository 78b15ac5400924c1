"""Sessions as one HTML page that runs no script and fetches nothing."""

from pathlib import Path

import jinja2
import msgspec

from stdm.troubleshoot.session import labels
from stdm.troubleshoot.session.model import Session
from stdm.wording import inert


def render(sessions: list[Session]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["indented"] = _indented
    return inert(environment.get_template("page.j2").render(sessions=sessions, labels=labels))


def _indented(payload: str) -> str:
    try:
        return msgspec.json.format(payload)
    except (msgspec.DecodeError, RecursionError):
        return payload
