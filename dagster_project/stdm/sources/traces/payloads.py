"""The cells of each kind of step, with payloads as an org writes them for Agent Script."""

import re
from typing import Any, TypeAlias

import msgspec

from stdm.sources.traces.shapes import Step, Update

Row: TypeAlias = dict[str, Any]

_STATUS = "__action_execution_status__"
_VERDICT = "mgr.sensitive.step.result"
_LABEL = re.compile(r"\s*(?:([A-Z_]{3,})\b:?)?\s*(.*)", re.DOTALL)
_encode = msgspec.json.Encoder().encode


def compact(value: Any) -> str:
    return _encode(value).decode()


def model_call(name: str | None, prompt: Any, answer: Any, tools_called: list[str]) -> Row:
    response = {
        "gen_ai.output.messages": [{"role": "assistant", "content": answer}],
        "gen_ai.output.tool_names": tools_called,
    }
    return {
        "step_type": "LLM_STEP",
        "step_name": name,
        "input": compact({"af.prompt_template_dev_name": name, "gen_ai.input.messages": prompt}),
        "output": compact(response),
    }


def action(step: Step) -> Row:
    function, output = step.function, step.function.output
    response: Row = {_STATUS: "success"}
    if output is not None:
        response |= output if isinstance(output, dict) else {"result": output}
    if step.failures:
        response |= {_STATUS: "error", "errors": step.failures}
    return {
        "step_type": "ACTION_STEP",
        "step_name": function.name,
        "input": compact({"actionName": function.name, "actionInput": function.input or {}}),
        "output": compact({"actionName": function.name, "actionResponse": response}),
    }


def error(step: Step) -> str | None:
    return "; ".join(map(_error_text, step.failures)) or None


def _error_text(error: Any) -> str:
    if not isinstance(error, dict):
        return str(error)
    words = (error.get(key) for key in ("title", "message", "detail"))
    return ": ".join(str(each) for each in words if each) or compact(error)


def variable_update(updates: list[Update]) -> Row:
    # Of two updates of one variable, the first knows its past and the last its future.
    before = {each.variable_name: each.variable_past_value for each in reversed(updates)}
    after = {each.variable_name: each.variable_new_value for each in updates}
    return {
        "step_type": "VARIABLE_UPDATE_STEP",
        "step_name": "__state_update_action__",
        "variables_before": compact(before),
        "variables_after": compact(after),
    }


def groundedness(step: Step) -> Row:
    label, prose = (step.category, step.reason) if step.category else _labelled(step.reason)
    return {
        "step_type": "LLM_STEP",
        "step_name": "Atlas__GroundednessValidationPrompt",
        "output": compact({_VERDICT: f"category={label.upper()}, reason={prose or ''}"}),
    }


def guardrails(step: Step) -> Row:
    checks = {"InstructionAdherence": step.adherence, "TaskResolution": step.resolution}
    verdicts = (
        "{}: value={}, explanation={}".format(name, *_labelled(text))
        for name, text in checks.items()
        if text
    )
    return {
        "step_type": "TRUST_GUARDRAILS_STEP",
        "step_name": "InstructionAdherence",
        "output": compact({_VERDICT: "; ".join(verdicts)}),
    }


def as_it_came(step_type: str, name: str | None, raw: msgspec.Raw) -> Row:
    output = msgspec.json.format(raw, indent=-1).decode()
    return {"step_type": step_type, "step_name": name, "output": output}


def _labelled(text: str | None) -> tuple[str, str]:
    """The verdict in capitals that a check's text begins with, and the prose after it."""
    found = _LABEL.match(text or "")
    return (found[1] or "", found[2]) if found else ("", "")
