"""A narrow day on Trino and on DuckDB, for the sizing in docs/scaling.md."""

import argparse
import os
import tempfile
from pathlib import Path

import httpx

from benchmarks.speed.cases import Bench
from benchmarks.speed.orgs import size
from stdm.home import Home
from stdm.warehouse import reader
from tests.servers import postgres_cluster, trino_cluster

parser = argparse.ArgumentParser(prog="python -m benchmarks.trino_size")
parser.add_argument("--data", type=Path, help="keep the exports here, to use them again")
data = parser.parse_args().data

with tempfile.TemporaryDirectory() as name, postgres_cluster.running() as databases:
    work = Path(name)
    bench, on_trino, storage = Bench(data or work, work, 1), Home(work / "home"), work / "iceberg"
    org = bench.org(50_000, 0)
    on_duckdb, duckdb_cost = bench.load(org, [0])
    url = os.environ["STDM_ICEBERG_URL"] = databases.new_database()
    with trino_cluster.running(work, url) as cluster:
        on_trino.create()
        on_trino.settings_file.write_text(
            f'[warehouse]\nengine = "trino"\nurl = "{cluster.url}"\nlocation = "{storage.as_uri()}"'
        )
        _, trino_cost = bench.load(org, [0], home=on_trino.root)
        [(cpu_ms,)] = cluster.rows("select sum(split_cpu_time_ms) from system.runtime.tasks")
        queries = httpx.get(f"{cluster.url}/v1/query", headers={"X-Trino-User": "test"}).json()
    peak = max(int(each["queryStats"]["peakUserMemoryReservation"][:-1]) for each in queries)
    ours, theirs = (reader.published(home).headline for home in (on_trino, Home(on_duckdb)))
    print(f"{ours['sessions']} sessions; the same headline numbers on both: {ours == theirs}")
    print(f"A run: {trino_cost.seconds:.0f} s on Trino, {duckdb_cost.seconds:.0f} s on DuckDB")
    print(f"Trino's tasks: {cpu_ms / 1000:.0f} CPU-s; its largest query: {peak / 1e6:,.0f} MB")
    print(f"Iceberg: {size(storage) / 1e6:,.0f} MB; stdm: {trino_cost.peak_mb:,.0f} MB of memory")
    print(f"warehouse.duckdb: {size(on_trino.warehouse) / 1e6:,.0f} MB")
