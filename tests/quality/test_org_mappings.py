import csv
from collections import defaultdict

import pytest

from stdm.catalog import TABLES
from stdm.catalog.recognise import recognise
from stdm.home import settings
from stdm.lake.manifest import Verdict
from stdm.quality import org_mappings
from stdm.quality.org_counts import Counts, Pair
from stdm.sources.data360.client import OrgError, connect
from stdm.sources.data360.tables import OrgTable
from tests.quality.org_support import (
    BLOCKED,
    DLO,
    DMO,
    ERROR,
    MAPPINGS,
    NOT_CHECKED,
    OUTPUT,
    WARNED,
    faults,
    measures,
    steps,
)
from tests.standin import Fault, Reply, refusal
from tests.support import shared


@pytest.fixture
def fields(org):
    """The steps' mapping, in an org with 20 steps on 2 October and 20 on the unsettled 7th."""
    org.load({"steps": steps(2) + steps(7)})
    return org.mappings[DMO][DLO]


def mapping_reply(pairs_by_dlo, status="ACTIVE"):
    keys = ("sourceFieldDeveloperName", "targetFieldDeveloperName")
    maps = [
        {"sourceEntityDeveloperName": dlo, "status": status}
        | {"fieldMappings": [dict(zip(keys, pair, strict=True)) for pair in pairs]}
        for dlo, pairs in pairs_by_dlo.items()
    ]
    return {"objectSourceTargetMaps": maps}


def test_unmapped_required_field_blocks(fields):
    del fields["errorMessageText__c"]
    message = faults()["metric_mappings", ERROR, BLOCKED].message
    assert f"{ERROR} of {DMO} is not mapped" in message
    assert f"Map errorMessageText__c of {DLO}" in message


def test_required_field_that_the_dmo_lacks_blocks(org, fields):
    org.db.execute(f"alter table {DMO} drop {ERROR}")
    assert list(faults()) == [("metric_mappings", ERROR, BLOCKED)]


def test_swapped_fields_block_and_both_are_named(fields):
    fields |= {"errorMessageText__c": OUTPUT, "outputValueText__c": ERROR}
    found = faults()
    assert found.keys() == {("metric_mappings", name, BLOCKED) for name in (ERROR, OUTPUT)}
    assert "mapped from outputValueText__c" in found["metric_mappings", ERROR, BLOCKED].message


def test_mismapped_field_that_no_metric_reads_only_warns(fields):
    fields["attributeText__c"] = "ssot__PrevStepId__c"
    assert {(rule, verdict) for rule, _, verdict in faults()} == {("other_mappings", WARNED)}


def test_dmo_fed_only_by_another_dlo_blocks(org, fields):
    org.mappings[DMO] = {"Demo_Steps__dll": fields}
    assert list(faults()) == [("metric_mappings", None, BLOCKED)]


def test_dlo_with_no_mapping_and_an_empty_dmo_blocks(org, fields):
    del org.mappings[DMO]
    org.db.execute(f"delete from {DMO}")
    assert faults().keys() == {("metric_mappings", None, BLOCKED), ("daily_rows", None, BLOCKED)}


@pytest.mark.parametrize("is_alone", [False, True])
def test_mapping_of_a_hashed_tag_dlo_is_checked(org, is_alone):
    dmo, dlo = TABLES["tags"].dmo, "AgentOpt_Tag_0A1B2C3D__dll"
    org.load({"tags": [{"tag_id": "t", "definition_id": "d", "value": "5"}]})
    (usual,) = org.mappings[dmo].values()
    others = org.mappings[dmo]
    if is_alone:
        org.db.execute(f"delete from {TABLES['tags'].dlo}")
        others = {}
    org.mappings[dmo] = others | {dlo: usual}
    assert faults() == {}

    org.mappings[dmo] = others | {dlo: usual | {"Value__c": "ssot__Description__c"}}
    assert f"Value__c of {dlo}" in faults()["metric_mappings", "ssot__Value__c", BLOCKED].message


def test_inactive_mapping_warns(org):
    ((dlo, pairs),) = org.mappings["ssot__AiAgentSession__dlm"].items()
    org.script(MAPPINGS, Reply(mapping_reply({dlo: pairs.items()}, status="INACTIVE")))
    assert list(faults()) == [("other_mappings", None, WARNED)]


@pytest.mark.parametrize(
    ("fault", "rules", "reason"),
    [
        (Fault.MAPPING_404, {"metric_mappings"}, "although the DMO has rows"),
        (Fault.FORBIDDEN_METADATA, {"metric_mappings", "package_version"}, "the user may not"),
    ],
)
def test_what_the_org_will_not_show_is_not_checked(org, fields, fault, rules, reason):
    org.faults = {fault}
    found = faults()
    assert found.keys() == {(rule, None, NOT_CHECKED) for rule in rules}
    assert reason in found["metric_mappings", None, NOT_CHECKED].message


def test_outage_is_an_error_and_never_a_pass(org):
    org.script(MAPPINGS, *[refusal(503, "UNAVAILABLE", "Back soon")] * 10)
    with pytest.raises(OrgError):
        measures()


def test_a_real_orgs_mappings_pass(org):
    real = defaultdict(lambda: defaultdict(list))
    with shared("data/dlo_to_dmo_fields.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            real[row["dmo"]][row["dlo"]].append((row["dlo_field"], row["dmo_field"]))
    found = []
    with connect(settings.Org()) as client:
        for table in TABLES.values():
            for name in filter(None, (table.dmo, table.standard)):
                headers = sorted({target for pairs in real[name].values() for _, target in pairs})
                match = recognise(headers, name)
                columns = {column: headers[at] for column, at in match.positions.items()}
                pair = Pair(table, OrgTable(table, name, match.layer, columns), None)
                org.script(MAPPINGS, Reply(mapping_reply(real[name])))
                found += org_mappings.measure(client, pair, Counts(None, None))

    assert {m.table for m in found} == set(TABLES)
    assert [m.message for m in found if m.verdict is not Verdict.PASSED] == []
