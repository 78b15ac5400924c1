"""A session as a timeline for a terminal."""

from collections.abc import Iterator
from textwrap import wrap

from stdm.common.wording import inert
from stdm.troubleshoot.session import labels
from stdm.troubleshoot.session.labels import NO_TEXT, one_line
from stdm.troubleshoot.session.model import Axis, Finding, Score, Session, Step, Turn

_BOLD, _DIM, _RED, _YELLOW, _BLUE, _MAGENTA, _CYAN = 1, 2, 31, 33, 34, 35, 36
_COLOURS = {"llm": _BLUE, "action": _MAGENTA}
_NARROWEST, _WIDEST = 60, 120
_LABEL, _TIME, _MOST_NAME = 9, 10, 36
_MOST_INPUT, _MOST_VALUE = 600, 120


def render(session: Session, columns: int) -> str:
    """With colours, which the caller strips where they are not wanted."""
    width = min(max(columns, _NARROWEST), _WIDEST)
    lines = [*_head(session, width)]
    for turn in session.turns:
        lines += ["", *_turn(turn, width, session.has_prompts)]
    return "\n".join(lines)


def _head(session: Session, width: int) -> Iterator[str]:
    yield _paint(f"Session {one_line(session.session_id)}", _BOLD)
    for facts in (labels.setting(session), labels.totals(session)):
        yield from wrap(" · ".join(facts), width)
    for note in session.notes:
        yield from (_paint(line, _YELLOW) for line in wrap(note, width))
    if session.participants or session.variables:
        yield ""
    for participant in session.participants:
        yield from _entry(participant.role or "", labels.who(participant), width)
    for at, variable in enumerate(session.variables):
        value = one_line(variable.value or "unset", _MOST_VALUE)
        yield from _entry("" if at else "variables", f"{variable.name} = {value}", width)
    for at, turn in enumerate(each for each in session.turns if labels.concerns(each)):
        why = f"{labels.title(turn)}: {', '.join(labels.concerns(turn))}"
        yield from _entry("" if at else "look at", why, width)
    yield from _findings(session.findings, width)
    yield from _scores(session.scores, width)


def _turn(turn: Turn, width: int, has_prompts: bool) -> Iterator[str]:
    title = " · ".join(filter(None, (labels.title(turn), one_line(turn.topic or ""))))
    yield _paint(title, _BOLD) + " " + _paint("─" * (width - len(title) - 1), _DIM)
    for line in wrap(" · ".join(labels.measures(turn)), width - 2):
        yield "  " + _paint(line, _DIM)
    asked, answered = labels.exchange(turn)
    for message in asked:
        yield from _entry(message.sender, message.content or NO_TEXT, width, _CYAN)
    axis = Axis.of(turn)
    for step in turn.steps:
        yield _step(step, axis, width)
        for label, text, colour in _details(step, has_prompts):
            yield from _entry(label, text, width, colour, indent=_LABEL + 3)
    for message in answered:
        yield from _entry(message.sender, message.content or NO_TEXT, width, _CYAN)
    for comment in turn.comments:
        yield from _entry("comment", comment, width, _CYAN)
    yield from _findings(turn.findings, width)
    yield from _scores(turn.scores, width)
    for call in turn.calls if has_prompts else ():
        yield from _entry("llm call", " · ".join(labels.usage(call)), width, _BLUE)
        for label, said in (("prompt", call.prompt), ("response", call.response)):
            yield from _entry(label, said or NO_TEXT, width, indent=_LABEL + 3)


def _findings(findings: list[Finding], width: int) -> Iterator[str]:
    for found in findings:
        yield from _entry("finding", f"{labels.evidence(found)}\n{found.advice}", width, _YELLOW)


def _scores(scores: list[Score], width: int) -> Iterator[str]:
    for at, score in enumerate(scores):
        said = " · ".join(filter(None, (labels.rating(score), one_line(score.reason or ""))))
        yield from _entry("" if at else "scores", said, width)


def _step(step: Step, axis: Axis, width: int) -> str:
    kind = labels.kind(step)
    name_width = min(_MOST_NAME, (width - _LABEL - _TIME) // 2)
    bar_width = width - _LABEL - name_width - _TIME - 4
    name = f"{one_line(step.step_name or '', name_width):<{name_width}}"
    line = f"  {_paint(f'{one_line(kind, _LABEL):<{_LABEL}}', _DIM)} {name}"
    line += f"{labels.duration(step.duration_ms):>{_TIME}}"
    if not (place := axis.place(step.started_at, step.duration_ms)):
        return line.rstrip()
    start = min(int(place[0] * bar_width), bar_width - 1)
    bar = "█" * min(round(place[1] * bar_width), bar_width - start) or "▏"
    colour = _RED if step.is_error else _COLOURS.get(kind, _DIM)
    return f"{line} {' ' * start}{_paint(bar, colour)}"


def _details(step: Step, has_prompts: bool) -> Iterator[tuple[str, str, int]]:
    if step.is_error:
        yield "error", step.error_message or NO_TEXT, _RED
    if step.input and (has_prompts or step.is_error):
        given = labels.spaced(step.input)
        yield "input", given if has_prompts else one_line(given, _MOST_INPUT), _DIM
    if step.output and has_prompts:
        yield "output", labels.spaced(step.output), _DIM
    for change in step.changes:
        yield "changed", labels.difference(change, _MOST_VALUE), _DIM
    for verdict in labels.verdicts(step):
        yield "verdict", verdict, _YELLOW


def _entry(label: str, text: str, width: int, colour: int = _DIM, indent: int = 2) -> Iterator[str]:
    """Text behind a gutter, so that no line of it can pass for one of ours."""
    room = width - indent - _LABEL - 3
    lines = [part for line in inert(text).splitlines() for part in wrap(line, room) or [""]]
    for at, line in enumerate(lines):
        head = f"{'' if at else one_line(label, _LABEL):<{_LABEL}} │"
        yield f"{' ' * indent}{_paint(head, colour)} {line}".rstrip()


def _paint(text: str, code: int) -> str:
    return f"\x1b[{code}m{text}\x1b[0m"
