-- One row per unresolved incident, or one that says that there is none.
select agent_name, first_at, summary, cause, session_count
from {fct_incidents}
where resolved_at is null
union all
select null, null, 'No incident is open.', null, null
where not exists (select 1 from {fct_incidents} where resolved_at is null)
