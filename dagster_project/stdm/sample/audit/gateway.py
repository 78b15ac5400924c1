"""Renders model calls as the gateway's requests, tags, responses and generations."""

from random import Random

from stdm.sample import prompts
from stdm.sample.audit.calls import Call
from stdm.sample.audit.rows import Rows, group_id, row
from stdm.sample.plan import Session, Turn, Work
from stdm.sample.values import NOT_SET, Row, response_id, uuid4


def rows(session: Session, turn: Turn, calls: list[Call], prompt_bytes: int) -> Rows:
    question, reply_step = turn.messages[0].text, turn.reply_step
    shared = {
        "session_id": _quoted(session.id),
        "planner_id": _quoted(session.planner_id),
        "group_id": group_id(turn),
        "user_id": session.user_id,
    }
    for call in calls:
        step, prompt = call.step, question
        if step and step.work is Work.REASONING and turn.topic:
            prompt = f"{prompts.instructions(turn.topic, prompt_bytes)}\n{question}"
        yield _request(call, prompt=prompt, **shared)
        if step is reply_step and step:
            yield from _tags(call, user_utterance=question, agent_developer_name=session.agent.name)
        if step and step.generation_id and not step.failure:
            response = response_id(step.generation_id)
            yield row("responses", step.end, response_id=response, request_id=_quoted(call.id))
            yield row(
                "generations",
                step.end,
                generation_id=step.generation_id,
                response_id=response,
                response=turn.reply if step is reply_step else step.verdict or NOT_SET,
                feature=call.feature,
            )


def stray_rows(calls: list[Call]) -> Rows:
    for call in calls:
        yield _request(call, session_id=_quoted("no_session"), prompt="Draft a topic for repairs.")


def _request(call: Call, **cells: str) -> tuple[str, Row]:
    return row(
        "requests",
        call.at,
        request_id=_quoted(call.id),
        feature=call.feature,
        model=call.model,
        provider="Salesforce" if call.model.startswith("Einstein") else "OpenAI",
        prompt_template=_quoted(call.template) if call.template else "UNSET_VALUE",
        prompt_tokens=call.prompt_tokens,
        completion_tokens=call.completion_tokens,
        total_tokens=call.total_tokens,
        **cells,
    )


def _tags(call: Call, **values: str) -> Rows:
    rng = Random(f"tags/{call.id}")
    for tag, value in values.items():
        cells = {"request_id": _quoted(call.id), "tag": tag, "value": value}
        yield row("request_tags", call.at, request_tag_id=uuid4(rng), **cells)


def _quoted(value: str) -> str:
    """The gateway logs some values with their JSON quotes still on."""
    return f'"{value}"'
