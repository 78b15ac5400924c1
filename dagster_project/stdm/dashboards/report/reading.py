"""The rows behind a report, from the queries in `sql/`, sorted into the page's views."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any

from stdm.common import duck
from stdm.dashboards.report.period import Period, Window

Row = dict[str, Any]

# With the window's length, these two bound the page's size.
MOST_AGENTS = 10
MOST_ROWS = 8


@dataclass
class View:
    """One choice of the filters. With no agent, it is all of them."""

    is_test: bool
    agent: str | None
    window: Window
    rows: dict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))

    def totals(self, *, is_current: bool) -> Row:
        periods = (row for row in self.rows["metrics"] if row["day"] is None)
        return next((row for row in periods if row["is_current"] == is_current), {})


class Reader:
    """Settings reach the queries as DuckDB variables: binding parameters would import pandas."""

    def __init__(self, con: duck.Connection, as_of: datetime, zone: str, agent: str | None) -> None:
        self._con = con
        self._agent = agent
        self._set(
            agent="null::varchar" if agent is None else duck.literal(agent),
            as_of=duck.timestamp(as_of),
            # A day ahead of UTC covers every reporting zone.
            today=_date(as_of.date() + timedelta(days=1)),
            zone=duck.literal(zone),
            most_rows=MOST_ROWS,
        )

    def rows(self, query: str) -> list[Row]:
        text = (Path(__file__).parent / "sql" / f"{query}.sql").read_text(encoding="utf-8")
        return duck.records(self._con, text)

    def histories(self) -> dict[bool, Period]:
        """By `is_test`, live traffic first."""
        return {r["is_test"]: Period(r["oldest"], r["newest"]) for r in self.rows("history")}

    def views(
        self, window: Window, queries: set[str], *, is_test: bool, is_dated: bool
    ) -> list[View]:
        """The view of everything, then one for each of the busiest agents unless it is dated."""
        self._set(
            is_test=is_test,
            is_dated=is_dated,
            before=_date(window.both.first),
            first=_date(window.current.first),
            last=_date(window.current.last),
            most_agents=0 if is_dated else MOST_AGENTS,
        )
        self.rows("scope")
        agents = duck.values(self._con, "select view_agent from views where view > 0 order by view")
        views = [View(is_test, agent, window) for agent in (self._agent, *agents)]
        for query in queries:
            for row in self.rows(query):
                views[row["view"]].rows[query].append(row)
        return views

    def _set(self, **expressions: object) -> None:
        self._con.execute("".join(f'set variable "{k}" = {v};' for k, v in expressions.items()))


def _date(day: date) -> str:
    return f"date '{day}'"
