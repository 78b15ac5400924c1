"""What `stdm forget` does beyond the lake, and what it says is left."""

import gzip
import json
import shutil
import tarfile
import zipfile
from datetime import timedelta
from unittest import mock

import dagster as dg
import openpyxl
import pytest

from stdm.alerts import messages
from stdm.alerts.episode import Episode, Key
from stdm.alerts.incident import Cause, Incident, Notified
from stdm.alerts.ledger import Ledger, QueuedMessage
from stdm.common import duck
from stdm.defs.instance import Instance
from stdm.home import Home
from stdm.sample import SMALL_RECIPE, generate
from stdm.warehouse import reader
from tests.dealing import END
from tests.rows import step, turn
from tests.support import SAMPLE_NOW, export, files_holding, query, run, stdm

NAME, ADDRESS = "Quillfeather", "quillfeather@shop.test"


def plant_incident(home, scope, examples=(), at=END):
    """An open incident about one action, with a message that is not yet sent."""
    key = Key("error_rate", "Service_Agent", "action", scope)
    episode = Episode(key, "error_rate", "error rate", "share", at, at, at + timedelta(1), 0.5, 0.1)
    causes = [Cause("topic", scope, 0.9, "error rate")]
    incident = Incident(
        id="i1",
        opened_at=at,
        agent=key.agent,
        episodes=[episode],
        causes=causes,
        told=Notified.OPENING,
    )
    ledger = Ledger.load(home)
    ledger.incidents.append(incident)
    ledger.outbox.append(QueuedMessage(messages.opening(incident, examples), at, ["a receiver"]))
    ledger.save(home)


def listed(said):
    """What the closing search names."""
    return {line.strip() for line in said.split("is still in:")[1].splitlines() if line[:1] == " "}


@pytest.fixture
def one_turn(home, give):
    give(interactions=[turn("t1", "s1"), turn("t2", "s2")], steps=[step("a", "t1", input=ADDRESS)])
    return home


@pytest.mark.slow
def test_a_name_leaves_all_that_stdm_wrote_and_the_users_seed_is_named(built_home, tmp_path):
    home, target = built_home, next(iter(generate(SMALL_RECIPE)))
    home.settings_file.write_text('session_variables = ["contact"]')
    seed = home.dbt / "seeds" / "vips.csv"
    seed.parent.mkdir(parents=True)
    seed.write_text(f"email\n{ADDRESS}\nother@shop.test\n")
    row = target.rows["sessions"][0] | {"variables": json.dumps({"contact": ADDRESS})}
    run(home, export(tmp_path / "named", {"sessions": [row]}))
    plant_incident(home, f"Mail {ADDRESS}", at=target.truth.session.started_at)
    assert stdm(home, "rebuild", "--as-of", SAMPLE_NOW).status == 0
    page = home.monthly_reports / "2026-10.html"
    assert stdm(home, "report", "--month", "2026-10").status == 0
    planted = {home.report, page, home.state / "alerts.json"}
    assert planted <= set(files_holding(home.root, NAME.lower()))

    said = stdm(home, "forget", "--match", ADDRESS, "--yes").err

    assert listed(said.split("cannot reach")[0]) == {str(seed), f"{home.warehouse} (vips)"}
    assert set(files_holding(home.root, NAME.lower())) <= {seed, home.warehouse}
    assert "(erased)" in page.read_text()
    assert NAME.lower() not in str(query(home, "from fct_incidents"))

    seed.write_text("email\nother@shop.test\n")
    said = stdm(home, "forget", "--match", ADDRESS, "--yes").err

    assert f'no file holds "{ADDRESS}"' in said
    assert files_holding(home.root, NAME.lower()) == []


def test_a_name_that_a_message_cut_short_goes_with_its_incidents(one_turn):
    plant_incident(one_turn, f"{'x' * 75} {ADDRESS}")

    stdm(one_turn, "forget", "--match", ADDRESS, "--yes")

    ledger = Ledger.load(one_turn)
    assert "for action (erased)" in ledger.outbox[0].message.body
    assert not ledger.incidents[0].is_open
    assert files_holding(one_turn.root, NAME.lower()) == []


