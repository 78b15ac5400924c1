import html
from datetime import datetime

import pytest

from tests.sources.forms import HEADER, TIMES, as_csv, as_workbook, messages

at = datetime.fromisoformat

SPELLINGS = {
    "2026-06-17T02:25:33.251+0000": "2026-06-17 02:25:33.251",
    "2026-06-17T02:25:33.41+00:00": "2026-06-17 02:25:33.410",
    "2026-06-17T02:25:33.251Z": "2026-06-17 02:25:33.251",
    "2026-06-17T02:25:33Z": "2026-06-17 02:25:33",
    "2026-06-17 02:25:33.251 UTC": "2026-06-17 02:25:33.251",
    "2026-06-17 02:25:33.251": "2026-06-17 02:25:33.251",
    "2026-06-17 02:25:33.251 Z": "2026-06-17 02:25:33.251",
    "2026-06-17 02:25:33,251": "2026-06-17 02:25:33.251",
    " 2026-06-17T02:25:33.251000000Z ": "2026-06-17 02:25:33.251",
    "2026-06-16T23:25:33.251-03:00": "2026-06-17 02:25:33.251",
    "2026-06-16 19:25:33.251 -0700": "2026-06-17 02:25:33.251",
    "2026-06-17T07:55:33.251+0530": "2026-06-17 02:25:33.251",
    "2026-06-17 02:25:33 PM": "2026-06-17 14:25:33",
    "2026/6/17 12:25:33 AM": "2026-06-17 00:25:33",
    "2026-06-17T02:25Z": "2026-06-17 02:25:00",
    "1781663133251": "2026-06-17 02:25:33.251",
    "1781663133.251": "2026-06-17 02:25:33.251",
}
STEP_HEADER = ["Id__c", "AiAgentInteractionStepType__c", "Name__c", "ErrorMessageText__c"]


def timed(*times):
    return as_csv(messages(times=times))


def test_every_time_spelling_gives_utc(land_one):
    found = land_one(timed(*SPELLINGS))["sent_at"]
    assert dict(zip(SPELLINGS, found, strict=True)) == {k: at(v) for k, v in SPELLINGS.items()}


def test_what_is_not_a_time_is_set_aside(land_one):
    cells = ["soon", "2026-02-30T01:02:03Z", "2026-06-17", "25:33.3", "46190.1", "1.78166E+12"]
    landed = land_one(timed(*cells, "NOT_SET", "", "\\N"))
    assert landed["_bad_value"] == [*cells, None, None, None]
    assert landed["sent_at"] == [None] * 9


@pytest.mark.parametrize(
    ("cells", "settings", "first"),
    [
        (["6/7/2026 1:02:03 PM", "6/17/2026 1:02:03 PM"], "", "2026-06-07 13:02:03"),
        (["06.07.26 13:02:03", "17.07.26 13:02:03"], "", "2026-07-06 13:02:03"),
        (["06/07/2026 13:02:03"], 'date_order = "day-first"', "2026-07-06 13:02:03"),
        (["06/07/2026 13:02:03"], 'date_order = "month-first"', "2026-06-07 13:02:03"),
        (["6/17/2026 13:02"], "allow_minute_times = true", "2026-06-17 13:02:00"),
    ],
)
def test_file_or_setting_settles_a_date(land_one, cells, settings, first):
    assert land_one(timed(*cells), settings=settings)["sent_at"][0] == at(first)


@pytest.mark.parametrize(
    ("cells", "setting"),
    [
        (["06/07/2026 13:02:03"], "date_order"),
        (["17/06/2026 13:02:03", "06/17/2026 13:02:03"], "date_order"),
        (["6/17/2026 13:02"], "allow_minute_times"),
        (["2026-06-17 13:02"] * 4 + ["2026-06-17 13:02:03"] * 6, "allow_minute_times"),
    ],
)
def test_time_in_doubt_is_refused_with_its_setting(land_one, cells, setting):
    assert setting in land_one(timed(*cells)).refusal


def test_workbook_cut_to_minutes_is_refused(land_one):
    book = as_workbook(Rows=[HEADER, *messages(times=[at("2026-06-17 02:25")])])
    assert "allow_minute_times" in land_one(book, "book.xlsx").refusal


def test_clock_zone_moves_only_times_without_an_offset_of_their_own(land_one):
    content = timed("2026-06-16T23:25:33.251+0000", "2026-06-16T23:25:34.055-03:00")
    assert land_one(content, settings='clock_zone = "America/Sao_Paulo"')["sent_at"] == TIMES


def test_escaped_file_is_unescaped_once(land_one):
    texts = ['Say "A & B" <now>', "I typed &amp; and it's wrong"]
    assert land_one(as_csv(messages(list(map(html.escape, texts)))))["content"] == texts


@pytest.mark.parametrize("texts", [["R&amp;D"], ["&lt;b&gt;", "this & that"], ["&quot;", '"']])
def test_text_that_really_holds_an_entity_is_kept(land_one, texts):
    assert land_one(as_csv(messages(texts)))["content"] == texts


def test_escaped_label_is_unescaped_in_a_file_without_text(land_one):
    assert land_one("Id__c,AiAgentChannelType__c\ns1,E &amp; O\n")["channel"] == ["E & O"]


def test_keywords_are_read_in_any_letter_case(land_one):
    rows = [
        ["a", "action_step", "Get_Order", ""],
        ["b", " Session_End ", "closed_transferred", ""],
        ["c", "FUNCTIONSTEP", "not_set", ""],
        ["d", "Novel_Step", "Plan", ""],
    ]
    landed = land_one(as_csv(rows, STEP_HEADER))
    assert landed["step_type"] == ["ACTION_STEP", "SESSION_END", "FunctionStep", "Novel_Step"]
    assert landed["step_name"] == ["Get_Order", "CLOSED_TRANSFERRED", "NOT_SET", "Plan"]


def test_another_tools_null_is_no_error(land_one):
    cells = ["\\N", "NULL", "nan", " ", "not_set", " NOT_SET ", "Timed out"]
    rows = [[f"s{n}", "LLM_STEP", "Plan", cell] for n, cell in enumerate(cells)]
    assert land_one(as_csv(rows, STEP_HEADER))["error_message"] == [None] * 6 + ["Timed out"]
