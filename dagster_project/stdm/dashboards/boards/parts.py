"""Fields and charts that several boards share. docs/metrics.md defines the measures."""

from stdm.dashboards.boards.datasets import NOTES
from stdm.dashboards.boards.model import GRID_WIDTH, Chart, Dataset, Field, Kind, Unit


def count(label: str, condition: str | None = None) -> Field:
    return Field(label, f"count({_one_if(condition) if condition else '*'})", Unit.COUNT)


def total(label: str, column: str, unit: Unit = Unit.COUNT) -> Field:
    return Field(label, f"sum({column})", unit)


def ratio(label: str, part: str, whole: str, unit: Unit = Unit.RATE) -> Field:
    # PostgreSQL would divide integers to an integer, and with 1.0 Trino would keep one decimal.
    return Field(label, f"1e0 * {part} / nullif({whole}, 0)", unit)


def share(label: str, condition: str, among: str = "true") -> Field:
    return ratio(label, f"count({_one_if(condition)})", f"count({_one_if(among)})")


def percentile(label: str, fraction: float, milliseconds: str) -> Field:
    sql = f"percentile_cont({fraction}) within group (order by {milliseconds}) / 1000.0"
    return Field(label, sql, Unit.SECONDS)


def tile(dataset: Dataset, measure: Field, width: int, description: str = "") -> Chart:
    return Chart(
        measure.label, Kind.NUMBER, dataset, (), (measure,), width=width, description=description
    )


def _one_if(condition: str) -> str:
    return f"case when {condition} then 1 end"


DATE = Field("Date", "metric_date", Unit.DATE)
AGENT = Field("Agent", "agent_name")
ACTION = Field("Action", "action_name")
SESSION = Field("Session", "session_id")

SESSION_COUNT = count("Sessions")
SESSIONS_HIT = Field("Sessions", "count(distinct session_id)", Unit.COUNT)
ERROR_RATE = share("Error rate", "error_count > 0")
P95_TTFR = percentile("p95 TTFR", 0.95, "ttfr_ms")

ABOUT = Chart(
    "About this data",
    Kind.TABLE,
    NOTES,
    (Field("Coverage, before any filter", "note"),),
    width=GRID_WIDTH,
)
