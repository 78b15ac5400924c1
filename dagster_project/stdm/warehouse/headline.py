"""The few numbers that sum up a warehouse."""

from stdm import duck

_QUERY = """
    select
        format('{:,}', coalesce(sum(session_count), 0)::bigint) as "sessions",
        format('{:,}', coalesce(sum(turn_count), 0)::bigint) as "turns",
        format('{:.2f}%', 100 * sum(error_turn_count) / nullif(sum(turn_count), 0)) as "error rate",
        format(
            '{:.2f}%', 100 * sum(escalated_session_count) / nullif(sum(engaged_session_count), 0)
        ) as "escalation rate",
        (select format('{:,} ms', quantile_cont(ttfr_ms, 0.95)::bigint) from fct_turns)
            as "p95 TTFR",
        min(metric_date) || ' to ' || max(metric_date) as "dates",
        format('{:,}', sum(session_count) filter (
            metric_date = (select max(metric_date) from agg_agent_daily)
        )::bigint) as "sessions on the last date"
    from agg_agent_daily
"""


def read(con: duck.Connection) -> dict[str, str]:
    """Over all dated traffic, test traffic included."""
    return {name: value or "none" for name, value in duck.records(con, _QUERY)[0].items()}


def moves(before: dict[str, str], after: dict[str, str]) -> list[str]:
    return [
        f"{name} {before[name]} -> {value}"
        for name, value in after.items()
        if before.get(name, value) != value
    ]
