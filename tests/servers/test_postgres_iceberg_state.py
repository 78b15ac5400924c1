"""The pipeline's state in an Iceberg catalog. It needs PostgreSQL, but no Trino."""

from msgspec.structs import replace

from stdm.common import duck
from stdm.home import Home
from stdm.lake.store import Lake
from stdm.warehouse import reader
from stdm.warehouse.iceberg import Trino, tables
from stdm.warehouse.iceberg.catalog import Catalog
from stdm.warehouse.logs import STATE_TABLES
from stdm.warehouse.position import Position
from stdm.warehouse.project import Project
from tests.servers import postgres_cluster


def test_state_is_replaced_alone_and_only_beside_this_homes_own_marts(
    built_home, tmp_path, monkeypatch
):
    built_home.settings_file.write_text(
        '[warehouse]\nengine = "trino"\nurl = "http://127.0.0.1:1"\n'
        f'location = "{tmp_path.as_uri()}"'
    )
    home = Home(built_home.root)
    lake, names = Lake.open(home), {"dim_agents", *STATE_TABLES}
    with postgres_cluster.running() as cluster:
        monkeypatch.setenv("STDM_ICEBERG_URL", cluster.new_database())
        catalog = Catalog.open(home.settings.warehouse, lake.manifest.hash_key)
        catalog.claim()
        with duck.connect(home.warehouse) as con:
            for name in names:
                tables.upload(catalog, (catalog.draft, name), con.table(name))
            con.execute("update log_status set run_outcome = 'failed'")
        catalog.publish(names, Position.of(lake))
        build = replace(reader.published(home), iceberg=catalog.pointers(catalog.published))
        engine = Trino(Project(home), lake)

        engine.publish_state(replace(build, iceberg=build.iceberg | {"dim_agents": "older"}))
        assert catalog.pointers(catalog.published) == build.iceberg

        engine.publish_state(build)
        assert tables.read_published(catalog, "log_status", ["run_outcome"]) == [("failed",)]
        assert catalog.pointers(catalog.published)["dim_agents"] == build.iceberg["dim_agents"]
        assert engine.holds(build)
