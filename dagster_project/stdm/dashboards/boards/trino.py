"""The one thing in a chart that Trino lacks: SQL's percentile_cont."""

import re
from dataclasses import replace

import jinja2

from stdm.common.dbt_files import DIRECTORY
from stdm.dashboards.boards.model import Chart, Field

_PERCENTILE = re.compile(r"percentile_cont\(([\d.]+)\) within group \(order by ([^()]+)\)")


def for_trino(chart: Chart) -> Chart:
    """With dbt's own macro in its place, so that a chart and the marts cannot disagree."""
    macros = (DIRECTORY / "macros/dialects/trino.sql").read_text(encoding="utf-8")
    module = jinja2.Template(macros, extensions=["jinja2.ext.do"]).module
    percentile = vars(module)["trino__percentile"]

    def translated(field: Field) -> Field:
        return replace(field, sql=_PERCENTILE.sub(lambda m: percentile(m[2], m[1]), field.sql))

    measures = tuple(map(translated, chart.measures))
    return replace(chart, measures=measures, order=chart.order and translated(chart.order))
