import json
import re
import shutil
from collections import Counter

import pytest

from stdm.sample import NOT_SET, SMALL_RECIPE, generate
from stdm.warehouse import home_models, project
from tests.support import ROOT, marts, query, run, stdm

pytestmark = pytest.mark.slow


def add(home, path, text):
    (home.dbt / path).parent.mkdir(parents=True, exist_ok=True)
    (home.dbt / path).write_text(text)


def test_the_documented_example_is_published_and_a_removed_model_is_dropped(built_home):
    page = (ROOT / "docs/own-models.md").read_text()
    settings, model = (
        re.search(rf"```{kind}\n(.*?)```", page, re.S)[1] for kind in ("toml", "sql")
    )
    built_home.settings_file.write_text(settings)
    add(built_home, "models/escalation_by_tier.sql", model)
    add(built_home, "seeds/targets.csv", "tier,most\ngold,0.1\n")
    run(built_home)

    starting = [
        each.rows["sessions"][0]["variables"]
        for each in generate(SMALL_RECIPE)
        if each.truth.session.is_engaged and not each.truth.session.is_test
    ]
    tiers = Counter(json.loads(text)["customer_tier"] for text in starting if text != NOT_SET)
    found = {
        row["tier"]: row["engaged_sessions"] for row in query(built_home, "from escalation_by_tier")
    }
    assert sum(found.values()) == len(starting)
    assert len(tiers) > 1
    assert all(found[tier] >= sessions for tier, sessions in tiers.items())
    assert query(built_home, "from targets") == [{"tier": "gold", "most": 0.1}]

    (built_home.dbt / "seeds/targets.csv").unlink()
    assert "Rebuilt" not in run(built_home).err
    assert {"name": "targets"} not in query(built_home, "show tables")


def test_a_corrected_description_becomes_a_comment_with_no_rebuild(
    built_home, tmp_path, monkeypatch
):
    ours = shutil.copytree(ROOT / "dbt", tmp_path / "dbt")
    for module in (project, home_models):
        monkeypatch.setattr(module, "DIRECTORY", ours)

    def edit(path, old, new):
        (ours / path).write_text(re.sub(old, new, (ours / path).read_text(), count=1))

    edit("models/marts/facts/fct_turns.yml", "description: .*", r"description: |-\n      Fixed.")
    edit("models/_columns.md", "{% docs agent_name %}", r"\g<0>Fixed too.")
    add(built_home, "models/mine.sql", "select 1 as one")
    described = "{name: mine, description: Mine., columns: [{name: one, description: It's 1.}]}"
    add(built_home, "models/mine.yml", f"models: [{described}]")

    assert "Rebuilt" not in run(built_home).err

    found = query(
        built_home,
        "select table_name as name, comment from duckdb_tables() union all "
        "select table_name || '.' || column_name, comment from duckdb_columns()",
    )
    comments = {row["name"]: row["comment"] for row in found}
    assert comments["fct_turns"].startswith("Fixed.")
    assert comments["fct_turns.agent_name"].startswith("Fixed too.")
    assert (comments["mine"], comments["mine.one"]) == ("Mine.", "It's 1.")

    before = project.Project(built_home).fingerprint()
    edit("models/marts/facts/fct_turns.yml", "date_column: .*", "date_column: other")
    assert project.Project(built_home).fingerprint() != before


@pytest.mark.parametrize(
    ("parent", "message"),
    [("stg_steps", "holds only the sessions of one run"), ("fct_nothing", "fct_nothing")],
)
def test_a_model_that_reads_no_mart_is_refused(built_home, parent, message):
    add(built_home, "models/mine.sql", f"select * from {{{{ ref('{parent}') }}}}")
    result = stdm(built_home, "run")
    assert result.status == 2
    assert message in result.err


def test_a_model_that_runs_out_of_memory_names_the_setting(built_home):
    before = marts(built_home)
    built_home.settings_file.write_text("memory_mb = 500")
    add(built_home, "models/vast.sql", "select list(n) as all_of_them from range(1e8::int) t(n)")

    result = stdm(built_home, "run")

    assert result.status == 1
    assert "500 MB of memory was too little for building vast" in result.err
    assert f"Double memory_mb in {built_home.settings_file}" in result.err
    assert marts(built_home) == before


def test_status_names_a_test_that_failed(built_home):
    add(built_home, "tests/no_turns.sql", "select turn_id from {{ ref('fct_turns') }}")

    assert stdm(built_home, "run").status == 3

    assert "dbt: no_turns" in stdm(built_home, "status").out
