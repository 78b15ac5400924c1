"""A made-up org that knows its own right answers, for the demo, tests and benchmarks.

`traffic` decides when sessions start, and `sessions` and `turns` plan what happens in each.
From one plan, `tracing` renders the rows and `truth` states what the warehouse must make of them.
`faults` plans the sessions that go wrong on purpose, and `shifts` the changes to explain.
`audit` adds the model calls, usage and scores, where the recipe asks for them.
`oddities` gives the same conversations as odd orgs and exports would.
"""

from stdm.sample.conversations import Conversation, generate
from stdm.sample.files import Format, write, write_table
from stdm.sample.plan import Fault
from stdm.sample.recipe import SMALL_RECIPE, Incident, Recipe, Release, Shift, demo_recipe
from stdm.sample.truth import MomentTruth, ScoreTruth, SessionTruth, Truth, TurnTruth
from stdm.sample.values import NOT_SET, Row

__all__ = [
    "NOT_SET",
    "SMALL_RECIPE",
    "Conversation",
    "Fault",
    "Format",
    "Incident",
    "MomentTruth",
    "Recipe",
    "Release",
    "Row",
    "ScoreTruth",
    "SessionTruth",
    "Shift",
    "Truth",
    "TurnTruth",
    "demo_recipe",
    "generate",
    "write",
    "write_table",
]
