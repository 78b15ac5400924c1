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
    {{ adapter.dispatch('map_value', 'stdm')(map, quoted(key)) }}
{%- endmacro %}

{% macro duckdb__map_value(map, key) -%}
    map_extract_value({{ map }}, {{ key }})
{%- endmacro %}
