"""Wall time and peak memory of a command, and the table that they go in."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean

import psutil


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float = 0


def mean(costs):
    costs = list(costs)
    return Cost(fmean(cost.seconds for cost in costs), max(cost.peak_mb for cost in costs))


def median(costs):
    costs = sorted(costs, key=lambda cost: cost.seconds)
    return costs[len(costs) // 2]


def python(*arguments, repeat=1):
    """The median of `repeat` runs of this interpreter."""
    return median(_once([sys.executable, *map(str, arguments)]) for _ in range(repeat))


def stdm(home, *arguments, repeat=1):
    at_home = () if "--help" in arguments else ("--home", home)
    return python("-m", "stdm", *arguments, *at_home, repeat=repeat)


def warm(*folders):
    """Otherwise the side that goes first would pay for reading the files from disk."""
    for path in (path for folder in folders for path in folder.iterdir()):
        with path.open("rb") as file:
            while file.read(1 << 24):
                pass


def timed(work):
    start = time.perf_counter()
    work()
    return Cost(time.perf_counter() - start)


def row(work, ours, yardstick, theirs, target=None):
    ratio = ours.seconds / theirs.seconds
    memory = f"{ours.peak_mb:,.0f} MB" if ours.peak_mb else ""
    cells = [work, f"{ours.seconds:.2f} s", memory, f"{yardstick}: {theirs.seconds:.2f} s"]
    print("|", " | ".join([*cells, f"{ratio:.2f}", str(target or "")]), "|", flush=True)


def _once(command):
    """Memory is that of the process and its children together, sampled ten times a second."""
    with tempfile.TemporaryFile() as errors:
        start, peak = time.perf_counter(), 0
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors)
        watched = psutil.Process(process.pid)
        for tick in range(sys.maxsize):
            if process.poll() is not None:
                break
            time.sleep(0.002 if tick < 1000 else 0.1)
            if tick % 50 == 49 or tick >= 1000:
                with suppress(psutil.Error):
                    family = [watched, *watched.children(recursive=True)]
                    peak = max(peak, sum(each.memory_info().rss for each in family))
        seconds = time.perf_counter() - start
        if process.returncode:
            errors.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{errors.read().decode()[-3000:]}")
    return Cost(seconds, peak / 1e6)
