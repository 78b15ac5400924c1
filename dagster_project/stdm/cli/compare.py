"""`stdm compare`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from stdm.cli.options import DEFAULT_HOME, FormatOption, HomeOption
from stdm.cli.output import Format, print_records, print_rows, wrapped
from stdm.common.errors import UsageError
from stdm.common.wording import count, inert, minute

if TYPE_CHECKING:
    from stdm.metrics import Metric
    from stdm.metrics.breakdown import Part
    from stdm.metrics.drivers import Driver
    from stdm.troubleshoot.compare import Comparison
    from stdm.troubleshoot.compare.metrics import Change
    from stdm.troubleshoot.compare.sides import Sides

Side = Annotated[
    str | None,
    typer.Argument(help="A version, or a period: 2026-11, 2026-11-03 or 2026-11-01..2026-11-07."),
]

_COLUMNS = [
    *("kind", "name", "metric", "unit", "before", "after", "low", "high", "verdict"),
    *("share", "rate_share", "mix_share", "traffic_before", "traffic_after"),
    *("more_sessions", "detail"),
]


def compare(
    before: Side = None,
    after: Side = None,
    agent: Annotated[str | None, typer.Option(help="The agent's API name.")] = None,
    by: Annotated[
        str | None,
        typer.Option(
            metavar="DIMENSION",
            help="Break each change down by topic, action, intent, channel, version, model, "
            "error-pattern, agent or a published variable.",
        ),
    ] = None,
    metric: Annotated[
        str | None, typer.Option(help="Only this rate, mean or percentile, as escalation_rate.")
    ] = None,
    test: Annotated[bool, typer.Option("--test", help="Count test traffic too.")] = False,
    output: FormatOption = Format.TABLE,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Set two versions or two periods side by side, and say what drove each change.

    With neither, an agent's last two versions.
    """
    from stdm.home import Home
    from stdm.metrics import dimensions
    from stdm.troubleshoot import compare as comparing
    from stdm.troubleshoot.compare.metrics import metric_named
    from stdm.troubleshoot.compare.sides import choose
    from stdm.warehouse import reader

    if before and not after:
        raise UsageError("Give both sides, such as `stdm compare v3 v4`, or neither.")
    only = metric_named(metric) if metric else None
    with reader.marts(Home.at(home)) as con:
        names = (before, after) if before and after else None
        sides = choose(con, names, agent, is_test=None if test else False)
        dimension = dimensions.named(con, by) if by else None
        found = comparing.compare(con, sides, only)
        breakdowns = list(comparing.break_down(con, sides, found, dimension)) if dimension else None
    if output is not Format.TABLE:
        print_records(_COLUMNS, _records(sides, found, breakdowns), output)
        return
    _show_changes(sides, found)
    _show_drivers(sides, found)
    for change, parts in breakdowns or ():
        _show_breakdown(sides, change, parts)
    _show_context(sides, found)


def _records(
    sides: "Sides", found: "Comparison", breakdowns: "list[tuple[Change, list[Part]]] | None"
) -> list[dict[str, Any]]:
    from stdm.troubleshoot.compare import verdict_of

    before, after = found.session_counts
    overall = {"name": sides.agent, "metric": "sessions", "unit": "count", "verdict": found.verdict}
    drivers = [
        _part(each.part) | {"verdict": verdict_of(each), "detail": each.how}
        for each in found.drivers + found.movers
    ]
    if breakdowns is not None:
        named = {(each["kind"], each["name"], each["metric"]): each for each in drivers}
        rows = (_part(part) for _, parts in breakdowns for part in parts)
        drivers = [named.get((r["kind"], r["name"], r["metric"]), {}) | r for r in rows]
    return [
        overall
        | {"kind": "overall", "before": before, "after": after}
        | {"more_sessions": found.more_sessions},
        *(
            change._asdict()
            | {"kind": "metric", "name": change.metric.compare_label}
            | _named(change.metric)
            for change in found.changes
        ),
        *drivers,
        *(
            shift._asdict() | {"kind": "mix", "metric": shift.dimension, "unit": "share"}
            for shift in found.mix_shifts
        ),
        *(
            {"kind": "incident", "name": each.id, "detail": each.summary}
            | {"before": int(not each.is_after), "after": int(each.is_after)}
            for each in found.incidents
        ),
    ]


