import csv

from scripts import dbt_sources
from stdm.catalog import TABLES, Layer
from tests.support import shared


def test_dbts_sources_are_those_of_the_catalog():
    assert dbt_sources.PATH.read_text(encoding="utf-8") == dbt_sources.render()


def test_parents_are_declared_before_their_children():
    order = list(TABLES)
    for table in TABLES.values():
        assert all(
            order.index(link.table) < order.index(table.name)
            for link in (*table.links, *table.lookups)
        )


def test_names_are_those_of_a_real_orgs_mappings():
    with shared("data/dlo_to_dmo_fields.csv").open(newline="", encoding="utf-8") as file:
        real = {tuple(map(str.lower, row)) for row in csv.reader(file)}
    for table in TABLES.values():
        for column in table.columns:
            for layer in (Layer.DMO, Layer.STANDARD) if table.standard else (Layer.DMO,):
                names = (table.dlo, column.dlo, table.name_in(layer), column.name_in(layer))
                is_system = column.name in ("internal_organization", "org_id") and not table.is_core
                assert tuple(map(str.lower, names)) in real or is_system
