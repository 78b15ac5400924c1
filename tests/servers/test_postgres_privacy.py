"""No customer's words reach a real PostgreSQL: `make test-postgres`."""

from stdm.common import duck
from tests import planted
from tests.alerts.conftest import webhook as webhook
from tests.servers.test_postgres import cluster as cluster
from tests.servers.test_postgres import pg as pg
from tests.servers.test_postgres import publish, rows
from tests.support import stdm
from tests.upgrade import released
from tests.upgrade.write_home import NOW, PERSONAL_WORDS


def contents(pg):
    names = rows(pg, "select tablename from pg_tables where schemaname = 'stdm'")
    tables = {name: rows(pg, f"select * from stdm.{duck.identifier(name)}") for (name,) in names}
    assert tables["fct_errors"]
    assert tables["fct_incidents"]
    return {name: repr(table) for name, table in tables.items()}


def test_personal_details_stay_in_the_lake(home, pg, webhook, tmp_path):
    assert planted.run_and_search(home, tmp_path, webhook) == {}
    assert planted.holding(contents(pg), planted.WORDS) == {}


def test_the_first_run_replaces_the_errors_that_the_first_release_published(pg, tmp_path):
    home = released.unpack(tmp_path / "home")
    publish(home)
    assert "fct_errors" in planted.holding(contents(pg), PERSONAL_WORDS)
    assert "Published to PostgreSQL" in stdm(home, "run", "--as-of", NOW).err
    assert planted.holding(contents(pg), PERSONAL_WORDS) == {}
