-- One row per unit, source table and parent table, for the rows whose parent has not arrived.
{# Each optional table's key, and the parent that each of its columns names. #}
{% set optional_tables = [
    ('requests', 'request_id', {}),
    ('request_tags', 'request_tag_id', {'request_id': 'requests'}),
    ('responses', 'response_id', {'request_id': 'requests'}),
    ('generations', 'generation_id', {'response_id': 'responses'}),
    ('content_qualities', 'quality_id', {'parent_id': 'generations'}),
    ('content_categories', 'category_id', {'parent_id': 'content_qualities'}),
    ('feedback', 'feedback_id', {'generation_id': 'generations', 'group_id': 'requests'}),
    ('feedback_details', 'detail_id', {'feedback_id': 'feedback'}),
    ('usage', 'usage_id', {'interaction_id': 'interactions'}),
    ('moments', 'moment_id', {}),
    ('tag_associations', 'association_id', {'moment_id': 'moments', 'interaction_id': 'interactions'}),
    ('retrievals', 'retrieval_id', {'request_id': 'requests'}),
] %}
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
    {% for name in ['requests', 'usage', 'moments', 'tag_associations'] %}
        union all
        select '{{ name }}' as source_table, session_id, 1 as row_count
        from {{ source('lake', name) }}
    {% endfor %}
),

-- A row with no session has for its unit the parent that it names, whether or not that is here.
sessionless as (
    select
        'interactions' as source_table,
        null as parent_table,
        interaction_id = unit_id as is_head,
        unit_id
    from interactions
    where session_id is null
    {% for name, key, parents in optional_tables %}
        union all
        select
            '{{ name }}' as source_table,
            case
                when {{ key }} = unit_id then null
                {% for column, parent in parents.items() %}
                    when {{ column }} = unit_id then '{{ parent }}'
                {% endfor %}
            end as parent_table,
            {{ key }} = unit_id as is_head,
            unit_id
        from {{ source('lake', name) }}
        where session_id is null
    {% endfor %}
),

orphans as (
    select *, bool_or(is_head) over (partition by unit_id) as has_head from sessionless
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
    union all
    select source_table, parent_table, 1 as row_count, unit_id
    from orphans
    where parent_table is not null and not has_head
)

select
    cast(source_table as varchar) as source_table,
    cast(parent_table as varchar) as parent_table,
    {{ total('row_count') }} as row_count,
    unit_id
from waiting
group by source_table, parent_table, unit_id
