"""A home's own dbt models, seeds, tests and macros, built and published with ours."""

import hashlib
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stdm.common import duck
from stdm.common.dbt_files import DIRECTORY
from stdm.common.errors import UsageError
from stdm.home import Home

if TYPE_CHECKING:
    from dbt.contracts.graph.manifest import Manifest

FOLDERS = ("models", "seeds", "tests", "macros")
_SUBFOLDER = "home"

LEFT_OUT = ("--exclude", *(f"path:{folder}/{_SUBFOLDER}" for folder in FOLDERS))
"""dbt's options for a pass that leaves the marts incomplete, and so must not build these."""


def project_files(home: Home) -> dict[Path, Path]:
    """Our files and the home's, by their paths in a project that holds both."""
    config = {Path("dbt_project.yml"): DIRECTORY / "dbt_project.yml"}
    return config | _files(DIRECTORY) | _files(home.dbt, _SUBFOLDER)


def copy(files: dict[Path, Path], project: Path) -> None:
    for name, path in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, project / name)


def assemble(home: Home) -> Path:
    """The project to run: ours, or a copy of it with each of the home's folders inside."""
    if not _files(home.dbt):
        return DIRECTORY
    files = project_files(home)
    digest = hashlib.sha256()
    for name, path in sorted(files.items()):
        digest.update(name.as_posix().encode() + path.read_bytes())
    # Named by content, because definitions load without the home's lock.
    project = home.cache / "projects" / digest.hexdigest()[:16]
    if not project.exists():
        shutil.rmtree(project.parent, ignore_errors=True)
        project.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=home.cache))
        copy(files, draft)
        with suppress(OSError):  # Another process got there first.
            draft.rename(project)
    return project


def require_only_marts(graph: dict[str, Any], home: Home) -> None:
    """Everything upstream of the marts holds one run's sessions, and would give wrong totals.

    `graph` is dbt's manifest, as dictionaries.
    """
    nodes = graph["nodes"] | graph["sources"]
    for node in (node for node in graph["nodes"].values() if _subfolder(node) == _SUBFOLDER):
        for parent in map(nodes.get, node["depends_on"].get("nodes", ())):
            if _subfolder(parent) in ("staging", "intermediate"):
                raise UsageError(
                    f"{node['name']} in {home.dbt} reads {parent['name']}, which holds only the "
                    "sessions of one run. Read a fct_, agg_ or dim_ table instead."
                )


def relations(manifest: "Manifest") -> list[str]:
    """The names of the tables and views that dbt makes."""
    return sorted(node.alias for node in manifest.nodes.values() if node.is_refable)


def drop(con: duck.Connection, names: set[str]) -> None:
    """Drop what models that have since been removed left behind."""
    found = con.execute(
        "select table_schema, table_name, if(table_type = 'VIEW', 'view', 'table') "
        "from information_schema.tables where table_catalog = current_database()"
    )
    for schema, name, kind in found.fetchall():
        if name in names:
            con.execute(f"drop {kind} {duck.identifier(schema)}.{duck.identifier(name)}")


def _subfolder(node: dict[str, Any]) -> str:
    return "".join(Path(node["original_file_path"]).parts[1:2])


def _files(project: Path, into: str = "") -> dict[Path, Path]:
    return {
        Path(folder, into, path.relative_to(project / folder)): path
        for folder in FOLDERS
        for path in (project / folder).rglob("*")
        if path.is_file()
    }
