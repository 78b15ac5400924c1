"""Dealing an org's rows into deliveries as badly as real ones come."""

import itertools
import random
import shutil
from collections import Counter
from dataclasses import astuple, dataclass, field, fields
from datetime import UTC, datetime, timedelta

from stdm.catalog import TABLES, Kind, Layer
from stdm.sample import NOT_SET, Recipe, generate, write_table
from stdm.sample.truth import MomentTruth, RetrievalTruth, ScoreTruth
from tests.support import export, query, rows_by_table

END = datetime(2026, 10, 8, tzinfo=UTC)


OPTIONAL_FACTS = {"moments": MomentTruth, "scores": ScoreTruth, "retrievals": RetrievalTruth}


def small_recipe(seed, sessions_per_day=15, days=8):
    return Recipe(sessions_per_day, days, END, seed=seed, prompt_bytes=200, with_audit=True)


def small_org(seed, sessions_per_day=15, days=8):
    return rows_by_table(generate(small_recipe(seed, sessions_per_day, days)))


def naive(truth):
    return tuple(v.replace(tzinfo=None) if isinstance(v, datetime) else v for v in astuple(truth))


def columns(kind):
    return ", ".join(each.name for each in fields(kind))


def stored(home, name):
    found = query(home, f"select {columns(OPTIONAL_FACTS[name])} from fct_{name}")
    return Counter(tuple(row.values()) for row in found)


def true_rows(conversations, name):
    rows = Counter(naive(row) for each in conversations for row in getattr(each.truth, name))
    assert rows
    return rows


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


@dataclass
class Ledger:
    """What the lake must hold after each delivery, kept by the rules as the docs state them."""

    rows: dict = field(default_factory=dict)
    """The latest cells of each row, by table and key."""
    held: list = field(default_factory=list)
    """The exports that are refused, and have not come sound."""

    def expected(self, name, columns):
        rows = (row for (table, _), row in sorted(self.rows.items()) if table == name)
        return [{column: _as_stored(row.get(column)) for column in columns} for row in rows]


def _as_stored(cell):
    return cell.replace(tzinfo=None) if isinstance(cell, datetime) else cell or None


CORRECTED = {"interactions": ("topic", "ended_at"), "steps": ("step_name", "error", "ended_at")}
"""The columns that `deal_badly` corrects."""


def deal_badly(org, folder, seed, count):
    """Yields the folder of each delivery, whether it is refused, and the ledger after it.

    Among new rows come corrections, old exports again in any form, and broken exports of either
    new rows or corrections. Each broken one comes sound some time later.
    """
    dice, ledger, admitted = random.Random(seed), Ledger(), []
    unsent = [(name, row) for name in CORRECTED for row in org[name]]
    unsent = [(name, row) for name, row in unsent if row[TABLES[name].key] not in (None, NOT_SET)]
    dice.shuffle(unsent)
    moves = ["new", "correction", *dice.choices(["new", "correction", "repeat", "fix"], k=count)]
    moves.insert(dice.randrange(2, len(moves)), "repeat")
    for number in itertools.count():
        if not moves and not ledger.held:
            return
        move = moves.pop(0) if moves else "fix"
        # A daily export has the same name each day.
        place = folder / dice.choice(["daily", f"export-{number}"])
        shutil.rmtree(place, ignore_errors=True)
        if move == "repeat":
            place = folder / f"old-{number}"
            _write(place, dice.choice(admitted), dice, is_narrow=dice.random() < 0.5)
            yield place, False, ledger
            continue
        if move == "fix" and ledger.held:
            hand = ledger.held.pop(dice.randrange(len(ledger.held)))
        else:
            hand = _corrections(ledger, dice, number) if move == "correction" else []
            hand = hand or [unsent.pop() for _ in range(8)]
            if number > 1 and dice.random() < 0.5 and any(name == "steps" for name, _ in hand):
                ledger.held.append(hand)
                _write_broken(place, hand, dice)
                yield place, True, ledger
                continue
        _write(place, hand, dice)
        admitted.append(hand)
        ledger.rows |= {_key(name, row): row for name, row in hand}
        yield place, False, ledger


def _key(name, row):
    return name, row[TABLES[name].key]


def _corrections(ledger, dice, number):
    """New values for some rows that have no correction waiting."""
    waiting = {_key(name, row) for hand in ledger.held for name, row in hand}
    free = sorted(ledger.rows.keys() - waiting)
    hand = []
    for name, key in dice.sample(free, min(6, len(free))):
        row, column = ledger.rows[name, key], dice.choice(CORRECTED[name])
        later = row["started_at"] + timedelta(minutes=number, milliseconds=1)
        hand.append((name, row | {column: later if column == "ended_at" else f"Fixed_{number}"}))
    return hand


def _write(folder, hand, dice, is_narrow=False):
    folder.mkdir(parents=True)
    for name, rows in _by_table(hand).items():
        path = folder / f"{name}.{dice.choice(['csv', 'csv', 'jsonl', 'parquet'])}"
        write_table(TABLES[name], rows, path, without=["span_id", "attributes"] * is_narrow)


def _write_broken(folder, hand, dice):
    tables = _by_table(hand)
    steps, path = tables.pop("steps"), folder / "steps.csv"
    export(folder, tables)
    # Without a corrected cell, the file could not be told from the export that it corrects.
    if dice.random() < 0.5:
        write_table(TABLES["steps"], steps, path, without=["step_type"])
    else:
        path.write_bytes(write_table(TABLES["steps"], steps, path).read_bytes() + b'cut,"sho')


def _by_table(hand):
    return {name: [row for table, row in hand if table == name] for name, _ in hand}
