import csv

from scripts import dbt_sources
from stdm.catalog import TABLES
from tests.support import shared


def test_dbts_sources_are_those_of_the_catalog():
    assert dbt_sources.PATH.read_text(encoding="utf-8") == dbt_sources.render()


def test_parents_are_declared_before_their_children():
    order = list(TABLES)
    for table in TABLES.values():
        assert all(order.index(link.table) < order.index(table.name) for link in table.links)


def test_names_are_those_of_a_real_orgs_mappings():
    with shared("data/dlo_to_dmo_fields.csv").open(newline="", encoding="utf-8") as file:
        real = {tuple(map(str.lower, row)) for row in csv.reader(file)}
    for table in TABLES.values():
        for column in table.columns:
            names = (table.dlo, column.dlo, table.dmo, column.dmo)
            assert tuple(map(str.lower, names)) in real
