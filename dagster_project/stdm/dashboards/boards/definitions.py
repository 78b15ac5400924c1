"""The six boards in their order, and the two that span all subjects."""

from stdm.dashboards.boards import datasets
from stdm.dashboards.boards.combined import agents, weeks
from stdm.dashboards.boards.model import Board, Chart, Field, Kind, Unit, dimension
from stdm.dashboards.boards.parts import (
    AGENT,
    DATE,
    INCIDENT,
    INCIDENTS,
    SINCE,
    STATE,
    TOP,
    chart,
    latest,
    ranking,
    tiles,
    trend,
)
from stdm.dashboards.boards.subjects import COST, ERRORS, LATENCY, TOPICS

_SERIES = {
    "teal": ["deflected", "Deflection rate", "admitted", "p90", "Completion"],
    "orange": ["escalated", "Escalation rate", "Estimated"],
    "red": ["abandoned", "held", "Error rate", "p99"],
    "grey": ["not scored", "(other)", "Other", "p95 of answered turns"],
    "blue": [
        "ambiguous",
        "Sessions",
        "Turns",
        "User turns",
        "Findings",
        "Hours",
        "p50",
        "Metered",
        "Prompt",
    ],
    "slate": ["unengaged"],
    "purple": ["p95", "p95 TTFR"],
}
COLOURS = {name: colour for colour, names in _SERIES.items() for name in names}
"""Of the series whose colour means something. The others take theirs from the tool's scheme."""


_HEADLINE = (
    *("session_count", "engagement_rate", "escalation_rate", "deflection_rate"),
    *("error_rate", "ttfr_p95_ms"),
)
OVERVIEW = Board(
    "overview",
    "Overview",
    "How the agents are doing, what has changed, and what needs attention.",
    (
        *TOP,
        tiles(_HEADLINE),
        (
            weeks("The latest 7 days against the 7 before", "weeks", _HEADLINE, width=6),
            latest(
                "Open incidents",
                datasets.INCIDENTS,
                SINCE,
                AGENT,
                INCIDENT,
                description="Only the Agent filter applies.",
                where="resolved_at is null",
                width=6,
                is_bi_only=True,
            ),
        ),
        (agents("Agents", AGENT, ("escalation_rate", "error_rate", "ttfr_p95_ms")),),
        (
            chart(
                "Sessions by outcome",
                Kind.STACK,
                [DATE, dimension("Outcome", "outcome_label", of="outcome")],
                "session_count",
                is_summary=True,
            ),
            trend(
                "Deflection and escalation",
                "deflection_rate",
                "escalation_rate",
                description="Of engaged sessions; for deflection, of those that are scored.",
                is_summary=True,
            ),
        ),
        (INCIDENTS,),
        (trend("Error rate by day", "error_rate"), trend("p95 TTFR by day", "ttfr_p95_ms")),
    ),
)

_HELD = chart(
    "Held deliveries", Kind.NUMBER, (), "held_delivery_count", dataset=datasets.HELD, width=3
)
_LANDED, *_ROWS = tiles(("delivery_count", "new_row_count", "set_aside_row_count"), width=3)
PIPELINE = Board(
    "pipeline",
    "Pipeline health",
    "What has landed, how late, and what the checks found.",
    (
        *TOP,
        (_LANDED, _HELD, *_ROWS),
        (
            chart("Rows landed", Kind.STACK, [DATE, STATE], "landed_row_count"),
            Chart(
                "Lag from the newest row to its landing",
                Kind.STACK,
                datasets.DELIVERIES,
                (DATE,),
                (Field("Hours", "min(lag_hours)", Unit.NUMBER),),
                "The shortest lag of each day, in hours.",
            ),
        ),
        (
            ranking(
                "Source tables",
                [dimension("Table", "source_table")],
                "new_row_count",
                "held_row_count",
                "set_aside_row_count",
                Field(
                    "Newest row (UTC)",
                    "max(case when status = 'admitted' then newest_row_at end)",
                    Unit.TIME,
                ),
                where="source_table is not null",
                limit=None,
            ),
            ranking(
                "Checks, the worst first",
                [
                    dimension("Verdict", "verdict"),
                    dimension("Rule", "rule_name", of="rule"),
                    dimension("Found", "message_label", of="message"),
                ],
                "check_count",
                description="Of the deliveries that landed in the period.",
                order=Field("Place", "min(place)", Unit.COUNT),
                is_descending=False,
                limit=100,
            ),
        ),
    ),
)

BOARDS = (OVERVIEW, LATENCY, ERRORS, TOPICS, COST, PIPELINE)
