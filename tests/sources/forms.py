"""Two messages, and ways to write them that share no code with the product."""

import csv
import io
import json
import zipfile
from datetime import datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

HEADER = [
    "ssot__Id__c",
    "ssot__AiAgentInteractionId__c",
    "ssot__AiAgentInteractionMessageType__c",
    "ssot__ContentText__c",
    "ssot__MessageSentTimestamp__c",
]
SECRET = "Zoë"
TEXTS = [f'I am {SECRET}; my "order",\r\n\tis late', "Sorry. It costs €5"]
ROWS = [
    ["m1", "t1", "Input", TEXTS[0], "2026-06-17T02:25:33.251+0000"],
    ["m2", "t1", "Output", TEXTS[1], "2026-06-17T02:25:34.055+0000"],
]
TIMES = [
    datetime.fromisoformat("2026-06-17 02:25:33.251"),
    datetime.fromisoformat("2026-06-17 02:25:34.055"),
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
TYPED_ROWS = [[*row[:-1], time] for row, time in zip(ROWS, TIMES, strict=True)]


def assert_holds_the_messages(landed):
    assert landed["message_id"] == ["m1", "m2"]
    assert landed["message_type"] == ["Input", "Output"]
    assert landed["content"] == TEXTS
    assert landed["sent_at"] == TIMES


def messages(texts=None, times=None):
    """A row for each of the texts, or for each of the times."""
    times = times or [ROWS[0][-1]] * len(texts)
    pairs = zip(texts or ["Hello"] * len(times), times, strict=True)
    return [[f"m{n}", "t1", "Input", text, time] for n, (text, time) in enumerate(pairs, 1)]


def as_csv(rows=ROWS, header=HEADER, **options):
    buffer = io.StringIO()
    csv.writer(buffer, **options).writerows([header, *rows])
    return buffer.getvalue()


def as_json(value, **options):
    return json.dumps(value, ensure_ascii=False, **options)


def as_lines(records=RECORDS):
    return "".join(as_json(record) + "\n" for record in records)


def soql_reply(records=RECORDS, **fields):
    typed = [{"attributes": {"type": "ssot__AiAgentInteractionMessage__dlm"}} | r for r in records]
    return {"totalSize": len(records), "done": True, "records": typed} | fields


def sql_reply(**status):
    return {
        "data": ROWS,
        "metadata": [{"name": name, "type": "Varchar"} for name in HEADER],
        "returnedRows": 2,
        "status": {"completionStatus": "Finished", "rowCount": 2} | status,
    }


def as_parquet(rows=ROWS, **options):
    buffer = io.BytesIO()
    table = pa.table(list(map(list, zip(*rows, strict=True))), names=HEADER)
    pq.write_table(table, buffer, **options)
    return buffer.getvalue()


def as_workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def as_zip(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()
