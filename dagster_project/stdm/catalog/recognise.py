"""Which table a file holds and which column is which, from its headers and its name."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from stdm.catalog import TABLES, Layer, Table
from stdm.catalog.optimization import HASHED_TAG_DLO
from stdm.catalog.tracing import PROVENANCE

_SYSTEM_HEADER = re.compile(r"(^|_)kq_|^cdp_sys|^attributes(\.|$)|^$", re.IGNORECASE)
_OBJECT_NAME = re.compile(r"\w+__dl[lm]", re.IGNORECASE)
_NEIGHBOUR = re.compile(
    "request(addlinfo|metadata)|appgeneration|momentinteraction|def(inition)?assoc"
    "|session(log|attachment)|messageattachment"
)
"""Tables that we do not read, whose names hold the name of one that we do."""
_AGENT_LABEL = re.compile(r"\s*(ai ?agent|gen ?ai) \w", re.IGNORECASE)
_ON_EVERY_TABLE = {"cloud", *(column.name for column in PROVENANCE)}


@dataclass(frozen=True)
class Match:
    table: Table
    layer: Layer
    positions: dict[str, int]
    """Where each catalog column that the file has is among its headers."""


def recognise(headers: Sequence[str], name: str = "") -> Match | None:
    """The table that these headers belong to, or None when they are plainly not ours."""
    bare, name = _bare_names(headers), own_name(name)
    named = table_named(name)
    if named is None and _OBJECT_NAME.search(name) and not HASHED_TAG_DLO.search(name):
        return None
    provenance = {_bare(each) for column in PROVENANCE for each in (column.dlo, column.dmo)}
    own = {
        at
        for at, header in enumerate(headers)
        if not _SYSTEM_HEADER.search(header.strip()) and bare[at] not in provenance
    }
    has_api_names = any(header.strip().lower().endswith("__c") for header in headers)
    has_labels = not has_api_names and are_labels(headers)
    is_salesforce, candidates = has_api_names or has_labels, []
    for table in TABLES.values():
        positions = _positions(table, _from_labels(table, bare) if has_labels else bare)
        telling = positions.keys() - _ON_EVERY_TABLE
        has_marker = any(table[column].is_marker for column in telling)
        # Without a marker, the file has no column but the table's, or else has every one of them.
        fits = own <= set(positions.values()) or len(positions) == len(table.columns)
        if len(telling) >= 2 and (has_marker or (is_salesforce and (table is named or fits))):
            missing = sum(c.is_required and c.name not in positions for c in table.columns)
            candidates.append(((len(telling), table is named, -missing), table, positions))
    if not candidates:
        return None
    _, table, positions = max(candidates, key=lambda candidate: candidate[0])
    return Match(table, _layer(table, headers, positions, name), positions)


def are_labels(headers: Sequence[str]) -> bool:
    """Whether these are Agentforce's fields written as words, as a report's export has them."""
    return any(map(_AGENT_LABEL.match, headers))


def _from_labels(table: Table, labels: list[str]) -> list[str]:
    """The bare API name for each bare label of this table's.

    A label may start with its table's, and may lack the `Id` or `Text` that ends its API name.
    """
    own = _letters(table.label)
    names = dict.fromkeys((own, own + "id"), _bare(table[table.key].dmo))
    for column in table.columns:
        name = _bare(column.dmo)
        for label in (name, re.sub("^prev(?!ious)", "previous", name)):
            for spelling in {label, re.sub("(?<=.)(id|text)$", "", label)}:
                names |= {spelling: name, own + spelling: name}
    return [names.get(label, label) for label in labels]


def table_named(name: str) -> Table | None:
    """The table that a file's or an object's name suggests: the longest spelling found in it."""
    letters = _letters(own_name(name))
    if _NEIGHBOUR.search(letters):
        return None
    is_object = bool(_OBJECT_NAME.search(own_name(name)))
    found = [
        (len(spelling), table)
        for table in TABLES.values()
        for spelling in _spellings(table, is_object)
        if (re.search(spelling + "(dmo|std)?dl[lm]", letters) if is_object else spelling in letters)
    ]
    return max(found, key=lambda pair: pair[0])[1] if found else None


def own_name(path: str) -> str:
    """A folder or an archive can be named after one table and hold any."""
    return re.split(r"[/\\]", path)[-1]


def _spellings(table: Table, is_object: bool) -> set[str]:
    """Our short name suits a file, but not an object: an org can have its own `Feedback__dlm`."""
    objects = filter(None, (table.name_in(layer) for layer in Layer))
    stems = (re.sub(r"^ssot__|(_std)?__dl[lm]$", "", name) for name in objects)
    return {_letters(stem) for stem in (stems if is_object else (*stems, table.name))}


def _letters(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", text.lower())


def _bare_names(headers: Sequence[str]) -> list[str]:
    """Headers without case, suffix or namespace. A data space's prefix is the one most share."""
    names = [header.strip().lower().removesuffix("__c") for header in headers]
    prefixes = Counter(
        name[: name.rfind("_") + 1] for name in names if not _SYSTEM_HEADER.search(name)
    )
    shared = [prefix for prefix, n in prefixes.most_common(1) if n > 1]
    namespace = re.compile("^(" + "|".join(map(re.escape, ["ssot__", "std__", *shared])) + ")")
    return [_letters(namespace.sub("", name)) for name in names]


@cache
def _bare(name: str) -> str:
    return _bare_names([name])[0]


def _positions(table: Table, bare: list[str]) -> dict[str, int]:
    positions = {}
    for column in table.columns:
        spellings = map(
            _bare, filter(None, (column.dmo, column.standard, column.dlo, column.alias))
        )
        if (found := next((name for name in spellings if name in bare), None)) is not None:
            positions[column.name] = bare.index(found)
    return positions


def _layer(table: Table, headers: Sequence[str], positions: dict[str, int], name: str) -> Layer:
    if "__dll" in name.lower():
        return Layer.DLO
    bare = _bare_names(headers)

    def likeness(layer: Layer) -> tuple[int, int]:
        """Letter case only breaks a tie, since some tools change it."""
        pairs = [(table[column].name_in(layer) or "", at) for column, at in positions.items()]
        return (
            sum(_bare(spelling) == bare[at] for spelling, at in pairs),
            sum(spelling == headers[at].strip() for spelling, at in pairs),
        )

    return max((Layer.DMO, Layer.STANDARD, Layer.DLO), key=likeness)
