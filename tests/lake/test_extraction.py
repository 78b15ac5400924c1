import html
import json

import pytest

from stdm.common import duck
from stdm.lake import extraction


@pytest.fixture(scope="module")
def call():
    with duck.connect() as con:
        extraction.install(con, "key")
        yield lambda expression, cell: con.execute(
            f"select {expression} from (select ?::varchar as cell)", [cell]
        ).fetchall()[0][0]


ECHO = {"input": {"message": "SECRET " * 900, "ok": True}, "message": "Can't read", "at": None}


@pytest.mark.parametrize(
    ("error", "kept"),
    [
        (json.dumps(ECHO), "Can't read"),
        (repr(ECHO), "Can't read"),
        (repr([ECHO]), "Can't read"),
        (json.dumps({"error": ECHO}), "Can't read"),
        (f"HTTP 400: {ECHO}", "HTTP 400: Can't read"),
        ('{"message":"Bad input","input":{"query":"SECRET', "Bad input"),
        ('{"error":{"code":503,"input":"SECRET"}}', "An error with no message: 503"),
        ('[{"message":"Jane is ill","errorCode":"INVALID_FIELD"}]', "INVALID_FIELD: <*> is <*>"),
        ('{"errors":[{"statusCode":"NOT_FOUND","message":"SECRET9"}]}', "NOT_FOUND: <*>"),
        ('{"errorCode":"JANE_DOE","message":"Locked"}', "<*>: Locked"),
        ('{"query":"SECRET"}', "Data with no error message"),
        ("No value for {name}", "No value for {name}"),
        ("None\n", "None"),
        ("\n", None),
        ("{'message': 'None', 'source': 'mgr.step.error'}", "None"),
        ('{"source" : "mgr.step.error", "message" : "None"}', "None"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_only_an_errors_own_words_are_kept(call, error, kept):
    assert call("safe_error(plain(cell))", error) == kept


@pytest.mark.parametrize(
    ("error", "lacks_input"),
    [
        ("REQUIRED_FIELD_MISSING: Email", True),
        ("Missing input orderId", True),
        ("Rule said 'Allergies is required'", True),
        ("The parcel is missing", False),
        ('{"message": "Locked", "input": {"note": "A refund is required"}}', False),
    ],
)
def test_a_missing_input_is_told_by_the_whole_message(call, error, lacks_input):
    assert call("error_lacks_input_of(cell)", error) is lacks_input
    if not error.startswith("{"):
        assert call("failure_lacks_input(cell)", json.dumps({"error": error})) is lacks_input


def test_a_status_keeps_only_known_words(call):
    statuses = ["success", "partial_failure", "lindqvist", None]
    kept = [call("safe_status(cell)", status) for status in statuses]
    assert kept == ["success", "partial_failure", "<*>", None]


FAILED = {
    "actionResponse": {
        "__action_execution_status__": "Error",
        "message": "Sorry, Dana",
        "errors": [{"statusCode": 400, "message": "No order for a@example.com"}],
    }
}


@pytest.mark.parametrize(
    "payload",
    [
        json.dumps(FAILED),
        json.dumps(FAILED, indent=2, separators=(",", " : ")),
        repr(FAILED),
        html.escape(json.dumps(FAILED)),
        json.dumps({"result": json.dumps(FAILED)}),
    ],
)
def test_a_failure_is_read_from_a_payload_however_it_is_written(call, payload):
    assert call("action_status(plain(cell))", payload) == "error"
    assert call("failure_message(plain(cell))", payload) == "No order for <*>"


@pytest.mark.parametrize(
    ("payload", "status"),
    [
        ('{"mgr.tool.status":"error","message":"Sorry, Dana"}', "error"),
        ('{ "historyEntryType" : "ACTION_ERROR_RESPONSE" }', "error"),
        ('{ "historyEntryType" : "ACTION_SUCCESS_RESPONSE", "error": "none" }', "success"),
        ('{"answer":"See ACTION_ERROR_RESPONSE in the manual"}', None),
        ('{"__action_execution_status__":null}', None),
    ],
)
def test_a_status_is_read_without_taking_other_text_for_an_error(call, payload, status):
    assert call("action_status(cell)", payload) == status
    assert call("failure_message(cell)", payload) is None


CHECKS = [
    {"name": "InstructionAdherence", "value": "LOW", "explanation": "Too high a refund"},
    {"name": "TaskResolution", "value": "PARTIALLY_RESOLVED", "explanation": "Half done"},
]
PROSE = (
    "InstructionAdherence: value=LOW, explanation=Too high a refund; "
    "TaskResolution: value=PARTIALLY_RESOLVED, explanation=Half done"
)


@pytest.mark.parametrize(
    "payload",
    [
        json.dumps(CHECKS, indent=2, separators=(",", " : ")),
        repr(CHECKS),
        json.dumps(CHECKS, sort_keys=True),
        json.dumps([dict(reversed(check.items())) for check in CHECKS]),
        html.escape(json.dumps(CHECKS)),
        json.dumps({"result": json.dumps(CHECKS, indent=2)}),
        json.dumps({"mgr.sensitive.step.result": PROSE}),
    ],
)
def test_verdicts_are_read_from_a_payload_however_it_is_written(call, payload):
    assert call("adherence_of(cell)", payload) == "low"
    assert call("task_resolution_of(cell)", payload) == "partially_resolved"


@pytest.mark.parametrize(
    "payload",
    [
        "InstructionAdherence: value=Dana Highsmith",
        '[{"name":"InstructionAdherence","value":null},{"name":"Tone","value":"HIGH"}]',
    ],
)
def test_a_verdict_is_a_known_word_of_the_named_check(call, payload):
    assert call("adherence_of(cell)", payload) is None


@pytest.mark.parametrize(
    ("payload", "verdict"),
    [
        ('{"mgr.sensitive.step.result":"category=GROUNDED, reason=Not UNGROUNDED"}', "grounded"),
        ('{"mgr.sensitive.step.result":"category=SMALL_TALK"}', "small_talk"),
        ("category=PARTIALLY_GROUNDED_SUGGESTION", "partially_grounded"),
        (repr({"llmResponse": "NOT_GROUNDED"}), "ungrounded"),
        (json.dumps({"llmResponse": json.dumps({"result": "UNGROUNDED"})}), "ungrounded"),
        ('{"llmResponse":"Your flight is GROUNDED"}', None),
    ],
)
def test_groundedness_has_one_vocabulary(call, payload, verdict):
    assert call("groundedness_of(cell)", payload) == verdict


@pytest.mark.parametrize(
    ("cell", "number"), [('"0.25"', 0.25), ("True", 1), ("false", 0), ("Dana was rude", None)]
)
def test_a_detectors_value_is_kept_only_as_a_number(call, cell, number):
    assert call("number_of(cell)", cell) == number
