"""Turns a recipe into conversations: each is planned, then rendered as rows and as truth."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from stdm.sample import tracing, traffic
from stdm.sample.plan import Session
from stdm.sample.recipe import Recipe
from stdm.sample.sessions import plan_session
from stdm.sample.truth import Truth, truth_of
from stdm.sample.values import Row


@dataclass(frozen=True, slots=True)
class Conversation:
    plan: Session
    rows: dict[str, list[Row]]
    """By the catalog's table and column names, with values as an org holds them."""
    truth: Truth


def generate(recipe: Recipe, day: date | None = None) -> Iterator[Conversation]:
    """Yield the recipe's conversations in start order, or only those that start on one UTC day."""
    for each_day in [day] if day else traffic.days_of(recipe):
        for arrival in traffic.arrivals(recipe, each_day):
            plan = plan_session(recipe, arrival)
            rows = tracing.render(plan, recipe.prompt_bytes)
            yield Conversation(plan, rows, truth_of(plan, recipe.end))
