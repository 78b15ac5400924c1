"""Is the agent used, and does it help?"""

from stdm.dashboards.report.panels import Column, Series, Table, Trend
from stdm.dashboards.report.sections.section import Section
from stdm.dashboards.report.tiles import Tile

SECTION = Section(
    "overview",
    "Overview",
    tiles=(
        Tile("Sessions", "sessions", "count", "Conversations started"),
        Tile("Engagement", "engagement_rate", "share", "Sessions with a user message", "higher"),
        Tile(
            "Deflection",
            "deflection_rate",
            "share",
            "Engaged sessions scored as solved",
            "higher",
            "No sessions are scored",
        ),
        Tile("Escalation", "escalation_rate", "share", "Engaged sessions handed over", "lower"),
        Tile("Error rate", "error_rate", "share", "Turns with a failed step", "lower"),
        Tile("First response, p95", "ttfr_p95_ms", "ms", "19 in 20 replies start sooner", "lower"),
    ),
    panels=(
        Trend(
            "Sessions",
            "Started each day",
            "metrics",
            "bars",
            "count",
            (Series("Sessions", "sessions"),),
            marks_incidents=True,
        ),
        Trend(
            "Outcomes",
            "Share of engaged sessions. Deflection scores arrive hours late",
            "metrics",
            "lines",
            "share",
            (
                Series("Deflected", "deflection_rate", "teal"),
                Series("Escalated", "escalation_rate", "orange"),
            ),
            marks_incidents=True,
            if_empty="No session has a user message.",
        ),
        Table(
            "Agents",
            "By sessions",
            "agents",
            "Agent",
            (
                Column("Sessions", "sessions"),
                Column("Escalation", "escalation_rate", "share"),
                Column("Error rate", "error_rate", "share"),
            ),
        ),
    ),
)
