"""Data Docs: a page for each recent delivery, and their index.

Great Expectations renders a delivery's results once, when they run. The rest of its page is drawn
from the lake's record each time, so it follows the delivery's status.
"""

from collections.abc import Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import jinja2

from stdm.common import atomic, wording
from stdm.home import Home
from stdm.lake.manifest import Delivery, Status, Verdict
from stdm.lake.store import Lake
from stdm.quality.rules import ORG_RULES, RULES

KEPT_PAGES = 30

_HEADINGS = {
    Status.PENDING: "Not checked yet",
    Status.PASSED: "Waiting to be admitted",
    Status.HELD: "Held, not in the marts",
    Status.ADMITTED: "Admitted",
    Status.REPLACED: "Replaced by a later delivery",
    Status.DISCARDED: "Discarded, not in the marts",
}


def save_results(home: Home, delivery: Delivery, results: Sequence[Any]) -> None:
    """Start a page for `render` to fill. The results name rules and tables, never a file."""
    by_verdict: dict[str, list[Any]] = {"blocked": [], "warned": [], "passed": []}
    for result in results:
        failure = "blocked" if result.result["details"]["is_blocking"] else "warned"
        by_verdict["passed" if result.success else failure].append(result)
    tables = (f'<div class="{v}">{_table(some)}</div>' for v, some in by_verdict.items() if some)
    name = f"delivery-{delivery.number}.html"
    _write(home.data_docs / "results" / name, "".join(tables))
    (home.data_docs / name).touch(0o600)


def render(lake: Lake) -> None:
    """Bring the pages up to date: those of the newest deliveries, and of every held one."""
    folder = lake.home.data_docs
    newest = islice(lake.deliveries(), KEPT_PAGES)
    pages = {f"delivery-{each.number}.html": each for each in (*newest, *lake.manifest.held)}
    # A page that `stdm forget` deleted, for the name of a file in it, must not come back.
    pages = {name: delivery for name, delivery in pages.items() if (folder / name).exists()}
    for name, delivery in pages.items():
        saved = folder / "results" / name
        results = saved.read_text(encoding="utf-8") if saved.exists() else ""
        ran = {check.rule for check in delivery.checks}
        not_run = [
            r.name for r in (*RULES, *ORG_RULES * bool(delivery.pulled)) if r.name not in ran
        ]
        _write(folder / name, _template().render(d=delivery, results=results, not_run=not_run))
    _write(folder / "index.html", _template().render(pages=pages))
    for path in list(folder.rglob("delivery-*.html")):
        if path.name not in pages:
            path.unlink()


def _heading(delivery: Delivery) -> str:
    if delivery.status is Status.ADMITTED:
        if blocks := delivery.messages(Verdict.BLOCKED):
            return f"Accepted despite {wording.count(len(blocks), 'failed check')}"
        if warnings := delivery.messages(Verdict.WARNED):
            return f"Admitted with {wording.count(len(warnings), 'warning')}"
    return _HEADINGS[delivery.status]


def _table(results: list[Any]) -> str:
    from great_expectations.render.renderer import content_block

    block: Any = content_block.ValidationResultsTableContentBlockRenderer.render(results)
    return str(_view().render({"content_block": block.to_json_dict()}))


@cache
def _view() -> Any:
    from great_expectations.render.view import DefaultJinjaComponentView

    return DefaultJinjaComponentView()


@cache
def _template() -> jinja2.Template:
    pages = jinja2.Environment(loader=jinja2.PackageLoader("stdm.quality", "."), autoescape=True)
    pages.globals.update(heading=_heading, wording=wording, Verdict=Verdict)
    return pages.get_template("data_docs.j2")


def _write(path: Path, text: str) -> None:
    if not path.exists() or path.read_bytes() != text.encode():
        path.parent.mkdir(parents=True, exist_ok=True)
        atomic.write(path, text.encode())
