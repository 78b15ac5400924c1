-- One row per scorer and session, moment or turn: the latest score that it gave.
{% set number = '^-?[0-9]{1,3}(\\.[0-9]+)?$' %}
{# A few words, with nothing that could be an address or the number of an order, card or phone. #}
{% set short_name = '^[^\\s@]{1,30}( [^\\s@]{1,30}){0,9}$' %}
{% set long_number = '([0-9][ ().-]*){5}' %}
with

-- Each agent has its own copy of a standard scorer, which names the original as its source.
definitions as (
    select
        *,
        nullif(regexp_extract(
            lower(coalesce(source_reference, '') || ' ' || coalesce(developer_name, '')),
            '(?:^| )(?:std_|aie_)?(deflection|abandonment|quality|request)_(?:score|category)',
            1
        ), '') as standard
    from {{ source('lake', 'tag_definitions') }}
),

given as (
    select
        given.association_id as score_id,
        given.session_id,
        case
            when coalesce(definitions.standard, '') not in ('deflection', 'abandonment')
                then given.moment_id
        end as moment_id,
        case when definitions.standard is null then given.interaction_id end as turn_id,
        -- The versions of a custom scorer share their identifier.
        coalesce(
            replace(definitions.standard, 'request', 'intent'),
            definitions.tag_identifier, definitions.developer_name, definitions.definition_id
        ) as scorer,
        definitions.standard is null as is_custom,
        trim(coalesce(tags.value, given.score)) as answer,
        -- An open-ended scorer's values are a model's words about one conversation.
        definitions.standard = 'request' or lower(definitions.source_type) = 'predefined'
            as has_labels,
        try_cast(given.is_passed as boolean) as is_passed,
        given.created_at as scored_at
    from {{ source('lake', 'tag_associations') }} as given
    inner join {{ source('lake', 'tags') }} as tags on given.tag_id = tags.tag_id
    inner join definitions on tags.definition_id = definitions.definition_id
),

ranked as (
    select
        *,
        row_number() over (
            partition by session_id, moment_id, turn_id, scorer, is_custom
            order by scored_at desc nulls last, score_id desc
        ) as recency
    from given
)

select
    ranked.score_id, ranked.session_id, ranked.moment_id, ranked.turn_id,
    ranked.scorer, ranked.is_custom,
    case when {{ matches('ranked.answer', number) }} then try_cast(ranked.answer as double) end
        as score,
    case
        when lower(ranked.answer) in ('true', 'false', 'unsure') then lower(ranked.answer)
        when
            ranked.has_labels
            and {{ matches('ranked.answer', short_name) }}
            and not {{ matches('ranked.answer', number ~ '|' ~ long_number) }}
            then ranked.answer
    end as label,
    ranked.is_passed, ranked.scored_at,
    sessions.agent_name, sessions.agent_version, sessions.channel, sessions.is_test,
    sessions.started_at,
    {{ reporting_date('sessions.started_at') }} as session_date,
    ranked.session_id as unit_id
from ranked
inner join {{ ref('int_sessions') }} as sessions on ranked.session_id = sessions.session_id
where ranked.recency = 1
