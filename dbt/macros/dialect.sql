{# All that is particular to DuckDB. Another engine needs only its own version of each. #}

{# The wall-clock time in the reporting zone of a UTC timestamp. #}
{% macro local_time(moment) -%}
    {%- if var('time_zone') == 'UTC' -%}
        {{ moment }}
    {%- else -%}
        {{ adapter.dispatch('local_time', 'stdm')(moment, quoted(var('time_zone'))) }}
    {%- endif -%}
{%- endmacro %}

{% macro duckdb__local_time(moment, zone) -%}
    timezone({{ zone }}, timezone('UTC', {{ moment }}))
{%- endmacro %}


{% macro matches(text, pattern) -%}
    {{ adapter.dispatch('matches', 'stdm')(text, quoted(pattern)) }}
{%- endmacro %}

{% macro duckdb__matches(text, pattern) -%}
    regexp_matches({{ text }}, {{ pattern }})
{%- endmacro %}


{% macro replace_matches(text, pattern, replacement) -%}
    {{ adapter.dispatch('replace_matches', 'stdm')(text, quoted(pattern), quoted(replacement)) }}
{%- endmacro %}

{% macro duckdb__replace_matches(text, pattern, replacement) -%}
    regexp_replace({{ text }}, {{ pattern }}, {{ replacement }}, 'g')
{%- endmacro %}


{# Exact and interpolated: an approximate one would depend on the order of the rows. #}
{% macro percentile(value, fraction) -%}
    {{ adapter.dispatch('percentile', 'stdm')(value, fraction) }}
{%- endmacro %}

{% macro duckdb__percentile(value, fraction) -%}
    quantile_cont({{ value }}, {{ fraction }})
{%- endmacro %}


{# NULL where the map lacks the key. #}
{% macro map_value(map, key) -%}
    {{ map_value_at(map, quoted(key)) }}
{%- endmacro %}

{% macro map_value_at(map, key_expression) -%}
    {{ adapter.dispatch('map_value', 'stdm')(map, key_expression) }}
{%- endmacro %}

{% macro duckdb__map_value(map, key) -%}
    map_extract_value({{ map }}, {{ key }})
{%- endmacro %}


{# The keys whose values differ between two maps, or that only one has. A NULL map is empty. #}
{% macro differing_keys(first, second) -%}
    {{ adapter.dispatch('differing_keys', 'stdm')(first, second) }}
{%- endmacro %}

{% macro duckdb__differing_keys(first, second) -%}
    list_filter(
        {{ joined_lists(['map_keys(' ~ first ~ ')', 'map_keys(' ~ second ~ ')']) }},
        lambda k: {{ map_value_at(first, 'k') }} is distinct from {{ map_value_at(second, 'k') }}
    )
{%- endmacro %}


{# The distinct items of several lists. A NULL list is empty, and a NULL item is left out. #}
{% macro joined_lists(lists) -%}
    {{ adapter.dispatch('joined_lists', 'stdm')(lists) }}
{%- endmacro %}

{% macro duckdb__joined_lists(lists) -%}
    list_distinct(list_concat({{ lists | join(', ') }}))
{%- endmacro %}


{# How often a list holds an item. 0 for a NULL list. #}
{% macro occurrences(list, item) -%}
    {{ adapter.dispatch('occurrences', 'stdm')(list, item) }}
{%- endmacro %}

{% macro duckdb__occurrences(list, item) -%}
    coalesce(len(list_filter({{ list }}, lambda i: i = {{ item }})), 0)
{%- endmacro %}


{# A select that repeats each row of a relation for each item of a list, as the column `item`. #}
{% macro exploded(relation, list, item) -%}
    {{ adapter.dispatch('exploded', 'stdm')(relation, list, item) }}
{%- endmacro %}

{% macro duckdb__exploded(relation, list, item) -%}
    select *, unnest({{ list }}) as {{ item }} from {{ relation }}
{%- endmacro %}
