"""The ranking of `stdm intents`, in which each number leads to its sessions."""

from functools import partial

import msgspec
from starlette.responses import Response

from stdm.dashboards.pages import filters
from stdm.dashboards.pages.drill import Drill
from stdm.dashboards.pages.visit import Visit
from stdm.lake import damage
from stdm.metrics import METRICS
from stdm.troubleshoot.intents import Order, Ranking, rank

_MOST_ROWS = 100


class _Asked(msgspec.Struct):
    sort: Order = "failing"


def listing(visit: Visit) -> Response:
    order, where = filters.parse(visit.request.query_params, _Asked).sort, visit.apply_filters()
    ranking = rank(visit.con, damage.open_to_read(visit.home), where, order)
    return visit.show(
        "intents.j2",
        "Intents",
        ranking=ranking,
        rows=ranking.rows[:_MOST_ROWS],
        order=order,
        behind=partial(_behind, visit, ranking),
    )


def _behind(visit: Visit, ranking: Ranking, name: str, metric: str) -> str | None:
    if ranking.by == "intent":
        return visit.link("/sessions", **Drill(METRICS[metric], {"intent": [name]}).parameters)
    # No filter picks the sessions whose last topic this was, so only the volume has a list.
    return visit.link("/sessions", topic=name) if metric == "moment_count" else None
