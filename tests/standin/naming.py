"""The names that different orgs give to the same table."""

import re
from dataclasses import dataclass

from stdm.catalog import Layer
from tests.standin.std_dmos import STD_DMOS

SPACE = "emea"
"""The data space, and the prefix of its objects, under the "space" naming."""


@dataclass(frozen=True)
class Names:
    table: str
    columns: dict[str, str]
    """By the catalog's name."""
    other_fields: tuple[str, ...] = ()
    """Those that hold nothing that the catalog knows."""


def in_layer(table, layer):
    columns = {c.name: c.name_in(layer) for c in table.columns if c.name_in(layer)}
    return Names(table.name_in(layer), columns)


def as_dmo(table, naming):
    usual = in_layer(table, Layer.DMO)
    match naming:
        case "Ai":
            return usual
        case "AI":
            return Names(usual.table.replace("__Ai", "__AI"), usual.columns)
        case "std" if table.name in STD_DMOS:
            return _std(*STD_DMOS[table.name])
        case "std":
            return in_layer(table, Layer.STANDARD)
        case "space":
            return Names(f"{SPACE}_{table.label}__dlm", _prefixed(usual.columns, f"{SPACE}_"))
    raise ValueError(f"No naming is called {naming!r}.")


def _std(name, entries):
    fields = [
        (ours, f"std__{field}__c") for ours, field in re.findall(r"(?:(\w+)=)?(\w+)", entries)
    ]
    columns = {ours: field for ours, field in fields if ours}
    return Names(name, columns, tuple(field for ours, field in fields if not ours))


def _prefixed(columns, prefix):
    return {ours: prefix + theirs.removeprefix("ssot__") for ours, theirs in columns.items()}
