"""Turns a recipe into conversations: each is planned, then rendered as rows and as truth."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from stdm.sample import audit, tracing, traffic
from stdm.sample.audit import tags
from stdm.sample.plan import Session
from stdm.sample.recipe import Recipe
from stdm.sample.sessions import plan_session
from stdm.sample.truth import Truth, truth_of
from stdm.sample.values import Row, to_ms


@dataclass(frozen=True, slots=True)
class Conversation:
    plan: Session
    rows: dict[str, list[Row]]
    """By the catalog's table and column names, with values as an org holds them."""
    truth: Truth


def generate(recipe: Recipe, day: date | None = None) -> Iterator[Conversation]:
    """Yield the recipe's conversations in start order, or only those that start on one UTC day.

    The lookup tables belong to no session, and come with the first.
    """
    now = to_ms(recipe.end)
    lookups = tags.lookups() if recipe.with_audit else {}
    for each_day in [day] if day else traffic.days_of(recipe):
        for arrival in traffic.arrivals(recipe, each_day):
            plan = plan_session(recipe, arrival)
            rows = tracing.render(plan, recipe.prompt_bytes)
            audited = audit.plan_audit(plan, now) if recipe.with_audit else None
            if audited:
                rows |= audit.render(plan, audited, now, recipe.prompt_bytes) | lookups
                lookups = {}
            yield Conversation(plan, rows, truth_of(plan, audited, recipe.end))
