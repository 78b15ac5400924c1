"""Dealing an org's rows into deliveries as badly as real ones come."""

import random
from datetime import UTC, datetime

from stdm.catalog import TABLES, Kind, Layer
from stdm.sample import NOT_SET, Recipe, generate
from tests.support import export, rows_by_table

END = datetime(2026, 10, 8, tzinfo=UTC)


def small_org(seed, sessions_per_day=15, days=8):
    recipe = Recipe(sessions_per_day, days, END, seed=seed, prompt_bytes=200, with_audit=True)
    return rows_by_table(generate(recipe))


def deal(org, folder, seed, count):
    """Each row comes in a random delivery; some come again in another, whole or with gaps.

    The audit tables come under their standard names, where `export` alone gives the legacy ones.
    """
    dice = random.Random(seed)
    hands = [{name: [] for name in org} for _ in range(count)]
    for name, rows in org.items():
        table = TABLES[name]
        for row in rows:
            is_keyless = row.get(table.key) in (None, NOT_SET)
            # Keyless twins are told apart by their place in one file, so they travel together.
            twins = random.Random(f"{seed}{[row.get(column) for column in table.identity]}")
            first, second = (twins if is_keyless else dice).sample(hands, 2)
            first[name].append(row)
            if not is_keyless and dice.random() < 0.3:
                second[name].append(row if dice.random() < 0.5 else _with_gaps(table, row, dice))
    return [
        export(folder / f"delivery-{n}", hand, layer=Layer.STANDARD) for n, hand in enumerate(hands)
    ]


def _with_gaps(table, row, dice):
    blanked = dice.sample([column for column in table.columns if column.name != table.key], 4)
    return row | {
        column.name: None if column.kind in (Kind.TIME, Kind.NUMBER) else NOT_SET
        for column in blanked
    }
