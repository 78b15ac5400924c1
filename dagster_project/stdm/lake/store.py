"""The lake's folder: reading its manifest, committing a new one, and the one way to write rows."""

import secrets
import shutil
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from stdm.catalog import TABLES, Table
from stdm.common import atomic, duck, stored
from stdm.common.errors import StdmError
from stdm.home import Home
from stdm.lake import extraction, schema
from stdm.lake.manifest import ASIDE, Delivery, Manifest, Part, Source, Status

# A dictionary pays for labels. For ids and text, building one is a quarter of the time to write.
_PARQUET = (
    "format parquet, compression zstd, compression_level 1, dictionary_size_limit 1000, "
    "row_group_size_bytes '32MB'"
)


@dataclass
class Lake:
    """Changes to `manifest` are invisible, and new files are litter, until `commit`."""

    home: Home
    manifest: Manifest

    @classmethod
    def open(cls, home: Home) -> "Lake":
        path = home.lake / "manifest.json"
        if path.exists():
            return cls(home, stored.load(path, Manifest))
        if any(home.lake.glob("*/*/*.parquet")):
            raise StdmError(f"{path} is missing. Restore the home from a backup.")
        return cls(home, Manifest(hash_key=secrets.token_hex(16)))

    def commit(self) -> None:
        stored.save(self.home.lake / "manifest.json", self.manifest)

    def connect(self) -> duck.Connection:
        """A connection for moving rows. The caller holds the home's lock."""
        con = duck.connect(config=self.home.bulk_config())
        con.execute("set global partitioned_write_flush_threshold = 4096")
        extraction.install(con, self.manifest.hash_key, self.home.settings.promoted_variables)
        return con

    def parts(self, table: Table) -> list[Part]:
        """The files of a table's admitted rows."""
        return [p for p in self.manifest.parts if p.table == table.name and p.day != ASIDE]

    def all_parts(self) -> list[Part]:
        """Admitted, set aside, pending and held."""
        waiting = (part for delivery in self.manifest.open_deliveries for part in delivery.parts)
        return [*self.manifest.parts, *waiting]

    def scan(self, table: Table, parts: Iterable[Part], *, with_path: bool = False) -> str:
        """A relation of every version of every row in `parts`. `_path` tells a row's file."""
        return schema.scan(table, [self.path(part) for part in parts], with_path=with_path)

    def holding(
        self, con: duck.Connection, table: Table, parts: list[Part], condition: str
    ) -> list[Part]:
        """Those of `parts` that have a row that meets the condition."""
        if not parts:
            return []
        rows = self.scan(table, parts, with_path=True)
        paths = set(duck.values(con, f"select distinct _path from {rows} where {condition}"))
        return [part for part in parts if str(self.path(part)) in paths]

    def path(self, part: Part) -> Path:
        return self.home.lake / part.path

    def new_batch(self) -> int:
        self.manifest.batches.append(secrets.token_hex(4))
        return len(self.manifest.batches)

    def new_source_number(self) -> int:
        self.manifest.source_count += 1
        return self.manifest.source_count

    def open_delivery(self, sources: list[Source], now: datetime) -> Delivery:
        self.manifest.delivery_count += 1
        delivery = Delivery(number=self.manifest.delivery_count, landed_at=now, sources=sources)
        self.manifest.open_deliveries.append(delivery)
        return delivery

    def write(self, con: duck.Connection, table: Table, query: str) -> list[Part]:
        """Write rows, each to the day that its `_day` column names."""
        draft = self.home.scratch / uuid.uuid4().hex
        options = f"{_PARQUET}, partition_by (_day), return_stats"
        written = duck.records(con, f"copy ({query}) to {duck.literal(draft)} ({options})")
        parts = [self._adopt(table, file["partition_keys"]["_day"], file) for file in written]
        shutil.rmtree(draft, ignore_errors=True)
        return sorted(parts, key=lambda part: part.day)

    def rewrite(
        self, con: duck.Connection, parts: list[Part], query: str, *, day: str = ""
    ) -> list[Part]:
        """Write the rows that `query` makes of `parts`, alike but for their rows.

        They stay on their day, in one file, unless `day` is SQL that gives each row another.
        """
        first = parts[0]
        dated = f"select *, {day or duck.literal(first.day)} as _day from ({query})"
        return [
            replace(
                written,
                landed_on=min(part.landed_on for part in parts),
                first_batch=min(part.first_batch for part in parts),
                batch=max(part.batch for part in parts),
                extraction=first.extraction,
                has_text=first.has_text,
                promoted=first.promoted,
                is_traced=first.is_traced,
            )
            for written in self.write(con, TABLES[first.table], dated)
        ]

    def redate(self, con: duck.Connection, part: Part, query: str) -> list[Part]:
        """Replace a file with `query`, which changes its times and so may change its days."""
        day = "" if part.day == ASIDE else schema.day(TABLES[part.table])
        written = self.rewrite(con, [part], query, day=day)
        self.swap([part], written)
        for delivery in self.manifest.open_deliveries:
            for source in (s for s in delivery.sources if s.headers and written[0] in s.parts):
                source.newest = newest_of(source.parts)
        return written

    def swap(self, old: Iterable[Part], new: list[Part]) -> None:
        """List `new` wherever `old` is listed."""
        gone = {part.path for part in old}
        sources = (s for delivery in self.manifest.open_deliveries for s in delivery.sources)
        for listed in (self.manifest.parts, *(source.parts for source in sources)):
            if any(part.path in gone for part in listed):
                listed[:] = [part for part in listed if part.path not in gone] + new

    def settle(self, delivery: Delivery, status: Status) -> None:
        """Close a delivery. Pending files that it still lists are let go."""
        delivery.status = status
        for source in delivery.sources:
            source.parts = []
        self.save_record(delivery)
        self.manifest.open_deliveries.remove(delivery)

    def save_record(self, delivery: Delivery) -> None:
        stored.save(self._record(delivery.number), delivery)

    def deliveries(self) -> Iterator[Delivery]:
        """Every delivery, the newest first."""
        return filter(None, map(self.delivery, range(self.manifest.delivery_count, 0, -1)))

    def delivery(self, number: int) -> Delivery | None:
        """None if its record is lost, which costs no row."""
        still_open = (each for each in self.manifest.open_deliveries if each.number == number)
        return next(still_open, None) or stored.load_if_sound(self._record(number), Delivery)

    def sweep(self) -> None:
        """Delete the files that the manifest does not list. Call it only after `commit`."""
        lost = (loss.part for loss in self.manifest.losses)
        listed = {self.path(part) for part in (*self.all_parts(), *lost)}
        for table in TABLES:
            for path in (self.home.lake / table).glob("*/*.parquet"):
                if path not in listed:
                    path.unlink()

    def _record(self, number: int) -> Path:
        return self.home.lake / "deliveries" / f"{number:08}.json"

    def _adopt(self, table: Table, day: str, file: dict[str, Any]) -> Part:
        relative = f"{table.name}/{day}/{uuid.uuid4().hex}.parquet"
        target = self.home.lake / relative
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(file["filename"], target)
        atomic.flush(target)
        statistics = file["column_statistics"]
        sound_rows = int(statistics['"_impossible_times"']["null_count"])
        return Part(
            table.name,
            day,
            relative,
            rows=file["count"],
            bytes=file["file_size_bytes"],
            extraction=extraction.VERSION,
            promoted=self.home.settings.promoted_variables,
            landed_on=datetime.now(UTC).date(),
            newest=_as_time(statistics[duck.identifier(table.time)].get("max", "")),
            impossible_rows=file["count"] - sound_rows,
        )


def newest_of(parts: Iterable[Part]) -> datetime | None:
    return max((part.newest for part in parts if part.newest), default=None)


def _as_time(text: str) -> datetime | None:
    """None also for a year that Python lacks, as 9999-12-31 can become in UTC."""
    try:
        return datetime.fromisoformat(text).replace(tzinfo=UTC)
    except ValueError:
        return None
