"""The datasets. They are over the facts, so that rates and percentiles hold under any filter."""

from stdm.dashboards.boards.model import Dataset, Filter
from stdm.metrics import BANDS, FACTS, NEEDS, Need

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
ACTIONS = _of_fact("actions", action_name="step_name")
ERRORS = _of_fact("errors")
TRANSITIONS = _of_fact("transitions")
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
INCIDENTS = Dataset(
    "incidents",
    """
select agent_name, first_at, last_at, resolved_at, status, summary, cause, session_count
from {fct_incidents}
union all
select null, null, null, null, null, 'No incident is open.', null, null
where not exists (select 1 from {fct_incidents} where resolved_at is null)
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
