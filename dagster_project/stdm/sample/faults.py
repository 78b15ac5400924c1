"""Plans the turns of a session that goes wrong on purpose, in one known way."""

from collections.abc import Callable
from random import Random

from stdm.sample.org import AGENTS, Agent, Intent, Topic
from stdm.sample.plan import Failure, Fault, Session, Step, Turn, Work
from stdm.sample.turns import TurnPlanner

_RENTAL = Intent("Rent Gear", "Do you rent out the {product}?")
ROUTER = Topic("agent_router", share=0, actions=(), intents=(_RENTAL,))
_PLANTED = [fault for fault in Fault if fault is not Fault.KNOWLEDGE_GAP]
_TURN_COUNTS = {Fault.MANY_TURNS: 15, Fault.UNUSED_ACTION: 6}


def draw(seed: object, rate: float) -> Fault | None:
    """Drawn apart from the session's own dice, so that the rate leaves other sessions alone."""
    if not rate:
        return None
    rng = Random(f"fault/{seed}")
    return rng.choice(_PLANTED) if rng.random() < rate else None


def host(fault: Fault) -> Agent:
    """An agent whose payloads can show the fault. Only the older planner lists its tools."""
    return AGENTS["Staff_Helpdesk" if fault is Fault.UNUSED_ACTION else "Service_Agent"]


def topics(rng: Random, agent: Agent, fault: Fault) -> list[Topic]:
    """The topic of each turn. There are just enough, so a session cut short has no fault."""
    first, second = agent.topics[:2]
    if fault is Fault.TOPIC_BOUNCING:
        return [first, second, first, second, first]
    if fault is Fault.ROUTER_ANSWERED:
        return [ROUTER]
    return [first] * _TURN_COUNTS.get(fault, rng.randint(1, 3))


def plan_turn(rng: Random, session: Session, topic: Topic, at: int, fault: Fault | None) -> Turn:
    """A turn that shows the fault, or with None one that simply replies."""
    planner = _FaultPlanner(rng, session, topic, at, incidents=())
    planner.turn.fault = fault
    return planner.plan()


class _FaultPlanner(TurnPlanner):
    def _answer(self) -> None:
        fault = self.turn.fault
        if fault and (detour := self._detours().get(fault)):
            detour()
        self._step(Work.REASONING, 40_000 if fault is Fault.SLOW_STEP else None).fault = fault
        if fault is Fault.UNANSWERED_TURN:
            return
        self._reply(self.turn.has_failed)
        self._check()
        if fault is Fault.LOW_ADHERENCE:
            self.turn.steps[-2].verdict = "LOW"

    def _detours(self) -> dict[Fault, Callable[[], object]]:
        """What happens between routing and the model call that writes the reply."""
        return {
            Fault.TOPIC_LOOP: self._go_round,
            Fault.REPEATED_ACTION: lambda: (self._call(), self._call()),
            Fault.MISSING_INPUT: lambda: self._call(Failure("A required input is missing: order")),
            Fault.HIDDEN_FAILURE: self._call,
            Fault.VARIABLE_CLEARED: lambda: self._replace_order(""),
            Fault.VARIABLE_OVERWRITTEN: lambda: self._replace_order("unknown"),
            Fault.UNGROUNDED_REPLY: self._draft,
        }

    def _go_round(self) -> None:
        for _ in range(2):
            self._step(Work.REASONING)
            self._step(Work.ROUTING)

    def _call(self, failure: Failure | None = None) -> Step:
        action = self._step(Work.REASONING).action = self.topic.actions[0]
        step = self._step(Work.ACTION, action.latency.draw(self.rng))
        step.action, step.failure, step.fault = action, failure, self.turn.fault
        return step

    def _replace_order(self, value: str) -> None:
        self._step(Work.VARIABLES).sets = {"order": self.session.customer["order"]}
        self._step(Work.VARIABLES).sets = {"order": value}

    def _draft(self) -> None:
        self._step(Work.REASONING)
        self._step(Work.GROUNDEDNESS).verdict = "UNGROUNDED"
