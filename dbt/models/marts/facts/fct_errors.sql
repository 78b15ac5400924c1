-- One row per failed step, with a pattern that groups like errors.
with

steps as ({{ touched_rows(ref('fct_steps')) }})

select
    step_id,
    turn_id,
    session_id,
    agent_name,
    agent_version,
    channel,
    is_test,
    topic,
    step_type,
    step_name,
    started_at,
    step_date as error_date,
    error_source,
    error_message,
    substr(error_message, 1, 300) as error_pattern,
    unit_id
from steps
where is_error
