"""The made-up org's rows as odd orgs and exports give them.

Each function changes a copy of some conversations' rows, and leaves their truth true.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from stdm.sample.conversations import Conversation
from stdm.sample.org import AGENTS
from stdm.sample.recipe import Incident
from stdm.sample.values import NOT_SET, Row, long_id

_END_OF_TIME = datetime(9999, 12, 31, 23, 59, 59, tzinfo=UTC)
_MISTYPED = datetime(2062, 10, 6, tzinfo=UTC)


def with_impossible_times(conversations: Iterable[Conversation]) -> list[Conversation]:
    """Each session is dated 2062, and its checks of adherence start and end in 9999."""

    def change(table: str, row: Row) -> Row:
        if table == "sessions":
            return {"started_at": _MISTYPED, "ended_at": _END_OF_TIME}
        is_check = table == "steps" and row["step_type"] == "TRUST_GUARDRAILS_STEP"
        return {"started_at": _END_OF_TIME, "ended_at": _END_OF_TIME} if is_check else {}

    return _changed(conversations, change)


def from_org(conversations: Iterable[Conversation], org_id: str) -> list[Conversation]:
    return _changed(conversations, lambda _, row: {"org_id": org_id} if "org_id" in row else {})


def with_other_id_forms(conversations: Iterable[Conversation]) -> list[Conversation]:
    """The ids of users, planners, messaging sessions and the org swap 15 characters for 18."""

    def change(_: str, row: Row) -> Row:
        ids = {name: row.get(name) or "" for name in ("actor_id", "messaging_session_id", "org_id")}
        return {
            name: cell[:15] if len(cell) == 18 else long_id(cell)
            for name, cell in ids.items()
            if len(cell) in (15, 18)
        }

    return _changed(conversations, change)


def on_local_clock(
    conversations: Iterable[Conversation], zone: str, tables: Collection[str] | None = None
) -> list[Conversation]:
    """Times show the zone's clock under a UTC label, in these tables or in all."""

    def change(table: str, row: Row) -> Row:
        return {
            name: cell.astimezone(ZoneInfo(zone)).replace(tzinfo=UTC)
            for name, cell in row.items()
            if isinstance(cell, datetime) and (tables is None or table in tables)
        }

    return _changed(conversations, change)


def total_outage(start: datetime, end: datetime) -> tuple[Incident, ...]:
    """For a recipe: every call of every action fails."""
    actions = {
        (agent.name, action.name)
        for agent in AGENTS.values()
        for topic in agent.topics
        for action in topic.actions
    }
    return tuple(Incident(*each, start, end, failure_rate=1) for each in sorted(actions))


def without_failed_outputs(conversations: Iterable[Conversation]) -> list[Conversation]:
    """An action that gives an error message returns nothing."""
    conversations = list(conversations)
    failed = {
        step.id
        for conversation in conversations
        for turn in conversation.plan.turns
        for step in turn.steps
        if step.failure and step.failure.is_in_column
    }
    return _changed(
        conversations, lambda _, row: {"output": NOT_SET} if row.get("step_id") in failed else {}
    )


def _changed(
    conversations: Iterable[Conversation], change: Callable[[str, Row], Row]
) -> list[Conversation]:
    """`change` gives the cells to replace in a table's row."""

    def rows_of(conversation: Conversation) -> dict[str, list[Row]]:
        tables = conversation.rows.items()
        return {table: [row | change(table, row) for row in rows] for table, rows in tables}

    return [replace(each, rows=rows_of(each)) for each in conversations]


def with_end_type(conversation: Conversation) -> Conversation:
    rows, truth, close = conversation.rows, conversation.truth, conversation.plan.close
    if close is None:
        return conversation
    end_type = "Escalated" if truth.session.is_escalated else "Completed"
    changed = {
        name: [row for row in rows[name] if row["interaction_id"] != close.id]
        for name in ("interactions", "steps")
    }
    changed["sessions"] = [row | {"end_type": end_type} for row in rows["sessions"]]
    truth = replace(truth, session=replace(truth.session, end_reason=end_type))
    return replace(conversation, rows=rows | changed, truth=truth)
