"""Rewrites the committed sample: `python -m stdm.sample data/sample`."""

from argparse import ArgumentParser
from pathlib import Path

from stdm.sample import SMALL_RECIPE, generate, write

if __name__ == "__main__":
    parser = ArgumentParser(description="Write a small made-up export as CSV files.")
    parser.add_argument("folder", type=Path)
    write(generate(SMALL_RECIPE), parser.parse_args().folder)
