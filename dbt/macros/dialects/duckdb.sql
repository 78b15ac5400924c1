{% macro duckdb__local_time(moment, zone) -%}
    timezone({{ zone }}, timezone('UTC', {{ moment }}))
{%- endmacro %}

{% macro duckdb__matches(text, pattern) -%}
    regexp_matches({{ text }}, {{ pattern }})
{%- endmacro %}

{% macro duckdb__replace_matches(text, pattern, replacement) -%}
    regexp_replace({{ text }}, {{ pattern }}, {{ replacement }}, 'g')
{%- endmacro %}

{% macro duckdb__percentile(value, fraction) -%}
    quantile_cont({{ value }}, {{ fraction }})
{%- endmacro %}

{% macro duckdb__map_value(map, key) -%}
    map_extract_value({{ map }}, {{ key }})
{%- endmacro %}

{% macro duckdb__differing_keys(first, second) -%}
    list_filter(
        {{ joined_lists(['map_keys(' ~ first ~ ')', 'map_keys(' ~ second ~ ')']) }},
        lambda k: {{ map_value_at(first, 'k') }} is distinct from {{ map_value_at(second, 'k') }}
    )
{%- endmacro %}

{% macro duckdb__joined_lists(lists) -%}
    list_distinct(list_concat({{ lists | join(', ') }}))
{%- endmacro %}

{% macro duckdb__occurrences(list, item) -%}
    coalesce(len(list_filter({{ list }}, lambda i: i = {{ item }})), 0)
{%- endmacro %}

{% macro duckdb__exploded(relation, list, item) -%}
    select *, unnest({{ list }}) as {{ item }} from {{ relation }}
{%- endmacro %}

{# DuckDB sees to these two by itself. #}
{% macro duckdb__layout(date_column) %}{% endmacro %}

{% macro duckdb__drop_deleted_rows(relation) %}{% endmacro %}

{% macro duckdb__has_current_comments(relation, model) %}
    {% set is_it = "database_name = '%s' and table_name = '%s'" | format(relation.database, relation.identifier) %}
    {% set stored = run_query(
        "select (select comment from duckdb_tables() where " ~ is_it ~ ")"
        ~ " || string_agg(column_name || comment, '' order by column_index) from duckdb_columns() where " ~ is_it
    ).rows[0][0] %}
    {% set declared -%}
        {{ model.description }}{% for name, column in model.columns.items() %}{{ name ~ column.description }}{% endfor %}
    {%- endset %}
    {{ return(stored == declared) }}
{% endmacro %}
