models:
  - name: agg_intent_daily
    description: One row per date, agent, `is_test` and intent.
    data_tests:
      - grain:
          name: agg_intent_daily_grain
          arguments:
            columns: [metric_date, is_test]
            nullable: [agent_name, intent]
    columns:
      - name: metric_date
        description: '{{ doc("metric_date") }}'
      - name: agent_name
        description: '{{ doc("agent_name") }}'
      - name: is_test
        description: '{{ doc("is_test") }}'
      - name: intent
        description: The intent. NULL for the moments that have none yet.
      # Generated from dbt/metrics.yml by `make generate`:
      - {name: moment_count, description: "Moments, each a run of turns in which the user wanted one thing. NULL if no intents have arrived."}
      - {name: session_count, description: "Sessions with one of these moments. A session can count under several intents. NULL if no intents have arrived."}
      - {name: escalation_known_moment_count, description: "Moments of sessions that are known to be escalated or not. NULL if no intents have arrived."}
      - {name: escalation_rate, description: "Moments that were the last of an escalated session, of those for which it is known. Denominator: `escalation_known_moment_count`. NULL if no intents have arrived."}
      - {name: scored_moment_count, description: "Moments of sessions with a deflection or an abandonment score. NULL if no intents have arrived."}
      - {name: abandonment_rate, description: "Moments that were the last of an abandoned session, of those in scored sessions. Denominator: `scored_moment_count`. NULL if no intents have arrived."}
      - {name: failure_rate, description: "Moments that ended in escalation or abandonment. It reads low until the scores arrive. Denominator: `escalation_known_moment_count`. NULL if no intents have arrived."}
      - {name: rated_moment_count, description: "Moments with a quality score. NULL if no intents have arrived."}
      - {name: quality_score, description: "The mean of these moments' quality scores, from 1 to 5. Denominator: `rated_moment_count`. NULL if no intents have arrived."}
      # End of what is generated.
