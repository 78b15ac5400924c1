{#
    A table whose touched rows are deleted and then inserted afresh from the model's select.

    dbt's incremental strategies delete only the keys that the select returns, which would leave
    behind a unit or a date that has lost its last row. There is no full refresh, because the
    sources hold only the touched units: a rebuild starts from an empty warehouse.
#}
{% materialization replace_touched, default %}
    {% set relation = this.incorporate(type='table') %}
    {% set meta = config.get('meta') %}

    {# Rows stored in date order are what lets a later run skip the dates that it does not touch. #}
    {% set rows %}
        select * from (
            {{ sql }}
        ) as model_rows
        {% if meta.get('date_column') and not meta.get('arrives_by_date') %}
            order by {{ meta.date_column }}
        {% endif %}
    {% endset %}

    {{ run_hooks(pre_hooks) }}

    {% if load_cached_relation(relation) is none %}
        {% call statement('main') %}
            create table {{ relation }} as {{ rows }}
        {% endcall %}
        {% do persist_docs(relation, model) %}
    {% else %}
        {% set condition = is_touched(relation) %}
        {% call statement('delete') %}
            delete from {{ relation }} where {{ condition }}
        {% endcall %}
        {% call statement('main') %}
            insert into {{ relation }} {{ rows }}
        {% endcall %}
    {% endif %}

    {{ run_hooks(post_hooks) }}
    {% do adapter.commit() %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}
