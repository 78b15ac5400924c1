"""Landing the rows of a delivery's traces, as one source for each table."""

from itertools import takewhile

from msgspec.structs import replace

from stdm import duck
from stdm.lake import parsing
from stdm.lake.manifest import Source
from stdm.lake.parsing import Reading
from stdm.lake.store import Lake
from stdm.sources.traces.spool import Spool


def land(con: duck.Connection, lake: Lake, spool: Spool, files: list[Source]) -> list[Source]:
    """The sources have no headers, so the guard does not look for a broken mapping in them."""
    if not files:
        return []
    origin = _shared_origin(files)
    stamp = files[0].stamp if files[0].origin == origin else ""
    sources = []
    for extract in spool.extracts():
        table, number = extract.match.table, lake.new_source_number()
        # A trace's times are UTC and its text is plain, whatever the settings say of exports.
        written = lake.write(con, table, parsing.landing_query(extract, Reading(), number))
        parts = [replace(part, is_traced=True) for part in written]
        name, rows = f"{table.name} from traces", sum(part.rows for part in parts)
        sources.append(
            Source(name, origin, stamp, number, table=table.name, rows=rows, parts=parts)
        )
    return sources


def _shared_origin(files: list[Source]) -> str:
    """The one file, or else the deepest folder that holds them all."""
    levels = zip(*(file.origin.split("/") for file in files), strict=False)
    return "/".join(names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels))
