"""A step's input and output, in each of the four formats that orgs have used."""

from typing import Any

import msgspec

from stdm.sample.org import Action, Dialect, Topic
from stdm.sample.plan import Fault, Step
from stdm.sample.values import NOT_SET

Payloads = tuple[str, str]
Chat = list[dict[str, str]]

_MODEL = "llmgateway__GPT41"
_EXPLANATION = "The reply keeps to the instructions of its topic."
_encode = msgspec.json.Encoder().encode


def compact(value: Any) -> str:
    return _encode(value).decode()


def reasoning(
    dialect: Dialect, name: str, chat: Chat, tools: list[str], calls: list[str], answer: str
) -> Payloads:
    """A model call that is offered `tools`, and either calls some or gives an answer."""
    if dialect.is_agent_script:
        request = {
            "gen_ai.request.model": _MODEL,
            "af.prompt_template_dev_name": name,
            # This generation nests the messages as a string of JSON.
            "gen_ai.input.messages": compact(chat) if dialect is Dialect.DOTTED else chat,
        }
        response = {
            "gen_ai.output.messages": [{"role": "assistant", "content": answer}],
            "gen_ai.output.tool_names": calls,
        }
        return compact(request), compact(response)
    spell = repr if dialect is Dialect.REPR else _indented
    invocations = [{"function": {"name": call}} for call in calls]
    return (
        spell(
            {"historyEntryType": "LLM_STEP", "promptName": name, "messages": chat, "tools": tools}
        ),
        spell(
            {
                "historyEntryType": "LLM_COMPLETION_RESPONSE",
                "llmResponse": answer,
                "toolInvocations": invocations,
            }
        ),
    )


def action(dialect: Dialect, action: Action, value: str, step: Step) -> Payloads:
    failure = step.failure
    error = failure.message if failure and failure.is_in_payload else None
    arguments = {} if step.fault is Fault.MISSING_INPUT else {action.argument: value}
    if dialect is Dialect.DOTTED:
        return (
            compact({"mgr.tool.argument_keys": list(arguments)}),
            compact({"mgr.tool.status": "error" if error else "success"}),
        )
    request = {"actionName": action.name, "actionInput": arguments}
    result: dict[str, Any] = {"errors": [{"message": error}]} if error else {"result": value}
    if step.fault is Fault.HIDDEN_FAILURE:
        result = {"success": False}
    if dialect is Dialect.COMPACT:
        status = {"__action_execution_status__": "error" if error else "success"}
        return compact(request), compact({**request, "actionResponse": status | result})
    entry = "ACTION_ERROR_RESPONSE" if error else "ACTION_SUCCESS_RESPONSE"
    return _indented(request), _indented({"historyEntryType": entry, **result})


def withholding(topic: Topic) -> str:
    """A model call's attributes, as a trace gives them, when the topic's last action is denied."""
    *offered, withheld = (action.name for action in topic.actions)
    return compact({"node": topic.name, "tools_offered": offered, "tools_withheld": [withheld]})


def screening(question: str, topic: str) -> Payloads:
    return (
        compact({"classifier.input": question}),
        compact({"af.router_classifier.selected_target": topic}),
    )


def adherence(dialect: Dialect, answer: str, step: Step) -> Payloads:
    explanation = _EXPLANATION if step.verdict == "HIGH" else "The reply may stray from its topic."
    verdicts = [
        {"name": "InstructionAdherence", "value": step.verdict, "explanation": explanation},
        {"name": "TaskResolution", "value": step.resolution, "explanation": "Judged on the reply."},
    ]
    if dialect.is_agent_script:
        prose = "{name}: value={value}, explanation={explanation}"
        result = "; ".join(map(prose.format_map, verdicts))
        return NOT_SET, compact({"mgr.sensitive.step.result": result})
    spell = repr if dialect is Dialect.REPR else _indented
    return spell({"llmResponse": answer}), spell(verdicts)


def groundedness(dialect: Dialect, name: str, chat: Chat, verdict: str | None) -> Payloads:
    if dialect is Dialect.REPR and verdict == "UNGROUNDED":
        verdict = "NOT_GROUNDED"
    result = f"category={verdict}, reason=Checked on the sources."
    if not dialect.is_agent_script:
        return reasoning(dialect, name, chat, [], [], result)
    return (
        compact({"gen_ai.request.model": _MODEL, "gen_ai.input.messages": chat}),
        compact({"mgr.sensitive.step.result": result}),
    )


def _indented(value: Any) -> str:
    # A quote inside a string is escaped, and none of our text has one before a colon.
    return msgspec.json.format(_encode(value), indent=2).decode().replace('": ', '" : ')
