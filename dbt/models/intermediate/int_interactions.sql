-- One row per interaction, with a topic that survives a new version of the agent.
with

interactions as (select * from {{ ref('stg_interactions') }}),

versioned_topics as (select distinct versioned_topic from interactions),

topics as (
    select
        versioned_topic,
        {{ without_planner('versioned_topic') }} as topic,
        strpos(versioned_topic, '_PlannerPreview-') > 0 as is_draft
    from versioned_topics
)

select
    interactions.interaction_id,
    interactions.session_id,
    interactions.interaction_type,
    topics.topic,
    coalesce(topics.is_draft, false) as is_draft,
    interactions.started_at,
    interactions.ended_at,
    interactions.is_trace,
    interactions.unit_id
from interactions
left join topics on interactions.versioned_topic = topics.versioned_topic
