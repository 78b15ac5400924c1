"""What an erasure would take, for its owner to see before agreeing."""

from dataclasses import dataclass, replace
from datetime import date

from stdm.catalog import TABLES
from stdm.common import duck
from stdm.lake import schema
from stdm.lake.matching import Phrase
from stdm.lake.selection import IS_PERSON, Selection, short_id, unnested_keys, words

_MOST_LISTED = 20


@dataclass(frozen=True)
class Session:
    session_id: str
    day: date | None
    agent: str | None
    user: str | None
    excerpt: str | None


@dataclass(frozen=True)
class Preview:
    row_counts: dict[str, int]
    session_count: int
    user_count: int
    anonymous_count: int
    """Sessions whose user is not known."""
    listed: list[Session]
    """A few sessions, of as many different users as possible."""
    loose_excerpts: list[str]
    """A few of the matches, when none is in a session."""
    origins: list[str]
    """The files that the rows first came from. Later copies of a row were not stored."""
    partial_session_count: int = 0
    partial_row_count: int = 0
    """What is left because the phrase is only part of a longer word there."""


def preview(selection: Selection, phrase: Phrase | None) -> Preview:
    con = selection.con
    _find_excerpts(selection, phrase)
    _describe_sessions(selection)
    listed = f"""
        select session_id, day, agent, users[1], excerpt from described
        order by row_number() over (partition by users order by day, session_id), day, session_id
        limit {_MOST_LISTED}"""
    loose = f"""
        select distinct excerpt from excerpts where not exists (from described)
        order by 1 limit {_MOST_LISTED}"""
    users = f"select count(distinct {short_id('id')}) from (select unnest(users) id from described)"
    found = Preview(
        row_counts=_row_counts(selection),
        session_count=_session_count(selection),
        user_count=duck.scalar(con, users),
        anonymous_count=duck.scalar(con, "select count(*) from described where users is null"),
        listed=[Session(*row) for row in con.execute(listed).fetchall()],
        loose_excerpts=duck.values(con, loose),
        origins=_origins(selection),
    )
    if phrase is None or phrase.is_partial:
        return found
    wider = Selection(con, selection.lake, selection.parts, "partly_matching")
    wider.add_matching(replace(phrase, is_partial=True))
    wider.add_related()
    return replace(
        found,
        partial_session_count=_session_count(wider) - found.session_count,
        partial_row_count=sum(_row_counts(wider).values()) - sum(found.row_counts.values()),
    )


def _session_count(selection: Selection) -> int:
    return int(duck.scalar(selection.con, f"select count(*) from ({selection.sessions})"))


def _row_counts(selection: Selection) -> dict[str, int]:
    return {
        table.name: duck.scalar(selection.con, f"select count(*) from {selection.rows(table)}")
        for table in selection.holding
    }


def _origins(selection: Selection) -> list[str]:
    queries = (f"select distinct _source from {selection.rows(t)}" for t in selection.holding)
    numbers = {number for query in queries for number in duck.values(selection.con, query)}
    sources = (source for each in selection.lake.deliveries() for source in each.sources)
    origins = {source.origin for source in sources if source.number in numbers}
    return sorted(each for each in origins if each and not each.startswith("org:"))


def _find_excerpts(selection: Selection, phrase: Phrase | None) -> None:
    """Fill `excerpts` with a match for each key, passed from row to row by the keys they share."""
    con = selection.con
    con.execute("""
        create or replace temp table excerpts (tbl varchar, id varchar, excerpt varchar);
        create or replace temp table links (row bigint, excerpt varchar, tbl varchar, id varchar)
    """)
    if phrase is None:
        return
    for table in selection.holding:
        excerpt = f"if({phrase.condition('_words')}, excerpt(_words), null)"
        con.execute(f"""
            insert into links select {schema.LANDED_ORDER}, {excerpt}, {unnested_keys(table)}
            from (select *, {words(table)} as _words from {selection.rows(table)})""")
    # The shortest is more often something that was said than a piece of a payload.
    best = "arg_min(excerpts.excerpt, len(excerpts.excerpt))"
    con.execute(f"""
        insert into excerpts select tbl, id, {best} from links as excerpts
        where excerpt is not null and id is not null group by all""")
    spread = f"""
        insert into excerpts select other.tbl, other.id, {best}
        from excerpts join links using (tbl, id) join links as other using (row)
        where other.id is not null and (other.tbl, other.id) not in (select (tbl, id) from excerpts)
        group by all"""
    while duck.scalar(con, spread):
        pass


def _describe_sessions(selection: Selection) -> None:
    """From the lake, since a held session is in no mart."""
    participants = TABLES["participants"]
    session, agent, actor = (
        schema.clean(participants[name]) for name in ("session_id", "agent_name", "actor_id")
    )
    days = " union all ".join(
        f"select {schema.clean(table['session_id'])} as session_id, "
        f"{schema.event_date(table)} as day from {selection.rows(table)}"
        for table in TABLES.values()
        if "session_id" in table
    )
    selection.con.execute(f"""
        create or replace temp table described as
        from ({selection.sessions})
        left join (select session_id, min(day) as day from ({days}) group by 1) using (session_id)
        left join (
            select
                {session} as session_id,
                min({agent}) as agent,
                list_sort(list(distinct {actor}) filter ({IS_PERSON} and ({actor}) is not null))
                    as users
            from {selection.rows(participants)} group by 1
        ) using (session_id)
        left join (
            select id as session_id, excerpt from excerpts where tbl = 'sessions'
        ) using (session_id)""")
