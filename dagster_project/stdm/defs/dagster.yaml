# Written by `stdm up` each time it starts: changes made in a home do not last.
telemetry:
  enabled: false
nux:
  enabled: false

# A second run could only wait for the home's lock.
concurrency:
  runs:
    max_concurrent_runs: 1
run_monitoring:
  enabled: true

freshness:
  enabled: true

python_logs:
  managed_python_loggers: [stdm]
  python_log_level: INFO

# A run's output would only repeat its event log.
compute_logs:
  module: dagster.core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

retention:
  schedule:
    purge_after_days: 30
  sensor:
    purge_after_days:
      skipped: 1
      failure: 7
      success: 30
