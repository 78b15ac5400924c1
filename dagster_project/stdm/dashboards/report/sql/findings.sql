-- The faults found in most sessions, each with a recent example.
select
    view,
    finding as name,
    count(distinct session_id) as sessions,
    arg_max(session_id, (finding_date, session_id)) as session_id
from shown('fct_findings', finding_date)
group by view, finding
qualify row_number() over (partition by view order by sessions desc, name) <= getvariable('most_rows')
order by sessions desc, name
