"""Each metric as SQL, for a filter and a grouping. `dbt/metrics.yml` declares them."""

from stdm.metrics.declarations import BANDS, FACTS, METRICS
from stdm.metrics.model import Band, Fact, Metric, Unit
from stdm.metrics.query import Filter, Period, measure, select

__all__ = [
    "BANDS",
    "FACTS",
    "METRICS",
    "Band",
    "Fact",
    "Filter",
    "Metric",
    "Period",
    "Unit",
    "measure",
    "select",
]
