"""How long do users wait, and for what?"""

from stdm.dashboards.report.panels import Column, Distribution, Series, Table, Trend
from stdm.dashboards.report.sections.section import Section

_NO_REPLY = "No turn has both a user message and a reply."

SECTION = Section(
    "latency",
    "Latency",
    panels=(
        Trend(
            "Time to first response",
            "From the user's message to the start of the reply",
            "metrics",
            "lines",
            "ms",
            (Series("p95", "ttfr_p95_ms", "purple"), Series("Median", "ttfr_p50_ms")),
            marks_incidents=True,
            if_empty=_NO_REPLY,
        ),
        Trend(
            "Turn duration",
            "The whole turn, with the trust checks after the reply",
            "metrics",
            "lines",
            "ms",
            (
                Series("p95", "turn_duration_p95_ms", "purple"),
                Series("Median", "turn_duration_p50_ms"),
            ),
            marks_incidents=True,
            is_detail=True,
        ),
        Trend(
            "Where the wait goes",
            "Mean time to first response, by kind of step",
            "metrics",
            "bars",
            "ms",
            (
                Series("LLM", "wait_llm_ms"),
                Series("Actions", "wait_action_ms", "orange"),
                Series("Routing", "wait_routing_ms", "teal"),
                Series("Other", "wait_other_ms", "grey"),
            ),
            if_empty=_NO_REPLY,
        ),
        Distribution(
            "How long users wait",
            "Answered turns, by seconds to first response",
            "waits",
            "Turns",
            if_empty=_NO_REPLY,
            is_detail=True,
        ),
        Table(
            "Slowest actions",
            "By the 95th percentile of their duration",
            "slow_actions",
            "Action",
            (
                Column("p95", "p95_ms", "ms"),
                Column("Median", "p50_ms", "ms"),
                Column("Runs", "runs"),
            ),
            "purple",
            if_empty="No action ran in this period.",
            is_detail=True,
        ),
    ),
)
