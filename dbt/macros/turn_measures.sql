{# What every grouping of fct_turns reports. #}
{% macro turn_measures() -%}
    {%- set timely = count_of('ttfr_ms <= 60000') -%}
    {#- Small talk makes no claim that could be grounded. -#}
    {%- set claim = "nullif(groundedness, 'small_talk')" -%}
    {%- set grounded = known_count(claim ~ " = 'grounded'") -%}
    {%- set thumbs_up = known_count("feedback = 'good'") -%}
    {#- Until their steps arrive, turns have neither failed nor succeeded. -#}
    {%- set judged = 'case when bool_or(is_user_turn and step_count > 0) then count(*) end' -%}
    count(*) as turn_count,
    {{ count_of('is_user_turn') }} as user_turn_count,
    count(ttfr_ms) as answered_turn_count,
    {{ timely }} as timely_turn_count,
    {{ count_of('error_count > 0') }} as error_turn_count,
    {{ count_of('has_successful_action') }} as successful_turn_count,
    {{ count_of('is_interrupted') }} as interrupted_turn_count,
    {{ total('action_count') }} as action_count,
    {{ rate(timely, count_of('is_user_turn')) }} as response_rate,
    {{ rate(count_of('error_count > 0'), judged) }} as error_rate,
    {{ rate(count_of('has_successful_action'), judged) }} as success_rate,
    {{ rate(count_of('is_interrupted'), 'count(*)') }} as interruption_rate,

    {{ percentiles_ms('ttfr_ms', 'ttfr') }},
    {{ percentiles_ms('ttlt_ms', 'ttlt') }},
    count(duration_ms) as timed_turn_count,
    {{ mean_ms('duration_ms') }} as turn_duration_mean_ms,
    {{ percentiles_ms('duration_ms', 'turn_duration') }},
    {%- for kind in ['llm', 'action', 'routing', 'other'] %}
    {{ known_total('wait_' ~ kind ~ '_ms') }} as wait_{{ kind }}_ms,
    {%- endfor %}

    {{ total('adherence_rated_count') }} as adherence_rated_count,
    {{ total('high_adherence_count') }} as high_adherence_count,
    {{ rate('sum(high_adherence_count)', 'sum(adherence_rated_count)') }} as adherence_rate,
    count({{ claim }}) as groundedness_rated_count,
    {{ grounded }} as grounded_turn_count,
    {{ rate(grounded, 'count(' ~ claim ~ ')') }} as groundedness_rate,
    {{ thumbs_up }} as thumbs_up_count,
    {{ known_count("feedback = 'bad'") }} as thumbs_down_count,
    {{ rate(thumbs_up, 'count(feedback)') }} as positive_feedback_rate,
    {{ total('toxicity_score_count') }} as toxicity_score_count,
    {{ pooled_mean('toxicity', 'toxicity_score_count') }} as toxicity,
    count(has_pii) as screened_turn_count,
    {{ known_count('has_pii') }} as pii_turn_count,
    {{ known_count('has_prompt_attack') }} as prompt_attack_turn_count
{%- endmacro %}
