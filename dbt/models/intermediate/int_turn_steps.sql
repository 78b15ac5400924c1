-- One row per turn that steps point at, and one per unit for its steps outside any turn.
with

steps as ({{ touched_rows(ref('fct_steps')) }})

select
    turn_id,
    session_id,
    count(*) as step_count,
    count(*) filter (where step_type = 'LLM_STEP') as llm_step_count,
    count(*) filter (where step_type = 'ACTION_STEP') as action_count,
    count(*) filter (where is_error) as error_count,
    bool_or(step_type = 'ACTION_STEP' and not is_error) as has_successful_action,
    bool_or(step_type = 'INTERRUPT_STEP' and output_bytes is not null) as is_interrupted,
    count(*) filter (
        where
        step_name = 'CLOSED_TRANSFERRED'
        or (step_type = 'SESSION_END' and {{ is_handover('step_name') }})
        or (
            step_type in ('ACTION_STEP', 'PLATFORM_ACTION_STEP')
            and {{ is_one_of('step_name', var('escalation_actions')) }}
        )
    ) as escalation_count,
    unit_id
from steps
group by turn_id, session_id, unit_id
