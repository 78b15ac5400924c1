import json
import re
import shutil
import subprocess
import sys
from datetime import date, datetime, timedelta

import pytest

from stdm.common import duck
from stdm.lake import upkeep
from stdm.lake.store import Lake
from stdm.sample import NOT_SET, SMALL_RECIPE, generate
from stdm.sample.audit.rows import group_id
from stdm.troubleshoot.findings import ADVICE
from stdm.troubleshoot.session import markdown, page, records, terminal
from stdm.troubleshoot.session.model import Finding, Message, Step, Turn
from stdm.troubleshoot.session.reading import read
from tests.support import query, stdm

CONVERSATIONS = list(generate(SMALL_RECIPE))
FAILED = next(c for c in CONVERSATIONS if c.truth.session.error_count)


def shown(home, name, *options):
    return stdm(home, "session", name, "--format=json", *options).json()


def of_turns(session, part):
    return [each for turn in session["turns"] for each in turn[part]]


def change_marts(home, sql):
    with duck.connect(home.warehouse) as con:
        con.execute(sql)


@pytest.mark.parametrize("conversation", [FAILED, *CONVERSATIONS[1::6]])
def test_a_session_has_its_turns_messages_steps_and_tokens(sample_home, conversation):
    (session,) = shown(sample_home, conversation.plan.id)
    rows, truth = conversation.rows, conversation.truth
    turns = [turn for turn in session["turns"] if turn["turn_id"]]
    assert [(t["topic"], t["ttfr_ms"], len(t["steps"])) for t in turns] == [
        (t.topic, t.ttfr_ms, t.step_count) for t in truth.turns
    ]
    assert [(m["sender"], m["content"]) for m in of_turns(session, "messages")] == [
        ("user" if message.is_from_user else "agent", message.text)
        for turn in conversation.plan.turns
        for message in turn.messages
    ]
    assert len(of_turns(session, "steps")) == len(rows.get("steps", []))
    assert session["total_tokens"] == truth.session.total_tokens
    assert {p["actor_id"] for p in session["participants"]} == {
        p["actor_id"] for p in rows["participants"]
    }
    text = rows["sessions"][0]["variables"]
    starting = {each["name"]: json.loads(each["value"]) for each in session["variables"]}
    assert starting == ({} if text == NOT_SET else json.loads(text))


def test_each_turn_has_its_comments_and_the_scores_of_the_moment_that_it_begins(sample_home):
    commented = [c for c in CONVERSATIONS if "feedback_details" in c.rows and c.truth.moments]
    assert commented
    for conversation in commented:
        (session,) = shown(sample_home, conversation.plan.id)
        rows, truth = conversation.rows, conversation.truth
        groups = {row["feedback_id"]: row["group_id"] for row in rows["feedback"]}
        turns = {group_id(turn): turn.id for turn in conversation.plan.turns}
        assert sorted((t["turn_id"], c) for t in session["turns"] for c in t["comments"]) == sorted(
            (turns[groups[row["feedback_id"]]], row["comment"]) for row in rows["feedback_details"]
        )
        assert [
            (datetime.fromisoformat(turn["started_at"]), score["label"])
            for turn in session["turns"]
            for score in turn["scores"]
            if score["scorer"] == "intent"
        ] == [(each.started_at.replace(tzinfo=None), each.intent) for each in truth.moments]
        reasons = {row["association_id"]: row["reason"] for row in rows["tag_associations"]}
        assert {(s["scorer"], s["score"], s["label"], s["reason"]) for s in session["scores"]} == {
            (s.scorer, s.score, s.label, reasons[s.score_id])
            for s in truth.scores
            if not s.moment_id
        }


@pytest.mark.parametrize("output", ["table", "markdown", "csv", "html"])
def test_every_format_has_comments_and_reasons_unless_redacted(sample_home, tmp_path, output):
    commented = next(c for c in CONVERSATIONS if "feedback_details" in c.rows and c.truth.moments)
    path = tmp_path / "page.html"
    where = ["--html", path] if output == "html" else ["--format", output]
    for options in ([], ["--redact"]):
        text = stdm(sample_home, "session", commented.plan.id, *where, *options).out
        text = text or path.read_text(encoding="utf-8")
        assert commented.truth.session.intent in text
        assert ["That was no help" in text, "Judged from" in text] == [not options] * 2


def test_an_error_comes_with_its_input_and_variables_as_differences(sample_home):
    steps = {s["step_id"]: s for s in of_turns(shown(sample_home, FAILED.plan.id)[0], "steps")}
    inputs = {row["step_id"]: row["input"].replace("&quot;", '"') for row in FAILED.rows["steps"]}
    values = {}
    for planned in (step for turn in FAILED.plan.turns for step in turn.steps):
        step = steps[planned.id]
        assert step["is_error"] == bool(planned.failure)
        if planned.failure:
            assert step["input"] == inputs[planned.id]
        new = {k: json.dumps(v) for k, v in (planned.sets or {}).items()}
        assert step["changes"] == [
            {"name": name, "before": values.get(name), "after": value}
            for name, value in new.items()
            if values.get(name) != value
        ]
        values |= new
    assert values


def test_prompts_are_shown_only_when_asked_for(sample_home):
    calls = of_turns(shown(sample_home, FAILED.plan.id, "--prompts")[0], "calls")
    assert {c["prompt"] for c in calls} == {row["prompt"] for row in FAILED.rows["requests"]}
    responses = {row["response"] for row in FAILED.rows["generations"]}
    assert {c["response"] or NOT_SET for c in calls} == responses | {NOT_SET}
    (plain,) = shown(sample_home, FAILED.plan.id)
    assert not any(call["prompt"] or call["response"] for call in of_turns(plain, "calls"))
    assert not any(s["input"] for s in of_turns(plain, "steps") if s["step_type"] == "LLM_STEP")


