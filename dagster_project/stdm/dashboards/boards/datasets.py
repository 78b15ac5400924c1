"""The datasets. They are over the facts, so that rates and percentiles hold under any filter."""

from stdm.dashboards.boards.model import Dataset, Filter
from stdm.metrics import BANDS, FACTS, NEEDS, Fact, Need

DATED = {Filter.DATES: "metric_date"}
SEGMENTED = {
    Filter.AGENT: "agent_name",
    Filter.VERSION: "agent_version",
    Filter.CHANNEL: "channel",
    Filter.TRAFFIC: "traffic",
}
TRAFFIC = "case when is_test then 'Test' else 'Live' end"


def _of_fact(name: str, fact_name: str | None = None, **derived: str) -> Dataset:
    """A fact's rows, with columns for the filters, for its declared bands and for `derived`."""
    fact = FACTS[fact_name or name]
    columns = {"metric_date": fact.date} | ({"traffic": TRAFFIC} if fact.has_traffic else {})
    columns |= {key: band.sql() for key, band in BANDS.items() if band.fact == fact.name}
    cells = "".join(f",\n    {sql} as {column}" for column, sql in (columns | derived).items())
    query = f"select\n    *{cells}\nfrom {{{fact.table}}}\nwhere {fact.where}"
    return Dataset(name, query, DATED | (SEGMENTED if fact.has_traffic else {}), fact)


SESSIONS = _of_fact("sessions", outcome_label="coalesce(outcome, 'not scored')")
"""Also where a tool finds the values to offer in each filter."""
TURNS = _of_fact(
    "turns",
    topic_label="coalesce(topic, '(no topic)')",
    # A chart can tell only so many colours apart.
    leading_topic="""case when topic in (
        select topic from {dim_topics} group by topic order by sum(turn_count) desc, topic limit 7
    ) then topic else '(other)' end""",
    adherence_label="coalesce(adherence, 'not rated')",
    groundedness_label="coalesce(replace(groundedness, '_', ' '), 'not rated')",
    feedback_label="coalesce(feedback, 'not rated')",
)
SESSION_TOPICS = Dataset(
    "session_topics",
    f"""
select distinct
    sessions.session_id, session_date, session_date as metric_date, sessions.started_at,
    sessions.agent_name, sessions.agent_version, sessions.channel, sessions.is_test,
    {TRAFFIC.replace("is_test", "sessions.is_test")} as traffic,
    is_engaged, is_escalated, end_reason, sessions.error_count,
    coalesce(topic, '(no topic)') as topic_label
from {{fct_sessions}} as sessions
inner join {{fct_turns}} as turns
    on sessions.session_id = turns.session_id and turn_date >= session_date
where is_user_turn
""",
    DATED | SEGMENTED,
    Fact("session_topics", "fct_sessions", "session_date"),
)
"""A session once for each topic that its user raised. The join's dates let old turns be skipped."""
ACTIONS = _of_fact("actions", action_name="step_name")
ERRORS = _of_fact("errors")
TRANSITIONS = _of_fact("transitions")
MOMENTS = _of_fact("moments")
RETRIEVALS = _of_fact("retrievals", retriever_label="coalesce(retriever, '(unnamed)')")
FINDINGS = _of_fact("findings")
LLM_CALLS = _of_fact("llm_calls", "calls", model_label="coalesce(model, '(unnamed)')")
DELIVERIES = _of_fact(
    "deliveries",
    lag_hours="""24 * extract(day from landed_at - newest_row_at)
    + extract(hour from landed_at - newest_row_at)
    + extract(minute from landed_at - newest_row_at) / 60e0
    + floor(extract(second from landed_at - newest_row_at)) / 3600e0""",
)
CHECKS = _of_fact(
    "checks",
    place="case verdict when 'blocked' then 1 when 'warned' then 2 when 'not checked' then 3 "
    "else 4 end",
    rule_name="case when verdict = 'passed' then 'all others' else rule end",
    message_label="case when verdict = 'passed' then 'Nothing to fix.' else message end",
)
HELD = Dataset("held", "select delivery, status from {log_deliveries} where status = 'held'", {})
"""Of any date, so that no filter can hide one."""


def _minute(column: str) -> str:
    return f"substr(cast({column} as varchar), 1, 16) || ' UTC'"


