import subprocess
import sys

import pytest

from stdm import sample
from stdm.quality import expectations, rules
from stdm.quality.rules import ORG_RULES, Measure
from tests.quality.org_support import (
    BLOCKED,
    DLO,
    DMO,
    ERROR,
    NOT_CHECKED,
    NOW,
    OUTPUT,
    WARNED,
    faults,
    measures,
    steps,
)
from tests.support import rows_by_table


@pytest.fixture
def fields(org):
    """The steps' mapping, in an org with 20 steps on 2 October and 20 on the unsettled 7th."""
    org.load({"steps": steps(2) + steps(7)})
    return org.mappings[DMO][DLO]


@pytest.mark.parametrize("naming", ["Ai", "std", "space"])
def test_healthy_org_with_lag_and_demo_rows_raises_nothing(start_org, naming):
    org = start_org(naming=naming)
    recipe = sample.Recipe(sessions_per_day=4, days=7, end=NOW, prompt_bytes=50)
    org.load(rows_by_table(sample.generate(recipe)) | {"steps": steps(2) + steps(5) + steps(7)})
    dmo = org.dmos["steps"]
    key = dmo.columns["step_id"]
    org.db.execute(f"delete from {dmo.table} where {key} like '5-%' or {key} like '7-00%'")
    org.db.execute(f"delete from {DLO} where id__c like '2-00%'")

    assert faults(data_space=org.data_space) == {}


def test_each_object_is_counted_with_one_query(org, fields):
    measures()
    counted = [sql.split(' FROM "')[-1].split('"')[0] for sql in org.statements if "COUNT" in sql]
    assert sorted(counted) == sorted(org.tables())


def test_package_version_is_compared_as_numbers(org):
    org.package_version = (1, 99)
    (fault,) = faults().items()
    assert fault[0] == ("package_version", None, BLOCKED)
    assert "is 1.99" in fault[1].message


def test_optional_dlo_without_its_dmo_only_warns(org):
    org.load({"feedback": []})
    org.db.execute("drop table GenAIFeedback__dlm")
    assert list(faults()) == [("optional_dmos", None, WARNED)]


@pytest.mark.parametrize(("lost", "verdict"), [(1, WARNED), (6, BLOCKED)])
def test_rows_lost_on_one_day_are_not_diluted_by_good_days(org, fields, lost, verdict):
    org.load({"steps": steps(3, number=900)})
    org.db.execute(f"delete from {DMO} where ssot__Id__c < '2-{lost:03}'")
    found = faults()
    assert list(found) == [("daily_rows", None, verdict)]
    message = found["daily_rows", None, verdict].message
    assert f"{DMO} lacks {lost} of the 20 rows that {DLO} has on 2026-10-02" in message


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (f"update {DMO} set {ERROR} = 'NOT_SET'", ("metric_fill", ERROR, BLOCKED)),
        (f"update {DMO} set {OUTPUT} = {ERROR}", ("metric_fill", OUTPUT, BLOCKED)),
        (
            f"alter table {DMO} drop ssot__EndTimestamp__c",
            ("metric_fill", "ssot__EndTimestamp__c", BLOCKED),
        ),
        (
            f"update {DMO} set ssot__AttributeText__c = null",
            ("other_fill", "ssot__AttributeText__c", WARNED),
        ),
    ],
    ids=["gone blank", "filled from elsewhere", "optional but needed", "needed by no metric"],
)
def test_fill_that_differs_from_the_dlos_is_caught(org, fields, change, fault):
    org.db.execute(change)
    found = faults()
    assert list(found) == [fault]
    assert (found[fault].odd_rows, found[fault].rows) == (20, 20)
    assert "Timed out" not in found[fault].message


def test_older_mapping_without_a_later_field_raises_nothing(org, fields):
    org.load({"steps": steps(2, sub_type="Flow")})
    org.db.execute(f"alter table {DMO} drop SubType__c")
    del fields["subType__c"]
    assert faults() == {}


def test_counts_are_not_checked_without_a_dlo(org, fields):
    org.db.execute(f"drop table {DLO}")
    assert f"has no {DLO}" in faults()["daily_rows", None, NOT_CHECKED].message


def test_doctor_and_the_guard_give_the_same_verdicts():
    shares = [(0, 0), (0, 9), (1, 1), (4, 10), (5, 10), (5, 500), (6, 500)]
    cases = [Measure(rule, None, None, *share, "") for rule in ORG_RULES for share in shares]
    cases += [rules.not_checked(rule, None, "") for rule in ORG_RULES]
    assert [case.verdict for case in cases] == expectations.judge(cases)[0]


def test_rules_are_imported_without_an_http_client():
    code = "import sys, stdm.quality.guard; sys.exit('httpx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
