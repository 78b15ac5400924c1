import argparse
import tempfile
from pathlib import Path

from benchmarks.speed.cases import CASES, Bench

parser = argparse.ArgumentParser(prog="python -m benchmarks.speed")
parser.add_argument("cases", nargs="*", help=f"any of {', '.join(CASES)}; with none, all")
parser.add_argument("--scale", type=float, default=1, help="a factor on the sessions of a day")
parser.add_argument("--data", type=Path, help="keep the exports here, to use them again")
arguments = parser.parse_args()
if unknown := set(arguments.cases) - set(CASES):
    parser.error(f"no such case: {', '.join(unknown)}")

print("| Work | stdm | Peak memory | Yardstick | Ratio | Target |\n|---|---|---|---|---|---|")
with tempfile.TemporaryDirectory() as work:
    bench = Bench(arguments.data or Path(work), Path(work), arguments.scale)
    for name in arguments.cases or CASES:
        CASES[name](bench)