_TROUBLES = f"""
select
    *,
    coalesce(stale_at < cast(current_timestamp at time zone 'UTC' as timestamp), false) as is_stale,
    'The data is stale: it ends at ' || {_minute("newest_row_at")} || '.' as staleness,
    concat_ws(
        ' ',
        (
            select case count(distinct delivery) when 0 then null when 1 then '1 delivery is held.'
                else cast(count(distinct delivery) as varchar) || ' deliveries are held.' end
            from {{log_deliveries}} where status = 'held'
        ),
        'The run of ' || {_minute("run_started_at")} || case run_outcome
            when 'refused' then ' was refused.'
            when 'failed' then ' failed.'
            when 'partial' then ' left out a stage that is failing.'
            when 'killed' then ' was killed.'
            when 'unfinished' then ' is under way, or was killed.' end,
        (
            select case when count(*) > 0 then 'Some days are missing.' end
            from {{fct_incidents}} where status = 'open' and rules = 'missing_data'
        ),
        (
            select case when count(*) > 0 then 'The credit budget is at risk, or spent.' end
            from {{fct_incidents}} where status = 'open' and rules = 'credit_budget'
        ),
        case when newest_row_at is null then 'No dated row has arrived.' end
    ) as trouble,
    (
        select case count(*) when 0 then null when 1 then '1 incident of an agent is open.'
            else cast(count(*) as varchar) || ' incidents of agents are open.' end
        from {{fct_incidents}} where status = 'open' and agent_name is not null
    ) as incidents
from {{log_status}}
"""
_IF_STALE = """concat_ws(
        ' ', 'Needs attention.', nullif(trouble, ''), staleness, incidents, 'Run stdm status.'
    )"""
_ENDS = f"'The data ends at ' || {_minute('newest_row_at')} || '; its last day is still filling.'"
STATUS = Dataset(
    "status",
    f"""
select
    case
        when is_stale then {_IF_STALE}
        when trouble <> ''
            then concat_ws(' ', 'Needs attention.', trouble, incidents, {_ENDS}, 'Run stdm status.')
        when incidents is not null then concat_ws(' ', 'Needs attention.', incidents, {_ENDS})
        else 'All is well. ' || {_ENDS}
    end as line,
    not is_stale and trouble = '' and incidents is null as is_well,
    stale_at,
    {_IF_STALE} as line_if_stale,
    newest_date
from ({_TROUBLES}) as troubles
""",
    {},
)
"""One row, which says whether all is well. Staleness is judged by the clock of whoever reads it."""
CREDITS = Dataset("credits", "select * from {log_status} where credit_period is not null", {})
"""The newest month's credits, as the last run worked them out."""
INCIDENTS = Dataset(
    "incidents",
    f"""
select
    incident_id, agent_name, first_at, last_at, resolved_at, status, summary, cause, session_count
from {{fct_incidents}}
union all
select
    null, null, null, null, null, null,
    case when trouble <> '' then trouble when is_stale then staleness
        else 'No incident is open.' end,
    null, null
from ({_TROUBLES}) as troubles
where not exists (select 1 from {{fct_incidents}} where resolved_at is null)
""",
    {Filter.AGENT: "agent_name"},
)

COVERED = tuple(need for need in NEEDS if need.lacking)
"""The kinds of data whose absence shows in a session's row."""


def _gap(number: int, need: Need) -> str:
    """Every session should have core data. The rest is missed only on a day with none at all."""
    lacking, whole, extent = f"sum(lacking_{number})", "sum(sessions)", ("for", "sessions")
    if not need.is_core:
        lacking = f"count(case when lacking_{number} = sessions then 1 end)"
        whole, extent = "count(*)", ("on", "days")
    return f"""case when {lacking} = 0 then null when {lacking} = {whole} then '{need.reason}.'
        else '{need.reason} {extent[0]} ' || cast({lacking} as varchar)
            || ' of ' || cast({whole} as varchar) || ' {extent[1]}.' end"""


_GAPS = ",\n    ".join(_gap(number, need) for number, need in enumerate(COVERED))
_LACKING = ",\n        ".join(
    f"count(case when {need.lacking} then 1 end) as lacking_{number}"
    for number, need in enumerate(COVERED)
)
NOTES = Dataset(
    "notes",
    f"""
select concat_ws(
    ' ',
    coalesce(
        'The data runs from ' || cast(min(session_date) as varchar) || ' to '
        || cast(max(session_date) as varchar) || '.',
        'No dated session has been loaded yet.'
    ),
    case when max(session_date) < current_date - interval '2' day
        then 'Nothing newer has arrived, so recent dates are empty.' end,
    case when bool_and(is_test) then 'All of it is test traffic.' end,
    {_GAPS},
    case when bool_and(has_no_action) then 'No action has run.' end,
    case when bool_and(has_no_error) then 'No step has failed.' end,
    case when max(topic_count) < 2 then 'No session has changed topic.' end,
    'Sessions with no time, and so on no date: '
        || cast(sum(case when session_date is null then sessions end) as varchar) || '.',
    'Rows whose parent has not arrived: '
        || cast((select nullif(sum(row_count), 0) from {{fct_waiting_rows}}) as varchar) || '.'
) as note
from (
    select
        session_date,
        count(*) as sessions,
        bool_and(is_test) as is_test,
        bool_and(coalesce(action_count = 0, false)) as has_no_action,
        bool_and(coalesce(error_count = 0, false)) as has_no_error,
        max(topic_count) as topic_count,
        {_LACKING}
    from {{fct_sessions}}
    group by session_date
) as days
""",
    {},
)
"""One row: what the warehouse covers, and why a chart may have nothing to show."""
