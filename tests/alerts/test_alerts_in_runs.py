from dataclasses import replace
from datetime import UTC, datetime, timedelta
from unittest import mock

import pytest

from stdm import sample
from stdm.common.errors import StdmError
from tests.support import query, run, stdm

MORNING = datetime(2026, 10, 8, 5, tzinfo=UTC)
OUTAGE = sample.Incident(
    "Service_Agent", "Look_Up_Order", MORNING - timedelta(hours=17), MORNING, failure_rate=1
)
ORG = sample.Recipe(150, 15, MORNING, prompt_bytes=0, incidents=(OUTAGE,))


@pytest.mark.slow
def test_people_hear_of_each_opening_and_each_recovery_once(home, webhook, mail, tmp_path):
    mail.is_down = True
    sample.write(sample.generate(ORG), tmp_path / "first")
    result = run(home, tmp_path / "first", as_of=MORNING.isoformat())
    assert "Warning: open alert: Service_Agent" in result.err
    (body,) = webhook.bodies
    assert "Likely cause:\naction Look_Up_Order (" in body
    assert body.count("stdm session ") == 3
    assert query(home, "select status from fct_incidents") == [{"status": "open"}]

    mail.is_down = False
    (tmp_path / "empty.csv").touch()
    as_of = ("--as-of", MORNING.isoformat())
    assert stdm(home, "run", tmp_path / "empty.csv", *as_of).status == 3
    # The draft holds a recovery, which nobody must hear of.
    with mock.patch("stdm.warehouse.build.publish", side_effect=StdmError("It broke.")):
        assert stdm(home, "run", *as_of).status == 1

    home.warehouse.unlink()
    later = replace(ORG, days=3, end=MORNING + timedelta(days=2))
    sample.write(sample.generate(later), tmp_path / "second")
    run(home, tmp_path / "second", as_of=later.end.isoformat())
    assert "Resolved: blocked run" not in webhook.titles
    assert "empty.csv: it is empty" in stdm(home, "status", "--format", "csv").out

    assert stdm(home, "deliveries", "discard", 2).status == 0
    run(home, as_of=later.end.isoformat())
    subjects = [webhook.titles[0].removeprefix("Alert: "), "blocked run", "failed run"]
    expected = [f"Alert: {subject}" for subject in subjects]
    expected += [f"Resolved: {subjects[at]}" for at in (0, 2, 1)]
    assert webhook.titles == mail.titles == expected
    assert query(home, "select status from fct_incidents") == [{"status": "resolved"}] * 3
    replayed = stdm(home, "alerts", "backtest", "--format", "json").json()
    assert [each["cause"].split()[:2] for each in replayed] == [["action", "Look_Up_Order"]]
