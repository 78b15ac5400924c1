-- Payloads come as JSON, as JSON inside a JSON string, and as Python's repr of a dict.
-- Patterns read all three alike, and a cheap `contains` keeps them off most rows.

create macro text_bytes(cell) as
    case when cell not in ('', 'NOT_SET', 'UNSET_VALUE') then strlen(cell)::integer end;

create macro unescaped(cell) as
    cell
        .regexp_replace('&(quot|#34|#x22);', '"', 'g')
        .regexp_replace('&(apos|#0?39|#x27);', '''', 'g')
        .replace('&lt;', '<')
        .replace('&gt;', '>')
        .replace('&#92;', '\')
        .replace('&amp;', '&');

-- JSON whose every quote is an entity was escaped on its way here.
create macro plain(payload) as case
    when contains(payload, '&quot;') and not contains(payload, '"') then unescaped(payload)
    else payload
end;

-- The word after a key, whatever the quoting.
create macro word_at(payload, key_pattern) as
    nullif(regexp_extract(payload, key_pattern || '\\*["'']\s*:\s*\\*["'']?([\w-]+)', 1), '');

-- The string after a key, with JSON's escapes undone.
create macro string_at(payload, key_pattern) as coalesce(
    try(nullif(regexp_extract(payload, key_pattern || '["'']\s*:\s*("(?:[^"\\]|\\.)+")', 1), '') ->> '$'),
    nullif(regexp_extract(payload, key_pattern || '''\s*:\s*''((?:[^''\\]|\\.)+)''', 1), ''),
    nullif(regexp_extract(payload, key_pattern || '\\"\s*:\s*\\"(.+?[^\\])\\"', 1), '')
);

-- A number must not follow a letter or a hyphen, or parts of ids would be taken for phones.
create macro masked(message) as case when text_bytes(message) is not null then
    message
        .left(4000)
        .regexp_replace('[\pL\pN._%+-]+(@|%40)[\pL\pN-]+(\.[\pL\pN-]+)+', '<email>', 'g')
        .regexp_replace('\b[A-Z]{2}\d\d( ?[A-Z\d]{4}){2}( ?[A-Z\d]{4}){0,5} ?[A-Z]?\d{1,4}[A-Z]{0,3}\b', '<iban>', 'g')
        .regexp_replace('(^|[^\w-])\d{3}[ -]\d\d[ -]\d{4}\b', '\1<ssn>', 'g')
        .regexp_replace('(^|[^\w+-])(\d{13,19}|\d{4}[ -]\d{4,6}[ -]\d{4,5}([ -]\d{1,4}){0,2})\b', '\1<card>', 'g')
        .regexp_replace('\+\d[\d ().-]{6,}\d', '<phone>', 'g')
        .regexp_replace(
            '(^|[^\w-])((1[ .-])?(\(\d{2,5}\) ?|\d{2,5}[ .-])\d{3,5}[ .-]?\d{3,4}'
            || '|0\d([ .]\d\d){4}|\d{3}-\d{4}|\d{10,12})\b',
            '\1<phone>',
            'g'
        )
        .left(1000)
end;

-- The words before the first object with a quoted key, or all of them if there is none.
create macro prose_of(message) as
    regexp_replace(message, '(?s)^\s+|["\[\s]*\{\s*\\*["''][^"'']*["'']\s*:.*|\s+$', '', 'g');

-- The object or list of objects in a text, as JSON even if Python wrote it.
create macro structure_of(message) as array_to_string([
    case
        when token[1] = '''' then to_json(token[2:-2].replace('\''', ''''))::varchar
        when token = 'None' then 'null'
        when token in ('True', 'False') then lower(token)
        else token
    end
    for token in regexp_extract_all(
        regexp_extract(message, '(?s)\[\s*\{.*\]|\{.*\}'),
        '"(?:[^"\\]|\\.)*"|''(?:[^''\\]|\\.)*''|\w+|[^"''\w]+'
    )
], '');

-- A "message" deeper than these can be the customer's, in an echo of the request.
-- One that was cut short cannot be parsed, but its message may precede anything nested.
create macro own_message(error) as [
    prose_of(found)
    for found in coalesce(
        try(structure_of(error) ->> [
            '$.message', '$.error_message', '$.errorMessage', '$.error.message',
            '$.errors[0].message', '$[0].message', '$.detail', '$.error'
        ]),
        [string_at(regexp_extract(error, '\{[^{]*'), '["''](?:message|error_message|errorMessage)')]
    )
    if not regexp_matches(found, '^\s*(\{|\[\s*["\[\]{]|None$|$)')
][1];

-- The guard takes much data that never speaks of an error for a column mapped to the wrong field.
create macro without_message(error) as concat_ws(
    ': ',
    case
        when regexp_matches(error.left(1000), '(?i)error|exception|message\W')
            then 'An error with no message'
        else 'Data with no error message'
    end,
    [
        found
        for found in try(structure_of(error) ->> [
            '$.code', '$.errorCode', '$.error.code', '$[0].errorCode',
            '$.statusCode', '$.status', '$.type', '$.error.type'
        ])
        if regexp_full_match(found, '[\w.-]{1,60}')
    ][1]
);

