"""Sessions as one HTML page that runs no script and fetches nothing."""

from pathlib import Path

import jinja2

from stdm.common.wording import inert
from stdm.troubleshoot.session import labels
from stdm.troubleshoot.session.axis import Axis
from stdm.troubleshoot.session.model import Session


def render(sessions: list[Session]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    template = environment.get_template("page.j2")
    return inert(template.render(sessions=sessions, labels=labels, Axis=Axis))