def test_an_unsent_message_loses_only_the_forgotten_example(one_turn):
    plant_incident(one_turn, "Look_Up", examples=["s1", "s2"])
    (before,) = Ledger.load(one_turn).outbox

    stdm(one_turn, "forget", "--match", ADDRESS, "--yes")

    (after,) = Ledger.load(one_turn).outbox
    assert after.message.body == before.message.body.replace("stdm session s1\n", "")
    assert after.receivers == before.receivers


def test_logs_and_the_guards_pages_are_cleaned_only_with_consent(home, give):
    give(interactions=[turn("t1", "s1")])
    log, page = home.logs / "dbt.log", home.data_docs / "delivery-1.html"
    log.write_text(f"first\ncould not read {NAME}\nlast\n")
    page.write_text(f"<p>{NAME}.csv</p>")

    assert listed(stdm(home, "forget", "--match", NAME).err) == {str(log), str(page)}
    assert "no file holds" in stdm(home, "forget", "--match", NAME, "--yes").err
    assert (log.read_text(), page.exists()) == ("first\nlast\n", False)


def test_the_runs_that_logged_a_name_leave_dagsters_history(one_turn, tmp_path):
    home = Home(shutil.copytree(one_turn.root, tmp_path / "served"))
    served = Instance(home)
    served.configure("127.0.0.1", 1)

    @dg.asset(config_schema={"words": str})
    def alerts(context):
        context.log.warning(context.op_execution_context.op_config["words"])

    with served.open() as instance:
        _, kept = (
            dg.materialize(
                [alerts], {"ops": {"alerts": {"config": {"words": words}}}}, instance=instance
            ).run_id
            for words in (f"open alert: {ADDRESS}", "all is well")
        )
    assert files_holding(served.folder, ADDRESS)

    stdm(home, "forget", "--match", ADDRESS, "--yes")

    assert files_holding(served.folder, ADDRESS) == []
    with served.open() as instance:
        assert [each.run_id for each in instance.get_runs()] == [kept]


def test_the_closing_search_looks_inside_files_and_changes_none_of_the_users(one_turn):
    inbox, line = one_turn.inbox, f"email\n{ADDRESS}\n"
    (inbox / "wide.csv").write_text(line, encoding="utf-16")
    (inbox / "a.csv.gz").write_bytes(gzip.compress(line.encode()))
    (inbox / "longer.csv").write_text(f"d{ADDRESS}")
    (inbox / "cut.zip").write_bytes(b"PK")
    with zipfile.ZipFile(inbox / "b.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(inbox / "a.csv.gz", ".hidden/a.csv.gz")
        archive.writestr("clean.csv", "email")
    with tarfile.open(inbox / "c.tar.xz", "w:xz") as archive:
        archive.add(inbox / "wide.csv", "wide.csv")
    book = openpyxl.Workbook()
    book.active.append([ADDRESS])
    book.save(inbox / "d.xlsx")
    with duck.connect(inbox / "mine.duckdb") as con:
        con.execute(f"create table people as select {{'emails': ['{ADDRESS}']}} as contact")
        con.execute(f"copy people to {duck.literal(inbox / 'e.parquet')} (compression zstd)")
    before = {path: path.read_bytes() for path in inbox.iterdir()}

    said = stdm(one_turn, "forget", "--match", ADDRESS, "--yes").err

    holding, unread = said.split("Could not look inside:")
    names = {each.removeprefix(f"{inbox}/") for each in listed(holding)}
    assert {name for name in names if "xlsx" not in name} == {
        "wide.csv",
        "a.csv.gz (a.csv)",
        "b.zip (.hidden/a.csv.gz)",
        "c.tar.xz (c.tar)",
        "e.parquet",
        "mine.duckdb (people)",
    }
    assert f"{inbox / 'd.xlsx'} (xl/" in holding
    assert unread.startswith(f"\n  {inbox / 'cut.zip'}\n")
    assert {path: path.read_bytes() for path in inbox.iterdir()} == before


def test_an_erasure_is_still_owed_while_the_engine_has_other_tables(built_home):
    assert stdm(built_home, "forget", "--session", "gone", "--yes").status == 0
    assert reader.published(built_home).forgotten_revision == 1

    with mock.patch("stdm.cli.forget.execute") as execute:
        stdm(built_home, "forget", "--session", "gone", "--yes")
        assert execute.call_count == 0
        with mock.patch("stdm.warehouse.engine.Engine.holds", return_value=False):
            stdm(built_home, "forget", "--session", "gone", "--yes")
        assert execute.call_count == 1
