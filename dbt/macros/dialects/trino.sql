{% macro trino__local_time(moment, zone) -%}
    cast(at_timezone(with_timezone({{ moment }}, 'UTC'), {{ zone }}) as timestamp(6))
{%- endmacro %}

{# Our patterns take words and spaces to be ASCII, where Trino's would know all of Unicode. #}
{% macro trino_pattern(pattern) -%}
    {%- set word = '[A-Za-z0-9_]' -%}
    {{ pattern
        | replace('\\b', '(?:(?<=W)(?!W)|(?<!W)(?=W))' | replace('W', word))
        | replace('\\B', '(?:(?<=W)(?=W)|(?<!W)(?!W))' | replace('W', word))
        | replace('\\s', '[ \\t\\n\\f\\r]') }}
{%- endmacro %}

{% macro trino__matches(text, pattern) -%}
    regexp_like({{ text }}, {{ trino_pattern(pattern) }})
{%- endmacro %}

{% macro trino__replace_matches(text, pattern, replacement) -%}
    regexp_replace({{ text }}, {{ trino_pattern(pattern) }}, {{ replacement }})
{%- endmacro %}

{#
    Trino has no exact percentile. With the values in order, each one wide, it is the mean over a
    window one wide that starts at the percentile's rank. `walk` holds the distance from that start,
    and the sum so far. A histogram grows with the distinct values, not with the rows.
#}
{% macro trino__percentile(value, fraction) -%}
    reduce(
        array_sort(map_entries(histogram({{ value }}))),
        array[(1 - count({{ value }})) * cast({{ fraction }} as double), 0e0],
        (walk, bar) -> array[
            walk[1] + bar[2],
            walk[2] + bar[1] * greatest(least(walk[1] + bar[2], 1) - greatest(walk[1], 0), 0)
        ],
        walk -> walk[2]
    )
{%- endmacro %}

{% macro trino__map_value(map, key) -%}
    element_at({{ map }}, {{ key }})
{%- endmacro %}

{% macro trino__differing_keys(first, second) -%}
    filter(
        {{ joined_lists(['map_keys(' ~ first ~ ')', 'map_keys(' ~ second ~ ')']) }},
        k -> {{ map_value_at(first, 'k') }} is distinct from {{ map_value_at(second, 'k') }}
    )
{%- endmacro %}

{% macro trino__joined_lists(lists) -%}
    filter(array_distinct(flatten(array[{{ lists | join(', ') }}])), i -> i is not null)
{%- endmacro %}

{% macro trino__occurrences(list, item) -%}
    coalesce(cardinality(filter({{ list }}, i -> i = {{ item }})), 0)
{%- endmacro %}

{% macro trino__exploded(relation, list, item) -%}
    select * from {{ relation }} cross join unnest({{ list }}) as items ({{ item }})
{%- endmacro %}

{# Not by day: a writer may open only 100 partitions, and one pass can span more days. #}
{% macro trino__layout(date_column) -%}
    {% if date_column %}with (partitioning = array['month({{ date_column }})']){% endif %}
{%- endmacro %}

{# No file is under the threshold, so this rewrites only those with deleted rows. #}
{% macro trino__drop_deleted_rows(relation) -%}
    {% do run_query('alter table ' ~ relation ~ " execute optimize(file_size_threshold => '1B')") %}
{%- endmacro %}

{# dbt writes only the table's own comment here, which costs no more than reading it. #}
{% macro trino__has_current_comments(relation, model) %}{{ return(false) }}{% endmacro %}
