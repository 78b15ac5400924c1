"""The dbt project, run in this process."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from stdm.common import atomic, duck
from stdm.common.dbt_files import DIRECTORY
from stdm.common.errors import StdmError, UsageError
from stdm.home import Home
from stdm.lake import extraction
from stdm.warehouse import home_models, profile, reader

if TYPE_CHECKING:
    from dbt.cli.main import dbtRunnerResult
    from dbt.contracts.graph.manifest import Manifest

_DRAFT_OPTIONS = (
    # BI tools' drivers lag behind DuckDB, and cannot open its newest format.
    "storage_version 'v1.4.0', "
    # Each run repacks the last few row groups of each table, which at the default size is slow.
    "row_group_size 32768, "
    # A draft that is cut off is thrown away.
    "recovery_mode no_wal_writes"
)


@dataclass(frozen=True)
class NodeResult:
    """How one model or test went."""

    unique_id: str
    name: str
    status: str
    seconds: float
    message: str

    @property
    def has_failed(self) -> bool:
        return self.status in ("error", "fail")


@dataclass(frozen=True)
class Project:
    home: Home

    @property
    def draft(self) -> Path:
        """The copy of the warehouse that dbt builds in."""
        return self.home.scratch / self.home.warehouse.name

    @property
    def parse_cache(self) -> Path:
        return self.home.cache / "dbt" / "target" / "partial_parse.msgpack"

    @contextmanager
    def connect(self) -> Iterator[duck.Connection]:
        """Open the draft. dbt asks for the same database and settings, and so shares it."""
        with duck.connect(self._database, self.home.bulk_config()) as con:
            con.execute(f"attach {duck.literal(self.draft)} as {profile.MARTS} ({_DRAFT_OPTIONS})")
            con.execute(f"use {profile.MARTS}")
            if self.home.settings.warehouse.is_trino:
                reader.reach_storage(con, self.home.settings.warehouse.location)
            yield con

    def variables(self) -> dict[str, Any]:
        settings = self.home.settings
        return {
            "time_zone": settings.time_zone,
            "escalation_actions": sorted(settings.escalation.actions),
            "escalation_topics": sorted(settings.escalation.topics),
            "session_variables": settings.promoted_variables,
            **settings.cost.rates,
        }

    def fingerprint(self) -> dict[str, str]:
        """What decides the marts besides the rows. When it changes, they are rebuilt.

        Descriptions and doc blocks are left out: every build writes them as comments anyway.
        """
        digest = hashlib.sha256(str(extraction.VERSION).encode())
        for path in sorted([DIRECTORY / "dbt_project.yml", *DIRECTORY.glob("m*s/**/*.*")]):
            if path.suffix != ".md":
                digest.update(path.relative_to(DIRECTORY).as_posix().encode() + _logic(path))
        variables = {name: json.dumps(value) for name, value in self.variables().items()}
        place = self.home.settings.warehouse.place
        return {"models": digest.hexdigest(), "warehouse_settings": place} | variables

    @cached_property
    def manifest(self) -> "Manifest":
        return self._parse()

    def run(self, command: Sequence[str]) -> list[NodeResult]:
        """Run a dbt command on the draft, which the caller holds open."""
        # dbt marks a manifest's ephemeral models as inlined, and would not inline them again.
        is_reusable = not any(node.is_ephemeral for node in self.manifest.nodes.values())
        outcome = self._invoke(command, self.manifest if is_reusable else self._parse())
        if outcome.exception:
            return [NodeResult("", "stopped", "error", 0, str(outcome.exception) or "interrupted")]
        return [
            NodeResult(
                r.node.unique_id, r.node.name, str(r.status), r.execution_time, r.message or ""
            )
            for r in getattr(outcome.result, "results", ())
        ]

    @cached_property
    def _directory(self) -> Path:
        return home_models.assemble(self.home)

    @property
    def _database(self) -> str:
        """In memory, because only a file that is attached takes options."""
        return f":memory:{hashlib.sha256(bytes(self.draft)).hexdigest()}"

    def _parse(self) -> "Manifest":
        from dbt.contracts.graph.manifest import Manifest

        parsed = self._invoke(["parse"], None)
        if not isinstance(parsed.result, Manifest):
            is_ours = self._directory == DIRECTORY
            place = "the models" if is_ours else self.home.dbt
            error = StdmError if is_ours else UsageError
            raise error(f"dbt could not read {place}: {parsed.exception}")
        home_models.require_only_marts(parsed.result.flat_graph, self.home)
        return parsed.result

    def _invoke(self, command: Sequence[str], manifest: "Manifest | None") -> "dbtRunnerResult":
        from dbt.cli.main import dbtRunner

        folder = self.home.cache / "dbt"
        folder.mkdir(parents=True, exist_ok=True)
        warehouse = self.home.settings.warehouse
        if warehouse.is_trino:
            targets = profile.for_trino(warehouse)
        else:
            targets = profile.for_duckdb(self._database, self.home.bulk_config())
        profiles = {"stdm": {"target": "build", "outputs": targets}}
        atomic.write(folder / "profiles.yml", json.dumps(profiles).encode())
        options = {
            "--project-dir": self._directory,
            "--profiles-dir": folder,
            "--target": "build" if manifest else "parse",
            "--target-path": self.parse_cache.parent,
            "--log-path": self.home.logs,
            "--log-level": "none",
            "--log-level-file": "info",
            "--vars": json.dumps(self.variables()),
        }
        arguments = [str(item) for pair in options.items() for item in pair]
        switches = ["--no-write-json", "--no-send-anonymous-usage-stats", "--no-use-colors-file"]
        return dbtRunner(manifest=manifest).invoke([*command, *arguments, *switches])


def _logic(path: Path) -> bytes:
    """A file of the project, without its descriptions."""
    if path.suffix != ".yml":
        return path.read_bytes()
    return repr(_undescribed(yaml.load(path.read_bytes(), yaml.CSafeLoader))).encode()


def _undescribed(value: object) -> object:
    if isinstance(value, dict):
        return {key: _undescribed(each) for key, each in value.items() if key != "description"}
    return [*map(_undescribed, value)] if isinstance(value, list) else value
