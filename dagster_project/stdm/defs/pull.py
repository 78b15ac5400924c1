"""The pull from Data 360: the only partitioned asset."""

import dagster as dg

from stdm.defs.resources import Keys
from stdm.lake.pull_state import FIRST_DAY


def asset(keys: Keys) -> dg.AssetsDefinition:
    @dg.asset(
        key=keys.asset("delivery", "pulled"),
        group_name="delivery",
        kinds={"salesforce"},
        description="The org's rows, a UTC day at a time, as pending Parquet.",
        partitions_def=dg.DailyPartitionsDefinition(FIRST_DAY.isoformat(), end_offset=1),
        backfill_policy=dg.BackfillPolicy.single_run(),
        required_resource_keys={keys.resource},
    )
    def pull(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
        # A run of files passes through here too: skipping the step would skip all that follow.
        pulled = keys.run(context).pull_rows()
        return dg.MaterializeResult(
            metadata={
                "rows": sum(source.rows for each in pulled for source in each.sources),
                "rows processed": sum(each.rows_processed for each in pulled),
            }
        )

    return pull
