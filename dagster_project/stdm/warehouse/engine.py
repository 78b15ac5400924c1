"""Where dbt builds the marts. A build calls these methods in order."""

from dataclasses import dataclass

from stdm.common import duck
from stdm.lake.store import Lake
from stdm.warehouse import profile
from stdm.warehouse.project import Project
from stdm.warehouse.reader import Build


@dataclass
class Engine:
    """DuckDB. Its marts are in the draft file itself, so it has nothing to carry there and back."""

    project: Project
    lake: Lake
    takes_over: bool = False
    """Whether to replace marts that another copy of the home has taken further."""

    @property
    def place(self) -> str:
        """Where the marts are published, for a message."""
        return str(self.project.home.warehouse)

    def may_hold_rows(self) -> bool:
        """Whether marts may exist although no build is on record, as after a failed run."""
        return self.project.home.warehouse.exists()

    def holds(self, build: Build) -> bool:
        """Whether the marts are as that build left them."""
        return True

    def begin(self, base: Build | None) -> None:
        """Start a draft of the marts, from those of a build or from nothing."""

    def hand_over(self, con: duck.Connection) -> None:
        """Give dbt the sources of one pass."""

    def take_back(self, con: duck.Connection) -> None:
        """Make the tested marts readable in the draft file."""

    def seal(self, con: duck.Connection) -> dict[str, str]:
        """Add the tables that were written without dbt. Gives what the build should record."""
        return {}

    def publish(self, build: Build) -> None:
        """Show the draft to those who do not read through the file."""

    def publish_state(self, build: Build) -> None:
        """Show them the file's logs and incidents alone, if their marts are of that build."""

    def sweep(self, kept: list[Build]) -> None:
        """Delete what neither the published marts nor these builds need."""


def engine_of(project: Project, lake: Lake, *, takes_over: bool = False) -> Engine:
    if not lake.home.settings.warehouse.is_trino:
        return Engine(project, lake, takes_over)
    profile.require_trino_extra()
    from stdm.warehouse.iceberg import Trino

    return Trino(project, lake, takes_over)
