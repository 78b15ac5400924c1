-- Variables, by name, with hashes in place of their values.

-- Tells equal values from different ones. Without the home's key, guessing cannot reverse it.
create macro keyed_hash(cell) as left(md5(hash_key() || cell), 12);

create macro members(document) as
    map_entries(from_json_strict(document, '"map(varchar, varchar)"'));

-- A variable with an empty value is left out, so that clearing one and removing it read alike.
create macro variable_hashes(variables) as case when starts_with(variables, '{') then
    try(map_from_entries([
        {key: entry.key, value: keyed_hash(entry.value)}
        for entry in members(plain(variables))
        if entry.value not in ('', 'NOT_SET', '[]', '{}')
        and not regexp_full_match(entry.key, runtime_variable())
    ]))
end;

-- The one exception to keeping values in the lake: the variables that a home's settings name.
create macro promoted(variables) as case when len(promoted_names()) > 0 then try(map_from_entries([
    {key: lower(entry.key), value: entry.value}
    for entry in members(plain(variables))
    if lower(entry.key) in promoted_names()
])) end;
