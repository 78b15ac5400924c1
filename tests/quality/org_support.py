"""Steps to put in a stand-in org, and what the org rules make of it."""

from datetime import UTC, datetime, timedelta

from stdm.home import settings
from stdm.lake.manifest import Verdict
from stdm.quality.org import measure
from stdm.sources.data360.client import connect
from stdm.sources.data360.tables import discover

BLOCKED, WARNED, NOT_CHECKED = Verdict.BLOCKED, Verdict.WARNED, Verdict.NOT_CHECKED
NOW = datetime(2026, 10, 8, 6, tzinfo=UTC)
DLO, DMO = "AiAgentInteractionStep__dll", "ssot__AiAgentInteractionStep__dlm"
ERROR, OUTPUT = "ssot__ErrorMessageText__c", "ssot__OutputValueText__c"
MAPPINGS = "data-model-object-mappings"


def steps(day, number=20, **cells):
    time = datetime(2026, 10, day, 12, tzinfo=UTC)
    row = {"interaction_id": "t", "step_type": "ACTION_STEP", "step_name": "Refund"}
    row |= {"started_at": time, "ended_at": time, "error": "Timed out", "attributes": "{}"}
    return [row | {"step_id": f"{day}-{n:03}"} | cells for n in range(number)]


def measures(data_space="default"):
    with connect(settings.Org(data_space=data_space)) as client:
        start, settled = NOW - timedelta(days=8), NOW - timedelta(hours=72)
        return measure(client, discover(client), start, NOW, settled)


def faults(**options):
    verdicts = ((m, m.verdict) for m in measures(**options))
    return {(m.rule.name, m.column, v): m for m, v in verdicts if v is not Verdict.PASSED}
