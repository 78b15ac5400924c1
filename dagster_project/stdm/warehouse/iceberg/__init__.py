"""The marts as Iceberg tables that Trino builds.

A draft schema stands for the copy of the warehouse file, and a transaction in the catalog for the
rename. The file keeps the record of builds, and a view of each mart's Parquet files for readers.
"""

from functools import cached_property, partial
from typing import TYPE_CHECKING

from stdm.common import duck
from stdm.common.errors import UsageError
from stdm.warehouse import home_models, reader
from stdm.warehouse.engine import Engine
from stdm.warehouse.iceberg import preflight, tables
from stdm.warehouse.iceberg.catalog import Catalog, explained
from stdm.warehouse.logs import STATE_TABLES
from stdm.warehouse.position import Gap, Position
from stdm.warehouse.reader import Build
from stdm.warehouse.routing import DATABASE, SOURCES

if TYPE_CHECKING:
    from dbt.contracts.graph.nodes import ManifestNode

_LOCAL_TABLES = f"select table_name from duckdb_tables() where {duck.IN_DEFAULT_SCHEMA}"


class Trino(Engine):
    @property
    def place(self) -> str:
        settings = self.lake.home.settings.warehouse
        return f"{settings.catalog}.{settings.schema}"

    def may_hold_rows(self) -> bool:
        return True

    @explained()
    def holds(self, build: Build) -> bool:
        differing = self._catalog.pointers(self._catalog.published).items() ^ build.iceberg.items()
        # The pipeline's state is also replaced between builds.
        return all(name in STATE_TABLES for name, _ in differing)

    @explained()
    def begin(self, base: Build | None) -> None:
        catalog, marts = self._catalog, self._marts()
        catalog.require_ours()
        if published := catalog.position():
            self._refuse(Gap.between(Position.of(self.lake), published))
        else:
            self._refuse(Gap.from_tables(self.lake, partial(tables.read_published, catalog)))
        catalog.claim()
        catalog.clear(catalog.draft)
        # A second entry for the same metadata is a copy that costs nothing. Only tables that dbt
        # never drops can have one, since dropping deletes the files.
        for name, pointer in base.iceberg.items() if base else ():
            if name in marts and _is_kept(marts[name]):
                catalog.iceberg.register_table((catalog.draft, name), pointer)

    @explained()
    def hand_over(self, con: duck.Connection) -> None:
        self._catalog.clear(self._catalog.work)
        for schema, names in SOURCES.items():
            for name in names:
                rows = con.sql(f"from {DATABASE}.{schema}.{name}")
                tables.upload(self._catalog, (self._catalog.work, name), rows)
        clock = self._catalog.iceberg.load_table((self._catalog.work, "clock"))
        preflight.require_seen(self.lake.home.settings.warehouse, clock)

    @explained()
    def take_back(self, con: duck.Connection) -> None:
        marts = self._marts()
        con.begin()
        home_models.drop(con, {node.alias for node in marts.values()})
        for name, node in marts.items():
            table = self._catalog.iceberg.load_table((self._catalog.draft, name))
            if _is_kept(node):
                table = tables.without_history(table)
            tables.describe(table, {c.name: c.description for c in node.columns.values()})
            tables.create_view(con, node.alias, table)
        con.commit()

    @explained()
    def seal(self, con: duck.Connection) -> dict[str, str]:
        catalog, local = self._catalog, duck.values(con, _LOCAL_TABLES)
        for name in local:
            tables.upload(catalog, (catalog.draft, name), con.table(name))
        drafted = catalog.pointers(catalog.draft)
        return {name: drafted[name] for name in (*self._marts(), *local)}

    @explained()
    def publish(self, build: Build) -> None:
        ours = Position.of(self.lake)
        # Another copy may have published while dbt ran.
        if not self.takes_over and (published := self._catalog.position()):
            self._refuse(Gap.between(ours, published))
        self._catalog.publish(set(build.iceberg), ours)

    @explained()
    def publish_state(self, build: Build) -> None:
        catalog = self._catalog
        # With no position, the next build judges the marts by their log, so that must stay.
        if build.iceberg and self.holds(build) and catalog.position():
            catalog.clear(catalog.work)
            with reader.marts(self.lake.home) as con:
                for name in STATE_TABLES:
                    tables.upload(catalog, (catalog.work, name), con.table(name))
            catalog.replace(STATE_TABLES)

    @explained()
    def sweep(self, kept: list[Build]) -> None:
        catalog = self._catalog
        catalog.clear(catalog.draft)
        catalog.clear(catalog.work)
        pointers = [catalog.pointers(catalog.published), *(build.iceberg for build in kept)]
        catalog.sweep({pointer for each in pointers for pointer in each.values()})

    @cached_property
    def _catalog(self) -> Catalog:
        return Catalog.open(self.lake.home.settings.warehouse, self.lake.manifest.hash_key)

    def _refuse(self, gap: Gap) -> None:
        place = f"the Iceberg schema {self._catalog.published}"
        gap.refuse(place, "[warehouse] schema", takes_over=self.takes_over)

    def _marts(self) -> dict[str, "ManifestNode"]:
        """By their names in Trino."""
        marts = {
            node.alias.lower(): node
            for node in self.project.manifest.nodes.values()
            if node.is_refable and not node.is_ephemeral and node.schema != self._catalog.work
        }
        for node in marts.values():
            if "view" in node.config.materialized or node.schema != self._catalog.draft:
                raise UsageError(
                    f"On Trino, {node.name} must be a table in the default schema. "
                    "Remove `materialized` and `schema` from its config."
                )
        return marts


def _is_kept(node: "ManifestNode") -> bool:
    return node.config.materialized == "replace_touched"
