"""Marts written as SQL, so that a test knows each figure by arithmetic."""

from stdm.common import duck

AGENT = "Service_Agent"
_USUAL = {
    "topic": "'Topic' || n % 2",
    "action": "'Action' || n % 4",
    "intent": "'Intent' || n % 3",
    "tier": "'Tier' || n % 5",
    "version": "'v1'",
    "model": "'small'",
    "ttfr": "1000",
    "failed": "false",
    "escalated": "false",
    "session": "n",
}


def marts(size=100, **columns):
    """6 and 7 October 2026, each with `size` turns. A column is SQL of `n` and `is_bad_day`."""
    given = _USUAL | columns
    con = duck.connect()
    con.execute(f"""
        create table fct_turns as
        select
            n, day = 1 as is_bad_day, 'turn-' || day || '-' || n as turn_id,
            'session-' || day || '-' || ({given["session"]}) as session_id,
            '{AGENT}' as agent_name, false as is_test, 'Web' as channel,
            timestamp '2026-10-06' + to_days(day::int) + to_seconds(n) as started_at,
            started_at::date as turn_date, {given["topic"]} as topic,
            {given["version"]} as agent_version, {given["ttfr"]} as ttfr_ms,
            ttfr_ms as total_tokens, ({given["failed"]})::int as error_count
        from range(2) days(day), range({size}) turns(n);
        create table fct_sessions as
        select distinct on (session_id)
            * exclude (topic), turn_date as session_date, {given["escalated"]} as is_escalated,
            true as is_engaged, null as end_reason, {given["intent"]} as intent,
            {given["tier"]} as var_tier
        from fct_turns;
        create table fct_llm_calls as
        select *, started_at as called_at, turn_date as call_date, {given["model"]} as model
        from fct_turns;
        create table fct_steps as
        select
            *, turn_id as step_id, turn_date as step_date, 'ACTION_STEP' as step_type,
            {given["action"]} as step_name, ttfr_ms as duration_ms, error_count > 0 as is_error
        from fct_turns;
        create table fct_errors as
        select *, turn_date as error_date, 'Timed out' as error_pattern
        from fct_steps where is_error
    """)
    return con
