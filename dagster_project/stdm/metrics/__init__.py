"""Each metric as SQL, for a filter and a grouping. `dbt/metrics.yml` declares them."""

from stdm.metrics.declarations import BANDS, FACTS, METRICS, NEEDS
from stdm.metrics.model import Band, Fact, Metric, Need, Unit
from stdm.metrics.query import Filter, Period, measure, select

__all__ = [
    "BANDS",
    "FACTS",
    "METRICS",
    "NEEDS",
    "Band",
    "Fact",
    "Filter",
    "Metric",
    "Need",
    "Period",
    "Unit",
    "measure",
    "select",
]
