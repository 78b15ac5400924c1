"""Renders users' reactions to a reply."""

from random import Random

from stdm.sample.audit.rows import Rows, group_id, row
from stdm.sample.plan import Session, Turn
from stdm.sample.values import NOT_SET, uuid4

_REACTION_RATE, _REVISED_RATE, _GROUP_ONLY_RATE, _UNRATED_RATE = 0.18, 0.2, 0.3, 0.1
_ACTIONS = {"GOOD": "thumbs-up", "BAD": "thumbs-down", None: "regeneration"}
_COMPLAINT = "That was no help. Please have a person write to {email}."


def rows(session: Session, turn: Turn, now: int) -> Rows:
    rng, reply = Random(f"feedback/{turn.id}"), turn.reply_step
    if reply is None or rng.random() >= _REACTION_RATE:
        return
    generation = NOT_SET if rng.random() < _GROUP_ONLY_RATE else reply.generation_id
    at = turn.end
    for rating in _ratings(rng, turn):
        key, at = uuid4(rng), at + rng.randrange(1_000, 9_000)
        if at > now:
            return
        yield row(
            "feedback",
            at,
            feedback_id=key,
            generation_id=generation,
            group_id=group_id(turn),
            rating=rating,
            action=_ACTIONS[rating],
            feedback_source="HUMAN",
            user_id=session.user_id,
        )
        if rating == "BAD":
            comment = _COMPLAINT.format_map(session.customer)
            yield row(
                "feedback_details", at, detail_id=uuid4(rng), feedback_id=key, comment=comment
            )


def _ratings(rng: Random, turn: Turn) -> list[str | None]:
    """In the order given: a user can change their mind."""
    if rng.random() < _UNRATED_RATE:
        return [None]
    is_pleased = rng.random() < (0.15 if turn.has_failed else 0.8)
    final, other = ("GOOD", "BAD") if is_pleased else ("BAD", "GOOD")
    return [other, final] if rng.random() < _REVISED_RATE else [final]
