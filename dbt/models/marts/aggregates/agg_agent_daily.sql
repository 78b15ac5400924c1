-- One row per date, agent and kind of traffic.
{{ agent_metrics(is_hourly=false) }}
