"""Writes what follows from dbt/metrics.yml: the aggregates' SQL and columns, and their docs."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from stdm.metrics import BANDS, FACTS, METRICS, Metric
from stdm.metrics.model import Dialect

ROOT = Path(__file__).parents[1]
MACROS = ROOT / "dbt/macros/metrics.sql"
AGGREGATES = ROOT / "dbt/models/marts/aggregates"
DOCS = ROOT / "docs/metrics.md"

_NOTICE = "Generated from dbt/metrics.yml by `make generate`"


class Stored(Dialect):
    """dbt's macros give the same digits on each engine, whatever the order of the rows."""

    def fraction(self, value: str) -> str:
        return f"{{{{ exact({json.dumps(value)}) }}}}"

    def percentile(self, value: str, fraction: float) -> str:
        return f"{{{{ percentile({json.dumps(value)}, {fraction}) }}}}"


def stored_sql(metric: Metric) -> str:
    sql = metric.sql(Stored())
    if metric.denominator and metric.unit == "ms":
        return f"cast(round({sql}) as bigint)"
    if metric.denominator:
        return f"{{% call rounding() %}}{sql}{{% endcall %}}" if metric.is_fractional else sql
    # DuckDB's own sum is wider than BI drivers read.
    return f"cast({sql} as {'double' if metric.is_fractional else 'bigint'})"


def stored_in(aggregate: str) -> list[Metric]:
    return [metric for metric in METRICS.values() if aggregate in metric.aggregates]


def macros() -> str:
    """For each aggregate, a macro for each of its facts, and one that joins their results."""
    blocks = {}
    for aggregate in sorted({name for metric in METRICS.values() for name in metric.aggregates}):
        by_fact = {
            fact.name: [f"{stored_sql(metric)} as {metric.column}" for metric in metrics]
            for fact, metrics in groupby(stored_in(aggregate), key=lambda metric: metric.fact)
        }
        is_joined = len(by_fact) > 1
        for fact, cells in by_fact.items():
            blocks[f"{aggregate}_metrics_of_{fact}"] = cells + ["true as has_rows"] * is_joined
        if is_joined:
            blocks[f"{aggregate}_metric_columns"] = [
                f"{_joined(metric, aggregate)} as {metric.column}"
                for metric in stored_in(aggregate)
            ]
    separator = ",\n    "
    return f"{{# {_NOTICE}. #}}\n" + "".join(
        f"\n{{% macro {name}() -%}}\n    {separator.join(cells)}\n{{%- endmacro %}}\n"
        for name, cells in blocks.items()
    )


def _joined(metric: Metric, aggregate: str) -> str:
    """A group can have rows of one fact and none of another, which is a true count of 0."""
    cell = f"{metric.fact.name}_totals.{metric.column}"
    if metric.denominator or (metric.needs and not metric.needs.is_core):
        return cell
    zero = "0"
    if need := metric.fact.needs:
        # Unless the data that makes those rows is missing. A count of turns that needs it tells.
        turns = [m for m in stored_in(aggregate) if m.fact.name == "turns" and m.needs == need]
        zero = f"0 * ({_joined(turns[0], aggregate)})" if turns else "null"
    return f"case when {metric.fact.name}_totals.has_rows then {cell} else {zero} end"


def meaning(metric: Metric) -> str:
    sentences = [metric.description]
    if metric.percentile:
        sentences.insert(0, f"The {metric.rank}th percentile.")
    if metric.denominator:
        relation = "Sample" if metric.percentile else "Denominator"
        sentences.append(f"{relation}: `{metric.denominator.column}`.")
    if need := metric.needs or metric.fact.needs:
        sentences.append(f"NULL if {need.reason.lower()}.")
    return " ".join(sentences)


def columns(aggregate: str) -> Iterator[str]:
    for metric in stored_in(aggregate):
        description = json.dumps(meaning(metric), ensure_ascii=False)
        yield f"      - {{name: {metric.column}, description: {description}}}"


def formula(metric: Metric) -> str:
    if metric.percentile:
        return f"Percentile of `{metric.percentile}`"
    if metric.numerator and metric.denominator:
        part = f"`{metric.numerator.name}`" if metric.numerator.name else formula(metric.numerator)
        return f"{part} ÷ `{metric.denominator.name}`"
    if metric.count:
        return "Count" if metric.count == "true" else f"Count where `{metric.count}`"
    return f"Sum of `{metric.sum}`" if metric.sum else f"Distinct `{metric.count_distinct}`"


def reference() -> Iterator[str]:
    """The rates, means and percentiles, and whatever Salesforce has too."""
    yield "| Metric | Means | Formula | Salesforce's, and how ours differs |\n|---|---|---|---|"
    told = set()
    for metric in METRICS.values():
        is_told = metric.percentile and (metric.fact, metric.percentile) in told
        told.add((metric.fact, metric.percentile))
        if (metric.denominator and metric.aggregates and not is_told) or metric.salesforce:
            name = metric.name.replace("_p50_", "_pNN_")
            theirs = ". ".join(filter(None, [metric.salesforce, metric.difference]))
            yield f"| `{name}` | {metric.description} | {formula(metric)} | {theirs} |"
    for name, band in BANDS.items():
        table, labels = FACTS[band.fact].table, ", ".join(band.starts)
        yield f"\nThe boards' `{name}` cuts `{table}.{band.value}` into {labels}."


def _with_block(path: Path, opening: str, closing: str, lines: Iterator[str]) -> str:
    """The file's text, with new lines between its two markers."""
    block = "\n".join([opening, *lines, closing])
    pattern = f"{re.escape(opening)}.*?{re.escape(closing)}"
    text, found = re.subn(pattern, lambda _: block, path.read_text("utf-8"), flags=re.DOTALL)
    assert found == 1, f"{path} needs the lines {opening!r} and {closing!r}"
    return text


def render() -> dict[Path, str]:
    files = {MACROS: macros()}
    for path in AGGREGATES.glob("*.yml"):
        markers = f"      # {_NOTICE}:", "      # End of what is generated."
        files[path] = _with_block(path, *markers, columns(path.stem.split("_")[1]))
    markers = f"<!-- {_NOTICE}: -->", "<!-- End of what is generated. -->"
    return files | {DOCS: _with_block(DOCS, *markers, reference())}


if __name__ == "__main__":
    for path, text in render().items():
        path.write_text(text, encoding="utf-8")
