"""What does it cost, and can its replies be trusted?"""

from stdm.dashboards.report.panels import Column, Series, Table, Trend
from stdm.dashboards.report.sections.section import Section
from stdm.dashboards.report.tiles import Tile

_NO_AUDIT = "No audit data for these sessions. Tokens come from the Einstein audit tables."

SECTION = Section(
    "cost",
    "Cost and trust",
    tiles=(
        Tile("Action cost", "cost_usd", "usd", "At your rates. Not an invoice", None, "No charges"),
        Tile("Flex Credits", "credits", "count", "Metered or estimated", None, "No charges"),
        Tile("Tokens", "total_tokens", "count", "Sent and written", None, "No audit data"),
        Tile(
            "Adherence",
            "adherence_rate",
            "share",
            "Rated steps that kept to instructions",
            "higher",
            "Nothing is rated",
        ),
        Tile(
            "Groundedness",
            "groundedness_rate",
            "share",
            "Rated replies backed by sources",
            "higher",
            "Nothing is rated",
        ),
        Tile(
            "Thumbs up",
            "positive_feedback_rate",
            "share",
            "Of turns with feedback",
            "higher",
            "No feedback",
        ),
    ),
    panels=(
        Trend(
            "Flex Credits",
            "For actions, each day",
            "metrics",
            "bars",
            "count",
            (
                Series("Metered", "metered_credits"),
                Series("Estimated", "estimated_credits", "grey"),
            ),
            if_empty="No action was charged.",
        ),
        Trend(
            "Tokens",
            "Each day",
            "metrics",
            "bars",
            "count",
            (
                Series("Prompt", "prompt_tokens"),
                Series("Completion", "completion_tokens", "orange"),
            ),
            if_empty=_NO_AUDIT,
            is_detail=True,
        ),
        Trend(
            "Trust",
            "Share of what was rated",
            "metrics",
            "lines",
            "share",
            (
                Series("High adherence", "adherence_rate", "purple"),
                Series("Grounded", "groundedness_rate", "teal"),
            ),
            if_empty="No reply was rated for adherence or groundedness.",
        ),
        Trend(
            "Feedback",
            "Turns that users rated, each day",
            "metrics",
            "bars",
            "count",
            (Series("Thumbs up", "thumbs_up", "teal"), Series("Thumbs down", "thumbs_down", "red")),
            if_empty="No feedback. It comes from the Einstein feedback tables.",
            is_detail=True,
        ),
        Table(
            "Models",
            "By tokens used in sessions",
            "models",
            "Model",
            (Column("Tokens", "tokens"), Column("Calls", "calls")),
            if_empty=_NO_AUDIT,
            is_detail=True,
        ),
    ),
)
