"""A home's own dbt models, seeds, tests and macros, built and published with ours."""

import hashlib
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from stdm.common import duck
from stdm.common.errors import UsageError
from stdm.home import Home

if TYPE_CHECKING:
    from dbt.contracts.graph.manifest import Manifest

_FOLDERS = ("models", "seeds", "tests", "macros")
_THEIRS = "home"

LEFT_OUT = ("--exclude", *(f"path:{folder}/{_THEIRS}" for folder in _FOLDERS))
"""dbt's options for a pass that leaves the marts incomplete, and so must not build these."""


def assemble(ours: Path, home: Home) -> Path:
    """The project to run: ours, or a copy of it with each of the home's folders inside."""
    theirs = _files(home.dbt, _THEIRS)
    if not theirs:
        return ours
    files = {Path("dbt_project.yml"): ours / "dbt_project.yml"} | _files(ours) | theirs
    digest = hashlib.sha256()
    for name, path in sorted(files.items()):
        digest.update(name.as_posix().encode() + path.read_bytes())
    # Named by content, because definitions load without the home's lock.
    project = home.cache / "projects" / digest.hexdigest()[:16]
    if not project.exists():
        shutil.rmtree(project.parent, ignore_errors=True)
        project.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=home.cache))
        for name, path in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, draft / name)
        with suppress(OSError):  # Another process got there first.
            draft.rename(project)
    return project


def require_only_marts(manifest: "Manifest", home: Home) -> None:
    """Everything upstream of the marts holds one run's sessions, and would give wrong totals."""
    for node in manifest.nodes.values():
        if Path(node.original_file_path).parts[1] != _THEIRS:
            continue
        for parent_id in node.depends_on_nodes:
            parent = manifest.nodes.get(parent_id) or manifest.sources[parent_id]
            if Path(parent.original_file_path).parts[1] in ("staging", "intermediate"):
                raise UsageError(
                    f"{node.name} in {home.dbt} reads {parent.name}, which holds only the sessions "
                    "of one run. Read a fct_, agg_ or dim_ table instead."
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


def _files(project: Path, into: str = "") -> dict[Path, Path]:
    return {
        Path(folder, into, path.relative_to(project / folder)): path
        for folder in _FOLDERS
        for path in (project / folder).rglob("*")
        if path.is_file()
    }
