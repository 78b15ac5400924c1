{# The request behind each generation, as a select. Too small to be worth a model's start-up time. #}
{% macro generation_requests() -%}
    select generations.unit_id, generations.generation_id, responses.request_id
    from {{ source('lake', 'generations') }} as generations
    inner join {{ source('lake', 'responses') }} as responses
        on
            generations.response_id = responses.response_id
            and generations.unit_id = responses.unit_id
{%- endmacro %}


{#
    One spelling of a model: lower case, without the gateway's or the provider's prefix and without
    the snapshot's date. `OpenAI-gpt-4.1-2025-04-14` and `llmgateway__GPT41` both give `gpt-4.1`.
#}
{% macro model_name(name) -%}
    {%- set prefix = '^(llmgateway__|sfdc_ai__(default)?)?((azure|openai|anthropic|bedrock|google|vertexai)[-_./]?)*' -%}
    {%- set bare = replace_matches('lower(' ~ name ~ ')', prefix ~ '|-20[0-9]{2}-?[0-9]{2}-?[0-9]{2}$', '') -%}
    {#- An API name has no punctuation, so the GPT family's is put back. -#}
    case
        when {{ matches(bare, '^gpt[0-9]') }}
            then replace(replace(replace(replace(replace(
                {{ bare }}, 'gpt35', 'gpt3.5'), 'gpt41', 'gpt4.1'), 'omni', 'o'), 'mini', '-mini'), 'gpt', 'gpt-'
            )
        else coalesce(nullif({{ bare }}, ''), {{ name }})
    end
{%- endmacro %}


{# NULL beyond 32 bits, which no real call reaches, so that no sum of them can overflow. #}
{% macro token_count(value) -%}
    cast(try_cast({{ value }} as integer) as bigint)
{%- endmacro %}
