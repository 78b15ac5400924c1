"""Sessions as HTML that runs no script and fetches nothing: a whole page, or part of another."""

from datetime import UTC, tzinfo
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo

import jinja2
from markupsafe import Markup

from stdm.common.wording import inert
from stdm.troubleshoot.session import labels
from stdm.troubleshoot.session.model import Axis, Session, Step

STYLESHEET = Path(__file__).with_name("page.css")

_PAGE = Markup("""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Session {title}</title>
<style>{style}</style>
</head>
<body class="session-page">{body}</body>
</html>
""")


def render(sessions: list[Session]) -> str:
    style = Markup(STYLESHEET.read_text(encoding="utf-8"))
    return _PAGE.format(title=inert(sessions[0].session_id), style=style, body=body(sessions))


def body(sessions: list[Session], zone: tzinfo | str = UTC) -> Markup:
    """Each step has the anchor `step-ID`. `failing` and `slowest` lead to the step at fault."""
    html = _template().render(
        sessions=sessions,
        zone=ZoneInfo(zone) if isinstance(zone, str) else zone,
        anchors=_anchors(sessions),
    )
    return Markup(inert(html))


def _anchors(sessions: list[Session]) -> dict[str, Step | None]:
    turns = [turn for session in sessions for turn in session.turns if turn.steps]
    failed = (step for turn in turns for step in turn.steps if step.is_error)
    longest = max(turns, key=lambda turn: (turn.ttfr_ms or 0, turn.duration_ms or 0), default=None)
    slowest = max(longest.steps, key=lambda step: step.duration_ms or 0) if longest else None
    return {"failing": next(failed, None), "slowest": slowest}


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.j2", globals={"labels": labels, "Axis": Axis})
