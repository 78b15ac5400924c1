"""Plans and renders how Salesforce rates each search of knowledge, some time after the turn."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from stdm.sample.audit.rows import Rows, row
from stdm.sample.org import SEARCH
from stdm.sample.plan import Session, Turn
from stdm.sample.values import HOUR_MS, uuid4


@dataclass(frozen=True, slots=True)
class Retrieval:
    id: str
    at: int
    turn: Turn
    request_id: str | None
    """Of the model call that wrote the reply."""
    retriever: str
    faithfulness: float
    answer_relevance: float
    context_precision: float


def plan_retrievals(session: Session, now: int) -> Iterator[Retrieval]:
    """Those that have been rated by `now`. A reply misses because the search found nothing."""
    retriever = "Staff_Handbook" if session.agent.serves_employees else "Product_Guides"
    for turn in session.turns:
        has_searched = not turn.has_failed and any(step.action is SEARCH for step in turn.steps)
        at, reply = turn.end + 2 * HOUR_MS, turn.reply_step
        if has_searched and reply and not turn.is_keyless and at <= now:
            rng = Random(f"retrieval/{turn.id}")
            relevant = range(40) if turn.is_missed else range(55, 101)
            scores = (rng.choice(among) / 100 for among in (range(60, 101), relevant, relevant))
            yield Retrieval(uuid4(rng), at, turn, reply.request_id, retriever, *scores)


def rows(retrievals: list[Retrieval]) -> Rows:
    for each in retrievals:
        yield row(
            "retrievals",
            each.at,
            retrieval_id=each.id,
            request_id=each.request_id,
            retriever=each.retriever,
            faithfulness=each.faithfulness,
            answer_relevance=each.answer_relevance,
            context_precision=each.context_precision,
            question=each.turn.messages[0].text,
            answer=each.turn.reply,
        )
