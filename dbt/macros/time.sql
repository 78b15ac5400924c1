{# Salesforce writes the start of the epoch where it has no time. #}
{% macro known_time(moment) -%}
    case when {{ moment }} >= timestamp '1971-01-01 00:00:00' then {{ moment }} end
{%- endmacro %}


{# NULL when the end comes before the start: such a span is a clock's fault, not a fast turn. #}
{% macro elapsed_ms(started_at, ended_at) -%}
    case
        when {{ ended_at }} >= {{ started_at }}
            then date_diff('millisecond', {{ started_at }}, {{ ended_at }})
    end
{%- endmacro %}


{% macro reporting_date(moment) -%}
    cast({{ local_time(moment) }} as date)
{%- endmacro %}


{#
    The UTC time at which the reporting zone's hour began. Stepping back by the local minutes is
    right in half-hour zones, and keeps apart the two hours that share a name when clocks go back.
#}
{% macro reporting_hour(moment) -%}
    date_trunc('minute', {{ moment }}) - minute({{ local_time(moment) }}) * interval '1' minute
{%- endmacro %}
