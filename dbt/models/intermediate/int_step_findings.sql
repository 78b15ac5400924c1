-- One row per fault that the steps of one name show within a turn.
{% set most_prompt_bytes = 60000 %}
{% set rules = [
    ('topic_loop', 'entry_count >= 3', '{step_name} was entered {entry_count} times in one turn'),
    ('repeated_action', 'repeat_count >= 2', '{step_name} ran {repeat_count} times with one input'),
    ('missing_input', 'lacks_input', '{step_name} failed for want of an input'),
    ('hidden_failure', 'hides_failure', '{step_name} succeeded, but its output says it failed'),
    ('oversized_prompt', 'prompt_bytes > ' ~ most_prompt_bytes,
        '{step_name} sent a prompt of {prompt_bytes} bytes'),
] %}
with

-- A trace of a turn that the org also recorded repeats its steps, so each source counts alone.
alike as (
    select
        session_id, interaction_id, step_name,
        min(started_at) as started_at,
        count(*) filter (where step_type = 'TOPIC_STEP') as entry_count,
        count(input_hash) as repeat_count,
        bool_or(lacks_input) as lacks_input,
        bool_or(has_failure_flag and error_source is null) as hides_failure,
        max(input_bytes) filter (where step_type = 'LLM_STEP') as prompt_bytes,
        count(*) filter (where groundedness = 'ungrounded') as ungrounded_count
    from {{ ref('stg_steps') }}
    where
        step_type in ('TOPIC_STEP', 'ACTION_STEP')
        or error_source is not null
        or input_bytes > {{ most_prompt_bytes }}
        or groundedness = 'ungrounded'
    group by session_id, interaction_id, step_name, input_hash, is_trace
),

suspects as (
    select
        session_id, interaction_id as turn_id, step_name,
        min(started_at) as started_at,
        max(entry_count) as entry_count,
        max(repeat_count) as repeat_count,
        bool_or(lacks_input) as lacks_input,
        bool_or(hides_failure) as hides_failure,
        max(prompt_bytes) as prompt_bytes,
        max(ungrounded_count) as ungrounded_count
    from alike
    where
        ungrounded_count > 0
        {% for rule in rules %}
            or {{ rule[1] }}
        {% endfor %}
    group by session_id, interaction_id, step_name
),

-- Every check counts, not the turn's last: a draft that was retried still cost the user time.
ungrounded as (
    select session_id, turn_id, min(started_at) as started_at, sum(ungrounded_count) as draft_count
    from suspects
    where ungrounded_count > 0
    group by session_id, turn_id
)

select {{ finding('ungrounded_reply', 'Drafts judged ungrounded: {draft_count}') }} from ungrounded
{% for name, condition, detail in rules %}
    union all
    select {{ finding(name, detail, 'step_name') }} from suspects where {{ condition }}
{% endfor %}
