"""Renders moments and scores, and the tags and definitions that say what a score means."""

from datetime import UTC, datetime
from functools import cache
from random import Random

from stdm.sample.audit.rows import Rows, row
from stdm.sample.audit.scores import VALUES, Score, Scorer, Scores
from stdm.sample.faults import ROUTER
from stdm.sample.org import AGENTS, RECALL, Agent
from stdm.sample.plan import Session
from stdm.sample.values import NOT_SET, Row, to_ms, to_time, uuid4

_SET_UP_AT = to_ms(datetime(2025, 1, 15, tzinfo=UTC))
"""Long before any session, so that a window of recent days never holds the lookups."""


def score_rows(session: Session, scores: Scores) -> Rows:
    for moment in scores.moments:
        first, last = moment.turns[0], moment.turns[-1]
        yield row(
            "moments",
            first.start,
            moment_id=moment.id,
            session_id=session.id,
            agent_name=session.agent.name,
            agent_version=session.version,
            request_summary=f"The user wrote: {first.messages[0].text}",
            response_summary=f"The agent answered: {last.reply}" if last.reply else NOT_SET,
            ended_at=to_time(last.end),
        )
    for score in scores.given:
        yield row(
            "tag_associations",
            score.at,
            association_id=score.id,
            session_id=session.id,
            moment_id=score.moment.id if score.moment else NOT_SET,
            tag_id=_id(_definition_name(session.agent, score.scorer), score.value),
            # For the older agents only the tag holds the value.
            value=score.value.lower() if session.agent.dialect.is_agent_script else NOT_SET,
            reason=_reason(session, score),
            is_passed=NOT_SET if score.is_passed is None else str(score.is_passed).lower(),
        )


def _reason(session: Session, score: Score) -> str:
    name = session.customer["name"]
    if score.scorer is not Scorer.QUALITY:
        return f"Judged from what {name} said last."
    if int(score.value) <= 2:
        return f"The agent did not give {name} what they asked for."
    return f"The agent dealt with what {name} asked for."


def lookups() -> dict[str, list[Row]]:
    tables: dict[str, list[Row]] = {"tag_definitions": [], "tags": []}
    defined = {
        _definition_name(agent, scorer): (agent, scorer)
        for agent in AGENTS.values()
        for scorer in Scorer
    }
    for name, (agent, scorer) in defined.items():
        for table, each in _definition(name, agent, scorer):
            tables[table].append(each)
    return tables


def _definition(name: str, agent: Agent, scorer: Scorer) -> Rows:
    intents = [RECALL, *(intent for topic in (*agent.topics, ROUTER) for intent in topic.intents)]
    values = VALUES.get(scorer) or [intent.name for intent in intents]
    yield row(
        "tag_definitions",
        _SET_UP_AT,
        definition_id=_id(name),
        developer_name=name,
        display_name=scorer.name.title(),
        source_reference=scorer.value if scorer.startswith("std_") else NOT_SET,
        tag_identifier=name.removesuffix("_V1"),
        data_type="Number" if values[0].isdigit() else "Text",
        source_type="Generated" if scorer is Scorer.CATEGORY else "Predefined",
        status="Available",
    )
    for value in values:
        yield row(
            "tags",
            _SET_UP_AT,
            tag_id=_id(name, value),
            definition_id=_id(name),
            value=value,
            is_active="true",
            is_fallback="false",
        )


def _definition_name(agent: Agent, scorer: Scorer) -> str:
    """All agents share the quality scorer and the org's own. Each has a copy of the others."""
    if scorer in (Scorer.QUALITY, Scorer.EFFORT):
        return scorer.value
    return f"{scorer}_{agent.name}{'' if scorer is Scorer.CATEGORY else '_V1'}"


@cache
def _id(*names: str) -> str:
    return uuid4(Random("/".join(names)))
