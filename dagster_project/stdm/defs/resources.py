"""What every asset shares: its naming, and the run that holds the home's lock."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

import dagster as dg

from stdm.home import Home
from stdm.pipeline.stages import Run
from stdm.pipeline.state import Request
from stdm.warehouse.project import Project

_PARTITION = "dagster/partition"
_PARTITION_RANGE = ("dagster/asset_partition_range_start", "dagster/asset_partition_range_end")


@dataclass(frozen=True)
class Keys:
    """Names that keep two homes apart in one Dagster deployment."""

    prefix: str | None

    def asset(self, *path: str) -> dg.AssetKey:
        return dg.AssetKey([self.prefix, *path] if self.prefix else path)

    def name(self, name: str) -> str:
        return f"{self.prefix}_{name}" if self.prefix else name

    @property
    def resource(self) -> str:
        return self.name("stdm")

    def run(self, context: dg.AssetExecutionContext) -> Run:
        run: Run = getattr(context.resources, self.resource)
        return run


def run_resource(project: Project) -> dg.ResourceDefinition:
    @dg.resource(
        description="One run in the home. It holds the home's lock.",
        config_schema={
            "paths": dg.Field([str], default_value=[], description="With none, the inbox."),
            "as_of": dg.Field(dg.Noneable(str), default_value=None, description="Stands for now."),
            "lands": dg.Field(bool, default_value=True, description="Look for new rows."),
            "pulls": dg.Field(bool, default_value=True, description="Look in the org too."),
            "backfills": dg.Field(
                bool,
                default_value=True,
                description="Pull the run's partitions, not the days that are recent or changed.",
            ),
            "rebuilds": dg.Field(bool, default_value=False, description="Start from the lake."),
            "takes_over": dg.Field(
                bool, default_value=False, description="As `stdm rebuild --take-over`."
            ),
        },
    )
    def run(context: dg.InitResourceContext) -> Iterator[Run]:
        config = context.resource_config
        as_of = datetime.fromisoformat(config["as_of"]) if config["as_of"] else None
        tags = context.run.tags if context.run and config["backfills"] else {}
        first, last = (tags.get(tag) or tags.get(_PARTITION) for tag in _PARTITION_RANGE)
        request = Request(
            paths=tuple(map(Path, config["paths"])),
            as_of=as_of,
            lands=config["lands"],
            pulls=config["pulls"],
            days=(date.fromisoformat(first), date.fromisoformat(last)) if first and last else None,
            rebuilds=config["rebuilds"],
            takes_over=config["takes_over"],
        )
        with Run.begin(project, request) as begun:
            yield begun

    return run


def run_config(keys: Keys, request: Request) -> dict[str, Any]:
    config = {
        "paths": [str(path) for path in request.paths],
        "as_of": request.as_of.isoformat() if request.as_of else None,
        "lands": request.lands,
        "pulls": request.pulls,
        "backfills": request.days is not None,
        "rebuilds": request.rebuilds,
        "takes_over": request.takes_over,
    }
    return {"resources": {keys.resource: {"config": config}}}


def run_tags(home: Home, request: Request) -> dict[str, str]:
    """With an org, the job is partitioned. A run that is no backfill counts as today's."""
    if not home.settings.org.is_set_up:
        return {}
    if request.days is None:
        return {_PARTITION: datetime.now(UTC).date().isoformat()}
    return {tag: day.isoformat() for tag, day in zip(_PARTITION_RANGE, request.days, strict=True)}
