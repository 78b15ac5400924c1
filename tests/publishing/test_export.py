import csv

import pyarrow.parquet as parquet
import pytest

from stdm.common import duck
from stdm.common.wording import spreadsheet_text
from tests.support import query, stdm


def add_table(home, select):
    with duck.connect(home.warehouse) as con:
        con.execute(f"create table mine as {select}")


def exported_csv(home, folder):
    assert stdm(home, "export", folder, "--format", "csv").status == 0
    with (folder / "mine.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_each_table_becomes_a_parquet_file(sample_home, tmp_path):
    assert stdm(sample_home, "export", tmp_path / "o'brien [1]").status == 0

    files = {path.stem: path for path in (tmp_path / "o'brien [1]").iterdir()}
    assert files.keys() == {row["name"] for row in query(sample_home, "show tables")}
    turns = parquet.read_table(files["fct_turns"]).sort_by("turn_id").to_pylist()
    assert turns == query(sample_home, "from fct_turns order by turn_id")


def test_a_large_sum_stays_exact_in_parquet(built_home, tmp_path):
    add_table(built_home, "select sum(9007199254740993) as total")
    stdm(built_home, "export", tmp_path / "out")
    assert parquet.read_table(tmp_path / "out/mine.parquet").to_pylist() == [{"total": 2**53 + 1}]


def test_formulas_stay_text_and_negative_numbers_stay_numbers(built_home, tmp_path):
    add_table(built_home, """select '=1+1' as "=a", '+x', '-x', '@x', '-2.5', -3, -0.5::double""")
    header, row = exported_csv(built_home, tmp_path / "out")
    assert header[0] == "'=a"
    assert row == ["'=1+1", "'+x", "'-x", "'@x", "-2.5", "-3", "-0.5"]


def test_csv_files_guard_cells_as_printed_csv_does(built_home, tmp_path):
    cells = [" =1", "\t1", "\r1", "\n@a", "\xa0+1", "-1e-3", "-1+1", "-1\n=2", "a=b", 'a,"b"', "é"]
    add_table(built_home, f"select unnest({duck.text_list(cells)}) as cell")
    assert exported_csv(built_home, tmp_path / "out")[1:] == [[spreadsheet_text(c)] for c in cells]


@pytest.mark.parametrize("place", ["inbox/marts", "lake", "warehouse.duckdb"])
def test_export_keeps_out_of_the_homes_own_paths(sample_home, place):
    assert stdm(sample_home, "export", sample_home.root / place).status == 2


def test_export_without_a_warehouse_makes_no_folder(home, tmp_path):
    assert "Nothing has been loaded" in stdm(home, "export", tmp_path / "out").err
    assert not (tmp_path / "out").exists()
