"""What `stdm.toml` may say. `stdm.template.toml` explains each setting to users."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal, get_args
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
from msgspec import Meta, field

from stdm.common.errors import UsageError

TEMPLATE = Path(__file__).with_name("stdm.template.toml")

# These lie among the system's zone files, but the engines do not know them.
_NOT_A_PLACE = re.compile("localtime|posix|right/|Factory")

SqlName = Annotated[str, Meta(pattern=r"^[a-z_][a-z0-9_]{0,62}\Z")]
# Upper limits lie far past any real use. They keep dates and sums within what can be computed.
_MOST_DAYS = 365_000
Hours = Annotated[int, Meta(ge=0, le=24 * _MOST_DAYS)]
Price = Annotated[float, Meta(ge=0, le=1_000_000)]
Name = Annotated[str, Meta(pattern=r"^[^\x00-\x1f]*\Z")]
"""Any text without a control character."""
DateOrder = Literal["day-first", "month-first"]
Metric = Literal["error_rate", "ttfr", "escalation_rate", "tokens", "traffic"]
ReservedRule = Literal[Metric, "new_error", "stale_data", "blocked_run", "failed_run"]

DefaultRule = Literal[ReservedRule, "no_sessions", "missing_data", "credit_budget"]
"""A home's own rule takes the place of one whose name is not reserved."""


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A misspelt key is an error, never a setting that silently does nothing."""


def check_zone(key: str, name: str) -> None:
    try:
        is_zone = bool(ZoneInfo(name)) and not _NOT_A_PLACE.match(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        is_zone = False
    if not is_zone:
        raise ValueError(f"{key} {name!r} is not a zone name such as 'Europe/Paris'")


class Input(Section, frozen=True):
    date_order: DateOrder | None = None
    allow_minute_times: bool = False
    clock_zone: str = "UTC"

    def __post_init__(self) -> None:
        check_zone("clock_zone", self.clock_zone)


class Escalation(Section, frozen=True):
    actions: tuple[Name, ...] = ()
    topics: tuple[Name, ...] = ()


class Org(Section, frozen=True):
    sf_alias: Name | None = None
    data_space: Name = "default"
    jwt_audience: Name = "https://login.salesforce.com"
    look_back_hours: Hours = 72
    compare_days: Annotated[int, Meta(ge=1, le=_MOST_DAYS)] = 30
    pull_prompts: bool = True

    @property
    def is_set_up(self) -> bool:
        return bool(self.sf_alias or os.environ.get("STDM_ORG_URL"))


class Cost(Section, frozen=True):
    """At 0, a rate by the minute or by the conversation is off, and actions are priced."""

    credits_per_action: Price = 20
    credits_per_voice_action: Price = 30
    credits_per_voice_minute: Price = 0
    usd_per_conversation: Price = 0
    usd_per_credit: Price = 0.005
    monthly_credit_budget: Annotated[float, Meta(gt=0, le=1e15)] | None = None

    def __post_init__(self) -> None:
        if self.usd_per_conversation > self.usd_per_credit * 1_000_000:
            raise ValueError(
                "`usd_per_conversation` is counted in credits, so `usd_per_credit` must be at "
                "least a millionth of it"
            )

    @property
    def rates(self) -> dict[str, float]:
        """What the marts depend on. A new budget rebuilds nothing."""
        names = (name for name in self.__struct_fields__ if name != "monthly_credit_budget")
        return {name: float(getattr(self, name)) for name in names}


class Postgres(Section, frozen=True):
    schema: SqlName = "stdm"


class Warehouse(Section, frozen=True):
    engine: Literal["duckdb", "trino"] = "duckdb"
    url: str = ""
    user: Annotated[str, Meta(pattern=r"^[\w.@+-]+\Z")] = "stdm"
    catalog: SqlName = "iceberg"
    jdbc_catalog_name: Name | None = None
    schema: SqlName = "stdm"
    location: str = ""

    def __post_init__(self) -> None:
        if not self.is_trino:
            return
        address = re.fullmatch(r"https?://[\w.-]+(?::(\d+))?/?", self.url, re.ASCII)
        if not address or int(address[1] or 0) > 65535:
            raise ValueError(
                "`url` must be Trino's address, such as https://trino.example.com:8443"
            )
        if not re.fullmatch(r"(s3://|file:///)\w[\w./-]*", self.location, re.ASCII):
            raise ValueError("`location` must be such as s3://bucket/stdm or file:///srv/iceberg")

    @property
    def is_trino(self) -> bool:
        return self.engine == "trino"

    @property
    def port(self) -> int:
        url = urlsplit(self.url)
        return url.port or (443 if url.scheme == "https" else 80)

    @property
    def draft_schema(self) -> str:
        return f"{self.schema}_draft"

    @property
    def place(self) -> str:
        """Where the marts are."""
        return f"{self.catalog}.{self.schema} at {self.location}" if self.is_trino else self.engine


class Schedule(Section, frozen=True):
    cron: Name = "0 5 * * *"


class AlertRule(Section, frozen=True):
    """With neither `above` nor `below`, the metric is judged against its own history."""

    name: Annotated[Name, Meta(min_length=1)]
    metric: Name
    """A default rule's, or a declared one, which the alerts look up when a run starts."""
    agent: Name | None = None
    topic: Name | None = None
    action: Name | None = None
    above: Annotated[float, Meta(ge=0, le=1e15)] | None = None
    below: Annotated[float, Meta(gt=0, le=1e15)] | None = None
    per: Literal["hour", "day"] = "day"

    def __post_init__(self) -> None:
        if self.name in get_args(ReservedRule):
            raise ValueError(f"`name` {self.name!r} is a default rule's: choose another")
        if self.topic and self.action:
            raise ValueError("`topic` and `action` do not go together: write a rule for each")
        if self.metric not in get_args(Metric) and self.above is None and self.below is None:
            raise ValueError(
                f"`metric` {self.metric!r} is none of {', '.join(get_args(Metric))}. "
                "Any other metric needs `above` or `below`"
            )
        if self.action and self.metric in ("escalation_rate", "tokens"):
            raise ValueError(f"`action` goes with error_rate, ttfr or traffic, not {self.metric}")
        if self.above is not None and self.below is not None:
            raise ValueError("`above` and `below` do not go together: write a rule for each")
        for key, limit in (("above", self.above), ("below", self.below)):
            if limit is not None and self.metric.endswith("_rate") and limit >= 1:
                raise ValueError(f"`{key}` is a share below 1: write 0.05 for 5%")


