-- One row per failed step, with a pattern that groups like errors.
{% set json_message = '^\\s*[\\[{](?s:.*?)"message"\\s*:\\s*"((?:[^"\\\\]|\\\\.)*)"' %}
with

steps as ({{ touched_rows(ref('fct_steps')) }}),

errors as (select * from steps where is_error),

messages as (select distinct error_message from errors),

-- In JSON everything is a quoted value, so the pattern is made from its "message" alone.
unwrapped as (
    select
        error_message,
        coalesce(
            replace(
                nullif(regexp_extract(error_message, {{ quoted(json_message) }}, 1), ''), '\"', '"'
            ),
            error_message
        ) as sentence
    from messages
),

patterns as (select error_message, {{ error_pattern('sentence') }} as error_pattern from unwrapped)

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
