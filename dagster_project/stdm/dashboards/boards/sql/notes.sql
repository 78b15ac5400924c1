-- One row: what the warehouse covers, and why a chart may have nothing to show.
select
    concat_ws(
        ' ',
        coalesce(
            'The data runs from ' || cast(min(session_date) as varchar) || ' to '
            || cast(max(session_date) as varchar) || '.',
            'No dated session has been loaded yet.'
        ),
        case
            when max(session_date) < current_date - interval '2' day
                then 'Nothing newer has arrived, so recent dates are empty.'
        end,
        case when bool_and(is_test) then 'All of it is test traffic.' end,
        case
            when count(llm_call_count) = 0
                then 'There is no audit data, so tokens and feedback are unknown.'
        end,
        case
            when count(is_deflected) = 0
                then 'No session has been scored, so deflection is unknown.'
        end,
        case when sum(action_count) = 0 then 'No action has run.' end,
        case when sum(error_count) = 0 then 'No step has failed.' end,
        case when max(topic_count) < 2 then 'No session has changed topic.' end,
        case when not exists (select 1 from {fct_findings}) then 'No fault has been found.' end
    ) as note
from {fct_sessions}
