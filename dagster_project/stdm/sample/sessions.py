"""Plans a session: who talks to which agent, about what, for how long, and how it ends."""

from functools import cache
from random import Random

from stdm.sample import faults, shifts, speech
from stdm.sample.org import ADVICE, AGENTS, RECALL, Agent
from stdm.sample.plan import Close, Fault, Quirk, Session
from stdm.sample.recipe import Recipe, Shift
from stdm.sample.traffic import Arrival
from stdm.sample.turns import TurnPlanner, plan_welcome
from stdm.sample.values import HOUR_MS, Latency, record_id, to_ms, uuid4, uuid7

_QUIRK_RATES = {
    Quirk.REPEATED_PARTICIPANTS: 0.25,
    Quirk.NO_AGENT_ROW: 0.02,
    Quirk.NO_VERSION: 0.02,
    Quirk.UNTYPED_MESSAGES: 0.03,
    Quirk.EPOCH_MESSAGE_TIMES: 0.05,
    Quirk.ESCAPED_PAYLOADS: 0.01,
    Quirk.HELP_STEP_TYPES: 0.01,
    Quirk.GUIDE_STEP_TYPES: 0.01,
}
# Weights by the number of questions. With none, the user leaves after the welcome.
_QUESTION_COUNTS = (16, 43, 17, 11, 4, 3, 2, 2, 2, 1, 1, 1)
_END_REASONS = {
    "CLOSED_USER_REQUEST": 82,
    "CLOSED_TRANSFERRED": 8,
    "CLOSED_ACTION": 3,
    "EXPIRED": 4,
}
# How much likelier than others a tier is to be handed to a person.
_TRANSFER_ODDS = {"Gold": 2.5, "Trade": 4.0}
_MISSED_TRANSFER_ODDS = 10
_TEST_RATE, _DRAFT_RATE, _EMPTY_RATE, _CLOSE_RATE, _NEW_TOPIC_RATE = 0.05, 0.02, 0.02, 0.75, 0.25
_ID_LEAD, _THINKING = Latency(800, 3_000), Latency(18_000, 90_000)


def plan_session(recipe: Recipe, arrival: Arrival) -> Session:
    """The session as far as it has got by the recipe's end."""
    rng = Random(arrival.seed)
    fault = faults.draw(arrival.seed, recipe.fault_rate)
    session = _open(rng, recipe, arrival.at, fault)
    if fault:
        _go_wrong(rng, session, fault)
        session.close = _close(rng, session)
    elif rng.random() >= _EMPTY_RATE:
        shifted = [
            each
            for each in recipe.shifts
            if session.start >= to_ms(each.start) and each.agent in (None, session.agent.name)
        ]
        _converse(rng, recipe, session, shifted)
        if recipe.recall_at and session.start >= to_ms(recipe.recall_at):
            _ask_about_recall(session)
        session.close = _close(rng, session)
        if shifts.escalates(session, shifted):
            at = session.turns[-1].end + 1 + _THINKING.draw(rng)
            session.close = Close(uuid4(rng), uuid4(rng), "CLOSED_TRANSFERRED", at)

    # Planned whole and then cut, so that a later export continues this one.
    now = to_ms(recipe.end)
    session.turns = [turn for turn in session.turns if turn.end <= now]
    if session.close and session.close.at > now:
        session.close = None
    return session


