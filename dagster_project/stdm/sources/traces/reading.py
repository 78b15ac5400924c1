"""Telling a trace file by its content, and taking its traces out of their wrapper."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from stdm.sources.extract import CUT_SHORT, UnreadableError
from stdm.sources.files import projects
from stdm.sources.files.discovery import InputFile
from stdm.sources.traces.shapes import Step, Trace, Unknown

_HEAD_BYTES = 65_536
# In an export these could only be inside a payload, where their quotes are escaped.
_SIGN = re.compile(r'"type"\s*:\s*"Plan\w+Response"|"plan"\s*:\s*\[\s*\{')
_NAMED_FOR_A_PLAN = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\.json$")
_ABSENT = msgspec.Raw()
_READ_CLOSELY = re.compile(
    "(UserInput|PlannerResponse|LLM|LLMExecution|Function|FunctionCall|VariableUpdate|Error)Step"
)


class _Wrapper(Trace):
    """A trace, or something around traces: Builder's reply, or the CLI's `--json` envelope."""

    actions: msgspec.Raw = _ABSENT
    return_value: msgspec.Raw = _ABSENT
    result: msgspec.Raw = _ABSENT
    raw: msgspec.Raw = _ABSENT
    trace: msgspec.Raw = _ABSENT


_decode = msgspec.json.Decoder(_Wrapper | list[msgspec.Raw] | str | float | bool | None).decode
_decode_step = msgspec.json.Decoder(Step, strict=False).decode


def traces_in(file: InputFile) -> list[Trace] | None:
    """None when it is not a trace file. Empty for the `{}` of a turn that left no trace."""
    is_expected = projects.agent_of(file.place) is not None
    with file.path.open("rb") as stream:
        content = stream.read(_HEAD_BYTES)
        encoding = json.detect_encoding(content)
        head = content.decode(encoding, errors="replace").strip()
        if head == "{}":
            is_ours = projects.is_among_traces(file.place) or _NAMED_FOR_A_PLAN.search(file.name)
            return [] if is_ours else None
        is_signed = head.startswith(("{", "[")) and bool(_SIGN.search(head))
        if not (is_signed or is_expected):
            return None
        content += stream.read()
    try:
        found = list(_unwrap(content if encoding == "utf-8" else content.decode(encoding)))
    except msgspec.ValidationError as error:
        if '"planId"' not in head:
            return None
        raise UnreadableError(f"it is not a trace that stdm knows ({error}).") from error
    except (msgspec.DecodeError, RecursionError) as error:
        if "truncated" in str(error):
            raise UnreadableError(f"its trace stops before its end, {CUT_SHORT}") from error
        raise UnreadableError("its trace is not valid JSON. Save it again, unedited.") from error
    if found or is_expected:
        return [trace for trace in found if trace.plan]
    return None


def _unwrap(content: bytes | str | msgspec.Raw) -> Iterator[Trace]:
    parsed = _decode(content)
    if isinstance(parsed, list):
        for item in parsed:
            yield from _unwrap(item)
    elif isinstance(parsed, _Wrapper):
        if parsed.plan is not None and (parsed.plan_id or parsed.session_id):
            yield parsed
        for inner in (parsed.actions, parsed.return_value, parsed.result, parsed.raw, parsed.trace):
            if len(inner):
                yield from _unwrap(inner)


def steps_of(trace: Trace) -> list[Step]:
    """Refuses a trace that would load nearly empty, since its errors could be missed too."""
    plan = [_step_of(raw) for raw in trace.plan or ()]
    texts = {step.message for step in plan if step.is_question or step.is_reply}
    if any(step.is_action and not step.function.name for step in plan):
        lack = "the name of an action"
    elif texts == {None}:
        lack = "the text of any message"
    elif not any(_READ_CLOSELY.fullmatch(step.type) or step.data.agent_name for step in plan):
        lack = "any message, model call or action"
    else:
        return plan
    raise UnreadableError(
        f"its trace is in a form in which stdm cannot find {lack}, so errors could be missed. "
        "Remove the file, or save the trace again with `sf agent preview`."
    )


def _step_of(raw: msgspec.Raw) -> Step:
    try:
        return _decode_step(raw)
    except msgspec.ValidationError as error:
        # A new type of step may use a field's name in a new way. These must not lose one.
        with suppress(msgspec.ValidationError):
            bare = msgspec.json.decode(raw, type=Unknown, strict=False)
            if not _READ_CLOSELY.fullmatch(bare.type):
                return Step(**msgspec.structs.asdict(bare))
        raise UnreadableError(
            f"its trace has a step that stdm cannot read ({error}). Remove the file."
        ) from error
