-- Each parse_ macro gives NULL for a cell that it cannot read.

-- How databases, data frames and spreadsheets write a null. As an error message, one would count.
create macro is_null_word(cell) as cell in ('', 'NULL', '\N', 'NaN', 'nan', '<NA>', '#N/A');

create macro is_blank(cell) as
    cell is null
    or is_null_word(trim(cell))
    or upper(trim(cell)) in ('NOT_SET', 'UNSET_VALUE', 'NULL', 'NONE', 'NAT');

create macro is_caption(cell) as regexp_matches(cell, '(?i)^(sub|grand )?totals?$|\s');

-- Only a short cell can be a placeholder, so payloads pass without a second look.
create macro parse_text(cell) as case
    when strlen(cell) > 12 or cell = 'NOT_SET' then cell
    when is_null_word(trim(cell)) then null
    when upper(trim(cell)) = 'NOT_SET' then 'NOT_SET'
    else cell
end;

-- Nearly every name is ASCII with no padding, which is far quicker to tell than to trim.
create macro is_tidy(cell) as
    cell >= '!' and not suffix(cell, ' ') and strlen(cell) = length(cell) and not contains(cell, '&');

-- No id or label really holds an entity, so these need no evidence from the rest of the file.
create macro parse_name(cell) as case
    when cell = 'NOT_SET' then cell
    when strlen(cell) > 7 and is_tidy(cell) then cell
    when contains(cell, '&') then nfc_normalize(trim(unescaped(cell)))
    when strlen(cell) > 12 then nullif(nfc_normalize(trim(cell)), '')
    else nfc_normalize(trim(parse_text(cell)))
end;

create macro parse_number(cell) as
    case when isfinite(try_cast(cell as double)) then try_cast(cell as double) end;

create macro plausible(time) as case when year(time) between 1 and 9999 then time end;

create macro has_own_offset(cell) as
    regexp_matches(cell, ':\d\d([.,]\d+)?\s*([AP]M\s*)?[+-]0*:?0*[1-9][\d:]*\s*$');

-- Through TIMESTAMPTZ, because a cast to TIMESTAMP drops an offset without applying it.
create macro iso_time(cell) as make_timestamp(epoch_us(try_cast(cell as timestamptz)));

create macro iso_date(a, b, c, date_order) as case
    when length(a) = 4 then concat_ws('-', a, b, c)
    when length(c) not in (2, 4) then null
    when date_order = 'day-first' then concat_ws('-', lpad(c, 4, '20'), b, a)
    when date_order = 'month-first' then concat_ws('-', lpad(c, 4, '20'), a, b)
end;

create macro time_of_parts(p, date_order, allows_minutes) as
    case when p.hour <> '' and (allows_minutes or p.second <> '') then iso_time(
        iso_date(p.a, p.b, p.c, date_order)
        || ' '
        || if(p.half = '', p.hour::int, p.hour::int % 12 + if(upper(p.half) = 'P', 12, 0))
        || ':' || p.minute
        || ':' || if(p.second = '', '00', replace(p.second, ',', '.'))
        || if(starts_with(p.zone, '+') or starts_with(p.zone, '-'), p.zone, '')
    ) end;

create macro time_parts(cell) as regexp_extract(
    cell,
    '(?i)^\s*(\d{1,4})[-/.](\d{1,2})[-/.](\d{1,4})(?:T|,? +)(\d{1,2}):(\d\d)(?::(\d\d(?:[.,]\d+)?))?'
    || '(?:\pZ?([AP])M)? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?\s*$',
    ['a', 'b', 'c', 'hour', 'minute', 'second', 'half', 'zone']
);

create macro unusual_time(cell, date_order, allows_minutes) as case
    when regexp_full_match(trim(cell), '0|\d{13}(\.0+)?') then epoch_ms(cell::double::bigint)
    when regexp_full_match(trim(cell), '\d{10}(\.\d+)?') then epoch_ms((cell::double * 1000)::bigint)
    else list_transform(
        [time_parts(cell)], lambda p: time_of_parts(p, date_order, allows_minutes)
    )[1]
end;

-- The plain cast is quick but too forgiving: it reads 6/7/26 as the year 6.
create macro parse_time(cell, date_order, allows_minutes) as case when cell is not null then coalesce(
    case when cell like '____-__-_____:__:__%' then iso_time(cell) end,
    unusual_time(cell, date_order, allows_minutes)
) end;
