"""What every source hands to the lake."""

from collections.abc import Callable
from dataclasses import dataclass

from stdm.catalog.recognise import Match

MAX_ROW_BYTES = 32_000_000
EXCEL_CELL_LENGTH = 32_767

EMPTY = "it is empty, as a failed export leaves it. Export it again."
CUT_SHORT = "so the file was cut short. Export or copy it again."
TOO_LONG = f"a row is past the limit of {MAX_ROW_BYTES // 10**6} MB. Remove that row."


@dataclass(frozen=True)
class Extract:
    """The rows of one table, as a query that DuckDB can stream."""

    match: Match
    headers: list[str]
    query: str
    """Gives one text column for each header, named c0, c1 and so on, in the source's row order."""
    typed_times: frozenset[int] = frozenset()
    """The positions of columns that are timestamps already, not text."""
    promised_rows: int | None = None
    """How many rows the source says that there are."""
    may_be_cut: bool = False
    """Nothing marks the end of the last row."""
    cut_cells: int = 0
    """How many cells Excel has cut short."""
    tidy: Callable[[], "Extract"] | None = None
    """A slower, more forgiving reading, for when DuckDB cannot parse `query`'s file."""


class UnreadableError(Exception):
    """A file cannot be read. The text gives the cause and the fix, and quotes no cell."""


class NotOursError(Exception):
    """A file plainly holds nothing for us. The text says why."""
