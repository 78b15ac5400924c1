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

-- As nullif, which would work its argument out twice.
create macro unless_among(value, nothings) as
    [found for found in [value] if not list_contains(nothings, found)][1];

-- A pattern's first group, or NULL.
create macro captured(cell, pattern) as unless_among(regexp_extract(cell, pattern, 1), ['']);

-- The word after a key, whatever the quoting.
create macro word_at(payload, key_pattern) as
    captured(payload, key_pattern || '\\*["'']\s*:\s*\\*["'']?([\w-]+)');

-- The string after a key, with JSON's escapes undone.
create macro string_at(payload, key_pattern) as coalesce(
    try(captured(payload, key_pattern || '["'']\s*:\s*("(?:[^"\\]|\\.)+")') ->> '$'),
    captured(payload, key_pattern || '''\s*:\s*''((?:[^''\\]|\\.)+)'''),
    captured(payload, key_pattern || '\\"\s*:\s*\\"(.+?[^\\])\\"')
);
