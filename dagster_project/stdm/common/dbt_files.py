"""Where the dbt project is."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# The wheel carries the project inside the package; a checkout has it at its root.
DIRECTORY = _PACKAGE / "_dbt" if (_PACKAGE / "_dbt").is_dir() else _PACKAGE.parents[1] / "dbt"
