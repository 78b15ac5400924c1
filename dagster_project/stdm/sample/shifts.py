"""Plants a recipe's shifts. Each has dice of its own, so it leaves other sessions as they were."""

from random import Random

from stdm.sample.org import Intent, Topic
from stdm.sample.plan import Session, Turn, Work
from stdm.sample.recipe import Shift


def happens(shift: Shift, rate: float, *to: object) -> bool:
    return rate > 0 and Random(f"{shift.dimension}/{shift.value}/{to}").random() < rate


def redirect(session: Session, shifts: list[Shift]) -> tuple[Topic | None, Intent | None]:
    """Gives the session the values that draw more traffic, and returns what it must ask about."""
    subject: tuple[Topic | None, Intent | None] = None, None
    for shift in shifts:
        if session.is_test or not happens(shift, shift.traffic, "traffic", session.id):
            continue
        match shift.dimension:
            case "version":
                session.version = shift.value
            case "model":
                session.model = shift.value
            case "customer_tier":
                session.customer["tier"] = shift.value
            case "channel" if shift.value in session.agent.channels:
                session.channel = shift.value
            case "topic" | "intent":
                for topic in session.agent.topics:
                    intent = next((i for i in topic.intents if i.name == shift.value), None)
                    if intent or topic.name == shift.value:
                        subject = topic, intent
    return subject


def touches(shift: Shift, session: Session, turn: Turn) -> bool:
    """Whether the turn, as far as it is planned, has the shift's value."""
    if shift.dimension == "action":
        ran = (step.action for step in turn.steps if step.work is Work.ACTION)
        return any(action and action.name == shift.value for action in ran)
    intent = session.intent or turn.intent
    values = {
        "topic": turn.topic and turn.topic.name,
        "intent": intent and intent.name,
        "channel": session.channel,
        "version": session.version,
        "model": session.model,
        "customer_tier": session.customer["tier"],
    }
    return values.get(shift.dimension, shift.value) == shift.value


def escalates(session: Session, shifts: list[Shift]) -> bool:
    return any(
        happens(shift, shift.escalation_rate, "escalation", session.id)
        and any(touches(shift, session, turn) for turn in session.turns if turn.topic)
        for shift in shifts
    )
