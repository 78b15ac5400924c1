from tests.sources import forms
from tests.sources.forms import HEADER, ROWS, as_csv
from tests.support import deliver, lake_rows


def version(key, text):
    return [key, *ROWS[0][1:3], text, ROWS[0][4]]


def test_later_row_of_a_file_wins(home, tmp_path):
    # Long enough for DuckDB to read it in several pieces.
    def rows(key):
        return [version(key, str(n)) for n in range(30_000)]

    records = (dict(zip(HEADER, row, strict=True)) for row in rows("json"))
    folder = tmp_path / "export"
    folder.mkdir()
    (folder / "a.csv").write_bytes(as_csv(rows("csv")).encode())
    (folder / "b.jsonl").write_bytes(forms.as_lines(records).encode())
    (folder / "c.parquet").write_bytes(forms.as_parquet(rows("parquet"), row_group_size=1000))
    deliver(home, folder)
    assert lake_rows(home, "messages", "content") == [{"content": "29999"}] * 3


def test_files_land_in_the_order_that_they_were_saved(land):
    names = ["export.csv", "export (2).csv", "export (10).csv"]
    files = dict.fromkeys(sorted(names), as_csv())
    landed = land(files | {"zipped.zip": forms.as_zip(files)})
    by_number = sorted(landed, key=lambda name: landed[name].source.number)
    assert by_number == [*names, *(f"zipped.zip/{name}" for name in names)]
