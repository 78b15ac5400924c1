import csv
import io
import re
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, time, timedelta
from itertools import product

import pytest

from stdm.catalog import TABLES, Layer
from stdm.common import duck
from stdm.home import Home
from stdm.sample import NOT_SET, SMALL_RECIPE, generate
from tests.support import deliver, export, rows_by_table, shared, stdm

TODAY = datetime.combine(datetime.now(UTC), time.min, UTC)
WEEK_AGO = TODAY - timedelta(days=7)


def with_lake(home, tables, **options):
    """The views read only the lake, so an empty warehouse will do."""
    deliver(home, export(home.root.parent / "export", tables, **options))
    duck.connect(home.warehouse).close()
    return home


@pytest.fixture(scope="module")
def org():
    """Rows on both sides of a week ago, with the error and the step that the guide looks for."""
    recipe = replace(SMALL_RECIPE, end=WEEK_AGO + timedelta(days=1), days=2, releases=())
    tables = rows_by_table(generate(recipe))
    for at, step in enumerate(s for s in tables["steps"] if s["step_type"] == "ACTION_STEP"):
        step |= {"error": f"Order {at}: required field missing", "step_name": "OrderTracking"}
    return tables


@pytest.fixture(scope="module")
def org_home(org, tmp_path_factory):
    return with_lake(Home(tmp_path_factory.mktemp("org") / "home"), org)


@pytest.fixture(scope="module")
def session_id(org):
    """The session with most turns of those that have an error, a variable update and prompts."""
    owner = {turn["interaction_id"]: turn["session_id"] for turn in org["interactions"]}
    having = [
        {owner.get(step["interaction_id"]) for step in org["steps"] if step["step_type"] == kind}
        for kind in ("ACTION_STEP", "VARIABLE_UPDATE_STEP")
    ]
    fitting = set.intersection(*having, {row["session_id"].strip('"') for row in org["requests"]})
    return max(sorted(fitting), key=list(owner.values()).count)


