{# All the SQL that differs between engines. dialects/ has the versions of each. #}

{# The wall-clock time in the reporting zone of a UTC timestamp. #}
{% macro local_time(moment) -%}
    {%- if var('time_zone') == 'UTC' -%}
        {{ moment }}
    {%- else -%}
        {{ adapter.dispatch('local_time', 'stdm')(moment, quoted(var('time_zone'))) }}
    {%- endif -%}
{%- endmacro %}


{% macro matches(text, pattern) -%}
    {{ adapter.dispatch('matches', 'stdm')(text, quoted(pattern)) }}
{%- endmacro %}


{% macro replace_matches(text, pattern, replacement) -%}
    {{ adapter.dispatch('replace_matches', 'stdm')(text, quoted(pattern), quoted(replacement)) }}
{%- endmacro %}


{# Exact and interpolated: an approximate one would depend on the order of the rows. #}
{% macro percentile(value, fraction) -%}
    {{ adapter.dispatch('percentile', 'stdm')(value, fraction) }}
{%- endmacro %}


{# NULL where the map lacks the key. #}
{% macro map_value(map, key) -%}
    {{ map_value_at(map, quoted(key)) }}
{%- endmacro %}

{% macro map_value_at(map, key_expression) -%}
    {{ adapter.dispatch('map_value', 'stdm')(map, key_expression) }}
{%- endmacro %}


{# The keys whose values differ between two maps, or that only one has. A NULL map is empty. #}
{% macro differing_keys(first, second) -%}
    {{ adapter.dispatch('differing_keys', 'stdm')(first, second) }}
{%- endmacro %}


{# The distinct items of several lists. A NULL list is empty, and a NULL item is left out. #}
{% macro joined_lists(lists) -%}
    {{ adapter.dispatch('joined_lists', 'stdm')(lists) }}
{%- endmacro %}


{# How often a list holds an item. 0 for a NULL list. #}
{% macro occurrences(list, item) -%}
    {{ adapter.dispatch('occurrences', 'stdm')(list, item) }}
{%- endmacro %}


{# A select that repeats each row of a relation for each item of a list, as the column `item`. #}
{% macro exploded(relation, list, item) -%}
    {{ adapter.dispatch('exploded', 'stdm')(relation, list, item) }}
{%- endmacro %}


{# What `create table` says so that a query on some dates can skip the others. #}
{% macro layout(date_column) -%}
    {{ adapter.dispatch('layout', 'stdm')(date_column) }}
{%- endmacro %}


{# Takes the rows that were just deleted out of a table's files. #}
{% macro drop_deleted_rows(relation) -%}
    {{ adapter.dispatch('drop_deleted_rows', 'stdm')(relation) }}
{%- endmacro %}


{# Whether the table's comments are known to equal the model's descriptions. #}
{% macro has_current_comments(relation, model) %}
    {{ return(adapter.dispatch('has_current_comments', 'stdm')(relation, model)) }}
{% endmacro %}