-- A structured error can echo the request that failed, so only its own message is kept.
create macro error_words(error) as case
    when regexp_matches(error, '\{\s*\\*["''][^"'']*["'']\s*:')
        then concat_ws(' ', nullif(prose_of(error), ''), coalesce(own_message(error), without_message(error)))
    else prose_of(error)
end;

-- Healthy steps hold Python's None, bare or wrapped. They are many, and skip the costly branch.
create macro safe_error(error) as case
    when text_bytes(error) is null then null
    when error = 'None' then 'None'
    when contains(error, 'mgr.step.error') and regexp_matches(error, '["'']message["'']\s*:\s*["'']None["'']')
        then 'None'
    else masked(error_words(error))
end;

create macro action_status(payload) as nullif(nullif(lower(case
    when contains(payload, '__action_execution_status__')
        then word_at(payload, '__action_execution_status__')
    when contains(payload, 'mgr.tool.status')
        then word_at(payload, 'mgr\.tool\.status')
    when contains(payload, 'ACTION_') then
        case word_at(payload, '(?:historyEntryType|plannerMessageType)')
            when 'ACTION_ERROR_RESPONSE' then 'error'
            when 'ACTION_SUCCESS_RESPONSE' then 'success'
        end
end), 'null'), 'none');

-- A bare "message" can be what the agent tells the customer, so only an error's own is taken.
create macro action_error(payload) as coalesce(
    string_at(payload, '["''](?:error_message|errorMessage|error)'),
    string_at(payload, '(?s)["'']errors?\\*["'']\s*:[\s\[]*\{[^{}]*?["''](?:message|detail)')
);

create macro failure_message(payload) as
    case when action_status(payload) <> 'success' then masked(prose_of(action_error(payload))) end;

-- A check's verdict follows its name in prose, or is the "value" of the object with that name.
-- Only the listed words can come out, so an explanation never does.
create macro verdict_of(payload, check_name, words) as case when contains(payload, check_name) then
    lower(coalesce(
        nullif(regexp_extract(plain(payload), check_name || '\W+(?:value\W+)?((?i)' || words || ')\b', 1), ''),
        nullif(regexp_extract(plain(payload), check_name || '\\*["''][^{}]*?["'']value\W+((?i)' || words || ')\b', 1), ''),
        nullif(regexp_extract(plain(payload), '["'']value\W+((?i)' || words || ')\b[^{}]*?["'']name\W+' || check_name, 1), '')
    ))
end;

create macro adherence_of(payload) as
    verdict_of(payload, 'InstructionAdherence', 'high|low|uncertain');

create macro task_resolution_of(payload) as
    verdict_of(payload, 'TaskResolution', 'fully_resolved|partially_resolved|unresolved');

create macro groundedness_of(payload) as
    case when contains(payload, 'GROUNDED') or contains(payload, 'SMALL_TALK') then
        plain(payload)
            .regexp_extract(
                '(?:category|result|value|reason|llmResponse)\\*["'']?\s*[:=][\s\\"'']*'
                || '((?:UN|NOT_|PARTIALLY_)?GROUNDED|SMALL_TALK)',
                1
            )
            .lower()
            .replace('not_', 'un')
            .nullif('')
    end;

-- Detectors give a count, a score or a flag.
create macro number_of(cell) as coalesce(
    try_cast(trim(cell, ' "') as double),
    case lower(trim(cell, ' "')) when 'true' then 1 when 'false' then 0 end
);

-- A custom scorer's value can be free text, which stays in the lake.
create macro score_of(cell) as
    nullif(regexp_extract(lower(cell), '^[\s"]*(\d{1,3}(\.\d+)?|true|false|unsure)[\s"]*$', 1), '');

-- The one exception to keeping values in the lake: the variables that a home's settings name.
create macro promoted(variables) as case when len(promoted_names()) > 0 then try(map_from_entries([
    {key: lower(entry.key), value: entry.value}
    for entry in map_entries(plain(variables)::json::map(varchar, varchar))
    if lower(entry.key) in promoted_names()
])) end;

-- Tells equal values from different ones. Without the home's key, guessing cannot reverse it.
create macro keyed_hash(cell) as left(md5(hash_key() || cell), 12);

create macro members(document) as map_entries(document::json::map(varchar, varchar));

-- A variable with an empty value is left out, so that clearing one and removing it read alike.
create macro variable_hashes(variables) as case when starts_with(variables, '{') then
    try(map_from_entries([
        {key: entry.key, value: keyed_hash(entry.value)}
        for entry in members(plain(variables))
        if entry.value not in ('', 'NOT_SET', '[]', '{}')
        and not regexp_matches(entry.key, '^(AgentScriptInternal_|__.*__$|\$System\.)')
    ]))
end;

-- A version of a row can lack the type that another has.
create macro may_be_action(step_type) as
    coalesce(step_type, 'NOT_SET') in ('ACTION_STEP', 'FunctionStep', 'NOT_SET');

-- One format lists only the arguments' names. Those are the same in every call, so it has no hash.
create macro input_hash_of(payload) as case when contains(payload, 'actionInput') then
    try(keyed_hash(to_json(list_sort(members(plain(payload) -> '$.actionInput')))))
end;

create macro denies_success(payload) as
    regexp_matches(plain(payload), '(?i)["''](is_?)?success(__c)?\\*["'']\s*:[\s\\"'']*false\b');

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
