"""What `stdm.toml` may say. `stdm.template.toml` explains each setting to users."""

import os
from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
from msgspec import Meta, field

from stdm.errors import UsageError

TEMPLATE = Path(__file__).with_name("stdm.template.toml")

DateOrder = Literal["day-first", "month-first"]


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A misspelt key is an error, never a setting that silently does nothing."""


def check_zone(key: str, name: str) -> None:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(f"{key} {name!r} is not a zone name such as 'Europe/Paris'") from None


class Input(Section, frozen=True):
    date_order: DateOrder | None = None
    allow_minute_times: bool = False
    clock_zone: str = "UTC"

    def __post_init__(self) -> None:
        check_zone("clock_zone", self.clock_zone)


class Escalation(Section, frozen=True):
    actions: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()


class Org(Section, frozen=True):
    sf_alias: str | None = None
    data_space: str = "default"
    jwt_audience: str = "https://login.salesforce.com"
    look_back_hours: Annotated[int, Meta(ge=0)] = 72
    compare_days: Annotated[int, Meta(ge=1)] = 30
    pull_prompts: bool = True

    @property
    def is_set_up(self) -> bool:
        return bool(self.sf_alias or os.environ.get("STDM_ORG_URL"))


class Cost(Section, frozen=True):
    credits_per_action: Annotated[float, Meta(ge=0)] = 20
    credits_per_voice_action: Annotated[float, Meta(ge=0)] = 30
    usd_per_credit: Annotated[float, Meta(ge=0)] = 0.005


class Schedule(Section, frozen=True):
    cron: str = "0 5 * * *"


class Settings(Section, frozen=True):
    time_zone: str = "UTC"
    keep_text_days: Annotated[int, Meta(ge=0)] | None = None
    stale_after_hours: Annotated[int, Meta(gt=0)] = 48
    memory_mb: Annotated[int, Meta(ge=500)] = 1000
    session_variables: tuple[Annotated[str, Meta(pattern=r"^[A-Za-z]\w*\Z")], ...] = ()
    input: Input = field(default_factory=Input)
    cost: Cost = field(default_factory=Cost)
    org: Org = field(default_factory=Org)
    schedule: Schedule = field(default_factory=Schedule)
    escalation: Escalation = field(default_factory=Escalation)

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
        raise UsageError(f"{path}: {cause}. docs/settings.md lists every setting.") from error
