"""Great Expectations' Data Docs: a page for each delivery, drawn from its stored checks."""

import html
from functools import cache
from pathlib import Path
from typing import Any

from stdm.catalog import TABLES
from stdm.common import atomic
from stdm.common.wording import minute
from stdm.home import Home
from stdm.lake.manifest import Check, Delivery, Verdict
from stdm.quality import expectations
from stdm.quality.org import ORG_RULES
from stdm.quality.rules import RULES

KEPT_PAGES = 30

_TEMPLATE = Path(__file__).with_name("data_docs.j2")
_DESCRIPTIONS = {rule.name: rule.description for rule in (*RULES, *ORG_RULES)}
_FINDINGS = "Findings"
_GRAVEST_FIRST = (Verdict.BLOCKED, Verdict.WARNED, Verdict.NOT_CHECKED, Verdict.PASSED)


def render(home: Home, delivery: Delivery) -> Path:
    """Write the page of any judged delivery. The pages that were written longest ago make room."""
    expectations.load()
    from great_expectations.render.renderer import ValidationResultsPageRenderer

    document = ValidationResultsPageRenderer().render(_validation(delivery))
    document.sections.sort(key=lambda section: section.section_name not in ("Overview", _FINDINGS))
    title = f"Delivery {delivery.number}, landed {minute(delivery.landed_at)}"
    page = home.data_docs / f"delivery-{delivery.number}.html"
    page.parent.mkdir(exist_ok=True)
    atomic.write(page, _view().render(document, template=_TEMPLATE.name, title=title).encode())

    others = [path for path in page.parent.glob("delivery-*.html") if path != page]
    for old in sorted(others, key=lambda path: -path.stat().st_mtime_ns)[KEPT_PAGES - 1 :]:
        old.unlink(missing_ok=True)
    return page


@cache
def _view() -> Any:
    from great_expectations.render.view import DefaultJinjaPageView

    return DefaultJinjaPageView(custom_views_directory=str(_TEMPLATE.parent))


def _validation(delivery: Delivery) -> Any:
    from great_expectations.core import ExpectationSuiteValidationResult

    checks = sorted(delivery.checks, key=lambda check: _GRAVEST_FIRST.index(check.verdict))
    made = [check for check in checks if check.verdict is not Verdict.NOT_CHECKED]
    passed = sum(check.verdict is Verdict.PASSED for check in made)
    return ExpectationSuiteValidationResult(
        success=passed == len(made),
        results=[_result(check) for check in checks],
        suite_name="guard",
        statistics={
            "evaluated_expectations": len(made),
            "successful_expectations": passed,
            "unsuccessful_expectations": len(made) - passed,
            "success_percent": 100 * passed / len(made) if made else None,
        },
        meta={
            "run_id": delivery.landed_at.isoformat(),
            "batch_spec": {"data_asset_name": f"delivery {delivery.number}"},
        },
    )


def _result(check: Check) -> Any:
    from great_expectations.core import ExpectationValidationResult
    from great_expectations.expectations.expectation_configuration import ExpectationConfiguration

    table = TABLES.get(check.table or "")
    has_failed = check.verdict in (Verdict.BLOCKED, Verdict.WARNED)
    section = _FINDINGS if has_failed else table.label if table else "Whole delivery"
    words = f"{check.rule}: {_DESCRIPTIONS.get(check.rule, '')}\n{check.message}".strip()
    counts = f": {check.odd_rows:,} of {check.rows:,}" if check.odd_rows else ""
    return ExpectationValidationResult(
        success=check.verdict is Verdict.PASSED,
        expectation_config=ExpectationConfiguration(
            type="expect_column_values_to_be_between",
            kwargs={"column": section, "max_value": 0},
            # The renderer takes a description for markup, and a file's name can hold anything.
            description=html.escape(words).replace("$", "&#36;"),
        ),
        result={"observed_value": check.verdict.value + counts},
    )
