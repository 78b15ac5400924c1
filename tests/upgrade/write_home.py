"""Writes the archive of a small home, for later releases to open.

Run it with the release that brings a new stored format, and never for an older format again:

    python tests/upgrade/write_home.py tests/upgrade/format-N.tar.xz
"""

import json
import os
import subprocess
import sys
import tarfile
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from stdm import sample
from stdm.catalog import TABLES

END = datetime(2026, 10, 8, tzinfo=UTC)
NOW = "2026-10-08T06:00:00Z"
RECIPE = sample.Recipe(14, 10, END, seed=3, prompt_bytes=0, with_audit=True)

OLD_ERROR = (
    "STRING_TOO_LONG: Description: data value too large: "
    "I was just diagnosed with sarcoidosis (max length=255)"
)
"""On a day whose text is dropped."""
NEW_ERROR = "FIELD_CUSTOM_VALIDATION_EXCEPTION: Patient Maria Lindqvist born 1981-03-14 is a minor"
"""All through the last day, so that it opens an incident."""
PERSONAL_WORDS = ("sarcoidosis", "Lindqvist", "1981-03-14")
HELD_FILE = "inbox/late/steps.csv"
FORGOTTEN_SESSION = "01a109d6-0a88-72bc-bd3c-2ecc4215c0f5"
TRACED_SESSION = "traced-session"

_SETTINGS = 'keep_text_days = 6\nsession_variables = ["order"]\n'


def _conversations():
    """The org's conversations, with the two errors planted."""
    made = list(sample.generate(RECIPE))
    for conversation in made:
        age = END - conversation.rows["sessions"][0]["started_at"]
        error = NEW_ERROR if age.days == 0 else OLD_ERROR if age.days == 8 else None
        actions = [s for s in conversation.rows.get("steps", ()) if s["step_type"] == "ACTION_STEP"]
        for step in actions if error else ():
            step["error"] = error
    return made


def write(root):
    def stdm(*arguments, status=0):
        command = [sys.executable, "-m", "stdm", *arguments, "--home", "."]
        # Nothing listens on port 1, so the alerts stay undelivered.
        receiver = {"STDM_ALERT_URLS": "json://127.0.0.1:1/"}
        done = subprocess.run(command, cwd=root, env=os.environ | receiver)
        assert done.returncode == status, arguments

    (root / "inbox" / "late").mkdir(parents=True)
    (root / "stdm.toml").write_text(_SETTINGS)
    sample.write(_conversations(), root / "inbox" / "export")
    (root / "inbox" / "trace.json").write_text(json.dumps(_trace()))
    stdm("run", "--as-of", NOW)
    stdm("forget", "--session", FORGOTTEN_SESSION, "--yes")
    stdm("report", "--month", "2026-10")

    later = sample.Recipe(60, 1, END + timedelta(days=1), seed=4, prompt_bytes=0)
    steps = [step for each in sample.generate(later) for step in each.rows.get("steps", ())]
    unnamed = [step | {"step_type": None} for step in steps[:400]]
    sample.write_table(TABLES["steps"], unnamed, root / HELD_FILE)
    stdm("run", "--as-of", NOW, status=3)


def _trace():
    def step(kind, start, end, **fields):
        base = int((END - timedelta(hours=15)).timestamp()) * 1000
        times = {"startExecutionTime": base + start, "endExecutionTime": base + end}
        return {"type": f"{kind}Step", **times, **fields}

    plan = [
        step("UserInput", 0, 0, message="Is my bike ready?"),
        step("Function", 200, 700, function={"name": "Check_Repair"}),
        step("PlannerResponse", 1000, 1000, message="Yes."),
    ]
    ids = {"planId": "traced-turn", "sessionId": TRACED_SESSION}
    return {"type": "PlanSuccessResponse", **ids, "topic": "Repairs", "plan": plan}


def _anonymous(member):
    """Leaves out what is safe to delete, and with it the paths of the machine."""
    is_left_out = Path(member.name).parts[:1] in [(".cache",), ("logs",)]
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return None if is_left_out else member


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder))
        with tarfile.open(sys.argv[1], "w:xz") as archive:
            archive.add(folder, ".", filter=_anonymous)
