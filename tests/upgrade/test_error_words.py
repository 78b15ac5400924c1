"""The first release let customers' words out in errors. The first run takes them back."""

from dataclasses import replace
from datetime import UTC, datetime
from unittest import mock

import dagster as dg
import pytest

from stdm.alerts import messages, receivers
from stdm.alerts.episode import Key
from stdm.alerts.ledger import Ledger
from stdm.alerts.watch import Watch
from stdm.common import duck
from stdm.defs.instance import Instance
from stdm.lake.store import Lake
from tests import planted
from tests.alerts.conftest import webhook as webhook
from tests.support import deliver, query, stdm
from tests.upgrade import released
from tests.upgrade.write_home import END, NEW_ERROR, NOW, PERSONAL_WORDS

pytestmark = pytest.mark.slow

OLD_PATTERN = "STRING_TOO_LONG: Description: data value too large: <*> (max length=<*>)"
NEW_PATTERN = "FIELD_CUSTOM_VALIDATION_EXCEPTION: Patient <*> is a <*>"


class Killed(BaseException):
    pass


@pytest.fixture
def old(tmp_path):
    return released.unpack(tmp_path / "home")


def leaks(home):
    texts = planted.contents(home.root, home.lake, home.inbox)
    return planted.holding(texts, PERSONAL_WORDS)


def spike(home):
    return next(incident for incident in Ledger.load(home).incidents if incident.agent)


def log_as_stdm_up_did(home, line):
    home.logs.mkdir()
    (home.logs / "dagster.log").write_text(f"before\n{line}\nafter\n", encoding="utf-8")
    (home.logs / "dbt.log.1").write_text(f"Could not convert '{NEW_ERROR}'", encoding="utf-8")
    Instance(home).configure("127.0.0.1", 1)
    with Instance(home).open() as instance:
        job = dg.GraphDefinition("empty").to_job()
        run = instance.create_run_for_job(job)
        instance.report_engine_event(line, run)
    return run.run_id


def test_the_first_run_cleans_all_that_is_stored_even_after_a_kill(old, webhook):
    before = spike(old)
    run_id = log_as_stdm_up_did(old, f"Warning: open alert: {messages.line(before)}")
    ledger = Ledger.load(old)
    for letter in ledger.outbox:
        letter.receivers, letter.written_at = (
            [receivers.configured(old)[0].digest],
            datetime.now(UTC),
        )
    ledger.save(old)
    owed = [letter.message.title for letter in ledger.outbox]
    places = " ".join(leaks(old))
    for place in ("warehouse.duckdb", "report.html", "2026-10.html", "alerts.json", run_id):
        assert place in places

    with mock.patch.object(Lake, "swap", side_effect=Killed), pytest.raises(Killed):
        deliver(old)
    with mock.patch.object(Ledger, "save", side_effect=Killed), pytest.raises(Killed):
        Watch.load(old, END)
    result = stdm(old, "run", "--as-of", NOW)

    assert "Published" in result.err
    assert leaks(old) == {}
    assert planted.holding({"sent": repr(webhook.bodies)}, PERSONAL_WORDS) == {}
    assert [title for title in webhook.titles if "Resolved" not in title] == owed
    after = spike(old)
    assert (after.id, after.is_open, len(after.moves)) == (before.id, True, len(before.moves))
    assert len(Ledger.load(old).incidents) == len(ledger.incidents)
    assert "Patient … is a …" in (old.monthly_reports / "2026-10.html").read_text(encoding="utf-8")
    with Instance(old).open() as instance:
        assert "Patient … is a …" in instance.all_logs(run_id)[-1].message

    # Where the text is dropped, the lake too has only the safe form.
    assert planted.holding(planted.contents(old.lake), ["sarcoidosis"]) == {}
    patterns = {row["error_pattern"] for row in query(old, "select error_pattern from fct_errors")}
    assert {OLD_PATTERN, NEW_PATTERN} <= patterns
    (found, *_) = stdm(old, "sessions", "--error", "too large", "--format", "json").json()
    assert OLD_PATTERN in stdm(old, "session", found["session_id"], "--format", "json").out


def test_a_new_errors_incident_follows_its_pattern_and_its_quotes_are_cleaned(old):
    ledger = Ledger.load(old)
    incident = next(each for each in ledger.incidents if each.agent)
    for pattern in ("HTTP <*> for Lindqvist", 'Lost 6"; Lindqvist', "No sarcoidosis " * 9):
        key = Key("new_error", incident.agent, "pattern", pattern)
        incident.episodes.append(replace(incident.episodes[0], key=key, metric="new_error"))
    ledger.save(old)
    with duck.connect(old.warehouse) as con:
        con.execute("""update fct_errors
            set error_message = 'HTTP 503 for Lindqvist',
                error_pattern = 'HTTP <*> for Lindqvist'""")
    old.logs.mkdir()
    said = [messages.line(incident), messages.summary(incident), messages.recovery(incident).body]
    (old.logs / "cron.log").write_text("\n".join(said), encoding="utf-8")

    Watch.load(old, END)
    assert "HTTP 503 for <*>" in {key.scope for key in spike(old).moves}
    assert leaks(old).keys() <= {str(old.warehouse), str(old.report)}  # The build replaces those.
    assert (old.logs / "cron.log").read_text(encoding="utf-8").count('"HTTP … for …"') == 3


def test_a_file_that_cannot_be_cleaned_is_named_and_tried_again(old, caplog):
    page = old.monthly_reports / "2026-10.html"
    with mock.patch("stdm.alerts.upgrading._clean_page", side_effect=PermissionError("denied")):
        Watch.load(old, END)
    assert str(page) in caplog.text
    Watch.load(old, END)
    assert str(page) not in leaks(old)
