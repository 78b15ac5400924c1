"""The data contract beyond the catalog: columns' known values, and which ones metrics need."""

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
"""Values that reveal a swap when they turn up in another column."""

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

WHERE_TO_MAP = "in Data 360 > Data Lake Objects"

# A wrong value in any of these changes a number. A column that is also vital has what goes wrong
# without it; one with None can be blank in healthy rows.
_METRIC_COLUMNS: dict[str, dict[str, str | None]] = {
    "sessions": {"channel": "test traffic would count as live", "ended_at": None, "end_type": None},
    "participants": {
        "agent_name": "sessions would belong to no agent",
        "role": "users could not be told from agents",
        **dict.fromkeys(["actor_id", "agent_version"]),
    },
    "interactions": {
        "topic": "no turn would have a topic",
        "ended_at": "nothing would have a duration",
    },
    "messages": {
        "message_type": "questions could not be told from replies",
        **dict.fromkeys(["participant_id", "started_at", "ended_at"]),
    },
    "steps": {
        "error": "errors would read as zero",
        "output": "actions that fail in their output would read as successes",
        "ended_at": "no step would have a duration",
        "step_name": "actions and escalations could not be told apart",
        **dict.fromkeys(["request_id", "generation_id"]),
    },
    "requests": {"model": None},
    "content_qualities": {"content_type": None, "is_toxic": None},
    "content_categories": {"value": None},
    "usage": {"is_billable": None},
    "tag_definitions": {"developer_name": None, "source_reference": None},
    "tag_associations": {"value": None},
}


def is_vital(table: Table, column: Column) -> bool:
    """Its loss makes a metric wrong, and healthy rows do not go without it for long."""
    is_listed = bool(_METRIC_COLUMNS.get(table.name, {}).get(column.name))
    return column.is_required or is_listed or column.name.endswith("_tokens")


def feeds_metric(table: Table, column: Column) -> bool:
    used = {table.key, *(link.column for link in (*table.links, *table.lookups))}
    used |= {*_METRIC_COLUMNS.get(table.name, {}), *([] if table.is_lookup else [table.time])}
    return is_vital(table, column) or column.name in used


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
    listed = _METRIC_COLUMNS.get(table.name, {}).get(column.name)
    usual = "totals would fall short" if column.kind is Kind.NUMBER else None
    return listed or usual or "rows could not be classified"
