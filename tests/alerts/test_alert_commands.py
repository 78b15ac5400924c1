import subprocess
import sys
from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from stdm.common.errors import UsageError
from stdm.home import settings
from stdm.lake.store import Lake
from tests.support import stdm


@pytest.mark.parametrize(
    ("rule", "named"),
    [
        ('metric = "ttfr", abve = 1', "no setting `abve`"),
        ('metric = "latency"', "`metric` 'latency' is none of"),
        ('metric = "error_rate", above = 5', "`above` is a share"),
        ('metric = "ttfr", above = 5, below = 1', "`above` and `below`"),
        ('metric = "tokens", action = "A"', "`action` goes with"),
        ('metric = "traffic", action = "A", topic = "T"', "`topic` and `action`"),
    ],
)
def test_a_senseless_rule_names_its_key(tmp_path, rule, named):
    (tmp_path / "stdm.toml").write_text(f'[alerts]\nrules = [{{ name = "mine", {rule} }}]')
    with pytest.raises(UsageError, match=named):
        settings.load(tmp_path / "stdm.toml")


def test_a_rule_can_watch_an_actions_duration(tmp_path):
    rule = '{ name = "slow", metric = "ttfr", action = "Refund", above = 900 }'
    (tmp_path / "stdm.toml").write_text(f"[alerts]\nrules = [{rule}]")
    assert settings.load(tmp_path / "stdm.toml").alerts.rules[0].action == "Refund"


def test_lifting_one_silence_names_those_that_stay(home):
    with home.lock():
        Lake.open(home).commit()
    stdm(home, "alerts", "silence", "--rule", "ttfr", "--until", "2099-01-01")
    lifted = stdm(home, "alerts", "silence", "--until", "2020-01-01")
    assert "Still silenced: rule ttfr, until 2099-01-01" in str(lifted)


def test_a_series_is_backtested_without_a_home(home, tmp_path):
    rng, start = Random(0), datetime(2026, 9, 1, tzinfo=UTC)
    values = [900 if 490 <= hour <= 492 else rng.gauss(100, 3) for hour in range(600)]
    lines = [f"x,{start + timedelta(hours=h):%Y-%m-%d %H:%M},{v}" for h, v in enumerate(values)]
    (tmp_path / "series.csv").write_text("\n".join(["Note,TimeStamp,VALUE", *lines, "x,2027,"]))
    found = stdm(home, "alerts", "backtest", tmp_path / "series.csv", "--format", "json").json()
    assert [(each["first_at"], each["last_at"]) for each in found] == [
        ("2026-09-21T10:00:00Z", "2026-09-21T12:00:00Z")
    ]
    assert not home.root.exists()


@pytest.mark.parametrize(
    ("text", "message"), [("when,value", "first line"), ("timestamp,value\nnoon,1", "line 2")]
)
def test_a_wrong_series_gets_one_message(home, tmp_path, text, message):
    (tmp_path / "series.csv").write_text(text)
    result = stdm(home, "alerts", "backtest", tmp_path / "series.csv")
    assert (result.status, message in result.err) == (2, True)


def test_listing_imports_nothing_heavy(home):
    home.create()
    command = [sys.executable, "-X", "importtime", "-m", "stdm", "alerts", "--home", home.root]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert not imported & {"apprise", "dagster", "dbt", "numpy", "scipy", "great_expectations"}
