"""Whether each field of a DMO is mapped from the DLO field that belongs there."""

from collections.abc import Iterator
from typing import Any

from stdm.catalog import Column
from stdm.catalog.optimization import HASHED_TAG_DLO
from stdm.quality.contract import WHERE_TO_MAP, feeds_metric
from stdm.quality.org_counts import Counts, Pair
from stdm.quality.rules import METRIC_MAPPINGS, OTHER_MAPPINGS, Measure, failed, not_checked, passed
from stdm.sources.data360.client import Client
from stdm.sources.data360.failures import BadRequestError, ForbiddenError, NotFoundError
from stdm.sources.data360.tables import OrgTable

Fields = list[tuple[str, str]]
"""Each DLO field with a DMO field that it is mapped to."""


def measure(client: Client, pair: Pair, counts: Counts) -> Iterator[Measure]:
    if (dmo := pair.dmo) is None:
        return
    unknown = f"The mapping of {dmo.name} was not checked"
    yield from _absent_fields(pair, dmo)
    try:
        mappings = _fetch(client, dmo)
    except ForbiddenError:
        yield not_checked(METRIC_MAPPINGS, pair.table, f"{unknown}: the user may not read it.")
        return
    except BadRequestError:
        yield not_checked(METRIC_MAPPINGS, pair.table, f"{unknown}: the org would not show it.")
        return

    # Other DLOs may feed the DMO too, under field names of their own.
    endings = (pair.dlo_name.lower(), pair.table.dlo.lower())
    own = [m for m in mappings if m["sourceEntityDeveloperName"].lower().endswith(endings)]
    hashed = [m for m in mappings if HASHED_TAG_DLO.search(m["sourceEntityDeveloperName"])]
    for mapping in own + hashed:
        yield from _judge(pair, dmo, mapping)
    if own or (hashed and not counts.dlo):
        return
    if counts.dlo and (mappings or not counts.dmo):
        yield failed(
            METRIC_MAPPINGS,
            pair.table,
            f"{pair.dlo_name} has rows but is not mapped to {dmo.name}, so they cannot be pulled. "
            f"Map it {WHERE_TO_MAP}.",
        )
    else:
        # Some orgs answer 404 for mappings that plainly work.
        although = ", although the DMO has rows" if counts.dmo else ""
        cause = f"the org shows none from {pair.dlo_name}{although}"
        yield not_checked(METRIC_MAPPINGS, pair.table, f"{unknown}: {cause}.")


def _fetch(client: Client, dmo: OrgTable) -> list[dict[str, Any]]:
    try:
        reply = client.get(
            "/ssot/data-model-object-mappings",
            dmoDeveloperName=dmo.name,
            dataspace=client.data_space,
        )
    except NotFoundError:
        return []
    return list(reply.get("objectSourceTargetMaps") or [])


def _absent_fields(pair: Pair, dmo: OrgTable) -> Iterator[Measure]:
    """A DMO shows only the fields that are mapped, so this needs no right to read mappings."""
    for column in pair.table.columns:
        if _is_indispensable(pair, column) and column.name not in dmo.columns:
            target = column.name_in(dmo.layer) or column.dmo
            yield failed(
                METRIC_MAPPINGS,
                pair.table,
                f"{dmo.name} has no {target}, which the metrics need. Map {column.dlo} of "
                f"{pair.dlo_name} to it {WHERE_TO_MAP}.",
                target,
            )


def _judge(pair: Pair, dmo: OrgTable, mapping: dict[str, Any]) -> Iterator[Measure]:
    dlo_name, status = mapping["sourceEntityDeveloperName"], mapping.get("status") or "ACTIVE"
    if status.upper() == "ACTIVE":
        yield passed(OTHER_MAPPINGS, pair.table)
    else:
        yield failed(
            OTHER_MAPPINGS,
            pair.table,
            f"The mapping of {dlo_name} to {dmo.name} is {status}, so new rows may not arrive. "
            f"Open it {WHERE_TO_MAP} and save it again.",
        )
    fields = [
        (field["sourceFieldDeveloperName"], field["targetFieldDeveloperName"])
        for field in mapping.get("fieldMappings") or []
    ]
    for name in dmo.columns:
        yield _judge_field(pair, dmo, pair.table[name], dlo_name, fields)


def _judge_field(pair: Pair, dmo: OrgTable, column: Column, dlo: str, fields: Fields) -> Measure:
    target = dmo.columns[column.name]
    is_needed = feeds_metric(pair.table, column)
    rule = METRIC_MAPPINGS if is_needed else OTHER_MAPPINGS
    in_dlo = pair.dlo.columns.get(column.name) if pair.dlo else None
    source = in_dlo or column.dlo
    feeders = [given for given, taken in fields if taken.lower() == target.lower()]
    strays = [taken for given, taken in fields if given.lower() == source.lower()]

    if wrong := [given for given in feeders if given.lower() != source.lower()]:
        fault = f"is mapped from {wrong[0]}"
    elif feeders:
        return passed(rule, pair.table)
    elif strays:
        fault = f"is not mapped, because {source} goes to {strays[0]}"
    elif _is_indispensable(pair, column):
        fault = "is not mapped"
    elif is_needed and pair.dlo is None:
        # Only the DLO's counts could tell whether any value is lost.
        fault, rule = "is not mapped", OTHER_MAPPINGS
    else:
        return passed(rule, pair.table)
    harm = ", so metrics would be wrong" if rule is METRIC_MAPPINGS else ""
    fix = f"Map {source} of {dlo} to it {WHERE_TO_MAP}."
    return failed(rule, pair.table, f"{target} of {dmo.name} {fault}{harm}. {fix}", target)


def _is_indispensable(pair: Pair, column: Column) -> bool:
    """A file can do without its table's time, but a pull by day cannot."""
    return column.is_required or (column.name == pair.table.time and not pair.table.is_lookup)
