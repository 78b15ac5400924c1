import re

from stdm.lake.manifest import Check, Delivery, Verdict
from stdm.quality import data_docs
from stdm.quality.org import ORG_RULES
from stdm.quality.rules import RULES
from tests.dealing import END
from tests.support import ROOT


def delivery(number, verdict, message=""):
    checks = [Check("filled_columns", "steps", verdict, "ssot__Name__c", 30, 40, message)]
    return Delivery(number=number, landed_at=END, sources=[], checks=checks)


def test_a_page_shows_the_finding_and_loads_nothing(home):
    home.create()
    blocked = delivery(7, Verdict.BLOCKED, "<script>$icon.csv: it is blank")
    page = data_docs.render(home, blocked).read_text(encoding="utf-8")
    for words in ("Findings", "No column has gone blank", "blocked: 30 of 40"):
        assert words in page
    assert "&lt;script&gt;&#36;icon.csv: it is blank" in page
    assert not re.search(r"<(script|link|img)|https?://", page)


def test_only_the_last_deliveries_have_a_page(home, monkeypatch):
    home.create()
    monkeypatch.setattr(data_docs, "KEPT_PAGES", 2)
    for number, verdict in enumerate(Verdict, 1):
        data_docs.render(home, delivery(number, verdict))
    pages = sorted(path.name for path in (home.root / "data-docs").iterdir())
    assert pages == ["delivery-3.html", "delivery-4.html"]


def test_the_manual_has_every_rule():
    manual = (ROOT / "docs" / "checks.md").read_text(encoding="utf-8")
    assert [rule.name for rule in (*RULES, *ORG_RULES) if f"`{rule.name}`" not in manual] == []
