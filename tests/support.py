"""Ways to drive the product and to look at what it made, shared by all tests."""

import io
import json
import socket
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest

from stdm import cli
from stdm.catalog import TABLES
from stdm.common import duck
from stdm.home import Home
from stdm.lake import merging
from stdm.lake.store import Lake
from stdm.pipeline import stages
from stdm.pipeline.state import Request, begin
from stdm.sample import write_table
from stdm.warehouse import reader
from stdm.warehouse.project import Project

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "data" / "sample"
SAMPLE_NOW = "2026-10-08T06:00:00Z"


def shared(relative):
    """A path among the public data beside the checkout. Skips the test where there is none."""
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        pytest.skip(f"the public data file {relative} is not beside this checkout")
    return path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@dataclass
class Result:
    status: int
    out: str
    err: str

    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


def stdm(home, *arguments):
    """The command, in this process. One that builds takes seconds, so use those sparingly."""
    out, err = io.StringIO(), io.StringIO()
    argv = ["stdm", *map(str, arguments), "--home", str(home.root)]
    with (
        mock.patch.object(sys, "argv", argv),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as stopped,
    ):
        cli.main()
    return Result(stopped.value.code or 0, out.getvalue(), err.getvalue())


_parsed_project = []


def _run_stages(home, request):
    with begin(Project(home), request) as begun:
        for stage in stages.IN_ORDER:
            stage(begun)


def run(home, *paths, as_of=SAMPLE_NOW):
    """`stdm run`, which must succeed.

    To save seconds, it calls the stages without Dagster, and a new home borrows the last one's
    parse. `stdm(home, "run")` runs the job.
    """
    cached = Project(home).parse_cache
    if _parsed_project and not cached.exists():
        cached.parent.mkdir(parents=True)
        cached.write_bytes(_parsed_project[0])
    with mock.patch("stdm.cli.run.execute", _run_stages):
        result = stdm(home, "run", *paths, "--as-of", as_of)
    assert result.status == 0, result.err
    _parsed_project[:] = _parsed_project or [cached.read_bytes()]
    return result


def deliver(home, *paths, as_of=None, overwrites=False):
    """Land, guard and admit, without the build. Raises DataRefusedError as a run would."""
    request = Request(paths, as_of, overwrites=overwrites)
    with begin(Project(Home(home.root)), request) as begun:
        stages.land(begun)
        judged = stages.guard(begun)
        stages.admit(begun)
    return judged


def export(folder, tables, **options):
    """Write rows, given by table name, as a folder of CSV files."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in tables.items():
        if rows:
            write_table(TABLES[name], rows, folder / f"{TABLES[name].dmo}.csv", **options)
    return folder


def rows_by_table(conversations):
    tables = {}
    for conversation in conversations:
        for name, rows in conversation.rows.items():
            tables.setdefault(name, []).extend(rows)
    return tables


def lake_rows(home, name, *columns):
    """A table's admitted rows, one for each key, with values as the org holds them."""
    lake, table = Lake.open(home), TABLES[name]
    names = list(columns or (column.name for column in table.columns))
    latest = merging.latest(table, lake.scan(table, lake.parts(table)), names)
    with duck.connect() as con:
        return duck.records(con, f"select * exclude (_key) from ({latest}) order by all")


def query(home, sql):
    with reader.marts(home) as con:
        return duck.records(con, sql)


def marts(home):
    """Every mart that follows from the rows alone, in a fixed order."""
    with reader.marts(home) as con:
        names = [
            name
            for name in duck.values(con, "show tables")
            if not name.startswith("log_") and name != "fct_incidents"
        ]
        return {name: con.execute(f"from {name} order by all").fetchall() for name in names}


def files_holding(folder, text):
    """The files under a folder that hold the text, in their bytes or in Parquet's rows."""
    found = []
    with duck.connect() as con:
        for path in filter(Path.is_file, folder.rglob("*")):
            content = path.read_bytes()
            if path.suffix == ".parquet":
                content += repr(con.read_parquet(str(path)).fetchall()).encode()
            if text.encode() in content:
                found.append(path)
    return found
