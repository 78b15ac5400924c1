"""`stdm dbt`. Each dbt command takes seconds, so each test makes the most of its own."""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from datetime import timedelta
from unittest import mock
from urllib.request import urlopen

import duckdb
import pytest
from filelock import FileLock
from tenacity import retry, stop_after_delay, wait_fixed

from tests.dbt.conftest import PROJECT
from tests.support import files_holding, free_port, lake_rows, marts, query, stdm

pytestmark = pytest.mark.slow


def command(home, *arguments):
    return [sys.executable, "-m", "stdm", "dbt", *arguments, "--home", home.root]


def dbt(home, *arguments):
    # As for a user whose other dbt project has a production target.
    environment = os.environ | {"DBT_TARGET": "prod", "DBT_PROFILES_DIR": str(home.root)}
    return subprocess.run(
        command(home, *arguments), capture_output=True, text=True, env=environment
    )


def tried(home, table):
    with duckdb.connect(home.sandbox / "warehouse.duckdb", read_only=True) as con:
        return con.execute(f"from {table} order by all").fetchall()


def stored(home):
    kept = [home.warehouse, *home.lake.rglob("*"), *home.state.glob("*.json")]
    return {path: path.read_bytes() for path in kept if path.is_file()}


def add_model(home, name, sql):
    (home.dbt / "models").mkdir(parents=True, exist_ok=True)
    (home.dbt / "models" / f"{name}.sql").write_text(sql)


def test_build_passes_every_unit_test_and_makes_the_published_marts_on_its_own(built_home):
    published, before = marts(built_home), stored(built_home)
    built_home.settings_file.write_text(
        '[warehouse]\nengine = "trino"\nlocation = "file:///srv/iceberg"\n'
        f'url = "http://127.0.0.1:{free_port()}"'
    )
    add_model(built_home, "mine", "select count(*) from {{ ref('fct_turns') }}")
    add_model(built_home, "unwise", "select count(*) from {{ ref('stg_steps') }}")
    declared = sum(
        len(re.findall(r"^    expect:", path.read_text(encoding="utf-8"), re.MULTILINE))
        for path in PROJECT.glob("models/**/*.yml")
    )

    result = dbt(built_home, "build")

    assert result.returncode == 0, result.stdout + result.stderr
    results = json.loads((built_home.sandbox / "target/run_results.json").read_bytes())["results"]
    units = [each["status"] for each in results if each["unique_id"].startswith("unit_test.")]
    assert units == ["pass"] * declared != []
    assert {name: tried(built_home, name) for name in published} == published
    assert tried(built_home, "mine") == [(len(published["fct_turns"]),)]
    assert "`stdm run` will refuse this. unwise" in result.stderr
    assert stored(built_home) == before
    said = max((row["content"] or "" for row in lake_rows(built_home, "messages")), key=len)
    assert files_holding(built_home.lake, said)
    assert not files_holding(built_home.sandbox, said)


def test_chosen_days_have_whole_aggregates_until_an_erasure_deletes_them(built_home):
    # This zone's day lies across two of the lake's, so the days beside it are read in part.
    built_home.settings_file.write_text('time_zone = "Asia/Tokyo"')
    turns = query(built_home, "select session_id, started_at from fct_turns order by started_at")
    dates = Counter((turn["started_at"] + timedelta(hours=9)).date() for turn in turns)
    day = [*dates][len(dates) // 2]
    inline = "select count(*) as turns from {{ ref('int_turns') }}"

    shown = dbt(built_home, "show", "-q", "--inline", inline, "--output=json", f"--days={day}")

    assert shown.returncode == 0, shown.stdout + shown.stderr
    assert dates[day] < json.loads(shown.stdout)["show"][0]["turns"] < len(turns)
    for name in ("agg_agent_daily", "agg_agent_hourly", "agg_topic_daily"):
        totals = f"{name} select metric_date, sum(turn_count) group by all"
        assert tried(built_home, totals) == [(day, dates[day])]

    with mock.patch("stdm.cli.forget.execute"):
        assert stdm(built_home, "forget", "--session", turns[0]["session_id"], "--yes").status == 0

    assert not built_home.sandbox.exists()


def test_docs_are_served_without_tracking_or_locks_even_if_a_model_fails(built_home):
    add_model(built_home, "broken", "select no_such_column from {{ ref('fct_turns') }}")
    port = free_port()

    @retry(stop=stop_after_delay(60), wait=wait_fixed(0.2), reraise=True)
    def fetch(name):
        with urlopen(f"http://127.0.0.1:{port}/{name}") as response:
            return json.load(response)

    failed = dbt(built_home, "run", "--select", "broken")
    assert (failed.returncode, "no_such_column" in failed.stdout) == (1, True)

    serve = command(built_home, "docs", "serve", "--no-browser", f"--port={port}")
    with subprocess.Popen(serve) as server:
        try:
            assert "model.stdm.fct_turns" in fetch("catalog.json")["nodes"]
            assert not fetch("manifest.json")["metadata"]["send_anonymous_usage_stats"]
            with FileLock(built_home.state / "lock", blocking=False):
                assert server.poll() is None
        finally:
            # In a background job, an earlier Dagster run leaves SIGTERM ignored in children.
            server.kill()


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        (["docs", "serve", "--host=localhost"], "", "Leave out --host"),
        (["build", "--profiles-dir", "."], "", "Leave out --profiles-dir"),
        (["build", "--days", "yesterday"], "", "Write yesterday as"),
        (["build", "--days", "2021-01"], "", "no rows from 2021-01-01 to 2021-01-31"),
        (["build"], 'session_variables = ["customer_tier"]', "Use `stdm run` first"),
    ],
)
def test_a_wrong_call_gets_one_message(built_home, arguments, settings, message):
    built_home.settings_file.write_text(settings)

    result = stdm(built_home, "dbt", *arguments)

    assert (result.status, message in result.err) == (2, True), result.err
