"""The dbt project on its own: sources that a test fills by hand, with no lake behind them."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pytest

from stdm.catalog import TABLES, Table
from stdm.lake import schema
from stdm.warehouse.routing import text_free_columns

PROJECT = Path(__file__).parents[2] / "dbt"


@dataclass(frozen=True)
class Bench:
    folder: Path

    @contextmanager
    def connect(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with duckdb.connect(self.folder / "warehouse.duckdb") as connection:
            connection.execute(f"attach '{self.folder / 'work.duckdb'}' as work")
            yield connection

    def dbt(self, *arguments: str) -> str:
        """Runs dbt, insists that it succeeds, and returns its log."""
        result = subprocess.run(
            [
                *(sys.executable, "-m", "dbt.cli.main", *arguments),
                *("--project-dir", str(PROJECT), "--profiles-dir", str(self.folder)),
                *("--target-path", str(self.folder / "target"), "--log-path", str(self.folder)),
            ],
            cwd=self.folder,
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout


def _source_columns(table: Table) -> str:
    names = dict.fromkeys([*text_free_columns(table), "session_id", "unit_id"])
    types = schema.types(table)
    return ", ".join(f'"{name}" {types.get(name, "VARCHAR")}' for name in names)


@pytest.fixture(scope="module")
def bench(tmp_path_factory: pytest.TempPathFactory) -> Bench:
    """A warehouse that was built from empty sources."""
    bench = Bench(tmp_path_factory.mktemp("dbt"))
    output = {
        "type": "duckdb",
        "path": str(bench.folder / "warehouse.duckdb"),
        "attach": [{"path": str(bench.folder / "work.duckdb"), "alias": "work"}],
        "settings": {"TimeZone": "UTC"},
    }
    profile = {"stdm": {"target": "bench", "outputs": {"bench": output}}}
    (bench.folder / "profiles.yml").write_text(json.dumps(profile), encoding="utf-8")
    with bench.connect() as connection:
        connection.execute("""
            use work;
            create schema lake;
            create schema run;
            create table run.units (unit_id varchar);
            create table run.dates (touched_date date);
            create table run.covered_days (source_table varchar, covered_day date);
            create table run.clock as select timestamp '2026-10-07' as as_of;
        """)
        for table in TABLES.values():
            connection.execute(f"create table lake.{table.name} ({_source_columns(table)})")
    bench.dbt("build", "--exclude-resource-type", "unit_test")
    return bench
