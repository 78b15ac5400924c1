"""What the report shows, in order. A panel names its query in `sql/`, and that query's columns."""

from stdm.dashboards.report.sections import cost, errors, health, latency, overview, topics

TRAFFIC = (overview.SECTION, latency.SECTION, errors.SECTION, topics.SECTION, cost.SECTION)
"""The sections that follow the filters."""

HEALTH = health.SECTION
