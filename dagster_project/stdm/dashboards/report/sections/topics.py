"""What do users come for, and how do their conversations go?"""

from stdm.dashboards.report.panels import Column, Distribution, Table, Trend
from stdm.dashboards.report.sections.section import Section

_NO_TOPIC = "No turn has a topic."

SECTION = Section(
    "topics",
    "Topics and conversations",
    panels=(
        Trend(
            "Topics over time", "Turns each day", "topic_days", "bars", "count", if_empty=_NO_TOPIC
        ),
        Table(
            "Busiest topics",
            "By turns",
            "topics",
            "Topic",
            (Column("Turns", "turns"), Column("Error rate", "error_rate", "share")),
            if_empty=_NO_TOPIC,
        ),
        Distribution(
            "Length of conversations",
            "Sessions, by turns with a user message",
            "lengths",
            "Sessions",
            is_detail=True,
        ),
        Table(
            "Moves between topics",
            "The commonest, within a session",
            "transitions",
            "From and to",
            (Column("Moves", "moves"),),
            if_empty="No session changed topic in this period.",
            is_detail=True,
        ),
        Table(
            "Loops and other findings",
            "For what to try, run stdm findings",
            "findings",
            "Finding",
            (Column("Sessions", "sessions"), Column("Example session", "session_id", "id")),
            "orange",
            if_empty="No fault was found in this period.",
            is_detail=True,
        ),
    ),
)
