"""The messages, steps and token counts of one turn, keyed by their position in its trace."""

import re
from dataclasses import dataclass, field

import msgspec

from stdm.sources.traces import model_calls, payloads
from stdm.sources.traces.payloads import Row, compact
from stdm.sources.traces.shapes import Answer, Step

_MESSAGES = {"UserInputStep": ("Input", "user"), "PlannerResponseStep": ("Output", "agent")}
_FAILED_REPLY = "The response is a failure"
_WITHOUT_A_ROW = {
    "SessionInitialStateStep",
    "NodeEntryStateStep",
    "EnabledToolsStep",
    "BeforeReasoningStep",
    "BeforeReasoningIterationStep",
    "AfterReasoningStep",
    "EventStep",
    "ErrorStep",
}


@dataclass
class Turn:
    """Reads the steps in order, since some only say what holds for those after them."""

    id: str
    session_id: str
    plan: list[Step]
    clock: int | None
    """The latest time so far. A step with no time of its own is placed there."""
    node: str | None = None
    entered: str | None = None
    variables: str | None = None
    offered: list[str] = field(default_factory=list)
    withheld: list[str] = field(default_factory=list)
    messages: list[Row] = field(default_factory=list)
    steps: list[Row] = field(default_factory=list)
    requests: list[Row] = field(default_factory=list)
    move: tuple[Step, Row] | None = None
    """The last move between topics and its row, while its second record may yet come."""

    def read(self, position: int, raw: msgspec.Raw) -> None:
        step, key, cells = self.plan[position], self._key(position), None
        if step.type in _MESSAGES:
            self._add_message(step, key)
        elif step.type in _WITHOUT_A_ROW:
            self._note(step)
        elif step.is_model_call:
            cells, self.move = self._model_call(step, key, self.plan[position + 1 :]), None
        else:
            cells = self._cells(step, raw)
        if error := self._error(step):
            # A step that gets no row of its own gets one when it fails.
            cells = cells or {"step_type": "ErrorStep", "step_name": step.type}
            cells["error"] = error
        if cells:
            self._add_step(step, key, cells)
        self.clock = max(self.clock or 0, step.end or step.start or 0) or None

    def carry_on_from(self, earlier: "Turn") -> None:
        self.node, self.entered = earlier.node, earlier.entered
        self.offered, self.withheld = earlier.offered, earlier.withheld

    def add_answer(self, position: int, text: str | None) -> None:
        """The user's answer to a confirmation, for which the trace has no step."""
        self._add_message(Step(type="UserInputStep", message=text), self._key(position))

    def _key(self, position: int) -> str:
        return f"{self.id}:{position:05}"

    def _error(self, step: Step) -> str | None:
        """A failure counts once, though an ErrorStep or the reply may tell of it again."""
        error = payloads.error(step)
        has_failed_reply = step.is_reply and (step.response_type or "").lower() == "failure"
        if not (error or has_failed_reply):
            return None
        earlier = [row["error"] for row in self.steps if "error" in row]
        if not error:
            return None if earlier else _FAILED_REPLY
        is_echo = (step.is_reply or step.type == "ErrorStep") and earlier[-1:] == [error]
        return None if is_echo else error

    def _cells(self, step: Step, raw: msgspec.Raw) -> Row | None:
        match step.type:
            case "VariableUpdateStep":
                return payloads.variable_update(step.data.variable_updates or [])
            case "FunctionStep":
                return payloads.action(step) if step.is_action else None
            case "TransitionStep" | "UpdateTopicStep":
                return self._move(step)
            case "ReasoningStep" | "OutputEvaluationStep":
                return self._verdict(step)
            case "GuardrailsStep":
                return payloads.guardrails(step)
            case "RelatedAgentStep":
                return payloads.as_it_came("RELATED_AGENT_STEP", step.related_agent, raw)
            case _:
                return payloads.as_it_came(step.type, step.type, raw)

    def _move(self, step: Step) -> Row | None:
        earlier, self.move = self.move, None
        tools = model_calls.names(step.available_functions)
        if earlier and _is_same_move(earlier[0], step):
            row = earlier[1]
            row["ended_at"] = max(row["ended_at"] or 0, step.end or 0) or None
            # A transition has the API name, where the other record can have a label.
            self.node = self.entered = row["step_name"] = step.data.to_agent or row["step_name"]
            self.offered = tools or self.offered
            return None
        self.node = self.entered = step.topic_entered
        self.offered, self.withheld = tools, []
        self.move = step, {"step_type": "TOPIC_STEP", "step_name": self.entered}
        return self.move[1]

    def _note(self, step: Step) -> None:
        data = step.data
        match step.type:
            case "SessionInitialStateStep":
                self.variables = self.variables or compact(data.variable_values or {})
            case "NodeEntryStateStep":
                self.node = data.agent_name
            case "EnabledToolsStep":
                self.offered = model_calls.names(data.enabled_tools)
                self.withheld = model_calls.names(data.runtime_withheld_actions)
            case _:
                self.node = self.node or data.agent_name

    def _verdict(self, step: Step) -> Row | None:
        cells = payloads.groundedness(step)
        # The older planner shows the check's model call too, and one check is one step.
        if self.steps and (self.steps[-1]["step_name"] or "").endswith("ReactValidationPrompt"):
            self.steps[-1]["output"] = cells["output"]
            return None
        return cells

    def _model_call(self, step: Step, key: str, later: list[Step]) -> Row:
        data, name = step.data, step.data.prompt_name or step.prompt_name
        if data.prompt_name and not self.node:
            self.node = data.prompt_name.removesuffix("_prompt")
        answer = model_calls.answer_of(step)
        called, taken = model_calls.tools_called(answer, later)
        offered = self.offered if step.tools_sent is None else model_calls.names(step.tools_sent)
        attributes = {
            "node": self.node,
            "tools_offered": model_calls.without_transitions(offered, taken),
            "tools_withheld": model_calls.without_transitions(self.withheld, taken),
            "tools_called": model_calls.without_transitions(called, taken),
        }
        prompt = step.messages_sent or data.prompt_content or step.prompt_content
        cells = payloads.model_call(name, prompt, answer.content, called)
        if answer.usage:
            self._add_request(step, key, name, answer)
            cells["request_id"] = key
        return cells | {"attributes": compact(attributes)}

    def _add_request(self, step: Step, key: str, name: str | None, answer: Answer) -> None:
        self.requests.append(
            {
                "request_id": key,
                "session_id": self.session_id,
                "model": answer.model,
                "prompt_template": name,
                "logged_at": step.start or self.clock,
                **model_calls.token_counts(answer.usage),
            }
        )

    def _add_message(self, step: Step, key: str) -> None:
        message_type, sender = _MESSAGES[step.type]
        self.messages.append(
            {
                "message_id": key,
                "interaction_id": self.id,
                "session_id": self.session_id,
                "participant_id": f"{self.session_id}:{sender}",
                "message_type": message_type,
                "content": step.message,
                "sent_at": step.start or step.end or self.clock,
            }
        )

    def _add_step(self, step: Step, key: str, cells: Row) -> None:
        cells["step_id"], cells["interaction_id"] = key, self.id
        cells["started_at"], cells["ended_at"] = step.start or self.clock, step.end or None
        cells["previous_step_id"] = self.steps[-1]["step_id"] if self.steps else None
        self.steps.append(cells)


def _is_same_move(first: Step, second: Step) -> bool:
    """One move gives an UpdateTopicStep and a TransitionStep, which can name it differently."""
    if first.type == second.type:
        return False
    entered = _letters(first.topic_entered)
    if entered == _letters(second.topic_entered):
        return True
    return second.type == "TransitionStep" and entered != _letters(second.data.from_agent)


def _letters(name: str | None) -> str:
    return re.sub(r"[\W_]", "", (name or "").lower())
