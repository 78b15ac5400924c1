-- The safe form of a message: what vocabulary.txt knows, with <*> for each run of anything else.

create macro is_listed(word) as
    coalesce(contains(words_by_length()[length(word)], word || ' '), false);

create macro is_known(word) as
    is_listed(word) or (is_listed(lower(word)) and (length(word) > 4 or word <> upper(word)));

-- No person's words have these shapes.
create macro custom_name() as '[A-Za-z]\w*__(?:c|r|e|x|b|s|pc|mdt|kav|dlm|dll)';
create macro exception_name() as '[A-Z][A-Za-z]+(?:Exception|Error)';

-- Known words joined by underscores, hyphens or capitals. A last name such as DeLarge is not one.
create macro is_compound(name) as regexp_matches(name, '^\pL.*([_/-]\pL|\p{Ll}\p{Lu})')
    and not regexp_matches(name, '^(De|Du|La|Le)\p{Lu}')
    and list_bool_and([
        is_listed(lower(part))
        for part in string_split_regex(regexp_replace(name, '(\p{Ll})(\p{Lu})', '\1_\2', 'g'), '[_/-]')
    ]);

-- Such as Account.Tier__c. One that starts in lower case could be a host or a user name.
create macro is_api_name(name) as not regexp_matches(name, '^\p{Ll}[^.]*\.') and list_bool_and([
    is_known(part) or regexp_full_match(part, custom_name() || '|' || exception_name()) or is_compound(part)
    for part in string_split(name, '.')
]);

-- A number is a status only after words that say so, or before its own reason phrase.
create macro known_phrase() as '(?:' || phrases()
    || '|(?i:http(?:/[\d.]+)?|status|(?:http|status|error|response)[ _-]?(?:code|status)|error|fehler'
    || '|fehlercode|no message|responded with|failed with|returned)[ :=]{1,3}(?:20[0-4]|30[1-8]|4[0-3]\d|50\d))\b';

create macro safe_token(token) as case
    when strlen(token) = 1 and contains(' ,;:()[]{}=!?.-', token) or is_known(token) then token
    when regexp_full_match(token, known_phrase()) then token
    when is_api_name(token) then token
    else coalesce(captured(token, '\.(' || exception_name() || ')$'), '<*>')
end;

-- Input that a message repeats goes whole, or its known words would show and split its group.
create macro without_echoes(message) as
    message
        .regexp_replace('\B["''`](' || custom_name() || ')["''`]', '\1', 'g')
        .regexp_replace(
            '"[^"]*"?|[“„][^“”]*[“”]?|‘[^’]*’|«[^»]*»|»[^«]*«|`[^`]*`|\B''.*?(''\B|$)', '<*>', 'g'
        )
        .replace('’', '''')
        .regexp_replace('(\b' || echoes() || ' ?[:=] ?).*?( \((?i:max)[^()]*\)|: \[\w+\]$|$)', '\1<*>\2', 'g')
        .regexp_replace('\b(' || titles() || '\.? )+\pL+', '<*>', 'g')
        .regexp_replace('((?i:key|token)=)[^ ,;)\]]+', '\1<*>', 'g')
        .regexp_replace('(^|[:;.!?] |\()([^:;.!?()]* )?' || speakers() || ' [^:;.!?()]*', '\1<*>', 'g')
        .regexp_replace(
            '\w+://\S*[^\s.,;:)\]]|\+\d[\d ().-]{6,}\d|\(\d{2,5}\) ?\d+|\b\d{3}([ .-]\d{2,})+', '<*>', 'g'
        );

-- One placeholder for a run, so that names of one word and of three fall in one group.
create macro with_runs_joined(message) as regexp_replace(
    message,
    '<\*>(([ ,;:=!?.-]|' || joiners() || ' )*<\*>| ' || surnames() || '\b)*',
    '<*>',
    'g'
);

create macro tokens_of(message) as regexp_extract_all(
    without_echoes(regexp_replace(message.left(1000), '[\s\pZ]+', ' ', 'g')),
    known_phrase() || '|[^ ,;:()\[\]{}=!?.]+(?:\.[^ ,;:()\[\]{}=!?.]+)*|.'
);

-- Not array_to_string or nullif, which would each work their argument out twice.
create macro safe_words(message) as
    [safe_token(token) for token in tokens_of(unless_among(message, ['', 'NOT_SET', 'UNSET_VALUE']))]
        .list_aggregate('string_agg', '')
        .with_runs_joined()
        .trim()
        .regexp_replace('^$', '<*>');
