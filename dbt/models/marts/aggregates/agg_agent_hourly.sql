-- One row per hour, agent and kind of traffic. metrics.yml declares its measures.
{{ agent_aggregate(['metric_date', 'metric_hour', 'agent_name', 'is_test']) }}
