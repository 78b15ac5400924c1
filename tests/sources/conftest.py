from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count

import pytest

from stdm.catalog import TABLES
from stdm.common import duck
from stdm.home import Home
from stdm.ingest import intake
from stdm.lake.manifest import Source
from stdm.lake.store import Lake


@dataclass
class Landed:
    """One file of a delivery, before the guard."""

    source: Source
    rows: list[dict]

    def __getitem__(self, column):
        assert not self.source.refusal
        assert not self.source.skipped
        return [row[column] for row in self.rows]

    @property
    def refusal(self):
        return self.source.refusal or ""


@pytest.fixture(scope="session")
def land(tmp_path_factory):
    """Lands files, given as name and content, in a new home. Gives each by its name."""
    numbers, base = count(), tmp_path_factory.mktemp("landing")

    def land_files(files, settings=""):
        root = base / str(next(numbers))
        home, folder = Home(root / "home"), root / "export"
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        with home.lock(), duck.connect() as con:
            home.settings_file.write_text(f"[input]\n{settings}", encoding="utf-8")
            lake = Lake.open(home)
            (delivery,) = intake.land_paths(lake, [folder], datetime.now(UTC))
            return {
                source.name[len(str(folder)) + 1 :].replace("\\", "/"): Landed(
                    source, _rows(con, lake, source)
                )
                for source in delivery.sources
            }

    return land_files


@pytest.fixture
def land_one(land):
    def land_file(content, name="export.csv", settings=""):
        (landed,) = land({name: content}, settings).values()
        return landed

    return land_file


def _rows(con, lake, source):
    if source.refusal or not source.parts:
        return []
    return duck.records(con, f"from {lake.scan(TABLES[source.table], source.parts)} order by _row")
