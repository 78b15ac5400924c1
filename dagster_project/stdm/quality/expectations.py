"""Great Expectations judges the measures. They fit one small frame, however large the delivery."""

import os
from collections.abc import Sequence
from typing import Any

from stdm.lake.manifest import Verdict
from stdm.quality.rules import Measure, Rule


class CrashedExpectationError(Exception):
    """An expectation gave no answer, which must never be taken for a pass."""


def judge(measures: Sequence[Measure]) -> list[Verdict]:
    """The verdict on each measure."""
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    import great_expectations as gx
    import pandas as pd
    from great_expectations.data_context.types.base import ProgressBarsConfig

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("delivery").add_dataframe_asset("measures")
    frame = pd.DataFrame(map(_row, measures), dtype="float64")
    batch = asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": frame})
    rules = dict.fromkeys(measure.rule for measure in measures)
    suite = gx.ExpectationSuite("guard", [e for rule in rules for e in _expectations(rule)])

    verdicts = [Verdict.PASSED if each.is_checked else Verdict.NOT_CHECKED for each in measures]
    for result in batch.validate(suite, result_format="COMPLETE").results:
        config = result.expectation_config
        # A crash comes back as an ordinary failure, but with no rows to show.
        if config is None or "unexpected_index_list" not in result.result:
            raise CrashedExpectationError(result.exception_info)
        for position in result.result["unexpected_index_list"]:
            if verdicts[position] is not Verdict.BLOCKED:
                verdicts[position] = Verdict(config.meta["verdict"])
    return verdicts


def _row(measure: Measure) -> dict[str, float | None]:
    share = measure.odd_rows / measure.rows if measure.rows else 0.0
    is_enough = measure.odd_rows >= measure.rule.least_to_block
    return {measure.rule.name: share, _proven(measure.rule): share if is_enough else 0.0}


def _proven(rule: Rule) -> str:
    return f"{rule.name}_on_enough_rows"


def _expectations(rule: Rule) -> list[Any]:
    from great_expectations.expectations.core import ExpectColumnValuesToBeBetween
    from great_expectations.expectations.metadata_types import FailureSeverity

    limits = [(_proven(rule), rule.block_above, Verdict.BLOCKED, FailureSeverity.CRITICAL)]
    if rule.warn_above != rule.block_above:
        limits.append((rule.name, rule.warn_above, Verdict.WARNED, FailureSeverity.WARNING))
    return [
        ExpectColumnValuesToBeBetween(
            column=column,
            max_value=limit,
            severity=severity,
            description=rule.description,
            meta={"verdict": verdict.value},
        )
        for column, limit, verdict, severity in limits
        if limit is not None
    ]
