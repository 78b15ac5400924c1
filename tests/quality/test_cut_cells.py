"""Excel cuts a cell at 32,767 characters, and says nothing."""

import csv
import json

import pytest

from stdm.common.errors import DataRefusedError
from stdm.lake.manifest import Verdict
from tests.quality.orgs import findings
from tests.rows import step
from tests.sources import forms
from tests.support import deliver, export, lake_rows


def workbook_with_a_failed_action(folder, padding):
    output = json.dumps({"records": "x" * padding, "__action_execution_status__": "error"})
    row = step("a", "t1", step_type="ACTION_STEP", output=output)
    (path,) = export(folder / "csv", {"steps": [row]}).iterdir()
    with path.open(encoding="utf-8", newline="") as file:
        rows = [[cell[:32_767] for cell in line] for line in csv.reader(file)]
    (folder / "steps.xlsx").write_bytes(forms.as_workbook(Steps=rows))
    return folder / "steps.xlsx"


def test_steps_that_excel_cut_are_held_since_an_error_may_be_cut_off(home, tmp_path):
    with pytest.raises(DataRefusedError, match=r"steps.xlsx \[Steps\]: Excel cut 1 cell"):
        deliver(home, workbook_with_a_failed_action(tmp_path, padding=40_000))
    assert lake_rows(home, "steps") == []


def test_a_long_cell_that_fits_passes(home, tmp_path):
    assert findings(deliver(home, workbook_with_a_failed_action(tmp_path, padding=32_000))) == []


def test_a_cut_message_only_warns(home, tmp_path):
    path = tmp_path / "messages.xlsx"
    path.write_bytes(forms.as_workbook(Rows=[forms.HEADER, *forms.messages(["x" * 32_767])]))
    assert findings(deliver(home, path)) == [("whole_cells", Verdict.WARNED, 1)]
