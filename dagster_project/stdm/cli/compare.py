"""`stdm compare`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from stdm.cli.options import DEFAULT_HOME, FormatOption, HomeOption
from stdm.cli.output import Format, print_records, print_rows
from stdm.errors import UsageError
from stdm.wording import inert

if TYPE_CHECKING:
    from stdm.troubleshoot.compare import Comparison
    from stdm.troubleshoot.compare.sides import Sides

Side = Annotated[
    str | None,
    typer.Argument(help="A version, or a period: 2026-11, 2026-11-03 or 2026-11-01..2026-11-07."),
]

_FORMATS = {"share": "{:{}.1%}", "ms": "{:{},.0f} ms", "count": "{:{},.1f}", "usd": "{:{}.3f} USD"}
_COLUMNS = ["kind", "name", "metric", "unit", "before", "after", "low", "high", "verdict"]


def compare(
    before: Side = None,
    after: Side = None,
    agent: Annotated[str | None, typer.Option(help="The agent's API name.")] = None,
    test: Annotated[bool, typer.Option("--test", help="Count test traffic too.")] = False,
    output: FormatOption = Format.TABLE,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Set two versions or two periods side by side. With neither, an agent's last two versions."""
    from stdm.home import Home
    from stdm.troubleshoot import compare as comparing
    from stdm.troubleshoot.compare.sides import choose
    from stdm.warehouse import reader

    if before and not after:
        raise UsageError("Give both sides, such as `stdm compare v3 v4`, or neither.")
    with reader.marts(Home.at(home)) as con:
        sides = choose(con, (before, after) if before and after else None, agent, test)
        comparison = comparing.compare(con, sides)
    if output is Format.TABLE:
        _show(sides, comparison)
    else:
        print_records(_COLUMNS, _records(sides, comparison), output)


def _records(sides: "Sides", found: "Comparison") -> list[dict[str, Any]]:
    before, after = found.session_counts
    overall = {"name": sides.agent, "metric": "sessions", "unit": "count", "verdict": found.verdict}
    return [
        overall | {"kind": "overall", "before": before, "after": after},
        *(change._asdict() | {"kind": "metric", "name": change.metric} for change in found.changes),
        *(mover._asdict() | {"metric": mover.measure} for mover in found.movers),
        *(
            shift._asdict() | {"kind": "mix", "metric": shift.dimension, "unit": "share"}
            for shift in found.mix_shifts
        ),
    ]


def _show(sides: "Sides", found: "Comparison") -> None:
    before, after = sides.labels
    counts = "{:,} and {:,} sessions".format(*found.session_counts)
    print(
        inert(
            f"{sides.agent or 'All agents'}, {after} against {before} ({counts}): {found.verdict}\n"
        )
    )
    rows = (
        (
            change.metric,
            _number(change.before, change.unit),
            _number(change.after, change.unit),
            " to ".join(
                _number(n, change.unit, "+") for n in (change.low, change.high) if n is not None
            ),
            change.verdict,
        )
        for change in found.changes
    )
    print_rows(["", before, after, "change, likely from", "verdict"], rows, Format.TABLE)
    if found.movers:
        print()
        moved = (
            (
                f"{m.kind} {m.name}",
                m.measure,
                _number(m.before, m.unit),
                _number(m.after, m.unit),
                m.verdict,
            )
            for m in found.movers
        )
        print_rows(["moved most", "", before, after, "verdict"], moved, Format.TABLE)
    for shift in found.mix_shifts:
        print(
            inert(
                f"\nWarning: the traffic differs. The {shift.dimension} {shift.name} went from "
                f"{shift.before:.0%} to {shift.after:.0%} of it, which can move these numbers."
            )
        )


def _number(value: float | None, unit: str, sign: str = "") -> str:
    return "" if value is None else _FORMATS[unit].format(value, sign)
