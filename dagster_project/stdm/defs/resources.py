"""What every asset shares: its naming, and the run that holds the home's lock."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

import dagster as dg

from stdm.home import Home
from stdm.pipeline.state import Request, Run, begin
from stdm.warehouse.project import Project

# An asset of each stage. A run that plans them all is whole.
_STAGES = "delivery/landed delivery/checked lake/sessions warehouse upkeep report postgres notify"
_FLAGS = {
    "lands": "Look for new rows.",
    "pulls": "Look in the org too.",
    "overwrites": "As `stdm run --overwrite`.",
    "rebuilds": "Start from the lake.",
    "takes_over": "As `stdm rebuild --take-over`.",
}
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
    def job(self) -> str:
        return self.name("stdm_run")

    @property
    def resource(self) -> str:
        return self.name("stdm")

    def run(self, context: dg.AssetExecutionContext) -> Run:
        run: Run = getattr(context.resources, self.resource)
        return run


def run_resource(project: Project, keys: Keys, begun: Run | None) -> dg.ResourceDefinition:
    """The command line takes the lock before it imports Dagster, and passes that run in."""

    @dg.resource(
        description="One run in the home. It holds the home's lock.",
        config_schema={
            "paths": dg.Field([str], default_value=[], description="With none, the inbox."),
            "as_of": dg.Field(dg.Noneable(str), default_value=None, description="Stands for now."),
            "backfills": dg.Field(bool, True, description="Pull just the run's partitions."),
            **{n: dg.Field(bool, getattr(Request, n), description=d) for n, d in _FLAGS.items()},
        },
    )
    def run(context: dg.InitResourceContext) -> Iterator[Run]:
        if begun:
            yield begun
            return
        config = context.resource_config
        as_of = datetime.fromisoformat(config["as_of"]) if config["as_of"] else None
        tags = context.run.tags if context.run and config["backfills"] else {}
        first, last = (tags.get(tag) or tags.get(_PARTITION) for tag in _PARTITION_RANGE)
        days = (date.fromisoformat(first), date.fromisoformat(last)) if first and last else None
        flags = {name: config[name] for name in _FLAGS}
        request = Request(tuple(map(Path, config["paths"])), as_of, days=days, **flags)
        with begin(project, request, is_whole=_is_whole(context, keys)) as new:
            yield new

    return run


def _is_whole(context: dg.InitResourceContext, keys: Keys) -> bool:
    """Not for a selection of assets or steps, nor for a re-execution from failure."""
    # Dagster also starts resources after a run has ended, to load its outputs.
    run = context.instance and context.run and context.instance.get_run_by_id(context.run.run_id)
    if not (context.instance and run) or run.is_finished:
        return False
    plans = dg.DagsterEventType.ASSET_MATERIALIZATION_PLANNED
    entries = context.instance.all_logs(run.run_id, of_type=plans)
    planned = {entry.get_dagster_event().asset_key for entry in entries}
    return all(keys.asset(*name.split("/")) in planned for name in _STAGES.split())


def run_config(keys: Keys, request: Request) -> dict[str, Any]:
    config = {
        "paths": [str(path.absolute()) for path in request.paths],
        "as_of": request.as_of.isoformat() if request.as_of else None,
        "backfills": request.days is not None,
        **{name: getattr(request, name) for name in _FLAGS},
    }
    return {"resources": {keys.resource: {"config": config}}}


def run_tags(home: Home, request: Request) -> dict[str, str]:
    """With an org, the job is partitioned. A run that is no backfill counts as today's."""
    if not home.settings.org.is_set_up:
        return {}
    if request.days is None:
        return {_PARTITION: datetime.now(UTC).date().isoformat()}
    return {tag: day.isoformat() for tag, day in zip(_PARTITION_RANGE, request.days, strict=True)}
