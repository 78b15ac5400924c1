"""What a model call answered, the tokens it used, and the tools it was offered and called."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import Any

import msgspec

from stdm.sources.traces.shapes import Answer, Call, Step, Withheld

# Agent Script's templates name transitions so. Any other is known only once it has been taken.
_TRANSITION_PREFIX = "go_to_"
# Each model provider has its own names. Counts of cached tokens match none, and are not added.
_TOKEN_KEYS = {
    "prompt_tokens": re.compile("(prompt|input)token(s|count)"),
    "completion_tokens": re.compile("(completion|output|candidates)token(s|count)"),
    "total_tokens": re.compile("totaltoken(s|count)"),
}
_decode_answer = msgspec.json.Decoder(Answer, strict=False).decode


def answer_of(step: Step) -> Answer:
    """In the newest form, whichever the step has. Its calls are None where none can be known."""
    response = step.data.prompt_response or step.prompt_response
    if isinstance(response, dict):
        response = msgspec.json.encode(response).decode()
    answer = Answer(None if response == "{}" else response)
    if isinstance(response, str) and response.startswith("{"):
        with suppress(msgspec.DecodeError):
            parsed = _decode_answer(response)
            if parsed.usage or parsed.tool_invocations is not None:
                answer = parsed
    if messages := step.response_messages:
        answer.content = answer.content or messages[-1].content
        answer.tool_invocations = answer.tool_invocations or [
            message.tool_invocation for message in messages if message.tool_invocation
        ]
    return answer


def token_counts(usage: Any) -> dict[str, int | None]:
    """By our name. A count that cannot be read is None."""
    given = [
        (re.sub("[^a-z]", "", key.lower()), int(float(value)))
        for key, value in (usage.items() if isinstance(usage, dict) else ())
        if re.fullmatch(r"[0-9]{1,15}(\.0*)?", str(value))
    ]
    # A gateway can fill the spelling that its provider does not use with zero.
    return {
        name: max((count for key, count in given if spelling.fullmatch(key)), default=None)
        for name, spelling in _TOKEN_KEYS.items()
    }


def names(tools: Iterable[str | Call | Withheld] | None) -> list[str]:
    return [name for tool in tools or () if (name := _name(tool))]


def _name(tool: str | Call | Withheld) -> str | None:
    if isinstance(tool, Call):
        return _name(tool.function) if tool.function else tool.name
    return tool.developer_name if isinstance(tool, Withheld) else tool


def tools_called(answer: Answer, later: Sequence[Step]) -> tuple[list[str], set[str]]:
    """The tools that a call chose, and which of them the `later` steps show to be transitions."""
    effects = list(takewhile(lambda step: not step.is_model_call, later))
    actions = [step.function.name for step in effects if step.is_action]
    if answer.tool_invocations is None:
        return actions, set()
    called = names(answer.tool_invocations)
    if not any(step.type == "TransitionStep" for step in effects):
        return called, set()
    # A tool's name can differ from its action's, so calls pair with actions by position.
    before_leaving = takewhile(lambda step: step.type != "TransitionStep", effects)
    return called, set(called[sum(step.is_action for step in before_leaving) :][-1:])


def without_transitions(tools: list[str], taken: set[str]) -> list[str]:
    return [tool for tool in tools if tool not in taken and not tool.startswith(_TRANSITION_PREFIX)]
