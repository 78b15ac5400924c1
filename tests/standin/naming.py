"""The names that different orgs give to the same table."""

from dataclasses import dataclass

from stdm.catalog import Layer

SPACE = "emea"
"""The data space, and the prefix of its objects, under the "space" naming."""


@dataclass(frozen=True)
class Names:
    table: str
    columns: dict[str, str]
    """By the catalog's name."""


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
        case "std" if table.standard:
            return in_layer(table, Layer.STANDARD)
        case "std" if table.dmo.startswith("ssot__"):
            return Names(f"std__{table.label}Dmo__dlm", _prefixed(usual.columns, "std__"))
        case "std":
            return usual
        case "space":
            return Names(f"{SPACE}_{table.label}__dlm", _prefixed(usual.columns, f"{SPACE}_"))
    raise ValueError(f"No naming is called {naming!r}.")


def _prefixed(columns, prefix):
    return {ours: prefix + theirs.removeprefix("ssot__") for ours, theirs in columns.items()}