class Alerts(Section, frozen=True):
    rules: tuple[AlertRule, ...] = ()
    off: tuple[DefaultRule, ...] = ()
    remind_after_hours: Hours = 72
    retired: tuple[Name, ...] = ()

    def __post_init__(self) -> None:
        names = [rule.name for rule in self.rules]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"two rules have the `name` {twice!r}")

    def has_default(self, name: str) -> bool:
        return name not in self.off and all(rule.name != name for rule in self.rules)

    def is_retired(self, agent: str) -> bool:
        return agent.lower() in map(str.lower, self.retired)

    @property
    def rule_names(self) -> set[str]:
        """The rules that are on."""
        return {*get_args(DefaultRule), *(rule.name for rule in self.rules)} - set(self.off)


class Settings(Section, frozen=True):
    time_zone: str = "UTC"
    keep_text_days: Annotated[int, Meta(ge=0, le=_MOST_DAYS)] | None = None
    stale_after_hours: Annotated[int, Meta(gt=0, le=24 * _MOST_DAYS)] = 48
    memory_mb: Annotated[int, Meta(ge=500, le=100_000_000)] = 1000
    session_variables: tuple[Annotated[str, Meta(pattern=r"^[A-Za-z]\w*\Z")], ...] = ()
    input: Input = field(default_factory=Input)
    cost: Cost = field(default_factory=Cost)
    org: Org = field(default_factory=Org)
    warehouse: Warehouse = field(default_factory=Warehouse)
    postgres: Postgres = field(default_factory=Postgres)
    schedule: Schedule = field(default_factory=Schedule)
    escalation: Escalation = field(default_factory=Escalation)
    alerts: Alerts = field(default_factory=Alerts)

    def __post_init__(self) -> None:
        check_zone("time_zone", self.time_zone)

    @property
    def promoted_variables(self) -> tuple[str, ...]:
        return tuple(sorted({name.lower() for name in self.session_variables}))


def load(path: Path) -> Settings:
    if not path.exists():
        return Settings()
    try:
        return msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=Settings)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        cause = str(error).replace("$.", "").replace("Object contains unknown field", "no setting")
        if any(f"no setting `{key}` - at" in cause for key in Settings.__struct_fields__):
            cause += ": move it above the first [section]"
        raise UsageError(f"{path}: {cause}. docs/settings.md lists every setting.") from error
