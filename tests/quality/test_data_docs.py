import re
from datetime import timedelta

import pytest

from stdm.cli import deliveries
from stdm.common.errors import DataRefusedError
from stdm.lake.manifest import Verdict
from stdm.quality import data_docs, expectations
from stdm.quality.rules import ORG_RULES, RULES, Measure
from tests.dealing import END
from tests.rows import turn
from tests.support import ROOT, deliver, export, files_holding, stdm

BACKWARDS = {"started_at": END - timedelta(hours=1), "ended_at": END - timedelta(hours=2)}


def turns(backwards=0):
    """40 turns. More than 10 that end before they start are held."""
    return [turn(f"t{n}", "s") | (BACKWARDS if n < backwards else {}) for n in range(40)]


def page(home, name):
    name = f"delivery-{name}" if isinstance(name, int) else name
    return (home.data_docs / f"{name}.html").read_text(encoding="utf-8")


def heading(home, number):
    """The page's heading, which the index must repeat."""
    words = re.search(r"<h1.*?>(.*)</h1>", page(home, number))[1]
    assert f">Delivery {number}</a><td><b>{words}</b>" in page(home, "index")
    return words


@pytest.fixture
def held(home, give):
    with pytest.raises(DataRefusedError):
        give(interactions=turns(backwards=30))
    return home


def test_each_rule_is_judged_by_an_expectation_of_its_name():
    rules = (*RULES, *ORG_RULES)
    measures = [Measure(rule, "steps", None, 100 * (rule is RULES[0]), 100, "") for rule in rules]
    _, results = expectations.judge(measures)
    assert {result.expectation_config.type: result.success for result in results} == {
        f"expect_{rule.name}": rule is not RULES[0] for rule in rules
    }


def test_an_admitted_page_gives_its_warnings_and_days(home, give):
    give(interactions=[turn("a", "s", days_ago=3), turn("b", "s", days_ago=1)])
    give(interactions=turns(backwards=2))
    assert [heading(home, n) for n in (1, 2)] == ["Admitted", "Admitted with 1 warning"]
    assert "(UTC):</b> 2026-10-05, 2026-10-07<" in page(home, 1)
    assert "is before the start in 2 of 40 rows" in page(home, 2)


def test_a_check_that_did_not_run_is_not_shown_as_passed(home, give):
    (judged,) = give(interactions=turns())
    rest, results = page(home, 1).split("Results from Great Expectations")
    assert "end_after_start" in results
    for rule in ("dlo_rows_in_dmo", "errors_reported", "parents_found"):
        assert rule in rest
        assert rule not in results
        assert not [c for c in judged.checks if (c.rule, c.verdict) == (rule, Verdict.PASSED)]


def test_a_held_page_gives_the_next_step_until_it_is_discarded(held):
    assert heading(held, 1) == "Held, not in the marts"
    assert "stdm deliveries accept 1" in page(held, 1)
    assert stdm(held, "deliveries", "discard", "1").status == 0
    assert heading(held, 1) == "Discarded, not in the marts"
    assert "stdm deliveries accept" not in page(held, 1)


def test_a_page_follows_its_delivery_when_accepted(held, monkeypatch):
    monkeypatch.setattr(deliveries, "execute", lambda home, request: deliver(home))
    assert stdm(held, "deliveries", "accept", "1").status == 0
    assert heading(held, 1) == "Accepted despite 1 failed check"


def test_a_page_follows_its_delivery_when_replaced(held, give):
    give(interactions=turns())
    assert [heading(held, n) for n in (1, 2)] == ["Replaced by a later delivery", "Admitted"]


def test_a_table_held_alone_has_results_of_its_own(home, give):
    request = {"request_id": "r", "session_id": "no_session", "logged_at": "soon"}
    give(interactions=turns(), requests=[request])
    assert [heading(home, n) for n in (1, 2)] == ["Admitted", "Held, not in the marts"]
    assert ['<div class="blocked">' in page(home, n) for n in (1, 2)] == [False, True]


def test_a_files_name_stays_text_and_a_page_loads_nothing(home, tmp_path):
    (file,) = export(tmp_path / "in", {"interactions": turns(backwards=2)}).iterdir()
    deliver(home, file.rename(file.with_name("R&D $icon {{d}} 'a'.csv")))
    assert "R&amp;D $icon {{d}} &#39;a&#39;.csv: " in page(home, 1)
    assert not re.search(r"<(script|link|img)|https?://", page(home, 1) + page(home, "index"))


def test_a_page_that_forget_deleted_does_not_come_back(home, tmp_path):
    deliver(home, export(tmp_path / "Lovelace", {"interactions": turns(backwards=2)}))
    assert "Lovelace" in page(home, 1)
    stdm(home, "forget", "--match", "Lovelace", "--yes")
    deliver(home)
    assert files_holding(home.data_docs, "Lovelace") == []
    assert "delivery-1.html" not in page(home, "index")


def test_only_the_newest_and_the_held_deliveries_have_a_page(held, give, monkeypatch):
    monkeypatch.setattr(data_docs, "KEPT_PAGES", 1)
    for name in "ab":
        give(interactions=[turn(name, "s")])
    pages = {path.name for path in held.data_docs.rglob("*.html")}
    assert pages == {"index.html", "delivery-1.html", "delivery-3.html"}


@pytest.mark.parametrize(
    ("settings", "advice"),
    [("", "in Data 360 > Data Lake Objects"), ('[org]\nsf_alias = "prod"', "with `stdm doctor`")],
)
def test_only_a_home_with_an_org_is_sent_to_doctor(home, give, settings, advice):
    home.create()
    home.settings_file.write_text(settings)
    (judged,) = give(interactions=turns(backwards=2))
    (warning,) = judged.messages(Verdict.WARNED)
    assert warning.endswith(f"mapping {advice}.")


def test_the_manual_has_every_rule():
    manual = (ROOT / "docs" / "checks.md").read_text(encoding="utf-8")
    assert [rule.name for rule in (*RULES, *ORG_RULES) if f"`{rule.name}`" not in manual] == []
