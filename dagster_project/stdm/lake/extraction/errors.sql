-- An error's own message, out of whatever wraps it.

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

-- Salesforce's APIs give it beside the message, and it may be all that the safe form can keep.
create macro status_code(error) as [
    found
    for found in try(structure_of(error) ->> [
        '$.errorCode', '$[0].errorCode', '$[0].statusCode', '$.errors[0].statusCode'
    ])
    if regexp_full_match(found, '[A-Z_]{3,80}')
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
        then concat_ws(' ', nullif(prose_of(error), ''), coalesce(
            concat(status_code(error) || ': ') || own_message(error), without_message(error)
        ))
    else prose_of(error)
end;

-- Healthy steps hold Python's None, bare or wrapped. They are many, and skip the costly branch.
create macro safe_error(error) as case
    when text_bytes(error) is null then null
    when error = 'None' then 'None'
    when contains(error, 'mgr.step.error') and regexp_matches(error, '["'']message["'']\s*:\s*["'']None["'']')
        then 'None'
    else safe_words(error_words(error))
end;

-- Judged on the whole message, since the safe form can lack the words that tell.
create macro lacks_input(message) as regexp_matches(
    message.left(1000),
    '(?i)required.{0,40}(missing|not (provided|set|specified))|is required'
    || '|missing.{0,40}(required|input|parameter|argument)'
);

create macro error_lacks_input_of(error) as case
    when strlen(error) > 10 and regexp_matches(error, '(?i)required|missing')
        then lacks_input(error_words(plain(error)))
end;
