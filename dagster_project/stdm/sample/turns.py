"""Plans a turn: the question, the steps that answer it, the reply, and the checks after it."""

from collections.abc import Sequence
from random import Random

from stdm.sample import shifts, speech
from stdm.sample.org import Action, Intent, Topic
from stdm.sample.plan import Failure, Message, Session, Step, Turn, Work
from stdm.sample.recipe import Incident, Shift
from stdm.sample.values import Latency, to_ms, uuid4

_LATENCIES = {
    Work.VARIABLES: Latency(3, 12),
    Work.SCREENING: Latency(120, 153),
    Work.ROUTING: Latency(115, 160),
    Work.REASONING: Latency(900, 2_600),
    Work.ADHERENCE: Latency(1_530, 3_000),
    Work.GROUNDEDNESS: Latency(880, 1_400),
    Work.INTERRUPTION: Latency(20, 60),
}
_MODEL_CALLS = (Work.REASONING, Work.ADHERENCE, Work.GROUNDEDNESS)
_RESOLUTIONS = ("FULLY_RESOLVED", "PARTIALLY_RESOLVED", "UNRESOLVED")
_ACTION_RATE, _UNANSWERED_RATE, _SECOND_MESSAGE_RATE, _INTERRUPTION_RATE = 0.5, 0.008, 0.02, 0.03


def plan_welcome(rng: Random, at: int) -> Turn:
    said = at + rng.randrange(20, 120)
    greeting = Message(uuid4(rng), False, speech.WELCOME, said, said)
    return Turn(uuid4(rng), None, at, said + rng.randrange(10), messages=[greeting])


class TurnPlanner:
    """Acts a turn out against a clock, from `at`, when the user finishes asking."""

    def __init__(
        self,
        rng: Random,
        session: Session,
        topic: Topic,
        at: int,
        incidents: tuple[Incident, ...],
        shifted: Sequence[Shift] = (),
    ) -> None:
        self.rng, self.session, self.topic, self.incidents = rng, session, topic, incidents
        self.now, self.shifted = at, shifted
        is_keyless = rng.random() < session.agent.keyless_rate
        self.turn = Turn(uuid4(rng), topic, at, at, is_keyless=is_keyless)

    def plan(self, intent: Intent | None = None) -> Turn:
        turn = self.turn
        self._ask(intent)
        self._route()
        self._answer()
        ends = [step.end for step in turn.steps] + [message.end for message in turn.messages]
        turn.end = max(ends) + self.rng.randrange(2, 15)
        return turn

    def _answer(self) -> None:
        rng = self.rng
        reasoning = self._step(Work.REASONING)
        if rng.random() < _UNANSWERED_RATE:
            if rng.random() < 0.5:
                reasoning.failure = Failure(speech.model_error(rng))
        else:
            has_failed = False
            if rng.random() < _ACTION_RATE:
                reasoning.action = rng.choice(self.topic.actions)
                has_failed = self._act(reasoning.action).failure is not None
                self._step(Work.REASONING)
            self._reply(has_failed)
            self._check()

    def _ask(self, intent: Intent | None) -> None:
        rng, session = self.rng, self.session
        spoken_ms = rng.randrange(900, speech.LONGEST_UTTERANCE_MS) if session.is_voice else 0
        drawn = rng.choice(self.topic.intents)
        self.turn.intent = intent or drawn
        question = self.turn.intent.question.format_map(session.customer)
        self._say(question, self.now - spoken_ms, self.now, is_from_user=True)
        if rng.random() < _SECOND_MESSAGE_RATE:
            self.now += rng.randrange(30, 200)
            self._say(speech.AFTERTHOUGHT, self.now, self.now, is_from_user=True)

    def _route(self) -> None:
        if self.session.agent.dialect.is_agent_script:
            self._step(Work.VARIABLES).sets = {"questions": str(len(self.session.turns))}
            self._step(Work.SCREENING)
            self._step(Work.VARIABLES).sets = {"active_topic": self.topic.name}
            self._step(Work.ROUTING)
        else:
            # The older planner asks a model for the topic, and then records it in no time.
            self._step(Work.REASONING)
            self._step(Work.ROUTING, duration_ms=0)

    def _act(self, action: Action) -> Step:
        rng, session = self.rng, self.session
        duration_ms, luck = action.latency.draw(rng), rng.random()
        failure = None
        if luck < action.failure_rate:
            place = rng.random()
            failure = Failure(speech.action_error(rng, session.customer), place < 0.7, place > 0.3)
        for incident in self.incidents:
            is_target = (incident.agent, incident.action) == (session.agent.name, action.name)
            if is_target and to_ms(incident.start) <= self.now < to_ms(incident.end):
                duration_ms = round(duration_ms * incident.slowdown)
                if luck < incident.failure_rate:
                    failure = Failure(speech.outage_error(session.customer), True, True)

        step = self._step(Work.ACTION, duration_ms)
        step.action, step.failure = action, failure
        for shift in self._shifts():
            if shifts.happens(shift, shift.failure_rate, "failure", step.id):
                is_given = shift.dimension == "error pattern"
                message = shift.value if is_given else speech.outage_error(session.customer)
                step.failure = Failure(message, True, True)
        if step.failure is None and session.agent.dialect.is_agent_script:
            self._step(Work.VARIABLES).sets = {action.argument: session.customer[action.argument]}
        return step

    def _reply(self, has_failed: bool) -> None:
        rng, session = self.rng, self.session
        self.now += rng.randrange(5, 40)
        self.turn.wait_ms = self.now - self.turn.start
        end = self.now + (rng.randrange(200, 1_500) if session.is_streamed else 0)
        self._say(speech.reply(rng, session.customer, has_failed), self.now, end)
        if rng.random() < _SECOND_MESSAGE_RATE:
            later = end + rng.randrange(50, 400)
            self._say(speech.FOLLOW_UP, later, later)
        if session.is_voice and rng.random() < _INTERRUPTION_RATE:
            self._step(Work.INTERRUPTION)

    def _check(self) -> None:
        """The checks run side by side, while the user is already reading the reply."""
        rng, replied = self.rng, self.now
        adherence = self._step(Work.ADHERENCE)
        [adherence.verdict] = rng.choices(("HIGH", "UNCERTAIN", "LOW"), (960, 25, 15))
        weights = (5, 25, 70) if self.turn.has_failed else (74, 20, 6)
        [adherence.resolution] = rng.choices(_RESOLUTIONS, weights)
        self.now = replied
        [groundedness] = rng.choices(("GROUNDED", "SMALL_TALK", "UNGROUNDED"), (890, 95, 15))
        self._step(Work.GROUNDEDNESS).verdict = groundedness

    def _shifts(self) -> list[Shift]:
        return [each for each in self.shifted if shifts.touches(each, self.session, self.turn)]

    def _say(self, text: str, start: int, end: int, *, is_from_user: bool = False) -> None:
        self.turn.messages.append(Message(uuid4(self.rng), is_from_user, text, start, end))

    def _step(self, work: Work, duration_ms: int | None = None) -> Step:
        rng = self.rng
        start = self.now + 1 + rng.getrandbits(3)
        duration_ms = _LATENCIES[work].draw(rng) if duration_ms is None else duration_ms
        for shift in self._shifts():
            duration_ms = round(duration_ms * shift.slowdown)
        self.now = start + duration_ms
        step = Step(uuid4(rng), work, start, self.now)
        if work in _MODEL_CALLS:
            step.request_id, step.generation_id = uuid4(rng), uuid4(rng)
        self.turn.steps.append(step)
        return step
