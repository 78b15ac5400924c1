-- One row per unit and source table that has rows whose parent has not arrived.
with

interactions as (select * from {{ ref('int_interactions') }}),

missing_sessions as (select session_id from {{ ref('int_sessions') }} where not has_session_row),

children_of_interactions as (
    select 'messages' as source_table, interaction_id, message_count as row_count, unit_id
    from {{ ref('int_interaction_messages') }}
    union all
    select 'steps' as source_table, turn_id as interaction_id, step_count as row_count, unit_id
    from {{ ref('int_turn_steps') }}
    where session_id is null
),

children_of_sessions as (
    select 'interactions' as source_table, session_id, 1 as row_count from interactions
    union all
    select 'participants' as source_table, session_id, participant_count as row_count
    from {{ ref('int_session_participants') }}
),

waiting as (
    select
        children.source_table,
        'interactions' as parent_table,
        children.row_count,
        children.unit_id
    from children_of_interactions as children
    left join interactions
        on
            children.interaction_id = interactions.interaction_id
            and children.unit_id = interactions.unit_id
    -- A row that names no parent is not waiting: none can come.
    where children.interaction_id is not null and interactions.interaction_id is null
    union all
    select
        children.source_table,
        'sessions' as parent_table,
        children.row_count,
        children.session_id as unit_id
    from children_of_sessions as children
    inner join missing_sessions on children.session_id = missing_sessions.session_id
)

select
    cast(source_table as varchar) as source_table,
    cast(parent_table as varchar) as parent_table,
    {{ total('row_count') }} as row_count,
    unit_id
from waiting
group by source_table, parent_table, unit_id
