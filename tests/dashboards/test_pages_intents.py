"""The page of intents, and the way to it and on from it."""

from stdm.common import duck
from stdm.sample import SMALL_RECIPE, generate
from tests.dashboards.pages_support import links, listed, visitor, words

LIVE = [each for each in generate(SMALL_RECIPE) if not each.plan.is_test]


def test_the_topics_board_leads_to_examples_and_each_failure_rate_to_its_sessions(sample_home):
    client = visitor(sample_home)
    (address,) = {address for address, _ in links(client.get("/topics?period=all"), "/intents")}
    page = client.get(address)
    failed = [m for each in LIVE for m in each.truth.moments if m.is_escalated or m.is_abandoned]

    behind = [listed(client.get(to)) for to, _ in links(page, "metric=moment_failure_rate")]
    assert sorted(session for each in behind for session in each) == sorted(
        moment.session_id for moment in failed
    )
    assert len(behind) == len({moment.intent for moment in failed}) > 1
    assert "The user wrote:" in words(page)


def test_an_intents_name_stays_text_and_without_any_the_page_names_the_switch(built_home):
    def page_after(change):
        with duck.connect(built_home.warehouse) as con:
            con.execute(change)
        return visitor(built_home).get("/intents?period=all")

    page = page_after("update fct_moments set intent = '<i>Mine</i>'")
    assert "<i>Mine</i>" in words(page)
    assert "<i>Mine</i>" not in page.text
    page = page_after("delete from fct_moments")
    assert "turn on Agent Optimization" in words(page)
    assert links(page, "topic=Order_Status")
