"""The comparison: `stdm compare` as a page, with each figure leading to its sessions."""

from dataclasses import replace
from typing import Any

import msgspec
from starlette.responses import Response

from stdm.common.errors import UsageError
from stdm.dashboards.pages import filters, views
from stdm.dashboards.pages.drill import Drill
from stdm.dashboards.pages.visit import Visit
from stdm.dashboards.report.query import Period
from stdm.metrics import METRICS, Filter, Metric, dimensions
from stdm.metrics.breakdown import Part
from stdm.troubleshoot import compare
from stdm.troubleshoot.compare.metrics import COMPARED, metric_named
from stdm.troubleshoot.compare.sides import Sides, choose


class _Asked(msgspec.Struct):
    before: str | None = None
    after: str | None = None
    metric: str | None = None
    by: str | None = None


def page(visit: Visit) -> Response:
    asked, where = filters.parse(visit.request.query_params, _Asked), visit.apply_filters()
    form: dict[str, Any] = {
        "asked": asked,
        "metrics": {each.name: each.compare_label for each in COMPARED},
        "dimensions": [each.name for each in dimensions.available(visit.con)],
    }
    try:
        sides = _sides(visit, asked, where)
        only = metric_named(asked.metric) if asked.metric else None
        by = dimensions.named(visit.con, asked.by) if asked.by else None
    except UsageError as error:
        return visit.show("compare.j2", "Compare", why=str(error), **form)
    found = compare.compare(visit.con, sides, only)
    return visit.show(
        "compare.j2",
        "Compare",
        why=None,
        sides=sides,
        labels=[Period(*side.period) if side.period else side.version for side in sides.filters],
        found=found,
        verdict_of=compare.verdict_of,
        breakdowns=list(compare.break_down(visit.con, sides, found, by)) if by else [],
        behind=lambda side, *more: _behind(visit, sides.filters[side], *more),
        sessions=METRICS["session_count"],
        **form,
    )


def _sides(visit: Visit, asked: _Asked, where: Filter) -> Sides:
    """Unless two sides are named, the chosen period against the one before it."""
    names = (asked.before, asked.after) if asked.before and asked.after else None
    if not (asked.before or asked.after) and (view := views.view_of(visit, where)) and view.before:
        names = filters.written(view.before), filters.written(view.current)
    if not names:
        raise UsageError("Name two versions or two periods, or choose a later period.")
    sides = choose(visit.con, names, where.agent, where.is_test)
    return replace(sides, version=where.version, channel=where.channel)


def _behind(visit: Visit, side: Filter, metric: Metric, part: Part | None = None) -> str:
    """The link to the sessions behind one side's figure, in all or for one part."""
    return visit.link(
        "/sessions",
        period=filters.written(side.period) if side.period else filters.ALL,
        agent=side.agent,
        version=side.version,
        channel=side.channel,
        traffic={False: "live", True: "test", None: filters.ALL}[side.is_test],
        dimension=part and part.dimension.name,
        value=part and part.name,
        **Drill(metric).parameters,
    )