def _named(metric: "Metric") -> dict[str, Any]:
    return {"metric": metric.compare_label, "unit": metric.unit}


def _part(part: "Part") -> dict[str, Any]:
    cells = {"kind": part.dimension.name, "name": part.name} | _named(part.metric)
    cells |= zip(("before", "after"), part.figures, strict=True)
    cells |= zip(("traffic_before", "traffic_after"), part.weights, strict=True)
    if part.shares:
        cells |= {"share": part.share, "rate_share": part.shares[0], "mix_share": part.shares[1]}
    return cells


def _figures(part: "Part") -> list[str]:
    return ["-" if each is None else part.metric.written(each) for each in part.figures]


def _show_changes(sides: "Sides", found: "Comparison") -> None:
    (before, after), (before_count, after_count) = sides.labels, found.session_counts
    print(
        inert(
            f"{sides.agent or 'All agents'}, {after} ({count(after_count, 'session')}) against "
            f"{before} ({before_count:,}): {found.verdict}"
        )
    )
    if found.more_sessions:
        print(f"It needs about {found.more_sessions:,} more sessions on each side.")
    print()
    rows = (
        (
            change.metric.compare_label,
            change.metric.written(change.before),
            change.metric.written(change.after),
            " to ".join(
                change.metric.written(n, "+") for n in (change.low, change.high) if n is not None
            ),
            change.verdict,
            f"{change.more_sessions:,}" if change.more_sessions else "",
        )
        for change in found.changes
    )
    names = ["", before, after, "change, likely from", "verdict", "more sessions"]
    print_rows(names, rows, Format.TABLE)


def _show_drivers(sides: "Sides", found: "Comparison") -> None:
    from stdm.troubleshoot.compare import verdict_of

    def cells(driver: "Driver") -> list[str]:
        part = driver.part
        name = wrapped(f"{part.dimension.name} {part.name}", 40)
        return [part.metric.compare_label, name, *_figures(part)]

    if found.drivers:
        print()
        rows = ([*cells(each), f"{each.part.share:.0%}", each.how] for each in found.drivers)
        print_rows(["", "driven by", *sides.labels, "of the change", "how"], rows, Format.TABLE)
    if found.unexplained:
        labels = "; ".join(each.compare_label for each in found.unexplained)
        print(f"\nNo one driver stands out for: {labels}.")
    if found.movers:
        print()
        rows = ([*cells(each), verdict_of(each)] for each in found.movers)
        print_rows(["", "also moved", *sides.labels, "verdict"], rows, Format.TABLE)


def _show_breakdown(sides: "Sides", change: "Change", parts: "list[Part]") -> None:
    def shares(part: "Part") -> list[str]:
        return [f"{each:z.0%}" for each in (part.share, *part.shares)] if part.shares else [""] * 3

    rows = (
        [
            wrapped(part.name or "(none)", 40),
            *_figures(part),
            "{:.1%} to {:.1%}".format(*part.weights),
            *shares(part),
        ]
        for part in parts
    )
    dimension = parts[0].dimension.name
    print(inert(f"\n{change.metric.compare_label} by {dimension} ({change.verdict})"))
    names = [dimension, *sides.labels, "traffic", "of the change", "by rate", "by mix"]
    print_rows(names, rows, Format.TABLE)


def _show_context(sides: "Sides", found: "Comparison") -> None:
    for is_after, label in enumerate(sides.labels if found.incidents else ()):
        own = [each for each in found.incidents if each.is_after == is_after]
        print(inert(f"\nIncidents in {label}:{'' if own else ' none'}"))
        for each in own:
            print(inert(f"  {each.id}  {minute(each.first_at)}  {each.agent}: {each.summary}"))
    for shift in found.mix_shifts:
        print(
            inert(
                f"\nWarning: the traffic differs. The {shift.dimension} {shift.name} went from "
                f"{shift.before:.0%} to {shift.after:.0%} of it, which can move these numbers."
            )
        )
