"""Prompt text that compresses like the real thing.

Most of a prompt is instructions that every call for its topic shares. The rest is passages
retrieved for that turn, and the conversation so far.
"""

from functools import cache, lru_cache
from random import Random

from stdm.sample.org import Topic
from stdm.sample.speech import PRODUCTS

_SHARED_PART = 0.75
_SENTENCE_BYTES = 120

_CONDITIONS = (
    "If the customer mentions",
    "Whenever a colleague asks about",
    "Before you promise anything on",
    "Unless the record already covers",
    "When two sources disagree over",
    "Where no article explains",
    "After a second complaint regarding",
)
_MATTERS = ("delivery", "warranty", "price", "repair", "recall", "sizing", "stock", "exchange")
_VERBS = ("confirm", "summarise", "quote", "never guess", "double-check", "log", "ask for", "skip")
_OBJECTS = (
    "the purchase date",
    "their postal address",
    "each serial number",
    "any open case",
    "the carrier's last scan",
    "our regional exceptions",
    "the original payment method",
    "what was agreed earlier",
    "which store sold it",
)
_MANNERS = (
    "in plain words",
    "within one reply",
    "without naming internal tools",
    "and wait for an answer",
    "as the handbook describes",
    "then offer a next step",
)


@lru_cache(maxsize=64)
def instructions(topic: Topic, prompt_bytes: int) -> str:
    rng = Random(topic.name)
    size = round(prompt_bytes * _SHARED_PART)
    rules = "\n".join(_sentence(rng) for _ in range(size // _SENTENCE_BYTES))
    return f"You handle {topic.name} for an outdoor-gear shop.\n{rules}"


def passages(rng: Random, prompt_bytes: int) -> str:
    size = prompt_bytes * (1 - _SHARED_PART) * rng.uniform(0.4, 1.6)
    count = int(size / _SENTENCE_BYTES)
    return " ".join(rng.choices(_knowledge_base(), k=count)) if count else ""


@cache
def whole_articles() -> str:
    """What a retriever with no limit returns: some 80 KB."""
    return " ".join(_knowledge_base()[:650])


@cache
def _knowledge_base() -> list[str]:
    rng = Random("knowledge base")
    return [_sentence(rng) for _ in range(5_000)]


def _sentence(rng: Random) -> str:
    condition, product, matter, verb, thing, manner = map(
        rng.choice, (_CONDITIONS, PRODUCTS, _MATTERS, _VERBS, _OBJECTS, _MANNERS)
    )
    return (
        f"{condition} {product} {matter}, {verb} {thing} {manner} (article {rng.getrandbits(16)})."
    )
