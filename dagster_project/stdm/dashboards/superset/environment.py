"""Superset's own Python environment. Its dependencies conflict with ours."""

import logging
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from stdm.common.errors import StdmError, UsageError

log = logging.getLogger(__name__)

_REQUIREMENTS = Path(__file__).with_name("requirements.txt")


def install(folder: Path, log_file: Path) -> Path:
    """Its interpreter. Nothing is downloaded when the folder is already as it should be."""
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    receipt, wanted = folder / "stdm-requirements.txt", _REQUIREMENTS.read_bytes()
    if folder.exists() and not receipt.exists() and (folder.is_file() or any(folder.iterdir())):
        raise UsageError(f"{folder} is in use, and not by Superset. Give --env a new folder.")
    folder.mkdir(parents=True, exist_ok=True)
    # An empty receipt marks the folder as ours, so that an interrupted install is taken up again.
    receipt.touch()
    with FileLock(folder / "stdm-lock"):
        if not python.exists() or receipt.read_bytes() != wanted:
            log.info("Installing Superset in %s. This happens once, and takes minutes.", folder)
            for command in _commands(folder, python):
                _run(command, log_file)
            receipt.write_bytes(wanted)
    return python


def _commands(folder: Path, python: Path) -> list[list[str | Path]]:
    if uv := shutil.which("uv"):
        return [
            [uv, "venv", "--no-project", "--allow-existing", "--python", _base_python(), folder],
            [uv, "pip", "install", "--python", python, "-r", _REQUIREMENTS],
        ]
    return [
        [_base_python(), "-m", "venv", folder],
        [python, "-m", "pip", "install", "-r", _REQUIREMENTS],
    ]


def _base_python() -> str:
    if sys.version_info < (3, 13):
        return sys.executable
    if found := shutil.which("python3.12") or shutil.which("python3.11"):
        return found
    raise StdmError("Superset needs Python 3.11 or 3.12. Put python3.12 on the PATH.")


def _run(command: list[str | Path], log_file: Path) -> None:
    with log_file.open("ab") as output:
        if subprocess.run(command, stdout=output, stderr=subprocess.STDOUT).returncode:
            raise StdmError(f"Superset could not be installed. {log_file} says why.")