def _open(rng: Random, recipe: Recipe, at: int, fault: Fault | None) -> Session:
    [agent] = rng.choices(list(AGENTS.values()), [agent.share for agent in AGENTS.values()])
    if fault:
        agent = faults.host(fault)
    channel = rng.choice(agent.channels)
    is_voice = channel in ("Voice", "PSTN")
    version, planner_id = _live_version(recipe, agent, at)

    is_preview, is_draft = rng.random() < _TEST_RATE, rng.random() < _DRAFT_RATE
    if is_preview:
        channel = rng.choice(
            ("Builder: Voice Preview" if is_voice else "Builder", "Unknown (Internal)")
        )
    if is_draft:
        version, planner_id = "v0", f"PlannerPreview-{uuid4(rng)}"

    quirks = {quirk for quirk, rate in _QUIRK_RATES.items() if rng.random() < rate}
    if Quirk.NO_AGENT_ROW in quirks:
        # Together they would leave no trace of a draft, or of who sent a message.
        quirks -= {Quirk.NO_VERSION, Quirk.UNTYPED_MESSAGES}

    # A pool of users, so that some come back.
    person = rng.randrange(400 if agent.serves_employees else 20_000)
    return Session(
        id=uuid7(rng, at - _ID_LEAD.draw(rng)),
        start=at,
        agent=agent,
        version=version,
        planner_id=planner_id,
        channel=channel,
        channel_record_id=record_id(rng, "0LQ" if is_voice else "0Mw"),
        is_test=is_preview or is_draft,
        is_voice=is_voice,
        is_streamed=is_voice or (agent.dialect.is_agent_script and rng.random() < 0.3),
        user_id=f"{'005' if agent.serves_employees else '0PA'}Xk{person:010d}",
        customer=speech.customer(rng, person),
        quirks=frozenset(quirks),
    )


def _live_version(recipe: Recipe, agent: Agent, at: int) -> tuple[str, str]:
    releases = sum(each.agent == agent.name and to_ms(each.at) <= at for each in recipe.releases)
    version = f"v{agent.version + releases}"
    return version, _planner_id(agent.name, version)


@cache
def _planner_id(agent: str, version: str) -> str:
    return record_id(Random(f"{agent}/{version}"), "16j")


def _converse(rng: Random, recipe: Recipe, session: Session, shifted: list[Shift]) -> None:
    agent = session.agent
    only_topic, intent = shifts.redirect(session, shifted)
    [questions] = rng.choices(range(len(_QUESTION_COUNTS)), _QUESTION_COUNTS)
    at = session.start + rng.randrange(40, 400)
    if not agent.serves_employees or questions == 0:
        session.turns.append(plan_welcome(rng, at))
        at = session.turns[-1].end

    topic = None
    for _ in range(questions):
        if topic is None or rng.random() < _NEW_TOPIC_RATE:
            [topic] = rng.choices(agent.topics, [topic.share for topic in agent.topics])
        at += speech.LONGEST_UTTERANCE_MS + _THINKING.draw(rng)
        planner = TurnPlanner(rng, session, only_topic or topic, at, recipe.incidents, shifted)
        session.turns.append(planner.plan(intent))
        at = session.turns[-1].end


def _ask_about_recall(session: Session) -> None:
    if Random(f"recall/{session.id}").random() < 0.5:
        for turn in (turn for turn in session.turns if turn.topic is ADVICE):
            turn.intent = RECALL
            turn.messages[0].text = RECALL.question.format_map(session.customer)


def _go_wrong(rng: Random, session: Session, fault: Fault) -> None:
    at = session.start
    topics = faults.topics(rng, session.agent, fault)
    for number, topic in enumerate(topics, start=1):
        at += speech.LONGEST_UTTERANCE_MS + _THINKING.draw(rng)
        shown = fault if number == len(topics) else None
        session.turns.append(faults.plan_turn(rng, session, topic, at, shown))
        at = session.turns[-1].end


def _close(rng: Random, session: Session) -> Close | None:
    if rng.random() >= _CLOSE_RATE:
        return None
    weights: dict[str, float] = dict(_END_REASONS)
    weights["CLOSED_TRANSFERRED"] *= _TRANSFER_ODDS.get(session.customer["tier"], 1)
    last = session.turns[-1]
    if last.is_missed:
        weights["CLOSED_TRANSFERRED"] *= _MISSED_TRANSFER_ODDS
    [reason] = rng.choices(list(weights), list(weights.values()))
    if last.has_failed and rng.random() < 0.4:
        reason = "CLOSED_TRANSFERRED"
    if reason == "CLOSED_TRANSFERRED" and last.topic is None:
        reason = "CLOSED_USER_REQUEST"  # Nobody is handed over before they have asked anything.
    idle_ms = 2 * HOUR_MS if reason == "EXPIRED" else 1 + _THINKING.draw(rng)
    return Close(uuid4(rng), uuid4(rng), reason, last.end + idle_ms)
