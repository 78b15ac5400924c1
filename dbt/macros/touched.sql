{#
    The rows of a mart that this run recomputes, as a select.

    by='unit': the rows of the touched units, to build a fact from another fact.
    by='date': every row of the touched dates, to build an aggregate. Undated rows are left out.
    The default is the mart's own `meta.touched_by`; a mart without one is read whole.
#}
{% macro touched_rows(mart, by=none) -%}
    select * from {{ mart }} where {{ is_touched(mart, by) }}
{%- endmacro %}


{# The condition behind touched_rows. Unit tests override it with `true`. #}
{% macro is_touched(mart, by=none) %}
    {% if not execute %}
        {{ return('true') }}
    {% endif %}

    {% set models = graph.nodes.values() | selectattr('resource_type', 'eq', 'model') %}
    {% set meta = (models | selectattr('alias', 'eq', mart.identifier) | first).config.meta %}
    {% set by = by or meta.get('touched_by') %}
    {% set date_column = meta.get('date_column') %}

    {% if by == 'date' and var('days', []) %}
        {#- `stdm dbt --days` has all the rows of only these dates. The dates beside them are partial. #}
        {{ return("%s between date '%s' and date '%s'" | format(date_column, *var('days'))) }}
    {% elif by == 'date' %}
        {{ return(is_touched_date(date_column)) }}
    {% elif by == 'unit' %}
        {% set condition -%}
            unit_id in (select unit_id from {{ source('run', 'units') }})
            {#- A touched unit has no row on another date, so this changes no result, only the cost. #}
            {% if date_column -%}
                and ({{ is_touched_date(date_column) }} or {{ date_column }} is null)
            {%- endif %}
        {%- endset %}
        {% if meta.get('by_date_where') %}
            {#- These rows are judged against their whole date, so any unit of it can change them. #}
            {% set by_date = meta.by_date_where ~ ' and ' ~ is_touched_date(date_column) %}
            {{ return('((' ~ condition ~ ') or (' ~ by_date ~ '))') }}
        {% endif %}
        {{ return(condition) }}
    {% endif %}
    {{ return('true') }}
{% endmacro %}


{# Literals, unlike a subquery, let the engine skip the rest of history without reading it. #}
{% macro is_touched_date(date_column) %}
    {% set dates = run_query(
        'select cast(touched_date as varchar) from ' ~ source('run', 'dates')
        ~ ' where touched_date is not null order by touched_date'
    ).columns[0].values() %}
    {% set condition -%}
        {{ date_column }} in ({% for date in dates %}date '{{ date }}'{{ ', ' if not loop.last }}{% endfor %})
    {%- endset %}
    {{ return(condition if dates else 'false') }}
{% endmacro %}
