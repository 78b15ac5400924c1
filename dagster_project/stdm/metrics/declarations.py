"""Reads `dbt/metrics.yml`, without the cost of importing dbt."""

from typing import Any

import msgspec

from stdm.common.dbt_files import DIRECTORY
from stdm.common.errors import StdmError
from stdm.metrics.model import Band, Fact, Metric, Need

PATH = DIRECTORY / "metrics.yml"

Entry = dict[str, Any]


def read(text: bytes) -> tuple[dict[str, Fact], dict[str, Metric], dict[str, Band]]:
    declared = msgspec.yaml.decode(text)
    needs = msgspec.convert(declared["needs"], dict[str, Need])
    facts: dict[str, Fact] = {}
    metrics: dict[str, Metric] = {}
    for fact_name, section in declared["facts"].items():
        entries, aggregates = section.pop("metrics"), section.pop("aggregates", ())
        need = needs[section["needs"]] if "needs" in section else None
        facts[fact_name] = msgspec.convert(section | {"name": fact_name, "needs": need}, Fact)
        defaults = {"fact": facts[fact_name], "aggregates": aggregates}
        for name, entry in entries.items():
            try:
                if name in metrics:
                    raise msgspec.ValidationError("another fact has a metric of that name")
                metrics[name] = _metric(name, defaults | entry, entries, needs)
            except (msgspec.ValidationError, KeyError) as error:
                cause = f"nothing is named {error}" if isinstance(error, KeyError) else error
                raise StdmError(f"{PATH}, metric {name}: {cause}.") from None
    return facts, metrics, msgspec.convert(declared["bands"], dict[str, Band])


def _metric(name: str, entry: Entry, siblings: dict[str, Entry], needs: dict[str, Need]) -> Metric:
    fields: Entry = {"name": name, "column": name, "label": name.replace("_", " ")} | entry
    if "percentile" in entry:
        fields["label"] = f"p{entry['rank']} {fields['label']}"
    if need := entry.get("needs"):
        fields["needs"] = needs[need]
    shared = {"fact": entry["fact"], "aggregates": (), "description": ""}
    for role in entry.keys() & {"numerator", "denominator"}:
        part = entry[role]
        part_name, formula = (part, siblings[part]) if isinstance(part, str) else ("", part)
        fields[role] = _metric(part_name, shared | formula, siblings, needs)
    return msgspec.convert(fields, Metric)


FACTS, METRICS, BANDS = read(PATH.read_bytes())
NEEDS = tuple(dict.fromkeys(metric.needs for metric in METRICS.values() if metric.needs))
