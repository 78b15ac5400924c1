import pytest

from tests.support import stdm


@pytest.mark.parametrize(
    "text",
    [
        *("keep_text_days = 999999", "stale_after_hours = 99999999", "memory_mb = 99999999999999"),
        *("[org]\nlook_back_hours = 99999999", "[org]\ncompare_days = 999999"),
        *("[cost]\nusd_per_credit = inf", "[cost]\ncredits_per_action = nan"),
        *("[cost]\ncredits_per_voice_action = 1e300", "[alerts]\nremind_after_hours = 99999999"),
        *(
            "[cost]\nmonthly_credit_budget = 0",
            "[cost]\nusd_per_conversation = 2\nusd_per_credit = 0",
        ),
        '[[alerts.rules]]\nname = "slow"\nmetric = "ttfr"\nabove = inf',
        '[[alerts.rules]]\nname = "quiet"\nmetric = "traffic"\nbelow = inf',
        *('[escalation]\nactions = ["a\\u0000"]', '[org]\nsf_alias = "a\\u0000"'),
        *('time_zone = "localtime"', '[input]\nclock_zone = "right/UTC"'),
    ],
)
def test_absurd_setting_gets_a_message_that_names_it(home, text):
    home.root.mkdir()
    home.settings_file.write_text(text)

    result = stdm(home, "run")

    assert result.status == 2
    assert "stdm.toml" in result.err
    assert text.splitlines()[-1].split()[0] in result.err
