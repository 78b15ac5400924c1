"""Personal details in every free-text column, and a search for them outside the lake."""

import csv
import json
import re
from datetime import UTC, datetime
from pathlib import Path

from stdm import sample
from stdm.catalog import TABLES, Kind
from stdm.common import duck
from tests.support import export, lake_rows, query, rows_by_table, run, stdm

END = datetime(2026, 10, 8, tzinfo=UTC)
AS_OF = ("--as-of", "2026-10-08T06:00:00Z")
DETAILS = "Ottoline Lindqvist of 12 Quillfeather Lane has SARCOIDOSIS"
WORDS = ("Ottoline", "Lindqvist", "Quillfeather", "sarcoidosis")
SPIKE = f"FIELD_CUSTOM_VALIDATION_EXCEPTION: Patient {DETAILS}"

# Each text column gets each of these in turn, so every reader of payloads meets its own form.
_FAILED = {"__action_execution_status__": "error", "errors": [{"message": f"No {DETAILS}"}]}
_FORMS = (
    DETAILS,
    json.dumps({"customer": DETAILS, "actionInput": {"name": DETAILS}}),
    json.dumps({"message": f"Could not save {DETAILS}"}),
    repr({"error": {"code": "Lindqvist", "input": DETAILS}}),
    json.dumps({"actionResponse": _FAILED}),
    json.dumps({"__action_execution_status__": "Lindqvist"}),
    f"InstructionAdherence: value=LOW, explanation={DETAILS}",
)


def run_and_search(home, folder, webhook):
    """Use every way out of the lake. Gives the places outside it that hold a planted word."""
    given, copies = folder / "given", folder / "copies"
    said = [run(home, _sound_export(given / "sound"))]
    for name, table in TABLES.items():
        for column in table.of_kind(Kind.TEXT):
            assert DETAILS in repr(lake_rows(home, name, column.name)), (name, column.name)
    assert "a new error in" in "".join(webhook.bodies)
    assert query(home, "select sum(set_aside_count) as n from log_deliveries") == [{"n": 1}]

    said.append(stdm(home, "run", _broken_export(given / "broken"), *AS_OF))
    assert said[-1].status == 3
    said += [stdm(home, "rebuild", *AS_OF), stdm(home, "report", "--month", "2026-10")]
    assert query(home, "from log_checks where verdict = 'blocked' and status = 'held'")
    for form in ("csv", "parquet"):
        said.append(stdm(home, "export", copies / form, "--format", form))
        assert said[-1].status == 0, said[-1].err
    (worst,) = query(home, "select session_id from fct_sessions order by error_count desc limit 1")
    said.append(stdm(home, "session", worst["session_id"], "--redact", "--prompts"))
    said += [stdm(home, command) for command in ("status", "alerts", "deliveries")]

    texts = {"the webhook": repr([webhook.titles, webhook.bodies])}
    texts |= {f"the output of command {n}": each.out + each.err for n, each in enumerate(said)}
    return holding(texts | contents(home.root, home.lake) | contents(copies), WORDS)


def holding(texts, words):
    """Each place that holds one of the words, with what surrounds it."""
    found = {}
    for place, text in texts.items():
        lower = text.lower()
        if starts := [lower.index(word.lower()) for word in words if word.lower() in lower]:
            found[place] = text[max(0, starts[0] - 150) : starts[0] + 50]
    return found


def contents(folder, *left_out):
    """Each file's bytes and, where those are compressed, its rows."""
    texts = {}
    for path in filter(Path.is_file, folder.rglob("*")):
        if not any(map(path.is_relative_to, left_out)):
            texts[str(path)] = path.read_bytes().decode(errors="replace") + repr(_rows(path))
    return texts


def _rows(path):
    if path.suffix not in (".parquet", ".duckdb"):
        return []
    with duck.connect() as con:
        if path.suffix == ".parquet":
            return con.sql(f"from read_parquet({duck.file_list([path])})").fetchall()
        con.execute(f"attach {duck.literal(path)} as searched (read_only)")
        names = (
            'select format(\'searched."{}"."{}"\', schema_name, table_name) from duckdb_tables()'
        )
        return [con.sql(f"from {name}").fetchall() for name in duck.values(con, names)]


def _sound_export(folder):
    org = list(sample.generate(sample.Recipe(20, 10, END, prompt_bytes=0, with_audit=True)))
    tables = rows_by_table(org)
    for name, rows in tables.items():
        for offset, column in enumerate(TABLES[name].of_kind(Kind.TEXT)):
            # Few enough rows that the guard still takes the column for itself.
            for number, row in enumerate(rows[offset::11]):
                row[column.name] = _FORMS[number % len(_FORMS)]
    for step in tables["steps"]:
        if step["step_type"] == "ACTION_STEP" and (END - step["started_at"]).days == 0:
            step["error"] = SPIKE
    export(folder, tables)
    for path in folder.iterdir():
        header, *rows = csv.reader(path.read_text(encoding="utf-8").splitlines(keepends=True))
        if path.stem == TABLES["messages"].dmo:
            rows[0][header.index(TABLES["messages"]["sent_at"].dmo)] = DETAILS
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([[*header, "Note__c"], *([*row, DETAILS] for row in rows)])
    return folder


def _broken_export(folder):
    """Text where a check or a parser would complain of it."""
    later = rows_by_table(sample.generate(sample.Recipe(40, 1, END, seed=9, prompt_bytes=0)))
    shouted = re.sub(r"\W", "_", DETAILS.upper())
    steps = [step | {"step_type": DETAILS, "step_name": shouted} for step in later["steps"]]
    turns = [turn | {"started_at": DETAILS} for turn in later["interactions"]]
    export(folder, {"steps": steps, "interactions": turns, "messages": later["messages"]})
    messages = folder / f"{TABLES['messages'].dmo}.csv"
    whole = messages.read_text(encoding="utf-8")
    messages.write_text(f'{whole}{DETAILS},"{DETAILS}"x,{DETAILS}\n', encoding="utf-8")
    (folder / "long-row.csv").write_text(whole + f"{DETAILS}," * 50 + "\n", encoding="utf-8")
    (folder / "no-header.csv").write_text(f"{DETAILS},{DETAILS}\n1,2\n", encoding="utf-8")
    row = json.dumps({column.dmo: DETAILS for column in TABLES["sessions"].columns})
    (folder / "cut.jsonl").write_text(f"{row}\n{{{DETAILS}\n", encoding="utf-8")
    trace = {"type": "PlanSuccessResponse", "planId": "p", "sessionId": "s", "plan": DETAILS}
    (folder / "trace.json").write_text(json.dumps(trace), encoding="utf-8")
    return folder
