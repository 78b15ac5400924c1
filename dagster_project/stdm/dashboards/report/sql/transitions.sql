-- The commonest moves between topics.
select view, from_topic || ' → ' || to_topic as name, count(*) as moves
from shown('fct_topic_transitions', transition_date)
group by view, name
qualify row_number() over (partition by view order by moves desc, name) <= getvariable('most_rows')
order by moves desc, name
