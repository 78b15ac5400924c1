"""`stdm compare`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from stdm.cli.options import DEFAULT_HOME, FormatOption, HomeOption
from stdm.cli.output import Format, print_records, print_rows
from stdm.common.errors import UsageError
from stdm.common.wording import inert

if TYPE_CHECKING:
    from stdm.metrics import Metric
    from stdm.troubleshoot.compare import Comparison
    from stdm.troubleshoot.compare.sides import Sides

Side = Annotated[
    str | None,
    typer.Argument(help="A version, or a period: 2026-11, 2026-11-03 or 2026-11-01..2026-11-07."),
]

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
        *(
            change._asdict()
            | {"kind": "metric", "name": change.metric.compare_label}
            | _named(change.metric)
            for change in found.changes
        ),
        *(mover._asdict() | _named(mover.metric) for mover in found.movers),
        *(
            shift._asdict() | {"kind": "mix", "metric": shift.dimension, "unit": "share"}
            for shift in found.mix_shifts
        ),
    ]


def _named(metric: "Metric") -> dict[str, str]:
    return {"metric": metric.compare_label, "unit": metric.unit}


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
            change.metric.compare_label,
            change.metric.written(change.before),
            change.metric.written(change.after),
            " to ".join(
                change.metric.written(n, "+") for n in (change.low, change.high) if n is not None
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
                m.metric.label,
                m.metric.written(m.before),
                m.metric.written(m.after),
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
