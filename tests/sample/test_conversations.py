from collections import Counter
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from itertools import islice
from uuid import UUID

import pytest

from stdm.catalog import TABLES
from stdm.sample import NOT_SET, generate


def test_seed_decides_the_conversations(recipe, week):
    assert next(generate(recipe)) == week[0]
    assert next(generate(replace(recipe, seed=2))).plan.id != week[0].plan.id


def test_day_alone_equals_that_day_of_the_week(recipe, week):
    day = date(2026, 3, 8)
    alone = list(generate(recipe, day))

    within = [each for each in week if each.truth.session.started_at.date() == day]
    assert alone[1:] == within[1:] != []
    assert alone[0].rows.keys() - within[0].rows.keys() == {"tag_definitions", "tags"}


def test_prompt_size_changes_no_truth(recipe, week):
    wide = islice(generate(replace(recipe, prompt_bytes=12_000)), 50)

    assert [each.truth for each in wide] == [each.truth for each in week[:50]]


def test_later_export_continues_a_session_that_was_cut_short(recipe, week):
    whole = next(each for each in week if each.truth.session.turn_count > 3)
    mid_third_turn = whole.truth.turns[2].started_at + timedelta(milliseconds=1)

    earlier = generate(replace(recipe, end=mid_third_turn, days=1))
    [cut] = [each for each in earlier if each.plan.id == whole.plan.id]

    assert cut.truth.turns == whole.truth.turns[:2]
    assert not cut.truth.session.is_ended
    for name, rows in cut.rows.items():
        assert TABLES[name].is_lookup or rows == whole.rows[name][: len(rows)]


def test_sessions_come_in_start_order_within_the_days_asked_for(week_rows):
    starts = [row["started_at"] for row in week_rows["sessions"]]

    assert starts == sorted(starts)
    assert starts[0] >= datetime(2026, 3, 4, 17, tzinfo=UTC)
    assert len(starts) == pytest.approx(7 * 300, rel=0.07)


def test_no_time_is_after_the_end_or_finer_than_a_millisecond(recipe, week_rows):
    cells = (cell for rows in week_rows.values() for row in rows for cell in row.values())
    times = [cell for cell in cells if isinstance(cell, datetime)]

    assert max(times) <= recipe.end
    assert {time.microsecond % 1000 for time in times} == {0}


def test_weekends_and_nights_are_quiet(week_rows):
    days = Counter(f"{row['started_at']:%m-%d}" for row in week_rows["sessions"])
    hours = Counter(row["started_at"].hour for row in week_rows["sessions"])

    sunday, monday = days["03-08"], days["03-09"]
    assert monday > 1.5 * sunday
    assert hours[16] > 5 * hours[7]


def test_rows_have_the_catalogs_columns_and_unique_keys(week_rows):
    for name, rows in week_rows.items():
        table = TABLES[name]
        keys = [row[table.key] for row in rows if row[table.key] != NOT_SET]

        assert {tuple(row) for row in rows} == {tuple(column.name for column in table.columns)}
        assert len(keys) == len(set(keys))


def test_session_id_is_a_uuid7_made_just_before_the_start(week_rows):
    for row in week_rows["sessions"]:
        session_id = UUID(row["session_id"])
        made_at = (session_id.int >> 80) / 1000

        assert session_id.version == 7
        assert 0 < row["started_at"].timestamp() - made_at < 60
