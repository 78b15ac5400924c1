"""A Great Expectations expectation for each rule, such as `expect_filled_columns`.

They validate one small frame with a row for each measure, however large the delivery.
"""

import os
from collections.abc import Sequence
from functools import cache
from typing import Any

from stdm.common.errors import StdmError
from stdm.common.wording import count
from stdm.lake.manifest import Verdict
from stdm.quality.rules import Measure, Rule

_COLUMNS = ["table", "share", "warn_limit", "block_limit"]


def load() -> None:
    """Import Great Expectations, which is slow, with its telemetry off."""
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    import great_expectations  # noqa: F401


def judge(measures: Sequence[Measure]) -> tuple[list[Verdict], list[Any]]:
    """The verdict on each measure, and the validation result of each rule that could run."""
    verdicts = [Verdict.NOT_CHECKED] * len(measures)
    checked = {at: measure for at, measure in enumerate(measures) if measure.is_checked}
    if not checked:
        return verdicts, []
    load()
    import great_expectations as gx
    import pandas as pd
    from great_expectations.data_context.types.base import ProgressBarsConfig

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    rows = [[m.rule.name, *(getattr(m, name) for name in _COLUMNS)] for m in checked.values()]
    frame = pd.DataFrame(rows, index=list(checked), columns=["rule", *_COLUMNS])
    asset = context.data_sources.add_pandas("delivery").add_dataframe_asset("measures")
    batch = asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": frame})
    suite = [_expectation(rule) for rule in dict.fromkeys(m.rule for m in checked.values())]
    results = batch.validate(gx.ExpectationSuite("guard", suite)).results
    for result in results:
        # A crash comes back as an ordinary failure, but without details.
        if "details" not in result.result:
            raise StdmError(f"A check crashed, so nothing was admitted: {result.exception_info}")
        for position, verdict in result.result["details"]["verdicts"]:
            verdicts[position] = Verdict(verdict)
    return verdicts, results


@cache
def _expectation(rule: Rule) -> Any:
    from great_expectations.expectations.expectation import BatchExpectation

    def validate(_self: Any, metrics: Any, **_: Any) -> dict[str, Any]:
        return _validate(metrics["table.head"][lambda frame: frame["rule"] == rule.name])

    # With `fetch_all`, the metric `table.head` is the whole frame.
    members = {"metric_dependencies": ("table.head",), "success_keys": ("fetch_all",)}
    name = "Expect" + rule.name.title().replace("_", "")
    kind = type(name, (BatchExpectation,), {**members, "fetch_all": True, "_validate": validate})
    return kind(description=f"{rule.name}\n{rule.description}")


def _validate(measures: Any) -> dict[str, Any]:
    blocked, warned = (measures["share"] > measures[n] for n in ("block_limit", "warn_limit"))
    failed = blocked | warned
    verdicts = blocked.map({True: Verdict.BLOCKED.value, False: Verdict.WARNED.value})
    verdicts = verdicts.where(failed, Verdict.PASSED.value)
    tables = ", ".join(measures["table"][failed].dropna().unique())
    observed = f"{failed.sum()} of {count(len(measures), 'measure')} over the limit"
    return {
        "success": not failed.any(),
        "result": {
            "observed_value": f"{observed}, in {tables}" if tables else observed,
            "details": {"verdicts": list(verdicts.items()), "is_blocking": bool(blocked.any())},
        },
    }
