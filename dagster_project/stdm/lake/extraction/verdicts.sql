-- The verdicts and scores of the trust layer's checks and Salesforce's scorers.

-- A check's verdict follows its name in prose, or is the "value" of the object with that name.
-- Only the listed words can come out, so an explanation never does.
create macro verdict_of(payload, check_name, words) as case when contains(payload, check_name) then
    lower(coalesce(
        captured(plain(payload), check_name || '\W+(?:value\W+)?((?i)' || words || ')\b'),
        captured(plain(payload), check_name || '\\*["''][^{}]*?["'']value\W+((?i)' || words || ')\b'),
        captured(plain(payload), '["'']value\W+((?i)' || words || ')\b[^{}]*?["'']name\W+' || check_name)
    ))
end;

create macro adherence_of(payload) as
    verdict_of(payload, 'InstructionAdherence', 'high|low|uncertain');

create macro task_resolution_of(payload) as
    verdict_of(payload, 'TaskResolution', 'fully_resolved|partially_resolved|unresolved');

create macro groundedness_of(payload) as
    case when contains(payload, 'GROUNDED') or contains(payload, 'SMALL_TALK') then
        plain(payload)
            .captured(
                '(?:category|result|value|reason|llmResponse)\\*["'']?\s*[:=][\s\\"'']*'
                || '((?:UN|NOT_|PARTIALLY_)?GROUNDED|SMALL_TALK)'
            )
            .lower()
            .replace('not_', 'un')
    end;

-- Detectors give a count, a score or a flag.
create macro number_of(cell) as coalesce(
    try_cast(trim(cell, ' "') as double),
    case lower(trim(cell, ' "')) when 'true' then 1 when 'false' then 0 end
);

-- A custom scorer's value can be free text, which stays in the lake.
create macro score_of(cell) as
    captured(lower(cell), '^[\s"]*(\d{1,3}(\.\d+)?|true|false|unsure)[\s"]*$');
