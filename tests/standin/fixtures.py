"""Stand-ins that the product finds through the environment, with every wait made tiny."""

from contextlib import ExitStack

import pytest

from stdm.sources.data360 import retries
from tests.standin import StandIn


@pytest.fixture
def start_org(monkeypatch):
    """Starts a stand-in with the given options, and points the environment at it."""
    monkeypatch.setattr(retries, "SECOND", 0.0001)
    for name in ("STDM_USERNAME", "STDM_PRIVATE_KEY_FILE", "SSL_CERT_FILE"):
        monkeypatch.delenv(name, raising=False)
    with ExitStack() as running:

        def start(**options):
            org = running.enter_context(StandIn(**options))
            for name, value in org.environment.items():
                monkeypatch.setenv(name, value)
            return org

        yield start


@pytest.fixture
def org(start_org):
    return start_org()
