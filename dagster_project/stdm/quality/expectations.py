"""Great Expectations judges the measures. They fit one small frame, however large the delivery."""

import os
from collections.abc import Sequence

from stdm.lake.manifest import Verdict
from stdm.quality.rules import Measure


class CrashedExpectationError(Exception):
    """An expectation gave no answer, which must never be taken for a pass."""


def load() -> None:
    """Import Great Expectations, which is slow, with its telemetry off."""
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    import great_expectations  # noqa: F401


def judge(measures: Sequence[Measure]) -> list[Verdict]:
    """The verdict on each measure."""
    load()
    import great_expectations as gx
    import pandas as pd
    from great_expectations.data_context.types.base import ProgressBarsConfig
    from great_expectations.expectations.core import ExpectColumnPairValuesAToBeGreaterThanB
    from great_expectations.expectations.metadata_types import FailureSeverity

    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("delivery").add_dataframe_asset("measures")
    frame = pd.DataFrame(map(_row, measures), dtype="float64")
    batch = asset.add_batch_definition_whole_dataframe("all").get_batch({"dataframe": frame})
    # An expectation costs far more than a row does, so each row brings its own limits.
    limits = [
        ExpectColumnPairValuesAToBeGreaterThanB(
            column_A=limit,
            column_B="share",
            or_equal=True,
            severity=severity,
            meta={"verdict": verdict.value},
        )
        for limit, verdict, severity in (
            ("warn_limit", Verdict.WARNED, FailureSeverity.WARNING),
            ("block_limit", Verdict.BLOCKED, FailureSeverity.CRITICAL),
        )
    ]

    verdicts = [Verdict.PASSED if each.is_checked else Verdict.NOT_CHECKED for each in measures]
    suite = gx.ExpectationSuite("guard", limits)
    for result in batch.validate(suite, result_format="COMPLETE").results:
        config = result.expectation_config
        # A crash comes back as an ordinary failure, but with no rows to show.
        if config is None or "unexpected_index_list" not in result.result:
            raise CrashedExpectationError(result.exception_info)
        for position in result.result["unexpected_index_list"]:
            if verdicts[position] is not Verdict.BLOCKED:
                verdicts[position] = Verdict(config.meta["verdict"])
    return verdicts


def _row(measure: Measure) -> dict[str, float]:
    return {
        "share": measure.share,
        "warn_limit": measure.warn_limit,
        "block_limit": measure.block_limit,
    }
