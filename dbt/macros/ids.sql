{#
    A Salesforce id in the 18-character form that its APIs give. Orgs also write the first 15 alone.
    Each added character encodes which of five others are capitals.
#}
{% macro long_id(id) -%}
    case
        when length({{ id }}) = 15 and {{ matches(id, '^[0-9][A-Za-z0-9]+$') }} then {{ id }}
            {%- for start in (1, 6, 11) %}
                || substr('ABCDEFGHIJKLMNOPQRSTUVWXYZ012345', 1
                    {%- for bit in range(5) %}
                        + if(substr({{ id }}, {{ start + bit }}, 1) between 'A' and 'Z', {{ 2 ** bit }}, 0)
                    {%- endfor %}, 1)
            {%- endfor %}
        else {{ id }}
    end
{%- endmacro %}
