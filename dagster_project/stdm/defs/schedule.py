"""The schedule, and how long the published assets may go without a run."""

from datetime import timedelta

import dagster as dg

from stdm.common.errors import UsageError
from stdm.defs.triggers import Target, Trigger
from stdm.home import Home


def schedule(target: Target) -> dg.ScheduleDefinition:
    def ask(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        latest = target.latest(context.instance, Trigger.SCHEDULE)
        if latest and latest.dagster_run.status is dg.DagsterRunStatus.QUEUED:
            return dg.SkipReason("The last scheduled run has yet to start, and will do this work.")
        return target.request(Trigger.SCHEDULE)

    home = target.home()
    cron = home.settings.schedule.cron
    try:
        return dg.ScheduleDefinition(
            name=target.keys.name("stdm_schedule"),
            description="Pulls from the org, if one is set up, lands the inbox and publishes.",
            job_name=target.job_name,
            cron_schedule=cron,
            execution_timezone=home.settings.time_zone,
            execution_fn=ask,
            default_status=dg.DefaultScheduleStatus.RUNNING,
        )
    except dg.DagsterInvalidDefinitionError:
        raise UsageError(
            f"{home.settings_file}: schedule.cron {cron!r} is not a cron expression. Give minute, "
            'hour, day, month and weekday: "0 5 * * *" is daily at 05:00, "0 * * * *" is hourly.'
        ) from None


def with_freshness(assets: dg.AssetsDefinition, home: Home) -> dg.AssetsDefinition:
    window = timedelta(hours=home.settings.stale_after_hours)
    policy = dg.FreshnessPolicy.time_window(fail_window=window)

    def expect(spec: dg.AssetSpec) -> dg.AssetSpec:
        is_published = spec.group_name in ("marts", "published")
        return dg.apply_freshness_policy(spec, policy) if is_published else spec

    return assets.map_asset_specs(expect)
