-- The message of an error, without what could identify a customer.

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
