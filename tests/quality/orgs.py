"""A healthy org's last two days, ways to break its mapping, and what the guard made of it."""

from datetime import timedelta
from functools import cache

from stdm.catalog import TABLES
from stdm.lake.manifest import Verdict
from stdm.sample import Incident, Recipe, generate
from tests.dealing import END
from tests.support import rows_by_table

_OUTAGE = Incident("Service_Agent", "Look_Up_Order", END - timedelta(days=2), END, failure_rate=0.9)


@cache
def day(days_ago):
    """Shared between tests, so change only copies of its rows."""
    recipe = Recipe(80, 1, END - timedelta(days=days_ago), prompt_bytes=100, incidents=(_OUTAGE,))
    tables = rows_by_table(generate(recipe))
    return {name: rows for name, rows in tables.items() if TABLES[name].is_core}


def filled(**cells):
    return lambda row: row | cells


def swapped(one, other):
    return lambda row: row | {one: row[other], other: row[one]}


def changed(column, change):
    return lambda row: row | {column: row[column] and change(row[column])}


def findings(judged):
    checks = (check for delivery in judged for check in delivery.checks)
    told = (Verdict.WARNED, Verdict.BLOCKED)
    return [
        (check.rule, check.verdict, check.odd_rows) for check in checks if check.verdict in told
    ]
