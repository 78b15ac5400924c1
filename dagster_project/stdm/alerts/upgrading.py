"""Reducing the error patterns that an earlier extraction let out to what today's lets out.

A run rebuilds the warehouse and all that is copied from it. What it would leave are the incidents,
and the sentences about them in unsent messages, monthly pages, logs and Dagster's history.
Every step can be repeated, so a run that is killed here loses nothing.
"""

import html
import json
import logging
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import duckdb
from msgspec import structs

from stdm.alerts.ledger import Ledger
from stdm.alerts.messages import plain
from stdm.common import atomic
from stdm.common.errors import StdmError
from stdm.home import Home
from stdm.lake import extraction
from stdm.warehouse import reader

log = logging.getLogger(__name__)

# As `messages` writes them. A pattern can hold one quotation mark of its own.
_QUOTED = re.compile(
    r'((?:a new error in [\d,]+ sessions?:|error pattern) )"([^"\n]*(?:"[^"\n]*)??)"'
    r'(?=\.?\r?$|\. Likely cause| \(\d+% of the change|; [^";]*(?:, usually|a new error in) )',
    re.MULTILINE,
)
_PATTERN_LENGTH = 300  # As in fct_errors.


def upgrade(home: Home, ledger: Ledger) -> None:
    """The caller holds the home's lock."""
    if ledger.extraction >= extraction.VERSION:
        return
    _clean_ledger(home, ledger)
    is_clean = True
    for path, clean in _files(home):
        try:
            clean(path)
        except (OSError, sqlite3.Error) as error:
            is_clean = False
            log.warning(
                "Warning: could not take customers' words out of the errors in %s (%s). "
                "The next run tries again, or you can delete it.",
                *(path, error),
            )
    if is_clean:
        ledger.extraction = extraction.VERSION
    if ledger.incidents:
        # An alert about a full disk must still go out.
        with suppress(OSError):
            ledger.save(home)


def _clean_ledger(home: Home, ledger: Ledger) -> None:
    """Each incident keeps its id and what people were told of it."""
    episodes = [each for incident in ledger.incidents for each in incident.episodes]
    causes = [each for incident in ledger.incidents for each in incident.causes]
    safe = _patterns_today(
        home,
        {each.key.scope or "" for each in episodes if each.key.scope_kind == "pattern"}
        | {each.name for each in causes if each.kind == "error pattern"},
    )
    for incident in ledger.incidents:
        incident.episodes = [
            replace(each, key=replace(each.key, scope=safe[each.key.scope or ""]))
            if each.key.scope_kind == "pattern"
            else each
            for each in incident.episodes
        ]
        incident.causes = [
            structs.replace(each, name=safe[each.name]) if each.kind == "error pattern" else each
            for each in incident.causes
        ]
    for queued in ledger.outbox:
        queued.message = structs.replace(queued.message, body=_cleaned(queued.message.body))


def _patterns_today(home: Home, patterns: set[str]) -> dict[str, str]:
    """A pattern lacks some of what its messages keep, such as an HTTP status, so those decide."""
    messages = {}
    if patterns:
        with suppress(StdmError, duckdb.Error), reader.marts(home) as con:
            usual = "select error_pattern, mode(error_message) from fct_errors group by all"
            messages = dict(con.execute(usual).fetchall())
    examples = {pattern: messages.get(pattern, pattern) for pattern in patterns}
    safe = extraction.safe_forms(examples.values())
    return {pattern: safe[each][:_PATTERN_LENGTH] for pattern, each in examples.items()}


def _files(home: Home) -> Iterator[tuple[Path, Callable[[Path], None]]]:
    for path in home.monthly_reports.glob("*.html"):
        yield path, _clean_page
    for path in filter(Path.is_file, home.logs.glob("*")):
        yield path, _clean_log
    for path in home.root.glob(".dagster/history/runs/*.db"):
        yield path, _clean_history


def _clean_page(path: Path) -> None:
    """Edited, not written anew: its numbers are those of the day on which it was made."""
    page = path.read_bytes().decode(errors="surrogateescape")
    # Every odd piece is a tag, or a script that must stay as it is.
    pieces = re.split(r"(?s)(<script>.*?</script>|<[^>]*>)", page)
    for at in range(0, len(pieces), 2):
        if _QUOTED.search(text := html.unescape(pieces[at])):
            pieces[at] = html.escape(_cleaned(text))
    if (cleaned := "".join(pieces)) != page:
        atomic.write(path, cleaned.encode(errors="surrogateescape"))


def _clean_log(path: Path) -> None:
    """In place, because its writer may have it open. dbt's can quote a row in any words."""
    text = path.read_bytes().decode(errors="surrogateescape")
    cleaned = "" if path.name.startswith("dbt.log") else _cleaned(text)
    if cleaned != text:
        path.write_bytes(cleaned.encode(errors="surrogateescape"))


def _clean_history(path: Path) -> None:
    """Dagster keeps each line that a run logged, as JSON in an SQLite file."""
    with closing(sqlite3.connect(path, isolation_level=None)) as con:
        con.execute("pragma secure_delete = on")
        con.create_function("cleaned", 1, _cleaned_event)
        con.execute(
            "update event_logs set event = cleaned(event) "
            "where event like '%a new error in %' or event like '%error pattern %'"
        )
        con.execute("vacuum")
        con.execute("pragma wal_checkpoint(truncate)")


def _cleaned_event(event: str) -> str:
    def clean(fields: dict[str, object]) -> dict[str, object]:
        return {name: _cleaned(v) if isinstance(v, str) else v for name, v in fields.items()}

    return json.dumps(json.loads(event, object_hook=clean))


def _cleaned(text: str) -> str:
    return _QUOTED.sub(lambda found: f'{found[1]}"{_safe_quote(found[2])}"', text)


@cache
def _safe_quote(quote: str) -> str:
    pattern = quote.replace("…", "<*>")
    return plain(extraction.safe_forms([pattern])[pattern])
