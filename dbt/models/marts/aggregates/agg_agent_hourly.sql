-- One row per hour, agent and kind of traffic.
{{ agent_metrics(is_hourly=true) }}
