"""The audit, usage and score tables are told from each other and from their many neighbours."""

import csv
import re
from collections import defaultdict

import pytest

from stdm.catalog import TABLES, Layer
from stdm.catalog.recognise import recognise, table_named
from tests.support import shared

NAMELESS = "export (3).csv"
SYSTEM = ["DataSource__c", "DataSourceObject__c", "InternalOrganization__c", "KQ_Id__c"]
FORMS = [
    pytest.param(table, layer, id=f"{table.name}-{layer.name}")
    for table in TABLES.values()
    for layer in Layer
    if not table.is_core and table.name_in(layer)
]


def headers_of(table, layer):
    return [column.name_in(layer) for column in table.columns]


@pytest.mark.parametrize("extra", [[], SYSTEM, ["AddedLater__c"]], ids=["bare", "system", "new"])
@pytest.mark.parametrize(("table", "layer"), FORMS)
def test_headers_alone_tell_the_table_under_each_of_its_names(table, layer, extra):
    headers = list(dict.fromkeys([*headers_of(table, layer), *extra]))
    match = recognise(headers, NAMELESS)

    assert match.table is table
    assert match.positions == {column.name: at for at, column in enumerate(table.columns)}


@pytest.mark.parametrize("name", ["responses", "feedback"])
def test_system_columns_do_not_hide_a_few_columns_of_a_table_without_markers(name):
    required = [column.dmo for column in TABLES[name].columns if column.is_required]

    assert recognise([*required, *SYSTEM], NAMELESS).table.name == name


def test_only_its_name_tells_a_legacy_dlo_from_its_dmo():
    headers = [*headers_of(TABLES["requests"], Layer.DLO), *SYSTEM]

    assert recognise(headers, NAMELESS).layer is Layer.DMO
    assert recognise(headers, "GenAIGatewayRequest__dll.csv").layer is Layer.DLO


def test_tag_dlo_is_known_whatever_hash_the_org_gave_it():
    match = recognise(headers_of(TABLES["tags"], Layer.DLO), "AgentOpt_Tag_0A1B2C3D__dll.csv")

    assert (match.table.name, match.layer) == ("tags", Layer.DLO)


@pytest.mark.parametrize("name", ["Store_Feedback__dlm", "ssot__ProductUsage__dlm"])
def test_orgs_own_object_is_not_taken_for_ours(name):
    assert table_named(name) is None
    assert recognise(["Id__c", "CreatedDate__c", "Timestamp__c"], name) is None


@pytest.fixture(scope="module")
def real_objects():
    """Each object of a real org: its fields, and our table that it is or that it feeds."""
    ours = {name: table for table in TABLES.values() for name in (table.dmo, table.standard)}
    fields, tables = defaultdict(dict), {}
    with shared("data/dlo_to_dmo_fields.csv").open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            for side in ("dlo", "dmo"):
                fields[row[side]][row[f"{side}_field"]] = None
                tables[row[side]] = ours.get(row["dmo"])
    return [(name, list(fields[name]), tables[name]) for name in fields]


def file_names(object_name):
    stem = re.sub(r"^ssot__|^sfm_|(_std)?__dl[lm]$", "", object_name)
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", re.sub(r"^(AiAgent|GenA[Ii])", "", stem)).lower()
    return [NAMELESS, f"{object_name}.csv", f"{stem}.csv", f"{words}s.csv"]


def test_real_orgs_tables_are_known_with_or_without_a_telling_name(real_objects):
    for name, fields, table in real_objects:
        # The CRM's own copies of the tags have other field names, and are read through the DMOs.
        if table and "_Home__" not in name:
            for file_name in file_names(name):
                assert recognise(fields, file_name).table is table, file_name


def test_real_orgs_other_tables_are_skipped_with_or_without_a_telling_name(real_objects, land):
    files = {
        f"{name}/{file_name}": f"{','.join(fields)}\n{','.join('x' * len(fields))}\n"
        for name, fields, table in real_objects
        if table is None
        for file_name in file_names(name)
    }

    assert len(files) > 100
    assert [name for name, file in land(files).items() if not file.source.skipped] == []
