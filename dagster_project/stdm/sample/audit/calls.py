"""Plans the calls that go through the model gateway, and their tokens."""

from dataclasses import dataclass
from random import Random

from stdm.sample.org import Dialect
from stdm.sample.plan import Session, Step, Turn, Work
from stdm.sample.values import uuid4

# One model, as different planners spell it.
_MODELS = {
    Dialect.INDENTED: "OpenAI-gpt-4.1-2025-04-14",
    Dialect.REPR: "llmgateway__GPT41",
    Dialect.DOTTED: "gpt-4.1-2025-04-14",
    Dialect.COMPACT: "OpenAI-gpt-4.1-2025-04-14",
}
_CLASSIFIER = "EinsteinHyperClassifier"
_CHECKS = {
    Work.ADHERENCE: "Atlas__InstructionAdherencePrompt",
    Work.GROUNDEDNESS: "Atlas__GroundednessValidationPrompt",
}
_HISTORY_TOKENS_PER_TURN, _STRAY_RATE = 90, 0.1


@dataclass(frozen=True, slots=True)
class Call:
    id: str
    at: int
    feature: str
    model: str
    template: str | None
    prompt_tokens: int
    completion_tokens: int
    step: Step | None = None
    """The step that made it. Some calls have none."""

    @property
    def total_tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens


def plan_calls(session: Session, turn: Turn) -> list[Call]:
    """A call for each step that uses a model, and two that no step points at."""
    rng, dialect = Random(f"calls/{turn.id}"), session.agent.dialect
    feature = "Agentforce Builder Preview" if session.is_test else "plannerservice"
    history = _HISTORY_TOKENS_PER_TURN * sum(each.start < turn.start for each in session.turns)
    reasoning = (
        "Atlas__ReasoningPrompt" if dialect.is_agent_script else "AiCopilot__ReactInitialPrompt"
    )

    calls = [Call(uuid4(rng), turn.start, feature, _CLASSIFIER, None, rng.randrange(200, 600), 1)]
    for step in turn.steps:
        if step.request_id:
            is_check = step.work in _CHECKS
            read = rng.randrange(700, 1_400) if is_check else history + rng.randrange(2_400, 4_200)
            written = 0 if step.failure else rng.randrange(12, 70)
            template = _CHECKS.get(step.work, reasoning)
            model = session.model or _MODELS[dialect]
            calls.append(
                Call(step.request_id, step.start, feature, model, template, read, written, step)
            )
    calls.append(Call(uuid4(rng), turn.end, "Guardrails and Citations", _CLASSIFIER, None, 0, 0))
    return calls


def plan_stray_calls(rng: Random, at: int) -> list[Call]:
    """Now and then a builder asks the authoring assistant, whose prompts are very long."""
    if rng.random() >= _STRAY_RATE:
        return []
    read, written = rng.randrange(30_000, 90_000), rng.randrange(300, 2_000)
    return [Call(uuid4(rng), at, "nextGenAuthoring", _MODELS[Dialect.COMPACT], None, read, written)]
