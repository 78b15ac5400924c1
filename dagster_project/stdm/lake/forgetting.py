"""Erasing sessions from the lake's bytes, and keeping them out when they are delivered again."""

import hashlib
from pathlib import Path

from stdm.catalog import TABLES
from stdm.common import duck, stored
from stdm.home import Home
from stdm.lake.manifest import Part
from stdm.lake.selection import Selection, keys
from stdm.lake.store import Lake


class Forgotten(stored.Document, kw_only=True):
    """The MD5 of every forgotten key, by table. The ids themselves are not kept.

    `lake/` and `state/` each have a copy, so that losing or restoring one brings nobody back.
    """

    revision: int = 0
    """Rises with each erasure. Whatever is built from the lake records the one that it has had."""
    digests: dict[str, list[str]] = {}

    @classmethod
    def load(cls, home: Home) -> "Forgotten":
        """The union of the copies."""
        copies = [stored.load_or_new(path, cls) for path in _paths(home)]
        older, newer = sorted(copies, key=lambda copy: copy.revision)
        if newer.add(older.digests):
            newer.revision += 1
        return newer

    def save(self, home: Home) -> None:
        for path in _paths(home):
            if stored.load_or_new(path, Forgotten) != self:
                stored.save(path, self)

    def add(self, digests: dict[str, list[str]]) -> bool:
        """Says whether any was new."""
        is_new = False
        for name, added in digests.items():
            known = set(self.digests.get(name, ()))
            is_new |= not known.issuperset(added)
            self.digests[name] = sorted(known.union(added))
        return is_new

    def has_session(self, session_id: str) -> bool:
        digest = hashlib.md5(session_id.encode(), usedforsecurity=False).hexdigest()
        return digest in self.digests.get("sessions", ())


def remember(selection: Selection, *, after_revision: int | None = None) -> bool:
    """Add the keys to the forgotten ones, and say whether any was new.

    That starts a new revision. `after_revision` starts one in any case, later than the one given.
    """
    lake = selection.lake
    forgotten = Forgotten.load(lake.home)
    query = f"select tbl, list(md5(id)) from {selection.name} group by tbl"
    is_new = forgotten.add(dict(selection.con.execute(query).fetchall()))
    if is_new or after_revision is not None:
        known = forgotten.revision, lake.manifest.forgotten_revision, after_revision or 0
        forgotten.revision = max(known) + 1
        forgotten.save(lake.home)
    return is_new


def erase(selection: Selection) -> None:
    """The old files stay on disk until the lake is committed and swept."""
    lake = selection.lake
    for table, parts in selection.holding.items():
        for part in parts:
            rest = f"from {lake.scan(table, [part])} where not {selection.condition(table)}"
            lake.swap([part], lake.rewrite(selection.con, [part], rest))
    lake.manifest.forgotten_revision = Forgotten.load(lake.home).revision


def keep_out(con: duck.Connection, lake: Lake, landed: list[Part]) -> None:
    """Erase forgotten rows from what has just landed."""
    forgotten = Forgotten.load(lake.home)
    if not forgotten.revision:
        return
    forgotten.save(lake.home)
    # The revisions differ after a kill in the middle of forgetting, or a restore of the lake.
    is_behind = forgotten.revision != lake.manifest.forgotten_revision
    selection = Selection(con, lake, lake.all_parts() if is_behind else landed)
    _add_forgotten(selection, forgotten)
    selection.add_related()
    if remember(selection):
        # A row that is new to us can be the missing link to rows that were waiting for it.
        selection.parts = lake.all_parts()
        selection.add_related()
        remember(selection)
    erase(selection)


def _add_forgotten(selection: Selection, forgotten: Forgotten) -> None:
    """Select the rows that were forgotten before, or whose parent was."""
    con = selection.con
    con.execute("create or replace temp table digests (tbl varchar, digest varchar)")
    for name, digests in forgotten.digests.items():
        con.execute("insert into digests select ?, unnest(?)", [name, digests])
    for table in TABLES.values():
        tests = (
            f"md5({cell}) in (select digest from digests where tbl = '{target}')"
            for target, cell in keys(table)
        )
        selection.add_rows(table, " or ".join(tests))


def _paths(home: Home) -> list[Path]:
    return [folder / "forgotten.json" for folder in (home.lake, home.state)]
