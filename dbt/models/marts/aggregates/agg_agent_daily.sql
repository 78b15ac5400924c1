-- One row per date, agent and kind of traffic. metrics.yml declares its measures.
{{ agent_aggregate(['metric_date', 'agent_name', 'is_test']) }}
