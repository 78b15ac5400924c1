-- What an action's payloads say of its outcome and its arguments.

create macro action_status(payload) as unless_among(lower(case
    when contains(payload, '__action_execution_status__')
        then word_at(payload, '__action_execution_status__')
    when contains(payload, 'mgr.tool.status')
        then word_at(payload, 'mgr\.tool\.status')
    when contains(payload, 'ACTION_') then
        word_at(payload, '(?:historyEntryType|plannerMessageType)')
            .captured('^ACTION_(ERROR|SUCCESS)_RESPONSE$')
end), ['null', 'none']);

-- A bare "message" can be what the agent tells the customer, so only an error's own is taken.
create macro action_error(payload) as coalesce(
    string_at(payload, '["''](?:error_message|errorMessage|error)'),
    string_at(payload, '(?s)["'']errors?\\*["'']\s*:[\s\[]*\{[^{}]*?["''](?:message|detail)')
);

create macro failure_words(payload) as prose_of(action_error(payload));

create macro failure_message(payload) as
    case when action_status(payload) <> 'success' then safe_words(failure_words(payload)) end;

create macro failure_lacks_input(payload) as
    case when contains(payload, 'error') then lacks_input(failure_words(plain(payload))) end;

-- An action can put any word in its status, and an error with no message quotes it.
create macro safe_status(status) as [
    if(regexp_full_match(
        word,
        '(partial_)?(success|failure)|error|failed|fault|exception|timeout|timed_out|cancell?ed'
        || '|aborted|denied|rejected|blocked|invalid|not_found|pending|skipped|warning|unknown'
    ), word, '<*>')
    for word in [status]
    if word is not null
][1];

-- A version of a row can lack the type that another has.
create macro may_be_action(step_type) as
    coalesce(step_type = 'NOT_SET' or step_type in action_types(), true);

-- One format lists only the arguments' names. Those are the same in every call, so it has no hash.
create macro input_hash_of(payload) as case when contains(payload, 'actionInput') then
    try(keyed_hash(to_json(list_sort(members(plain(payload) -> '$.actionInput')))))
end;

create macro denies_success(payload) as
    regexp_matches(plain(payload), '(?i)["''](is_?)?success(__c)?\\*["'']\s*:[\s\\"'']*false\b');
