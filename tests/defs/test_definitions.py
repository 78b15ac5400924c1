import dagster as dg
import pytest

from stdm.catalog import TABLES
from stdm.defs import definitions
from stdm.defs.launch import execute
from stdm.pipeline.stages import Run
from stdm.pipeline.state import Request
from stdm.quality.rules import RULES
from stdm.warehouse.project import Project
from tests.support import SAMPLE, marts


@pytest.fixture
def graph(built_home):
    loaded = definitions(built_home.root, key_prefix="emea")
    dg.Definitions.validate_loadable(loaded)
    return loaded.resolve_asset_graph()


def test_lineage_is_unbroken_from_the_delivery_to_every_mart(graph, sample_home):
    def upstream(key):
        return {
            found for parent in graph.get(key).parent_keys for found in (parent, *upstream(parent))
        }

    published = upstream(dg.AssetKey(["emea", "warehouse"]))
    assert {dg.AssetKey(["emea", "lake", name]) for name in TABLES} <= published
    for mart in marts(sample_home):
        assert dg.AssetKey(["emea", "delivery", "landed"]) in upstream(dg.AssetKey(["emea", mart]))


def test_a_run_materializes_every_model_and_reports_every_check(built_home):
    with Run.begin(Project(built_home), Request((SAMPLE,))) as run:
        result = execute(run)
    made = {event.asset_key.path[-1] for event in result.get_asset_materialization_events()}
    assert {"landed", "checked", "warehouse", *TABLES, *marts(built_home)} <= made
    checks = result.get_asset_check_evaluations()
    assert all(check.passed for check in checks)
    assert {rule.name for rule in RULES} <= {check.check_name for check in checks}
    assert dg.AssetKey("fct_turns") in {check.asset_key for check in checks}
