"""Which files are taken for traces, and which are passed over or refused."""

import json
import shutil

import pytest

from stdm.common.errors import DataRefusedError
from stdm.ingest import inbox
from stdm.lake.manifest import Verdict
from stdm.lake.store import Lake
from tests.support import deliver, lake_rows
from tests.traces.made_up import action, exchange, project, save, step, trace


def turn_ids(home):
    return [row["interaction_id"] for row in lake_rows(home, "interactions", "interaction_id")]


@pytest.mark.parametrize("form", ["project", "state folder", "archive"])
def test_project_gives_its_traces_and_their_agent_without_noise(home, tmp_path, form):
    root = project(tmp_path / "shop", exchange())
    archive = tmp_path / shutil.make_archive(str(tmp_path / "packed"), "zip", root)
    given = {"project": root, "state folder": root / ".sfdx", "archive": archive}[form]

    (delivery,) = deliver(home, given)

    assert [source.name for source in delivery.sources if source.skipped] == []
    assert turn_ids(home) == ["plan-1"]
    assert {"agent_name": "Bike_Shop"} in lake_rows(home, "participants", "agent_name")


def test_traces_are_found_in_every_wrapper_under_any_name(home, tmp_path):
    a, b, c, d, e, f = (exchange(plan=name, session=f"of-{name}") for name in "abcdef")
    folder = tmp_path / "saved"
    save(folder / "no-suffix", a)
    save(folder / "builder.txt", {"actions": [{"returnValue": each} for each in (b, "ok", c)]})
    save(folder / "steps.json", [d, {}])
    save(folder / "cli.log", {"status": 0, "result": {"raw": [e]}})
    save(folder / "powershell.json", f, "utf-16")

    deliver(home, folder)

    assert turn_ids(home) == list("abcdef")


@pytest.mark.parametrize("kept", [0, 5, 200])
def test_cut_trace_is_refused_by_name(home, tmp_path, kept):
    root = project(tmp_path / "shop", exchange(), exchange(plan="plan-2"))
    save(next(root.rglob("plan-2.json")), json.dumps(exchange(plan="plan-2"))[:kept])

    with pytest.raises(DataRefusedError, match=r"plan-2\.json: its trace stops before its end"):
        deliver(home, root)
    assert turn_ids(home) == []


def test_action_in_an_unknown_form_is_refused_so_that_no_error_is_missed(home, tmp_path):
    path = save(tmp_path / "odd.json", exchange(step("Function", function="Find_Bike")))

    with pytest.raises(DataRefusedError, match="a step that stdm cannot read"):
        deliver(home, path)


@pytest.mark.parametrize(
    ("content", "lack"),
    [
        (exchange(step("Function", tool="Find_Bike")), "the name of an action"),
        (trace(step("UserInput", text="Hi"), step("PlannerResponse")), "the text of any message"),
        (trace(step("Question", text="Hi")), "any message, model call or action"),
    ],
)
def test_trace_that_would_load_nearly_empty_is_refused(home, tmp_path, content, lack):
    with pytest.raises(DataRefusedError, match=f"odd.json: its trace .* cannot find {lack}"):
        deliver(home, save(tmp_path / "odd.json", content))


def test_inbox_remembers_each_trace_and_the_guard_is_content(home):
    traces = (exchange(action("Find_Bike", 5), plan=f"p{n}", session=f"s{n}") for n in range(60))
    project(home.inbox / "shop", *traces)

    (delivery,) = deliver(home)

    assert {check.verdict for check in delivery.checks} == {Verdict.PASSED}
    assert [source.rows for source in delivery.sources if source.table == "steps"] == [60]
    assert inbox.new_files(Lake.open(home)) == []
