import html
import json

import pytest

from stdm.common import duck
from stdm.lake import extraction


def call(expression, cell, key="key"):
    with duck.connect() as con:
        extraction.install(con, key)
        query = f"select {expression} from (select ?::varchar as cell)"
        return con.execute(query, [cell]).fetchall()[0][0]


def test_only_the_authors_variables_with_a_value_are_hashed():
    empty = {"a": "", "b": None, "c": [], "d": {}}
    runtime = {"AgentScriptInternal_next": 1, "__plan__": 1, "$System.now": 1}
    variables = json.dumps({"order": "A-1", "copy": "A-1", "done": False} | empty | runtime)
    hashes = call("variable_hashes(cell)", variables)
    assert list(hashes) == ["order", "copy", "done"]
    assert hashes["order"] == hashes["copy"] != hashes["done"]
    assert call("variable_hashes(cell)", html.escape(variables)) == hashes
    assert call("variable_hashes(cell)", variables, key="another home")["order"] != hashes["order"]


@pytest.mark.parametrize("cell", ["NOT_SET", "{cut short", "{'a': 1}", "[1]", None])
def test_variables_that_cannot_be_read_are_unknown_and_not_cleared(cell):
    assert call("variable_hashes(cell)", cell) is None


def test_an_inputs_hash_follows_its_values_and_not_their_order():
    one, same, other = (
        call("input_hash_of(cell)", json.dumps({"actionInput": arguments}))
        for arguments in ({"a": 1, "b": 2}, {"b": 2, "a": 1}, {"a": 1, "b": 3})
    )
    assert one == same != other
    assert call("input_hash_of(cell)", '{"mgr.tool.argument_keys":["a"]}') is None
    assert call("input_hash_of(cell)", '{"actionInput": cut short') is None


@pytest.mark.parametrize(
    ("payload", "expected"),
    [
        ('{"success" : false}', True),
        ("{'isSuccess': False}", True),
        (json.dumps({"result": '{"success":"false"}'}), True),
        ('{"success":true,"email_success":false}', False),
    ],
)
def test_a_failure_flag_is_read_however_it_is_written(payload, expected):
    assert call("denies_success(cell)", payload) is expected


def test_the_older_planners_tools_are_names_and_never_their_descriptions():
    tools = [{"function": {"description": "Finds it", "name": "Find"}}, {"note": "nameless"}]
    payload = json.dumps({"historyEntryType": "LLM_STEP", "tools": tools}, indent=2)
    assert call("planner_tools(cell, '$.tools[*]')", payload) == ["Find", None]
