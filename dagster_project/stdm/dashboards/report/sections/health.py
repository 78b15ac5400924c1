"""Is the data behind the page whole and fresh? The filters do not apply here."""

from stdm.dashboards.report.panels import Column, Table
from stdm.dashboards.report.sections.section import Section

SECTION = Section(
    "health",
    "Pipeline health",
    panels=(
        Table(
            "Rows landed",
            "In the last 14 days of deliveries. Lag is the newest row's age at the last run",
            "deliveries",
            "Source table",
            (
                Column("Admitted", "admitted"),
                Column("Held", "held"),
                Column("Set aside", "set_aside"),
                Column("Lag", "lag_ms", "age"),
            ),
            "grey",
            if_empty="Nothing has landed yet.",
        ),
        Table(
            "Checks",
            "Warnings and refusals. For the present state, run stdm status",
            "checks",
            "Message",
            (Column("Verdict", "verdict", "text"), Column("Last seen", "last_seen", "day")),
            None,
            if_empty="No check warned or blocked.",
        ),
    ),
)
