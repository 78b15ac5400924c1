{# Whether an end step's name or a session's end type says that a person took over. #}
{% macro is_handover(reason) -%}
    upper({{ reason }}) in ('CLOSED_TRANSFERRED', 'TRANSFERRED', 'ESCALATED')
{%- endmacro %}
