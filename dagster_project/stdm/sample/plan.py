"""What happened in a conversation, before any table records it. Times are epoch milliseconds."""

from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from random import Random

from stdm.sample.org import Action, Agent, Intent, Topic


class Quirk(Enum):
    """A way in which some sessions are recorded."""

    REPEATED_PARTICIPANTS = auto()
    NO_AGENT_ROW = auto()
    NO_VERSION = auto()
    UNTYPED_MESSAGES = auto()
    EPOCH_MESSAGE_TIMES = auto()
    ESCAPED_PAYLOADS = auto()
    HELP_STEP_TYPES = auto()
    GUIDE_STEP_TYPES = auto()


class Fault(StrEnum):
    """What can be planted in a session. Each is named as the finding that must catch it."""

    TOPIC_LOOP = auto()
    TOPIC_BOUNCING = auto()
    MANY_TURNS = auto()
    REPEATED_ACTION = auto()
    MISSING_INPUT = auto()
    HIDDEN_FAILURE = auto()
    VARIABLE_CLEARED = auto()
    VARIABLE_OVERWRITTEN = auto()
    UNUSED_ACTION = auto()
    WITHHELD_ACTION = auto()
    ROUTER_ANSWERED = auto()
    UNANSWERED_TURN = auto()
    UNGROUNDED_REPLY = auto()
    LOW_ADHERENCE = auto()
    SLOW_STEP = auto()
    OVERSIZED_PROMPT = auto()
    KNOWLEDGE_GAP = auto()
    """Never planted: it comes with the intents that knowledge does not cover."""


class Work(StrEnum):
    """What a step does."""

    VARIABLES = auto()
    SCREENING = auto()
    ROUTING = auto()
    REASONING = auto()
    ACTION = auto()
    ADHERENCE = auto()
    GROUNDEDNESS = auto()
    INTERRUPTION = auto()


@dataclass(frozen=True, slots=True)
class Failure:
    message: str
    is_in_column: bool = True
    is_in_payload: bool = False


@dataclass(slots=True)
class Step:
    id: str
    work: Work
    start: int
    end: int
    action: Action | None = None
    """The action that it runs, or that a reasoning step chooses."""
    failure: Failure | None = None
    verdict: str | None = None
    resolution: str | None = None
    """The second verdict of an adherence check: whether the user's task is done."""
    sets: dict[str, str] | None = None
    """The variables that it changes."""
    request_id: str | None = None
    generation_id: str | None = None
    fault: Fault | None = None
    """A planted fault that shows only in its payloads."""


@dataclass(slots=True)
class Message:
    id: str
    is_from_user: bool
    text: str
    start: int
    end: int
    """The same as `start`, unless the message is spoken or streamed."""


@dataclass(slots=True)
class Turn:
    id: str
    topic: Topic | None
    """None for the welcome."""
    start: int
    end: int
    wait_ms: int | None = None
    """How long the user waited for the reply to begin. None if they did not ask, or none came."""
    is_keyless: bool = False
    intent: Intent | None = None
    """What the user asked. None for the welcome."""
    fault: Fault | None = None
    """The planted fault that this turn shows or completes."""
    messages: list[Message] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)

    @property
    def has_failed(self) -> bool:
        return any(step.failure for step in self.steps)

    @property
    def is_missed(self) -> bool:
        """Whether the reply was of no help. It has dice of its own, so it moves nothing else."""
        rate = self.intent.miss_rate if self.intent else 0
        return rate > 0 and Random(f"miss/{self.id}").random() < rate

    @property
    def reply(self) -> str:
        return next((message.text for message in self.messages if not message.is_from_user), "")

    @property
    def reply_step(self) -> Step | None:
        """The model call that wrote the reply, if the user asked and one came."""
        if self.wait_ms is None:
            return None
        return next(step for step in reversed(self.steps) if step.work is Work.REASONING)


@dataclass(frozen=True, slots=True)
class Close:
    id: str
    step_id: str
    reason: str
    at: int


@dataclass(slots=True)
class Session:
    id: str
    start: int
    agent: Agent
    version: str
    planner_id: str
    channel: str
    channel_record_id: str
    """The messaging session or voice call, if the channel has one."""
    is_test: bool
    is_voice: bool
    is_streamed: bool
    user_id: str
    customer: dict[str, str]
    quirks: frozenset[Quirk]
    turns: list[Turn] = field(default_factory=list)
    close: Close | None = None
    model: str | None = None
    """If not the one that its planner comes with."""

    @property
    def intent(self) -> Intent | None:
        """What the user asked first."""
        return next((turn.intent for turn in self.turns if turn.intent), None)
