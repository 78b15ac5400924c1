"""Comparing what Trino holds with what DuckDB does."""

import re
from decimal import Decimal

import pytest
from pyiceberg.avro.file import AvroFile
from pyiceberg.io.pyarrow import PyArrowFileIO

from stdm.warehouse import reader
from tests.support import files_holding, marts

# Between two values, the engines' floats can fall on either side of half a millisecond.
_PERCENTILE = re.compile(r".*_p\d\d_ms")
PERCENTILE_TOLERANCE_MS = 1


def published(cluster, schema="iceberg.stdm"):
    """As `marts` gives them, but through Trino."""
    names = [name for (name,) in cluster.rows(f"show tables from {schema}")]
    return {
        name: sorted(cluster.rows(f"select * from {schema}.{name}"), key=repr)
        for name in names
        if not name.startswith("log_") and name != "fct_incidents"
    }


def assert_same_marts(on_duckdb, found):
    # Trino has every name in lower case.
    found, expected = ({k.lower(): v for k, v in m.items()} for m in (found, marts(on_duckdb)))
    assert found.keys() == expected.keys(), found.keys() ^ expected.keys()
    with reader.marts(on_duckdb) as con:
        for name, rows in expected.items():
            is_loose = [bool(_PERCENTILE.fullmatch(each)) for each in con.table(name).columns]
            # Each table's key comes before its first percentile, so both sort alike.
            pairs = zip(sorted(found[name], key=repr), sorted(rows, key=repr), strict=True)
            for ours, theirs in pairs:
                assert ours == tuple(map(_tolerating, theirs, is_loose)), (name, ours, theirs)


def assert_same_rows(found, expected, title):
    """In order. Numbers may differ in type, and in a float's last digits."""
    assert len(found) == len(expected), title
    for ours, theirs in zip(found, expected, strict=True):
        assert [*map(_float, ours)] == [_roughly(_float(cell)) for cell in theirs], (
            title,
            ours,
            theirs,
        )


def files_of_iceberg_holding(folder, text):
    """Also in the manifests, which are compressed."""
    found = files_holding(folder, text)
    for path in folder.rglob("*.avro"):
        with AvroFile(PyArrowFileIO().new_input(str(path))) as records:
            found += [path] if text in repr(list(records)) else []
    return found


def _tolerating(cell, is_loose):
    is_inexact = is_loose and cell is not None
    return pytest.approx(cell, abs=PERCENTILE_TOLERANCE_MS) if is_inexact else cell


def _float(cell):
    return float(cell) if isinstance(cell, Decimal) else cell


def _roughly(cell):
    return pytest.approx(cell, rel=1e-9) if isinstance(cell, float) else cell
