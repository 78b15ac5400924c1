"""What fails, and which session shows it?"""

from stdm.dashboards.report.panels import Column, Series, Table, Trend
from stdm.dashboards.report.sections.section import Section

SECTION = Section(
    "errors",
    "Errors",
    panels=(
        Trend(
            "Error rate",
            "Share of turns with a failed step",
            "metrics",
            "lines",
            "share",
            (Series("Error rate", "error_rate", "red"),),
            marks_incidents=True,
        ),
        Table(
            "Failing actions",
            "By failed runs",
            "failing_actions",
            "Action",
            (Column("Failed", "failures"), Column("Of runs", "error_rate", "share")),
            "red",
            if_empty="No action failed in this period.",
        ),
        Table(
            "Commonest errors",
            "<*> stands for an id or a value. Open an example with stdm session ID",
            "errors",
            "Pattern",
            (
                Column("Failed steps", "failures"),
                Column("Last seen", "last_seen", "day"),
                Column("Example session", "session_id", "id"),
            ),
            "red",
            if_empty="No step failed in this period.",
            is_detail=True,
        ),
    ),
)
