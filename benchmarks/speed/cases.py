"""The benchmarks. Each prints its rows of the table in docs/performance.md."""

import shutil
import tempfile
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from benchmarks.speed import interfaces, yardsticks
from benchmarks.speed.measuring import Cost, mean, median, python, row, stdm, timed, warm
from benchmarks.speed.orgs import Org, morning_after, size
from stdm.common import duck
from stdm.dashboards.boards import CHARTS
from stdm.home import Home
from stdm.warehouse import reader

_IMPORTS = "import dagster, dagster_dbt, dbt.cli.main, great_expectations"


@dataclass
class Bench:
    data: Path
    """Where the exports are kept."""
    work: Path
    scale: float

    def org(self, sessions_per_day, prompt_bytes):
        return Org(self.data, round(sessions_per_day * self.scale), prompt_bytes)

    def new_folder(self):
        return Path(tempfile.mkdtemp(dir=self.work))

    def yardstick(self, name, folders):
        warm(*folders)
        with tempfile.TemporaryDirectory(dir=self.work) as out:
            return python(yardsticks.__file__, name, out, *folders)

    def load(self, org, days, suffix="csv", home=None):
        """A whole `stdm run` with default settings, into a new home unless one is given."""
        home = home or self.new_folder()
        folders = org.days(days, suffix)
        warm(*folders)
        return home, stdm(home, "run", *folders, "--as-of", morning_after(days[-1]))

    def small_run(self):
        return self.load(Org(self.data, 100, 12_000), [0])[1]

    def small_rebuild(self):
        """The fixed cost of commands that find dbt's parse cached, and have nothing to guard."""
        return stdm(self._small_home, "rebuild", "--as-of", morning_after(0))

    def beyond_fixed(self, work, fixed=None, repeat=3):
        """A machine's speed drifts, so each run of `work` has a fixed cost measured beside it."""
        pairs = (((fixed or self.small_run)(), work()) for _ in range(repeat))
        return median(Cost(whole.seconds - part.seconds, whole.peak_mb) for part, whole in pairs)

    @cached_property
    def _small_home(self):
        return self.load(Org(self.data, 100, 12_000), [0])[0]


def small(bench):
    pairs = [(bench.small_run(), python("-c", _IMPORTS)) for _ in range(3)]
    ours, theirs = zip(*pairs, strict=True)
    row("A run on 100 sessions", median(ours), "the four imports", median(theirs), 2)


def wide(bench):
    _five_days(bench, "wide", bench.org(8_000, 12_000), 0.33)


def narrow(bench):
    _five_days(bench, "narrow", bench.org(50_000, 0), 1)


def _five_days(bench, shape, org, target):
    folders = org.days(range(5))
    home, ours = bench.load(org, range(5))
    work = f"Five {shape} days, {size(*folders) / 1e9:.1f} GB"
    row(work, ours, "dlt's load", bench.yardstick("dlt", folders), target)
    row(work, ours, "DuckDB's copy", bench.yardstick("floor", folders))
    stored = size(home / "lake", home / "warehouse.duckdb")
    share = stored / size(*folders)
    print(f"| {work}, on disk | {stored / 1e6:,.0f} MB | | the CSV | {share:.2f} | |")
    shutil.rmtree(home)


def memory(bench):
    org = bench.org(8_000, 12_000)
    one, ten = (bench.load(org, range(days))[1] for days in (1, 10))
    row("Ten wide days", ten, f"one day, in {one.peak_mb:,.0f} MB", one, 10)


def formats(bench):
    org = bench.org(8_000, 12_000)
    for suffix in ("jsonl", "csv.gz", "parquet"):
        ours = bench.beyond_fixed(lambda suffix=suffix: bench.load(org, [0], suffix)[1])
        floor = bench.yardstick("floor", org.days([0], suffix))
        row(f"A wide day as {suffix}, beyond the fixed cost", ours, "DuckDB's copy", floor, 3)


def history(bench):
    for sessions in (2_000, 8_000):
        org, costs = bench.org(sessions, 200), {}
        for days in (3, 90):
            home, _ = bench.load(org, range(90 - days, 90), "parquet")
            # DuckDB repacks a table's last rows on some days only, so one day would be luck.
            costs[days] = mean(bench.load(org, [day], home=home)[1] for day in range(90, 93))
        row(f"A day of {org.sessions_per_day:,} sessions on 90", costs[90], "on 3", costs[3], 1.25)
    bench.load(org, range(93, 106), "parquet", home)  # To a million sessions.
    print(f"| The warehouse file | {size(home / 'warehouse.duckdb') / 1e6:,.0f} MB | | | | |")
    _reading(home)
    _erasing(bench, home)


def _reading(home):
    with reader.marts(Home(home)) as con:
        sessions = duck.scalar(con, "select count(*) from fct_sessions")
        longest = duck.scalar(con, "select arg_max(session_id, turn_count) from fct_sessions")
    unit = python("-c", "import duckdb", repeat=9)
    commands = {
        "--help": ([], 2.5),
        "status": ([], 2.5),
        "sql": (["select sum(turn_count) from agg_agent_daily"], 2.5),
        "session": ([longest], 8),
        "findings": ([], 8),
        "compare": (["2026-07", "2026-08"], 8),
    }
    for command, (arguments, target) in commands.items():
        cost = stdm(home, command, *arguments, repeat=5)
        row(f"`stdm {command}` on {sessions:,} sessions", cost, "importing DuckDB", unit, target)
    with reader.marts(Home(home)) as con:
        costs = {c.title: timed(lambda c=c: con.execute(c.select()).fetchall()) for c in CHARTS}
    title = max(costs, key=lambda title: costs[title].seconds)
    work = f"The slowest of {len(costs)} dashboard queries, on all dates ({title})"
    row(work, costs[title], "importing DuckDB", unit, 8)
    interfaces.pages(Home(home), longest, unit)


def _erasing(bench, home):
    with reader.marts(Home(home)) as con:
        session = duck.scalar(con, "select arg_max(session_id, turn_count) from fct_sessions")
    fresh = bench.work / "fresh.duckdb"
    copy = f"attach '{home}/warehouse.duckdb' as a (read_only); attach '{fresh}' as b; "
    copy += "copy from database a to b"
    floor = python("-c", f"import duckdb; duckdb.execute({copy!r})")
    whole = partial(stdm, home, "forget", "--session", session, "--yes")
    ours = bench.beyond_fixed(whole, bench.small_rebuild, repeat=1)
    row("`stdm forget`, beyond the fixed cost", ours, "a fresh copy of the warehouse", floor, 3)


def rebuild(bench):
    home, _ = bench.load(bench.org(8_000, 12_000), range(2))
    whole = partial(stdm, home, "rebuild", "--as-of", morning_after(1))
    ours = bench.beyond_fixed(whole, bench.small_rebuild)
    floor = bench.yardstick("floor", list((home / "lake").glob("*/????-??-??")))
    row(
        "`stdm rebuild` of two wide days, beyond the fixed cost", ours, "copying the lake", floor, 3
    )


CASES = {
    case.__name__: case
    for case in (
        small,
        wide,
        narrow,
        memory,
        formats,
        history,
        rebuild,
        interfaces.traces,
        interfaces.pull,
        interfaces.publishing,
    )
}
