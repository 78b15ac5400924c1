import logging
from datetime import UTC, datetime
from unittest import mock

import pytest

from stdm.alerts import watch
from stdm.alerts.incident import Trouble
from stdm.alerts.ledger import Ledger
from stdm.common.errors import UsageError
from tests.alerts.conftest import SECRET
from tests.support import files_holding, stdm

BOTH = ["Alert: stale data", "Resolved: stale data"]


def notify(home, detail):
    home.create()
    run = watch.Watch.load(home, datetime.now(UTC))
    run.note(Trouble.STALE_DATA, detail)
    run.notify()


@pytest.mark.parametrize("down", [0, 1])
def test_a_receiver_that_was_down_catches_up_and_the_other_hears_nothing_twice(
    home, webhook, mail, down, caplog
):
    caplog.set_level(logging.DEBUG)
    absent, present = [(webhook, mail), (mail, webhook)][down]
    absent.is_down = True
    for detail in ("No rows.", "No rows.", None):
        notify(home, detail)
    assert (absent.titles, present.titles) == ([], BOTH)
    items = stdm(home, "status", "--format", "json").json()
    assert [item["state"] for item in items if item["kind"] == "message"] == ["undelivered"] * 2
    assert not files_holding(home.root, SECRET)

    absent.is_down = False
    notify(home, None)
    notify(home, None)
    assert webhook.titles == mail.titles == BOTH
    assert SECRET not in caplog.text


def test_a_kill_between_two_receivers_repeats_nothing(home, webhook, mail):
    with mock.patch("smtplib.SMTP", side_effect=SystemExit), pytest.raises(SystemExit):
        notify(home, "No rows.")
    notify(home, "No rows.")
    assert webhook.titles == mail.titles == BOTH[:1]


def test_with_no_url_nothing_waits_for_later(home, monkeypatch):
    monkeypatch.delenv("STDM_ALERT_URLS", raising=False)
    notify(home, "No rows.")
    assert Ledger.load(home).outbox == []


def test_a_demo_sends_nothing(home, webhook):
    home.create()
    (home.root / ".demo").touch()
    notify(home, "No rows.")
    assert stdm(home, "alerts", "test").status == 2
    assert (webhook.titles, Ledger.load(home).outbox) == ([], [])


def test_a_wrong_setting_is_announced_as_a_failed_run(home, webhook):
    home.create()
    home.settings_file.write_text("typo = 1")
    for _ in range(2):
        with pytest.raises(UsageError, match="typo"), watch.starting(home):
            home.bulk_config()
    assert webhook.titles == ["Alert: failed run"]


def test_the_sample_names_a_wrong_url_by_its_place_alone(home, webhook, monkeypatch):
    monkeypatch.setenv("STDM_ALERT_URLS", f"nonsense://{SECRET} {webhook.url}")
    result = stdm(home, "alerts", "test")
    assert (result.status, len(webhook.titles)) == (1, 1)
    assert "Not sent to URL 1 of STDM_ALERT_URLS" in result.err
    assert SECRET not in result.err


def test_a_silence_mutes_shows_and_can_be_lifted(home, webhook):
    notify(home, "No rows.")
    (incident,) = stdm(home, "alerts", "--format", "json").json()
    for until, shown in [("2020-01-01", None), ("2099-01-01", "2099-01-01T00:00:00Z")] * 2:
        stdm(home, "alerts", "silence", incident["incident_id"], "--until", until)
        assert stdm(home, "alerts", "--format", "json").json()[0]["silenced_until"] == shown
    notify(home, None)
    assert webhook.titles == BOTH[:1]
    for wrong in (["absent"], ["--rule", "eror_rate"]):
        assert stdm(home, "alerts", "silence", *wrong, "--until", "2099-01-01").status == 2


def test_a_corrected_url_gets_what_waited_and_no_other_hears_it_twice(
    home, webhook, mail, monkeypatch
):
    webhook.is_down = True
    notify(home, "No rows.")

    webhook.is_down = False
    monkeypatch.setenv("STDM_ALERT_URLS", f"{webhook.url}-corrected {mail.url}")
    notify(home, "No rows.")

    assert webhook.titles == mail.titles == BOTH[:1]
    assert Ledger.load(home).outbox == []
