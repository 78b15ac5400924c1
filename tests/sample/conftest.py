from collections import defaultdict
from datetime import UTC, datetime

import pytest

from stdm.sample import Recipe, generate


@pytest.fixture(scope="session")
def recipe():
    """A full week, which ends in the busiest hour so that some sessions are cut short."""
    end = datetime(2026, 3, 11, 17, tzinfo=UTC)
    return Recipe(300, 7, end, seed=1, prompt_bytes=200, with_audit=True)


@pytest.fixture(scope="session")
def week(recipe):
    return list(generate(recipe))


@pytest.fixture(scope="session")
def week_rows(week):
    tables = defaultdict(list)
    for conversation in week:
        for name, rows in conversation.rows.items():
            tables[name] += rows
    return dict(tables)