def test_a_unique_prefix_names_its_session(sample_home):
    assert shown(sample_home, FAILED.plan.id[:13].upper())[0]["session_id"] == FAILED.plan.id


@pytest.mark.parametrize(("name", "cause"), [("01", "several"), ("x'%", "No "), (" ", "empty")])
def test_an_id_that_names_no_one_session_is_a_wrong_call(sample_home, name, cause):
    result = stdm(sample_home, "session", name)
    assert (result.status, result.out) == (2, "")
    assert cause in result.err


def test_a_messaging_session_shows_all_of_its_sessions_in_order(built_home):
    ids = (CONVERSATIONS[2].plan.id, CONVERSATIONS[5].plan.id)
    linked = "messaging_session_id = '0Mw000000000001AAA'"
    change_marts(built_home, f"update fct_sessions set {linked} where session_id in {ids}")
    assert tuple(each["session_id"] for each in shown(built_home, "0Mw000000000001")) == ids


def test_a_traces_undated_steps_are_in_the_order_of_their_ids(built_home):
    change_marts(built_home, "update fct_sessions set source = 'trace'")
    change_marts(built_home, "update fct_steps set started_at = null where step_type = 'LLM_STEP'")
    for turn in shown(built_home, FAILED.plan.id)[0]["turns"]:
        ids = [step["step_id"] for step in turn["steps"]]
        assert ids == sorted(ids)
    timeline = stdm(built_home, "session", FAILED.plan.id).out
    assert timeline.count("\n  llm ") == sum(
        row["step_type"] == "LLM_STEP" for row in FAILED.rows["steps"]
    )


def test_other_days_of_the_lake_are_not_read(built_home):
    whole = shown(built_home, FAILED.plan.id, "--prompts")
    for day in built_home.lake.glob("*/2026-10-07"):
        shutil.rmtree(day)
    assert shown(built_home, FAILED.plan.id, "--prompts") == whole


def test_dropped_text_is_reported_and_the_numbers_stay(built_home):
    assert "keep_text_days" not in stdm(built_home, "session", FAILED.plan.id).out
    with built_home.lock(), (lake := Lake.open(built_home)).connect() as con:
        upkeep.drop_old_text(con, lake, date(2026, 10, 7), keep_days=1)
        lake.commit()
    timeline = stdm(built_home, "session", FAILED.plan.id).out
    assert "keep_text_days" in timeline
    assert f"{FAILED.truth.session.total_tokens:,} tokens" in timeline
    assert "up to 2026-10-05" in stdm(built_home, "sessions", "--text", "order").err


def test_a_bar_starts_and_ends_with_its_step(sample_home):
    start = datetime.fromisoformat("2026-10-05")
    step = Step("s", "ACTION_STEP", "Pay", start + timedelta(seconds=1), 2000, False, *[None] * 3)
    (session,) = read(sample_home, FAILED.plan.id)
    session.turns = [Turn("t", 1, started_at=start, duration_ms=4000, steps=[step])]
    # At this width the bars have 40 cells, so a second has 10.
    assert terminal.render(session, 99).endswith(f"2.0 s {' ' * 10}\x1b[35m{'█' * 20}\x1b[0m")


def test_the_first_reply_is_marked_where_the_wait_ends_and_a_long_wait_is_named(sample_home):
    (session,) = read(sample_home, FAILED.plan.id)
    start = session.started_at
    quick = Step("quick", "LLM_STEP", "Think", start, 1000, False, None, None, None)
    slow = Step("slow", "ACTION_STEP", "Fetch", start, 110_000, False, None, None, None)
    streamed = Message("agent", start + timedelta(seconds=160), "Here it is.")
    timing = {"started_at": start, "duration_ms": 160_000, "asked_at": start, "ttfr_ms": 120_000}
    session.turns = [Turn("t", 1, **timing, steps=[quick, slow], messages=[streamed])]
    html = page.body([session])
    assert set(re.findall(r'<line x1="([^"]+)"', html)) == {"75.00%"}
    assert re.search(r'id="step-slow">\s*<span class="anchor" id="slowest"', html)
    assert all("waited 2 min 0 s" in text for text in (html, terminal.render(session, 80)))


def test_findings_of_a_turn_and_of_the_session_are_shown_with_their_advice(sample_home):
    (session,) = read(sample_home, FAILED.plan.id)
    session.findings = [Finding("first_fault", "9 turns", "Shorten it.")]
    session.turns[1].findings = [Finding("second_fault", None, "Fix it.")]
    for text in (terminal.render(session, 80), markdown.render(session), page.render([session])):
        places = [text.index(each) for each in ("first_fault: 9 turns", "Shorten it.", "Fix it.")]
        assert places == sorted(places)
    assert {"first_fault", "second_fault"} <= {e.get("name") for e in records.events([session])}


@pytest.mark.parametrize(
    "arguments",
    [
        ["session", FAILED.plan.id, "--prompts", "--html", "page.html"],
        ["sessions", "--text", "order", "--since", "2026-10-06"],
        ["sql", "from ssot__AiAgentSession__dlm"],
    ],
)
def test_troubleshooting_imports_nothing_heavy(sample_home, tmp_path, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "stdm", *arguments]
    done = subprocess.run(
        [*command, "--home", sample_home.root], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert not imported & {"dagster", "dbt", "great_expectations", "pandas"}


def test_a_session_shows_the_findings_of_the_marts(sample_home):
    (found,) = query(
        sample_home, "select session_id, finding from fct_findings order by all limit 1"
    )
    shown = stdm(sample_home, "session", found["session_id"], "--format", "json").out
    assert ADVICE[found["finding"]] in json.dumps(json.loads(shown), ensure_ascii=False)
