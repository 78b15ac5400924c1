{#
    A table whose touched rows are deleted and then inserted afresh from the model's select.

    dbt's incremental strategies delete only the keys that the select returns, which would leave
    behind a unit or a date that has lost its last row. There is no full refresh, because the
    sources hold only the touched units: a rebuild starts from an empty warehouse.

    Rows need no sorting: each pass appends a few days, so later runs can skip most of the table.
#}
{% materialization replace_touched, default %}
    {% set relation = this.incorporate(type='table') %}

    {{ run_hooks(pre_hooks) }}

    {% if load_cached_relation(relation) is none %}
        {% call statement('main') %}
            create table {{ relation }} {{ layout(config.get('meta').get('date_column')) }} as {{ sql }}
        {% endcall %}
    {% else %}
        {% set condition = is_touched(relation) %}
        {% call statement('delete') %}
            delete from {{ relation }} where {{ condition }}
        {% endcall %}
        {% do drop_deleted_rows(relation) %}
        {% call statement('main') %}
            insert into {{ relation }} {{ sql }}
        {% endcall %}
    {% endif %}

    {{ run_hooks(post_hooks) }}
    {# Checked on every run, so that a corrected description needs no rebuild. #}
    {% if not has_current_comments(relation, model) %}
        {% do persist_docs(relation, model) %}
    {% endif %}
    {% do adapter.commit() %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}
