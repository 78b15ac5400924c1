models:
  - name: fct_retrievals
    description: One row per search of knowledge that Salesforce has rated, in a session.
    config:
      meta:
        date_column: retrieval_date
    data_tests:
      - grain:
          name: fct_retrievals_grain
          arguments:
            columns: [retrieval_id]
    columns:
      - name: retrieval_id
        description: The rating's id. Its question and answer are in the lake.
      - name: session_id
        description: '{{ doc("session_id") }}'
      - name: turn_id
        description: The turn of the model call that used the search, if that is known.
      - name: topic
        description: '{{ doc("topic") }}'
      - name: retriever
        description: The retriever's API name.
      - name: faithfulness
        description: How closely the reply kept to what was found, from 0 to 1.
      - name: answer_relevance
        description: How well the reply answered the question, from 0 to 1.
      - name: context_precision
        description: How much of what was found bore on the question, from 0 to 1.
      - name: is_unanswered
        description: Whether both of those last two are below 0.5.
      - name: agent_name
        description: '{{ doc("agent_name") }}'
      - name: agent_version
        description: '{{ doc("agent_version") }}'
      - name: channel
        description: '{{ doc("channel") }}'
      - name: is_test
        description: '{{ doc("is_test") }}'
      - name: started_at
        description: When the turn started, else when the search was rated, in UTC.
      - name: retrieval_date
        description: The date of that, in the reporting time zone.
      - name: unit_id
        description: '{{ doc("unit_id") }}'
