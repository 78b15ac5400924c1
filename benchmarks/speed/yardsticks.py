"""The yardsticks, each run as a process of its own: `python yardsticks.py NAME OUT FOLDER...`."""

import os
import sys
from pathlib import Path


def floor(out, files):
    """DuckDB copies each file to Parquet, and does nothing else."""
    import duckdb

    con = duckdb.connect(config={"preserve_insertion_order": False, "memory_limit": "1GB"})
    for number, file in enumerate(files):
        source = f"read_csv('{file}', all_varchar = true)" if ".csv" in file.name else f"'{file}'"
        con.execute(
            f"copy (from {source}) to '{out}/{number}.parquet' (row_group_size_bytes '32MB')"
        )


def dlt_merge(out, files):
    """dlt merges each file into DuckDB by its key, through Arrow. It builds nothing."""
    os.environ["RUNTIME__DLTHUB_TELEMETRY"] = "false"
    import dlt
    from pyarrow import csv, string

    def batches(paths, headers):
        for path in paths:
            yield from csv.open_csv(
                path,
                csv.ReadOptions(block_size=32 << 20),
                csv.ParseOptions(newlines_in_values=True),
                csv.ConvertOptions(column_types=dict.fromkeys(headers, string())),
            )

    resources = []
    for name in sorted({file.name for file in files}):
        paths = [file for file in files if file.name == name]
        with paths[0].open(encoding="utf-8") as first:
            headers = first.readline().strip().split(",")
        resources.append(
            dlt.resource(
                batches(paths, headers),
                name=paths[0].stem,
                primary_key=headers[0],
                write_disposition="merge",
            )
        )
    destination = dlt.destinations.duckdb(str(out / "loaded.duckdb"))
    pipeline = dlt.pipeline("benchmark", str(out / "work"), destination=destination)
    pipeline.run(resources, loader_file_format="parquet")


if __name__ == "__main__":
    name, out, *folders = sys.argv[1:]
    files = sorted(file for folder in folders for file in Path(folder).iterdir())
    {"floor": floor, "dlt": dlt_merge}[name](Path(out), files)
