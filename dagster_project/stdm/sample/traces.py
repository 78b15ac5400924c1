"""Renders a planned session as Agent Script traces, in each of the forms that real ones take."""

from enum import Enum, auto
from typing import Any, TypeAlias

from stdm.sample.audit.calls import Call, plan_calls
from stdm.sample.payloads import compact
from stdm.sample.plan import Session, Step, Turn, Work

Json: TypeAlias = dict[str, Any]

_USAGE_KEYS = (
    ("prompt_tokens", "completion_tokens"),
    ("inputTokens", "outputTokens"),
    ("input_tokens", "output_tokens"),
    ("PromptTokens", "CompletionTokens"),
)


class Form(Enum):
    PLAIN = auto()
    REBUILT = auto()
    """From an evaluation: fields lie under `data`, and each error is a step."""
    CONFIRMED = auto()
    """Each question after the first answers a confirmation, so one trace holds every turn."""


def traced_turns(session: Session) -> list[Turn]:
    """Only a question that got a reply leaves a trace."""
    return [turn for turn in session.turns if turn.reply_step and not turn.is_keyless]


def render(session: Session, form: Form) -> list[Json]:
    traces: list[Json] = []
    for turn in traced_turns(session):
        question, *steps = _plan(session, turn)
        if form is Form.CONFIRMED and traces:
            update = {
                "variable_name": "$System.LastCustomerInput",
                "variable_new_value": question.pop("message"),
            }
            question |= {"type": "VariableUpdateStep", "data": {"variable_updates": [update]}}
            traces[0]["plan"] += [question, *steps]
            continue
        plan = [question, *steps]
        if form is Form.REBUILT:
            plan = [rebuilt for step in plan for rebuilt in _rebuilt(step)]
        ids = {"planId": turn.id, "sessionId": session.id}
        traces.append({"type": "PlanSuccessResponse", **ids, "plan": plan})
    return traces


def _plan(session: Session, turn: Turn) -> list[Json]:
    question, topic = turn.messages[0], turn.topic.name if turn.topic else ""
    asked, replied = question.end, question.end + (turn.wait_ms or 0)
    calls = {call.id: call for call in plan_calls(session, turn)}
    outcome = "Failure" if turn.has_failed else "Inform"
    return [
        _step("UserInput", asked, asked, message=question.text),
        _step("UpdateTopic", asked, asked, topic=topic.replace("_", " ")),
        _step("Transition", asked, asked, data={"from_agent": "Router", "to_agent": topic}),
        *(
            _work(step, calls.get(step.request_id or ""))
            for step in turn.steps
            if step.work in (Work.REASONING, Work.ACTION)
        ),
        _step("PlannerResponse", replied, replied, message=turn.reply, responseType=outcome),
    ]


def _work(step: Step, call: Call | None) -> Json:
    errors = {"errors": [{"message": step.failure.message}]} if step.failure else {}
    if call is None:
        function = {"name": step.action.name if step.action else "", "input": {"id": step.id}}
        return _step("Function", step.start, step.end, function=function | errors)
    read, written = _USAGE_KEYS[step.start % len(_USAGE_KEYS)]
    usage = {read: call.prompt_tokens, written: call.completion_tokens, "cachedTokens": 128}
    data = {"prompt_response": compact({"usage": usage})}
    tools = ["__end_session_action__"]
    return _step("LLM", step.start, step.end, data=data, tools_sent=tools, **errors)


def _step(kind: str, start: int, end: int, **fields: Any) -> Json:
    return {"type": f"{kind}Step", "startExecutionTime": start, "endExecutionTime": end, **fields}


def _rebuilt(step: Json) -> list[Json]:
    kind, data = step.pop("type"), step.pop("data", {}) | step.pop("function", {}) | step
    if kind == "UserInputStep":
        data["utterance"] = data.pop("message")
    if kind == "FunctionStep":
        kind, data["action"] = "FunctionCallStep", data.pop("name")
    errors = [{"type": "ErrorStep", "data": {"error": each}} for each in data.pop("errors", ())]
    return [{"type": kind, "data": data}, *errors]
