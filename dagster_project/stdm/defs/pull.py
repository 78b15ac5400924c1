"""The pull from Data 360: the only partitioned asset."""

import dagster as dg

from stdm.defs.resources import Keys
from stdm.pulling import FIRST_DAY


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
        delivery = keys.run(context).pull_rows()
        if delivery is None:
            return dg.MaterializeResult(metadata={"rows": 0})
        rows = sum(source.rows for source in delivery.sources)
        return dg.MaterializeResult(metadata={"rows": rows, "processed": delivery.rows_processed})

    return pull
