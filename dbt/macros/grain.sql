{# Fails for each touched key that repeats or is NULL. Columns in `nullable` are part of the key too. #}
{% test grain(model, columns, nullable=[]) %}
    {% set key = (columns + nullable) | join(', ') %}

    select {{ key }}, count(*) as row_count
    from ({{ touched_rows(model) }}) as touched
    group by {{ key }}
    having count(*) > 1 {% for column in columns %} or {{ column }} is null {% endfor %}
{% endtest %}
