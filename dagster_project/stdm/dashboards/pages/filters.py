"""The filters that every page shares, as its address holds them."""

import re
from dataclasses import dataclass
from typing import Literal, TypeVar
from urllib.parse import quote, urlencode

import msgspec
from starlette.datastructures import QueryParams
from starlette.requests import Request

from stdm.common.errors import UsageError
from stdm.dashboards.report.query import Period
from stdm.metrics import Filter
from stdm.metrics.query import parse_period

ALL = "all"
PRESETS = {f"{days}d": f"{days} days" for days in (7, 14, 30, 90)} | {ALL: "All dates"}
TRAFFIC = {"live": False, "test": True, ALL: None}
"""Each choice's `is_test`."""

_NEWEST_DAYS = re.compile(r"([1-9][0-9]{0,3})d")
_Parameters = TypeVar("_Parameters", bound=msgspec.Struct)


class Choice(msgspec.Struct, frozen=True):
    period: str = "14d"
    """The data's newest days, which move on with each run; `all`; or dates, as in commands."""
    agent: str | None = None
    version: str | None = None
    channel: str | None = None
    traffic: Literal["live", "test", "all"] | None = None
    """Unless chosen, it is live if the home has any."""

    def days(self, history: Period | None) -> Period | None:
        """None leaves the dates open."""
        if newest := _NEWEST_DAYS.fullmatch(self.period):
            return history and Period.ending(history.last, int(newest[1])).within(history)
        if self.period == ALL:
            return None
        period = Period(*parse_period(self.period))
        if period.first.year < 1970 or period.last.year >= 3000:
            raise UsageError(f"The period {self.period} is not between the years 1970 and 2999.")
        return period

    def where(self, history: Period | None) -> Filter:
        is_test = TRAFFIC[self.traffic or "live"]
        return Filter(self.agent, self.version, self.channel, self.days(history), is_test)


@dataclass(frozen=True)
class Offer:
    """What the home has to choose from."""

    agents: list[str]
    versions: list[str]
    channels: list[str]
    history: Period | None
    """The dates that the chosen traffic spans."""


def parse(query: QueryParams, kind: type[_Parameters]) -> _Parameters:
    """Those of an address's parameters that `kind` declares."""
    if any("\0" in value for _, value in query.multi_items()):
        raise UsageError("The address holds a NUL character, which no name or text has.")
    try:
        return msgspec.convert(dict(query), kind, strict=False)
    except msgspec.ValidationError as error:
        name = str(error).rpartition("$.")[2].rstrip("`")
        raise UsageError(
            f"The address gives `{name}` the value `{query.get(name)}`, which it cannot have. "
            "Take it out, or choose with the page's form."
        ) from None


def address(path: str, parameters: dict[str, object]) -> str:
    """A list gives a parameter several times, and None leaves it out."""
    given = {name: value for name, value in parameters.items() if value is not None}
    return quote(path) + (f"?{urlencode(given, doseq=True)}" if given else "")


def written(period: tuple[object, object]) -> str:
    return "..".join(dict.fromkeys(map(str, period)))


def tidied(request: Request) -> str | None:
    """A submitted form's address without its empty fields, and with its two dates as a period."""
    query = request.query_params
    kept: dict[str, object] = {
        name: values
        for name in query
        # A dimension's empty value stands for the rows that have none.
        if (values := [v for v in query.getlist(name) if v.strip() or name.startswith("by.")])
        and name not in ("from", "to")
    }
    if len(kept) == len(query):
        return None
    if "period" not in kept and (dates := list(filter(None, map(query.get, ("from", "to"))))):
        kept["period"] = written((dates[0], dates[-1]))
    # With two slashes, a browser would read the path as another host.
    return address("/" + request.scope["path"].lstrip("/"), kept)
