"""Conversations as an org records them that fills the session's end type, and has no end step."""

from dataclasses import replace

from stdm.sample.conversations import Conversation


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
