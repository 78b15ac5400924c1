"""What needs no Trino. tests/servers/test_trino.py has the rest."""

import json

import pytest

from stdm.common.errors import UsageError
from stdm.home.settings import Warehouse
from stdm.warehouse import profile
from tests.support import stdm

ON_TRINO = {"engine": "trino", "url": "https://127.0.0.1:1", "location": "file:///srv/iceberg"}


def run_with(home, **changes):
    home.create()
    lines = (f'{key} = "{value}"' for key, value in (ON_TRINO | changes).items())
    home.settings_file.write_text("\n".join(["[warehouse]", *lines]))
    return stdm(home, "run")


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("url", "trino.example.com"),
        ("url", "https://user:secret@trino.example.com"),
        ("url", "https://trino.example.com:99999"),
        ("location", "iceberg"),
        ("location", "file:///"),
        ("schema", "a; drop schema b"),
    ],
)
def test_a_malformed_setting_is_named(home, key, value):
    result = run_with(home, **{key: value})

    assert result.status == 2
    assert key in result.err.removeprefix(str(home.settings_file))
    assert "secret" not in result.err


def test_without_the_extra_a_run_says_how_to_install_it(home, monkeypatch):
    monkeypatch.setattr(profile, "find_spec", lambda _: None)

    result = run_with(home)

    assert (result.status, 'pip install ".[trino]"' in result.err) == (2, True)


def test_the_password_is_neither_written_down_nor_sent_in_the_clear(monkeypatch):
    monkeypatch.setattr(profile, "find_spec", lambda _: True)
    monkeypatch.setenv("STDM_TRINO_PASSWORD", "hunter2")

    written = json.dumps(profile.for_trino(Warehouse(**ON_TRINO)))

    assert "env_var('STDM_TRINO_PASSWORD')" in written
    assert "hunter2" not in written
    with pytest.raises(UsageError, match="https"):
        profile.for_trino(Warehouse(**ON_TRINO | {"url": "http://127.0.0.1:1"}))
