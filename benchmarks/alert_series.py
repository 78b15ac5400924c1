"""Scores the detector on labelled hourly series, beside a z-score baseline.

    python -m benchmarks.alert_series FOLDER

FOLDER holds CSV files of time, value and label, from microsoft/cloud-monitoring-dataset.
"""

import csv
import itertools
import sys
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from unittest import mock

import numpy as np

from stdm.alerts.detection import bare, baseline, detect_series, detector, spans
from stdm.alerts.detection.series import DAY, HOUR, Flags, Floats, Ints, instant

# The bar, the least effect, and the calm hours that end an episode.
GRID = list(itertools.product((4, 4.5, 5, 5.5, 6, 7), (1.25, 1.5, 2), (3, 6, 12)))


@dataclass(frozen=True)
class Labelled:
    times: Ints
    values: Floats
    labels: Flags

    def score(self, flags: Flags) -> Ints:
        """Incidents caught, false alerts, and hours under alert."""
        caught = sum(flags[run].any() for run in _runs(self.labels))
        false = sum(not self.labels[run].any() for run in _runs(flags))
        return np.array([caught, false, flags.sum()])


def read(path: Path) -> Labelled:
    with path.open(newline="") as file:
        rows = {
            int(datetime.fromisoformat(time).replace(tzinfo=UTC).timestamp()): (value, label)
            for time, value, label in itertools.islice(csv.reader(file), 1, None)
            if value.strip()
        }
    values, labels = np.array([rows[time] for time in sorted(rows)], dtype=float).T
    return Labelled(np.array(sorted(rows)), values, labels > 0)


def z_score_flags(series: Labelled) -> Flags:
    """Each midnight, flag the last 2 days' points that are 3 deviations above the 14 days' mean."""
    times, values = series.times, series.values
    flags = np.zeros(len(times), dtype=bool)
    for midnight in range((times[0] // DAY + 1) * DAY, times[-1] + DAY + 1, DAY):
        first, recent, stop = times.searchsorted([midnight - days * DAY for days in (14, 2, 0)])
        for row in range(max(recent, first + 1), stop):
            window = values[first : row + 1]
            flags[row] |= values[row] > window.mean() + 3 * window.std(ddof=1)
    return flags


def detector_flags(series: Labelled) -> Flags:
    flags = np.zeros(len(series.times), dtype=bool)
    for first, last in detect_series(map(instant, series.times), series.values):
        flags |= (series.times >= first.timestamp()) & (series.times <= last.timestamp())
    return flags


def grid_scores(labelled: Labelled) -> Ints:
    """Under each setting of the grid. None of them changes a point's own score."""
    series = bare.bare_series(map(instant, labelled.times), labelled.values)
    scored, results = baseline.score_bare(series), []
    for bar, effect, hours in GRID:
        flags = np.zeros(len(labelled.times), dtype=bool)
        with (
            mock.patch.object(detector, "BAR", bar),
            mock.patch.object(baseline, "LEAST_EFFECT", effect),
            mock.patch.object(spans, "QUIET", hours * HOUR),
        ):
            for span in spans.join(bare.mark(series, *scored)):
                flags[span.rows] = True
        results.append(labelled.score(flags))
    return np.array(results)


def _runs(flags: Flags) -> list[slice]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2)]


def _margin(ours: Ints, z_scored: Ints, labelled_hours: Ints) -> Floats:
    """The least of three margins, each 0 where its target is just met."""
    caught, false, hours = np.moveaxis(ours, -1, 0)
    margins = (
        caught / z_scored[..., 0] - 1,
        1 - false / (z_scored[..., 1] / 2),
        1 - hours / (1.5 * labelled_hours),
    )
    return np.asarray(np.min(margins, axis=0))


def _show(name: str, scores: Ints) -> None:
    print("{:44} {:4} caught {:4} false {:5} hours".format(name, *scores.sum(axis=0)))


def main(folder: Path) -> None:
    paths = sorted(folder.glob("*.csv"))
    series = [read(path) for path in paths]
    labelled = np.array([each.score(each.labels) for each in series])
    z_scored = np.array([each.score(z_score_flags(each)) for each in series])
    ours = np.array([each.score(detector_flags(each)) for each in series])
    _show("labelled", labelled)
    _show("z-score baseline", z_scored)
    _show("defaults", ours)

    scores, hours = np.stack([grid_scores(each) for each in series], axis=1), labelled[:, 2]
    for (bar, effect, quiet), found in zip(GRID, scores, strict=True):
        if effect == baseline.LEAST_EFFECT:
            _show(f"  bar {bar}, quiet {quiet} h", found)

    families = np.array([path.stem.split("-")[0] for path in paths])
    for name, groups in (("series", np.arange(len(paths))), ("family", families)):
        held_out = np.zeros_like(ours)
        for group in set(groups):
            rest = groups != group
            margins = _margin(scores[:, rest].sum(1), z_scored[rest].sum(0), hours[rest].sum())
            held_out[~rest] = scores[margins.argmax(), ~rest]
        _show(f"each {name} held out of the tuning", held_out)

    draws = np.random.default_rng(0).integers(len(paths), size=(10_000, 20))
    met = _margin(ours[draws].sum(1), z_scored[draws].sum(1), hours[draws].sum(1)) >= 0
    print(f"The defaults meet all three targets in {met.mean():.0%} of resamples of 20 series.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
