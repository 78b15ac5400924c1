models:
  - name: agg_model_daily
    description: One row per date, agent, `is_test`, `has_session`, model and prompt template.
    data_tests:
      - grain:
          name: agg_model_daily_grain
          arguments:
            columns: [metric_date, is_test, has_session]
            nullable: [agent_name, model, prompt_template]
    columns:
      - name: metric_date
        description: '{{ doc("metric_date") }}'
      - name: agent_name
        description: '{{ doc("agent_name") }}'
      - name: is_test
        description: '{{ doc("is_test") }}'
      - name: has_session
        description: False for calls made outside any session, such as an authoring assistant's.
      - name: model
        description: '{{ doc("model") }}'
      - name: prompt_template
        description: '{{ doc("prompt_template") }}'
      # Generated from dbt/metrics.yml by `make generate`:
      - {name: llm_call_count, description: "LLM calls in the audit data. NULL if no audit data."}
      - {name: prompt_tokens, description: "Tokens sent to the model. NULL if no audit data."}
      - {name: completion_tokens, description: "Tokens that the model wrote. NULL if no audit data."}
      - {name: total_tokens, description: "Tokens sent and written. NULL if no audit data."}
      # End of what is generated.

unit_tests:
  - name: calls_of_no_session_are_added_up_apart
    model: agg_model_daily
    overrides:
      macros: {is_touched: "true"}
    given:
      - input: ref('fct_llm_calls')
        rows:
          - {session_id: s, model: gpt-4.1, total_tokens: 100}
          - {session_id: t, model: gpt-4.1, total_tokens: 42}
          - {session_id: null, model: gpt-4.1, total_tokens: 8}
    expect:
      rows:
        - {has_session: true, llm_call_count: 2, total_tokens: 142, prompt_tokens: null}
        - {has_session: false, llm_call_count: 1, total_tokens: 8, prompt_tokens: null}
