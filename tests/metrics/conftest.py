"""One small org, delivered in five states of completeness."""

from dataclasses import dataclass, replace

import pytest

from stdm.home import Home
from stdm.sample import SMALL_RECIPE, Incident, generate
from tests.support import export, run

SCORES = {"tag_associations"}
AUDIT = {"requests", "responses", "generations", "content_qualities", "content_categories"}
AUDIT |= {"feedback", "feedback_details"}

# The tables that have not arrived, by a conversation's place in the org.
MISSING = {
    "complete": lambda place: set(),
    "without steps": lambda place: {"steps", "usage", *AUDIT},
    "without messages": lambda place: {"messages"},
    "unscored": lambda place: SCORES,
    "partly arrived": lambda place: [{"steps", "usage"}, {"messages"}, SCORES, set()][place % 4],
}


@dataclass(frozen=True)
class Delivered:
    state: str
    home: Home
    conversations: list
    """The live ones, each with the tables that it is without."""


@pytest.fixture(scope="session", params=MISSING)
def delivered(request, once):
    failing = Incident("Service_Agent", "Look_Up_Order", SMALL_RECIPE.start, SMALL_RECIPE.end, 0.6)
    org = generate(replace(SMALL_RECIPE, sessions_per_day=25, incidents=(failing,)))
    listed = [(each, MISSING[request.param](place)) for place, each in enumerate(org)]

    def fill(folder):
        tables = {}
        for conversation, missing in listed:
            for name in conversation.rows.keys() - missing:
                tables.setdefault(name, []).extend(conversation.rows[name])
        result = run(Home(folder / "home"), export(folder / "export", tables))
        (folder / "said.txt").write_text(result.err)

    home = Home(once(f"metrics {request.param}", fill) / "home")
    return Delivered(request.param, home, [each for each in listed if not each[0].plan.is_test])
