import pytest

from stdm.troubleshoot.session.model import Change
from stdm.troubleshoot.session.variables import changes, parse


@pytest.mark.parametrize(
    "text",
    ['{"a": "é"}', "{'a': 'é'}", "{&quot;a&quot;:&quot;é&quot;}", '"{\\"a\\": \\"é\\"}"'],
)
def test_variables_are_read_in_each_spelling(text):
    assert parse(text) == {"a": '"é"'}


@pytest.mark.parametrize("text", [None, "", "[1]", '{"cut": "sho', "[" * 100_000])
def test_an_unreadable_state_clears_nothing(text):
    assert changes({}, '{"a": 1}', text) == []


def test_a_difference_shows_what_was_set_changed_and_cleared():
    assert changes({}, '{"same": 1, "a": 1, "b": 2}', '{"same": 1, "a": "1", "c": ""}') == [
        Change("a", "1", '"1"'),
        Change("b", "2", None),
        Change("c", None, '""'),
    ]


def test_a_step_with_no_state_before_is_compared_with_earlier_steps():
    known = {"other": "0"}
    changes(known, "{}", '{"a": 1}')
    assert changes(known, None, '{"a": 2}') == [Change("a", "1", "2")]


def test_the_runtimes_own_variables_are_left_out():
    text = '{"AgentScriptInternal_next": 1, "__plan__": 1, "$System.Locale": 1, "Tier__c": 1}'
    assert parse(text) == {"Tier__c": "1"}
