-- One row per date, agent, kind of traffic and intent. Moments with none have a row of their own.
with

moments as ({{ touched_rows(ref('fct_moments'), by='date') }})

select
    moment_date as metric_date,
    agent_name,
    is_test,
    intent,
    {{ intent_metrics_of_moments() }}
from moments
group by moment_date, agent_name, is_test, intent