def cells(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def seconds_crossed(row):
    return int(row["ended_at"].timestamp()) - int(row["started_at"].timestamp())


def worked_out(org, session_id):
    """Each query's rows, before any LIMIT."""
    own = {
        name: [row for row in org[name] if session_id in row["session_id"]]
        for name in ("sessions", "participants", "interactions", "requests")
    }
    owner = {turn["interaction_id"]: turn["session_id"] for turn in org["interactions"]}
    steps, messages = (
        [row for row in org[name] if owner.get(row["interaction_id"]) == session_id]
        for name in ("steps", "messages")
    )
    updates = [step for step in steps if step["step_type"] == "VARIABLE_UPDATE_STEP"]
    failed = [step for step in steps if step["error"] not in (None, "", NOT_SET)]
    planted = [step for step in org["steps"] if step["step_name"] == "OrderTracking"]
    recent = [step for step in planted if step["started_at"] >= WEEK_AGO]
    assert 0 < len(recent) < len(planted)
    errors = {}
    for step in recent:
        errors.setdefault(owner[step["interaction_id"]], []).append(step["error"])
    payloads = ("input", "output", "variables_before", "variables_after")
    return {
        1: cells(steps, "step_name", "step_type", *payloads, "error", "started_at"),
        2: cells(updates, "variables_before", "variables_after", "started_at"),
        3: cells(own["sessions"], "variables", "started_at", "ended_at", "end_type"),
        4: cells(failed, "step_name", "step_type", "input", "error", "started_at"),
        5: [
            (asked["prompt_template"], asked["prompt"], written["response"], asked["logged_at"])
            for asked, answer in product(own["requests"], org["responses"])
            if asked["request_id"] == answer["request_id"]
            for written in org["generations"]
            if answer["response_id"] == written["response_id"]
        ],
        6: [(session, len(texts), max(texts)) for session, texts in errors.items()],
        7: cells(messages, "message_type", "content", "sent_at"),
        8: [(owner[s["interaction_id"]], s["step_name"], s["started_at"]) for s in recent],
        9: [
            (s["interaction_id"], s["step_id"], s["step_name"], seconds_crossed(s))
            for s in org["steps"]
        ],
        10: [
            (t["interaction_id"], t["session_id"], seconds_crossed(t)) for t in org["interactions"]
        ],
        11: list(Counter(turn["session_id"] for turn in org["interactions"]).items()),
        12: cells(own["participants"], "session_id", "actor_id"),
        13: [
            tuple(row[c.name] for name, row in joined.items() for c in TABLES[name].columns)
            for session, turn, step, message, participant in product(
                own["sessions"], own["interactions"], steps, messages, own["participants"]
            )
            if step["interaction_id"] == turn["interaction_id"] == message["interaction_id"]
            for joined in [
                {"sessions": session, "interactions": turn, "steps": step}
                | {"messages": message, "participants": participant}
            ]
        ],
    }


def as_json(cell):
    return cell.replace(tzinfo=None).isoformat() if isinstance(cell, datetime) else cell or None


@pytest.fixture(scope="module")
def answers(org, session_id):
    return worked_out(org, session_id)


@pytest.mark.parametrize("number", range(1, 14))
def test_the_guides_query_runs_as_printed(org_home, session_id, answers, number):
    guide = shared("seeds/stdm-troubleshooting-guide.txt").read_text(encoding="utf-8")
    printed = re.findall(r"^SELECT\b.*?;$", guide, re.MULTILINE | re.DOTALL)[number - 1]
    query = printed.replace("<SESSION_ID>", session_id)
    result = stdm(org_home, "sql", query, "--format", "json").json()
    found = [tuple(map(as_json, row.values())) for row in result]
    expected = [tuple(map(as_json, row)) for row in answers[number]]
    limit = re.search(r"LIMIT (\d+)", query)
    assert len(found) == len(expected[: int(limit[1]) if limit else None]) > 0
    assert not Counter(found) - Counter(expected)
    if number in (9, 10):
        longest = sorted((row[-1] or 0 for row in expected), reverse=True)[: len(found)]
        assert [row[-1] or 0 for row in found] == longest


def test_every_name_of_every_table_has_its_rows_under_that_layers_columns(org, org_home):
    for table, layer in product(TABLES.values(), Layer):
        if name := table.name_in(layer):
            key = table[table.key].name_in(layer)
            out = stdm(org_home, "sql", f'select "{key}" from {name.upper()}', "--format", "csv")
            assert sorted(row[key] for row in csv.DictReader(io.StringIO(out.out))) == sorted(
                row[table.key] for row in org[table.name]
            )


def test_views_are_listed_but_not_stored_in_the_warehouse(org_home):
    listed = {row["name"] for row in stdm(org_home, "sql", "show tables", "--format=json").json()}
    assert {"ssot__AiAgentSession__dlm", "AiAgentSession__dll", "GenAiFeedback_std__dlm"} <= listed
    with duck.connect(org_home.warehouse, read_only=True) as con:
        assert duck.values(con, "show tables") == []


def test_a_view_has_the_last_version_no_trace_rows_and_null_for_a_missing_column(org, home):
    first, second = org["sessions"][:2]
    rows = [first, first | {"end_type": "Completed"}, second | {"data_source": "trace"}]
    with_lake(home, {"sessions": rows}, without=["channel"])
    query = "select id__c, sessionEndType__c, aiAgentChannelTypeId__c from AiAgentSession__dll"
    (row,) = stdm(home, "sql", query, "--format", "json").json()
    assert list(row.values()) == [first["session_id"], "Completed", None]


def test_a_query_on_the_marts_does_not_open_the_lake(built_home):
    (built_home.lake / "manifest.json").write_text("damaged")
    assert stdm(built_home, "sql", "select count(*) from fct_turns").status == 0
