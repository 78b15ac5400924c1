-- One row per step of the touched units, with the real orgs' step types and a verdict on failure.
with

steps as (
    select
        step_id,
        interaction_id,
        session_id,
        case
            when step_type in ('LLMExecutionStep', 'LLM_REASONING_STEP') then 'LLM_STEP'
            when step_type = 'TOPIC_CLASSIFICATION_STEP' then 'CLASSIFIER_STEP'
            when step_type = 'TRANSITION_STEP' then 'TOPIC_STEP'
            when step_type = 'FunctionStep' then 'ACTION_STEP'
            else step_type
        end as step_type,
        {{ without_planner('step_name') }} as step_name,
        sub_type,
        {{ known_time('started_at') }} as started_at,
        {{ known_time('ended_at') }} as ended_at,
        -- Healthy steps fill the error column with Python's None. Landing takes off any wrapping.
        nullif(error_message, 'None') as error_message,
        payload_status,
        payload_error,
        error_lacks_input, payload_lacks_input,
        input_bytes,
        output_bytes,
        adherence,
        task_resolution,
        groundedness,
        hashes_before, hashes_after, input_hash, has_failure_flag,
        node,
        coalesce(tools_offered, planner_tools_offered) as tools_offered,
        tools_withheld,
        coalesce(tools_called, planner_tools_called) as tools_called,
        coalesce(data_source = 'trace', false) as is_trace,
        request_id,
        generation_id,
        unit_id
    from {{ source('lake', 'steps') }}
),

judged as (
    select
        *,
        case
            when error_message is not null then 'message'
            when step_type = 'ACTION_STEP' and payload_status <> 'success' then 'payload'
        end as error_source,
        -- What an action returns or a router picks can look like a verdict.
        coalesce(step_type, '') not in ('ACTION_STEP', 'CLASSIFIER_STEP', 'TOPIC_STEP') as can_rate
    from steps
)

select
    step_id,
    interaction_id,
    session_id,
    step_type,
    step_name,
    sub_type,
    started_at,
    ended_at,
    error_source,
    case error_source
        when 'message' then error_message
        when 'payload' then coalesce(payload_error, 'The action reported ' || payload_status)
    end as error_message,
    case error_source
        when 'message' then error_lacks_input
        when 'payload' then payload_lacks_input
    end as lacks_input,
    input_bytes,
    output_bytes,
    case when can_rate then adherence end as adherence,
    case when can_rate then task_resolution end as task_resolution,
    case when can_rate then groundedness end as groundedness,
    hashes_before, hashes_after, input_hash, has_failure_flag,
    node, tools_offered, tools_withheld, tools_called,
    is_trace,
    request_id,
    generation_id,
    unit_id
from judged
