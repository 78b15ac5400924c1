-- The tools that a model was offered, and those that it called.

create macro tool_attribute(attributes, path) as
    case when contains(attributes, '"tools_') then try(attributes -> path) end;

-- Only the older planner lists its tools. Its first key tells it without reading a long prompt.
create macro planner_tools(payload, path) as
    case when regexp_matches(payload, '^\{\s*("|&quot;)historyEntryType') then try([
        coalesce(tool ->> '$.function.name', case
            when json_type(tool) = 'VARCHAR' then tool ->> '$'
        end)
        for tool in json_extract(plain(payload), path)
    ]) end;
