"""Renders a turn's usage. Only actions are metered, though every row claims to be billable."""

from random import Random

from stdm.sample.audit.calls import Call
from stdm.sample.audit.rows import Rows, row
from stdm.sample.plan import Session, Turn, Work
from stdm.sample.values import NOT_SET, Row, uuid4

_NOT_SKIPPED = "NOT_SKIPPED"
_FREE_ACTIONS = ("Open_Ticket",)


def rows(session: Session, turn: Turn, calls: list[Call]) -> Rows:
    rng = Random(f"usage/{turn.id}")

    def use(at: int, unit_type: str, skip_reason: str, **cells: object) -> tuple[str, Row]:
        return row(
            "usage",
            at,
            usage_id=uuid4(rng),
            session_id=session.id,
            interaction_id=NOT_SET if turn.is_keyless else turn.id,
            agent_name=session.agent.name,
            unit_type=unit_type,
            quantity=1,
            is_metered=str(skip_reason == _NOT_SKIPPED).lower(),
            is_billable="true",
            skip_reason=skip_reason,
            **cells,
        )

    yield use(turn.start, "INTERACTION", "INTERACTION")
    for step in turn.steps:
        if step.work is Work.ACTION and (action := step.action):
            maker = "Standard" if action.kind == "standardInvocableAction" else "Custom"
            reason = (
                "NON_BILLABLE_STANDARD_ACTION" if action.name in _FREE_ACTIONS else _NOT_SKIPPED
            )
            usage_type = f"Agentforce_{maker}Action"
            yield use(step.end, "ACTION", reason, usage_type=usage_type, tool_name=action.name)
    for call in calls:
        if call.step and call.step.work is Work.REASONING:
            # The same tokens as on the gateway's request: adding the two counts them twice.
            yield use(
                call.at,
                "PROMPT",
                "AGENTFORCE_USAGE_WITH_FLEX_CREDITS",
                usage_type="EmbeddedAI_StandardPrompts",
                prompt_template=call.template,
                model=call.model,
                prompt_tokens=call.prompt_tokens,
                completion_tokens=call.completion_tokens,
                total_tokens=call.total_tokens,
            )
