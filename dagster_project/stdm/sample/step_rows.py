"""Renders planned steps as rows, with their names, payloads, variables and errors."""

from collections.abc import Iterator
from functools import cache
from random import Random

from stdm.sample import payloads, prompts
from stdm.sample.blanks import blank_row
from stdm.sample.org import Action, Topic
from stdm.sample.plan import Fault, Quirk, Session, Step, Turn, Work
from stdm.sample.values import NOT_SET, Row, record_id, response_id, to_time

_TYPES = {
    Work.VARIABLES: "VARIABLE_UPDATE_STEP",
    Work.SCREENING: "CLASSIFIER_STEP",
    Work.ROUTING: "TOPIC_STEP",
    Work.REASONING: "LLM_STEP",
    Work.ACTION: "ACTION_STEP",
    Work.ADHERENCE: "TRUST_GUARDRAILS_STEP",
    Work.GROUNDEDNESS: "LLM_STEP",
    Work.INTERRUPTION: "INTERRUPT_STEP",
}
_HELP_TYPES = _TYPES | {
    Work.SCREENING: "UserInputStep",
    Work.REASONING: "LLMExecutionStep",
    Work.ACTION: "FunctionStep",
}
_GUIDE_TYPES = _TYPES | {
    Work.SCREENING: "TOPIC_CLASSIFICATION_STEP",
    Work.ROUTING: "TRANSITION_STEP",
    Work.REASONING: "LLM_REASONING_STEP",
}
_NAMES = {
    Work.VARIABLES: "__state_update_action__",
    Work.SCREENING: "pre_orchestration.guardrail",
    Work.ROUTING: "agent_router",
    Work.ADHERENCE: "InstructionAdherence",
    Work.GROUNDEDNESS: "Atlas__GroundednessValidationPrompt",
    Work.INTERRUPTION: "user_interruption",
}
_NO_ERROR = (*[NOT_SET] * 16, None, "", "None", '{"message":"None","source":"mgr.step.error"}')


def topic_api_name(session: Session, topic: Topic) -> str:
    """A published planner lends the 15-character form of its id; a draft, all of it."""
    planner = session.planner_id
    return f"{topic.name}_{planner if planner.startswith('PlannerPreview') else planner[:15]}"


class StepRenderer:
    """Renders one session's turns in order, keeping its chat history and variables between them."""

    def __init__(self, session: Session, prompt_bytes: int) -> None:
        self.session, self.prompt_bytes = session, prompt_bytes
        self.dialect = session.agent.dialect
        self.text_rng = Random(session.id)
        self.history: payloads.Chat = []
        self.variables = {"customer_tier": session.customer["tier"]}
        self.types = _TYPES
        if Quirk.HELP_STEP_TYPES in session.quirks:
            self.types = _HELP_TYPES
        elif Quirk.GUIDE_STEP_TYPES in session.quirks:
            self.types = _GUIDE_TYPES

    def rows(self, turn: Turn, interaction_id: str) -> Iterator[Row]:
        answer = turn.reply
        for message in turn.messages:
            if message.is_from_user:
                self.history.append({"role": "user", "content": message.text})
        if turn.topic:
            context = prompts.passages(self.text_rng, self.prompt_bytes)
            for step in turn.steps:
                name = self._name(step, turn.topic)
                given, produced = self._payloads(step, name, turn.topic, context, answer)
                row = self._row(step, interaction_id, name, given, produced)
                if step.fault is Fault.WITHHELD_ACTION:
                    row["attributes"] = payloads.withholding(turn.topic)
                yield row
        self.history.append({"role": "assistant", "content": answer})

    def _row(self, step: Step, interaction_id: str, name: str, given: str, produced: str) -> Row:
        if Quirk.ESCAPED_PAYLOADS in self.session.quirks:
            given, produced = given.replace('"', "&quot;"), produced.replace('"', "&quot;")
        row = blank_row("steps") | {
            "step_id": step.id,
            "interaction_id": interaction_id,
            "step_type": self.types[step.work],
            "step_name": name,
            "input": given,
            "output": produced,
            "error": _NO_ERROR[step.start % len(_NO_ERROR)],
            "started_at": to_time(step.start),
            "ended_at": to_time(step.end),
        }
        if step.failure and step.failure.is_in_column:
            row["error"] = step.failure.message
        if step.work is Work.ACTION and step.action:
            row["sub_type"] = step.action.kind
        elif not self.dialect.is_agent_script:
            row["sub_type"] = None
        if step.generation_id:
            row["generation_id"] = step.generation_id
            if step.start % 4:  # A quarter lead to their request only through the generation.
                row["request_id"] = step.request_id
                row["response_id"] = response_id(step.generation_id)
        if step.sets:
            row["variables_before"] = payloads.compact(self.variables)
            self.variables |= step.sets
            row["variables_after"] = payloads.compact(self.variables)
        return row

    def _name(self, step: Step, topic: Topic) -> str:
        is_script = self.dialect.is_agent_script
        if step.work is Work.ACTION and step.action:
            if is_script:
                return step.action.name
            return f"{topic_api_name(self.session, topic)}.{_suffixed(step.action)}"
        if step.work is Work.REASONING:
            return topic.name if is_script else "AiCopilot__ReactInitialPrompt"
        if step.work is Work.ROUTING and not is_script:
            return topic_api_name(self.session, topic)
        return _NAMES[step.work]

    def _payloads(
        self, step: Step, name: str, topic: Topic, context: str, answer: str
    ) -> payloads.Payloads:
        match step.work:
            case Work.REASONING:
                if step.fault is Fault.OVERSIZED_PROMPT:
                    context = prompts.whole_articles()
                system = prompts.instructions(topic, self.prompt_bytes) + "\n" + context
                chat = [{"role": "system", "content": system}, *self.history]
                tools = [action.name for action in topic.actions]
                calls, said = ([step.action.name], "") if step.action else ([], answer)
                return payloads.reasoning(self.dialect, name, chat, tools, calls, said)
            case Work.ACTION if step.action:
                value = self.session.customer[step.action.argument]
                return payloads.action(self.dialect, step.action, value, step)
            case Work.SCREENING:
                return payloads.screening(self.history[-1]["content"], topic.name)
            case Work.ADHERENCE:
                return payloads.adherence(self.dialect, answer, step)
            case Work.GROUNDEDNESS:
                chat = [{"role": "user", "content": f"{context}\n{answer}"}]
                return payloads.groundedness(self.dialect, name, chat, step.verdict)
            case Work.INTERRUPTION:
                return NOT_SET, '{"interrupted":true}'
            case _:
                return NOT_SET, NOT_SET


@cache
def _suffixed(action: Action) -> str:
    return f"{action.name}_{record_id(Random(action.name), '179')[:15]}"
