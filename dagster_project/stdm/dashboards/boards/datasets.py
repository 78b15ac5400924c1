"""The datasets. They are over the facts, so that rates and percentiles hold under any filter."""

from stdm.dashboards.boards.model import Dataset, Filter

_DATED = {Filter.DATES: "metric_date"}
_AGENT = {Filter.AGENT: "agent_name"}
_SEGMENTED = _AGENT | {
    Filter.VERSION: "agent_version",
    Filter.CHANNEL: "channel",
    Filter.TRAFFIC: "traffic",
}
_ALL = _DATED | _SEGMENTED

SESSIONS = Dataset("sessions", _ALL)
"""Also where a tool finds the values to offer in each filter."""
TURNS = Dataset("turns", _ALL)
ACTIONS = Dataset("actions", _ALL)
ERRORS = Dataset("errors", _ALL)
TRANSITIONS = Dataset("transitions", _ALL)
FINDINGS = Dataset("findings", _ALL)
LLM_CALLS = Dataset("llm_calls", _ALL)
WEEKS = Dataset("weeks", _SEGMENTED)
INCIDENTS = Dataset("incidents", _AGENT)
DELIVERIES = Dataset("deliveries", _DATED)
CHECKS = Dataset("checks", _DATED)
NOTES = Dataset("notes", {})
