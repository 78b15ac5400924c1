-- One row per view and day, and one with no day for each of the two periods.
with

counts as (
    select
        view,
        metric_date >= getvariable('first') as is_current,
        metric_date as day,
        sum(session_count) as sessions,
        sum(engaged_session_count) / nullif(sum(session_count), 0) as engagement_rate,
        sum(escalated_session_count) / nullif(sum(engaged_session_count), 0) as escalation_rate,
        sum(deflected_session_count) / nullif(sum(engaged_session_count), 0) as deflection_rate,
        sum(error_turn_count) / nullif(sum(turn_count), 0) as error_rate,
        sum(wait_llm_ms) / nullif(sum(answered_turn_count), 0) as wait_llm_ms,
        sum(wait_action_ms) / nullif(sum(answered_turn_count), 0) as wait_action_ms,
        sum(wait_routing_ms) / nullif(sum(answered_turn_count), 0) as wait_routing_ms,
        sum(wait_other_ms) / nullif(sum(answered_turn_count), 0) as wait_other_ms,
        sum(prompt_tokens) as prompt_tokens,
        sum(completion_tokens) as completion_tokens,
        sum(total_tokens) as total_tokens,
        sum(credits)::double as credits,
        sum(credits - coalesce(estimated_credits, 0))::double as metered_credits,
        sum(estimated_credits)::double as estimated_credits,
        sum(cost_usd)::double as cost_usd,
        sum(high_adherence_count) / nullif(sum(adherence_rated_count), 0) as adherence_rate,
        sum(grounded_turn_count) / nullif(sum(groundedness_rated_count), 0) as groundedness_rate,
        sum(thumbs_up_count) as thumbs_up,
        sum(thumbs_down_count) as thumbs_down,
        thumbs_up / nullif(thumbs_up + thumbs_down, 0) as positive_feedback_rate
    from shown('agg_agent_daily', metric_date, since := getvariable('before'))
    group by view, is_current, rollup (day)
),

-- From the facts, since the percentiles of days or agents cannot be combined.
percentiles as (
    select
        view,
        turn_date >= getvariable('first') as is_current,
        turn_date as day,
        quantile_cont(ttfr_ms, [0.5, 0.95]) as ttfr,
        quantile_cont(duration_ms, [0.5, 0.95]) as duration
    from shown('fct_turns', turn_date, since := getvariable('before'))
    group by view, is_current, rollup (day)
)

select
    counts.*,
    round(ttfr[1]) as ttfr_p50_ms,
    round(ttfr[2]) as ttfr_p95_ms,
    round(duration[1]) as turn_duration_p50_ms,
    round(duration[2]) as turn_duration_p95_ms
from counts
left join percentiles
    on counts.view = percentiles.view
        and counts.is_current = percentiles.is_current
        and counts.day is not distinct from percentiles.day
