"""Daily exports of the five tracing tables and three audit tables.

The generator makes one day. The others are that day moved in time, under new ids, which DuckDB
writes many times faster.
"""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from stdm.catalog import TABLES, Kind
from stdm.common import duck
from stdm.sample import Recipe, generate, write

EXPORTED = [
    t for t in TABLES.values() if t.is_core or t.name in ("requests", "responses", "generations")
]
FIRST_END = datetime(2026, 6, 3, tzinfo=UTC)

_OPTIONS = {
    "csv": "format csv",
    "csv.gz": "format csv, compression gzip",
    "jsonl": "format json",
    "parquet": "format parquet",
}


@dataclass(frozen=True)
class Org:
    root: Path
    sessions_per_day: int
    prompt_bytes: int

    @property
    def folder(self):
        return self.root / f"org-{self.sessions_per_day}-{self.prompt_bytes}"

    def days(self, numbers, suffix="csv"):
        return [self.day(number, suffix) for number in numbers]

    def day(self, number, suffix="csv"):
        folder = self.folder / suffix / f"day-{number:03}"
        if not folder.exists():
            draft = folder.with_suffix(".draft")
            draft.mkdir(parents=True, exist_ok=True)
            with duck.connect() as con:
                for table in EXPORTED:
                    cells = ", ".join(f'{_moved(c, number)} as "{c.dmo}"' for c in table.columns)
                    source = duck.literal(self._first_day() / f"{table.dmo}.parquet")
                    target = duck.literal(draft / f"{table.dmo}.{suffix}")
                    con.execute(
                        f"copy (select {cells} from {source}) to {target} ({_OPTIONS[suffix]})"
                    )
            draft.rename(folder)
        return folder

    def _first_day(self):
        folder = self.folder / "generated"
        if not folder.exists():
            recipe = Recipe(
                self.sessions_per_day, 1, FIRST_END, 1, self.prompt_bytes, with_audit=True
            )
            conversations = (
                replace(each, rows={t.name: each.rows.get(t.name, []) for t in EXPORTED})
                for each in generate(recipe)
            )
            write(conversations, folder.with_suffix(".draft"), "parquet")
            folder.with_suffix(".draft").rename(folder)
        return folder


def morning_after(day):
    return (FIRST_END + timedelta(days=day, hours=5)).isoformat()


def size(*paths):
    files = (file for path in paths for file in (path, *path.rglob("*")) if file.is_file())
    return sum(file.stat().st_size for file in files)


def _moved(column, days):
    cell = duck.identifier(column.dmo)
    if column.kind is Kind.TIME:
        moved = f"if(year({cell}) > 1970, {cell} + to_days({days}), {cell})::timestamp"
        return f"strftime({moved}, '%Y-%m-%dT%H:%M:%S.%g+0000')"
    if column.kind is not Kind.ID:
        return cell
    bare = f"""trim({cell}, '"')"""
    new = f"{bare}[:-5] || '{days:04x}'"
    if column.name == "session_id":
        # A session's id starts with its time in milliseconds.
        time = (
            f"printf('%012x', ('0x' || {bare}[:8] || {bare}[10:13])::bigint + {days * 86_400_000})"
        )
        new = f"{time}[:8] || '-' || {time}[9:] || {bare}[14:]"
    # Salesforce's own ids, of users and agents, have 18 characters and stay as they are.
    return f"case when length({bare}) > 18 then replace({cell}, {bare}, {new}) else {cell} end"
