-- One row per failed step, with a pattern that groups like errors.
with

steps as ({{ touched_rows(ref('fct_steps')) }}),

errors as (select * from steps where is_error),

messages as (select distinct error_message from errors),

patterns as (
    select error_message, {{ error_pattern('error_message') }} as error_pattern from messages
)

select
    errors.step_id,
    errors.turn_id,
    errors.session_id,
    errors.agent_name,
    errors.agent_version,
    errors.channel,
    errors.is_test,
    errors.topic,
    errors.step_type,
    errors.step_name,
    errors.started_at,
    errors.step_date as error_date,
    errors.error_source,
    errors.error_message,
    patterns.error_pattern,
    errors.unit_id
from errors
inner join patterns on errors.error_message = patterns.error_message
