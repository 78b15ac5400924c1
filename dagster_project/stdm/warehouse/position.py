"""How far a lake has come, and the rule that a home may not set back what was published.

PostgreSQL and Iceberg outlive any one copy of a home. Each records the position that its tables
were built from, in the transaction that replaces them. A home must have all of it to publish there.
"""

import hashlib
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, TypeAlias

import msgspec

from stdm.catalog import TABLES
from stdm.common import duck
from stdm.common.errors import UsageError
from stdm.common.wording import count
from stdm.lake import schema
from stdm.lake.forgetting import Forgotten
from stdm.lake.manifest import Delivery, Status
from stdm.lake.store import Lake

log = logging.getLogger(__name__)

ReadColumns: TypeAlias = Callable[[str, Sequence[str]], list[tuple[Any, ...]] | None]
"""Gives these columns of a published table, or None if there is no such table."""


class Position(msgspec.Struct):
    batches: list[str] = []
    forgotten: dict[str, list[str]] = {}
    """By table, a hash of each forgotten key. Without the lake, no id can be tested against it."""

    @classmethod
    def of(cls, lake: Lake) -> "Position":
        key = lake.manifest.hash_key.encode()

        def keyed(digest: str) -> str:
            return hashlib.blake2s(digest.encode(), key=key, digest_size=8).hexdigest()

        digests = Forgotten.load(lake.home).digests
        forgotten = {table: [*map(keyed, listed)] for table, listed in digests.items()}
        return cls(list(lake.manifest.batches), forgotten)


@dataclass(frozen=True)
class Gap:
    """What the published tables have been through, and this home has not."""

    is_another_home: bool = False
    batches: int = 0
    erased: dict[str, int] = field(default_factory=dict)
    """The number of forgotten keys, by table."""

    @classmethod
    def between(cls, ours: Position, published: Position) -> "Gap":
        if ours.batches and published.batches and ours.batches[0] != published.batches[0]:
            return cls(is_another_home=True)
        erased = {
            table: len(set(hashes).difference(ours.forgotten.get(table, ())))
            for table, hashes in published.forgotten.items()
        }
        return cls(batches=len(set(published.batches) - set(ours.batches)), erased=erased)

    @classmethod
    def from_tables(cls, lake: Lake, read: ReadColumns) -> "Gap":
        """For tables that stdm 0.1 published, which come with no position.

        Their log names their deliveries, and a session of one of those that they lack was erased.
        """
        logged: dict[tuple[int, datetime], int] = {}
        columns = ("delivery", "landed_at", "status", "new_row_count")
        for number, landed_at, status, new_rows in read("log_deliveries", columns) or ():
            if status == Status.ADMITTED and new_rows:
                logged[number, landed_at] = logged.get((number, landed_at), 0) + new_rows
        if not logged:
            return cls()
        shared = [
            each
            for each in lake.deliveries()
            if logged.get((each.number, each.landed_at.replace(tzinfo=None)))
            == sum(source.new_rows for source in each.sources)
        ]
        rows = read("fct_sessions", ["session_id"])
        erased = () if rows is None else _sessions_of(lake, shared) - {row[0] for row in rows}
        return cls(batches=len(logged) - len(shared), erased={"sessions": len(erased)})

    @property
    def exists(self) -> bool:
        return bool(self.is_another_home or self.batches or any(self.erased.values()))

    def refuse(self, place: str, setting: str, *, takes_over: bool) -> None:
        """Raise, unless there is no gap or the home's owner asked to take `place` over."""
        if not self.exists:
            return
        if takes_over:
            log.warning("Warning: taking over, although %s %s.", place, self._cause())
            return
        lines = [
            f"Refused to publish: {place} {self._cause()}. Nothing there was changed.",
            f"To keep both, give this home its own {setting} in stdm.toml. To replace what is "
            "there, as after a restore, use `stdm rebuild --take-over`.",
        ]
        if any(self.erased.values()):
            lines.append(
                f"Taking over would bring back {self._erased()} that `stdm forget` erased, as far "
                "as this home has them or gets them again. To keep them out, first copy in the "
                "newest state/forgotten.json that you have, or repeat `stdm forget` here."
            )
        raise UsageError("\n".join(lines))

    def _cause(self) -> str:
        if self.is_another_home:
            return "holds the tables of another home"
        lacks = [f"{count(self.batches, 'load')} of rows"] if self.batches else []
        lacks += [f"the erasure of {self._erased()}"] if any(self.erased.values()) else []
        return f"has {' and '.join(lacks)} that this copy of the home lacks"

    def _erased(self) -> str:
        if sessions := self.erased.get("sessions"):
            return count(sessions, "session")
        return count(sum(self.erased.get(name, 0) for name in TABLES), "row")


def _sessions_of(lake: Lake, deliveries: list[Delivery]) -> set[str]:
    table = TABLES["sessions"]
    numbers = [source.number for delivery in deliveries for source in delivery.sources]
    query = (
        f"select {schema.key(table)} from {lake.scan(table, lake.parts(table))} "
        f"where _key is null and _source in (select unnest({numbers}::bigint[]))"
    )
    with duck.connect() as con:
        return set(duck.values(con, query))
