from dataclasses import replace

from stdm.catalog import TABLES
from stdm.lake import extraction, upkeep
from stdm.lake.store import Lake
from tests.dealing import END
from tests.rows import step, turn
from tests.support import files_holding, lake_rows


def apply(home, operation, *arguments):
    with home.lock(), (lake := Lake.open(home)).connect() as con:
        operation(con, lake, *arguments)
        lake.commit()
        lake.sweep()


def test_compaction_keeps_the_order_in_which_versions_landed(home, give):
    for topic in "ACDB":
        give(interactions=[turn("a", "s", topic=topic)])
    apply(home, upkeep.compact)
    assert len(list(home.lake.rglob("*.parquet"))) == 1
    assert lake_rows(home, "interactions", "topic") == [{"topic": "B"}]


def test_old_text_goes_and_a_repeat_does_not_bring_it_back(home, give):
    rows = [step("old", "t", days_ago=31, input="old secret"), step("new", "t", 30, input="kept")]
    give(steps=rows)
    apply(home, upkeep.drop_old_text, END.date(), 30)
    give(steps=rows)
    assert not files_holding(home.root, "old secret")
    assert lake_rows(home, "steps", "step_id", "input", "input_bytes") == [
        {"step_id": "new", "input": "kept", "input_bytes": 4},
        {"step_id": "old", "input": None, "input_bytes": 10},
    ]


def test_a_new_extraction_reads_the_text_only_where_it_survives(home, give, monkeypatch):
    give(steps=[step("old", "t", days_ago=31, error="boom"), step("new", "t", error="boom")])
    apply(home, upkeep.drop_old_text, END.date(), 30)
    shouting = [
        replace(column, sql="upper(error)") if column.name == "error_message" else column
        for column in extraction.derived(TABLES["steps"])
    ]
    monkeypatch.setattr(extraction, "derived", lambda table: shouting)
    monkeypatch.setattr(extraction, "VERSION", extraction.VERSION + 1)
    apply(home, upkeep.extract_again)
    assert lake_rows(home, "steps", "step_id", "error_message") == [
        {"step_id": "new", "error_message": "BOOM"},
        {"step_id": "old", "error_message": "<*>"},
    ]
