"""Writes docs/tables.md from dbt's descriptions. Run it after changing a mart's YAML."""

import re
from dataclasses import dataclass
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[1]
MODELS = ROOT / "dbt/models"
PATH = ROOT / "docs/tables.md"

SECTIONS = ("facts", "aggregates", "dimensions")
INTRODUCTION = """\
<!-- Generated from dbt's descriptions by scripts/table_reference.py. -->

# Tables

Every table is in the default schema: `stdm sql "select * from fct_turns"`. Times are UTC, dates
are in the home's reporting time zone, and durations are whole milliseconds.
[Metrics](metrics.md) gives the formulas. [`fct_incidents`](alerts.md#fct_incidents),
[`log_status`](report.md#is-all-well-now) and
[`log_deliveries` and `log_checks`](checks.md#in-the-warehouse) are described with their subjects.
"""

_DOC_BLOCK = re.compile(r"{% docs (\w+) %}(.*?){% enddocs %}", re.DOTALL)
_DOC_CALL = re.compile(r"""{{ *doc\(["'](\w+)["']\) *}}""")


@dataclass(frozen=True)
class Mart:
    name: str
    description: str
    columns: dict[str, str]
    """Each column's description, in the table's order."""


def read_marts(section: str) -> list[Mart]:
    """The marts of one folder. Reading the YAML directly spares a dbt parse and a profile."""
    blocks = {
        name: text
        for path in MODELS.rglob("*.md")
        for name, text in _DOC_BLOCK.findall(path.read_text(encoding="utf-8"))
    }

    def resolve(description: str) -> str:
        return " ".join(_DOC_CALL.sub(lambda call: blocks[call[1]], description).split())

    return [
        Mart(
            model["name"],
            resolve(model["description"]),
            {column["name"]: resolve(column["description"]) for column in model["columns"]},
        )
        for path in sorted((MODELS / "marts" / section).glob("*.yml"))
        for model in yaml.safe_load(path.read_text(encoding="utf-8"))["models"]
    ]


def render() -> str:
    sections = {section: read_marts(section) for section in SECTIONS}
    lines = [INTRODUCTION, "| Table | Grain |", "|---|---|"]
    for marts in sections.values():
        lines += [f"| [`{mart.name}`](#{mart.name}) | {mart.description} |" for mart in marts]
    for section, marts in sections.items():
        lines += ["", f"## {section.capitalize()}"]
        for mart in marts:
            lines += ["", f"### {mart.name}", "", mart.description, ""]
            lines += ["| Column | Meaning |", "|---|---|"]
            lines += [f"| `{name}` | {meaning} |" for name, meaning in mart.columns.items()]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PATH.write_text(render(), encoding="utf-8")
