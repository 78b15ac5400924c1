"""What the guard knows of columns beyond the catalog: their words, and what rests on them."""

from stdm.catalog import Column, Kind, Table
from stdm.catalog.tracing import KEYWORDS

ANY_VERSION = "v#"

VOCABULARY = KEYWORDS | {
    ("sessions", "channel"): (
        *("Builder", "Builder: Voice Preview", "Unknown (Internal)", "SCRT2 - EmbeddedMessaging"),
        *("E & O", "Voice", "PSTN", "NGC", "API", "MIDAS", "LEX/LDS", "LightningDesktopCopilot"),
        "Field Service Mobile",
    ),
}
"""Every value that orgs or Salesforce's documents are known to use."""

TYPICAL = VOCABULARY | {
    ("participants", "agent_version"): (ANY_VERSION,),
    ("participants", "actor_object"): ("GenAiPlannerDefinition", "MessagingEndUser", "User"),
    ("participants", "agent_type"): (
        *("AgentforceEmployeeAgent", "AgentforceServiceAgent", "EinsteinServiceAgent"),
        *("EinsteinSDR", "Employee", "Setup", "ServicePlanner"),
    ),
    ("messages", "content_type"): ("text/plain", "application/json", "audio/wav"),
    ("messages", "modality"): ("text", "Text", "Voice"),
    ("steps", "sub_type"): ("flow", "apex", "generatePromptResponse", "standardInvocableAction"),
}
"""Values that give a column away when they turn up in another."""

ROW_TYPE = {
    "participants": "role",
    "interactions": "interaction_type",
    "messages": "message_type",
    "steps": "step_type",
}
"""Which cells a row fills depends on its type, and late rows can all be of one."""

DUE = {
    # The welcome turn of each session has no topic.
    ("interactions", "topic"): "count_if(interaction_type = 'TURN') - "
    "count(distinct if(interaction_type = 'TURN', session_id, null))",
    # The sender's role can stand in for the type.
    ("messages", "message_type"): "count(*) - count(nullif(participant_id, 'NOT_SET'))",
    ("participants", "agent_name"): "count_if(role is distinct from 'USER')",
}
"""Where a required column is rightly empty on a whole class of rows, a count of the others."""

FILLED_LATER = {("sessions", "ended_at"), ("sessions", "end_type"), ("participants", "ended_at")}

CHECK_MAPPING = "Check its mapping with `stdm doctor`."

_WITHOUT = {
    ("sessions", "channel"): "test traffic would count as live",
    ("participants", "agent_name"): "sessions would belong to no agent",
    ("participants", "role"): "users could not be told from agents",
    ("interactions", "topic"): "no turn would have a topic",
    ("interactions", "ended_at"): "nothing would have a duration",
    ("messages", "message_type"): "questions could not be told from replies",
    ("steps", "error"): "errors would read as zero",
    ("steps", "output"): "actions that fail in their output would read as successes",
    ("steps", "ended_at"): "no step would have a duration",
    ("steps", "step_name"): "actions and escalations could not be told apart",
}


def is_vital(table: Table, column: Column) -> bool:
    """Its loss makes a metric wrong, and healthy rows do not go without it for long."""
    is_named = (table.name, column.name) in _WITHOUT or column.name.endswith("_tokens")
    return column.is_required or is_named


def is_always_filled(table: Table, column: Column) -> bool:
    """An optional table can need a column that is often empty, such as a feedback's rating."""
    return column.is_required and (table.is_core or column.name in (table.key, table.time))


def consequence(table: Table, column: Column) -> str:
    """What goes wrong without the column."""
    if not is_vital(table, column):
        return "these rows go without it"
    if column.name == table.key:
        return "rows could not be told apart"
    if column.kind is Kind.ID:
        return "rows could not be joined to their session"
    if column.name == table.time:
        return "rows could not be placed in time"
    usual = "totals would fall short" if column.kind is Kind.NUMBER else None
    return _WITHOUT.get((table.name, column.name), usual or "rows could not be classified")
