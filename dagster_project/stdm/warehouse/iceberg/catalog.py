"""One home's three schemas in an Iceberg JDBC catalog."""

import hashlib
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from posixpath import basename

import fsspec
import msgspec
from botocore.exceptions import BotoCoreError
from pyiceberg.catalog.sql import IcebergNamespaceProperties as Properties
from pyiceberg.catalog.sql import IcebergTables, SqlCatalog
from pyiceberg.io import FSSPEC_FILE_IO, PY_IO_IMPL
from pyiceberg.table import StaticTable
from sqlalchemy import URL, ColumnElement, Connection, and_, delete, insert, select, update
from sqlalchemy.exc import IntegrityError, SQLAlchemyError

from stdm.common import pg
from stdm.common.errors import StdmError, UsageError
from stdm.home.settings import Warehouse
from stdm.warehouse.position import Position

VARIABLE = "STDM_ICEBERG_URL"
_OWNER = "stdm.home"
_POSITION = "stdm.position."
"""Properties of the published schema, numbered because a position can be longer than one."""
_PROPERTY_LENGTH = 1000


@dataclass(frozen=True)
class Catalog:
    iceberg: SqlCatalog
    published: str
    draft: str
    work: str
    """dbt's sources and intermediate models."""
    root: str
    """Every file of this home is in this folder, and no other's is."""
    owner: str

    @classmethod
    def open(cls, settings: Warehouse, hash_key: str) -> "Catalog":
        if not (url := os.environ.get(VARIABLE, "").strip()):
            raise UsageError(f"Set {VARIABLE} to the PostgreSQL database of the Iceberg catalog.")
        pg.connect(url, VARIABLE).close()  # For its account of what is wrong.
        uri = URL.create("postgresql+psycopg", query=pg.options(url, VARIABLE))
        iceberg = SqlCatalog(
            settings.jdbc_catalog_name or settings.catalog,
            uri=uri.render_as_string(hide_password=False),
            # A connection lies idle for as long as dbt runs.
            pool_pre_ping="true",
            **{PY_IO_IMPL: FSSPEC_FILE_IO},
        )
        owner = hashlib.sha256(hash_key.encode()).hexdigest()[:12]
        root = f"{settings.location.rstrip('/')}/{settings.schema}-{owner}"
        draft = settings.draft_schema
        return cls(iceberg, settings.schema, draft, f"{draft}_work", root, owner)

    def require_ours(self) -> None:
        for schema in (self.published, self.draft, self.work):
            if self._properties(schema).get(_OWNER, self.owner) != self.owner:
                raise UsageError(
                    f"The Iceberg schema {schema} belongs to another home. "
                    "Give this one its own [warehouse] schema in stdm.toml."
                )

    def claim(self) -> None:
        for schema in (self.published, self.draft, self.work):
            location = {} if schema == self.published else {"location": self.root}
            self.iceberg.create_namespace_if_not_exists(schema)
            self.iceberg.update_namespace_properties(
                schema, updates={_OWNER: self.owner} | location
            )

    def position(self) -> Position | None:
        """What the published tables were built from, if that is recorded."""
        properties = sorted(self._properties(self.published).items())
        text = "".join(piece for key, piece in properties if key.startswith(_POSITION))
        return msgspec.json.decode(text, type=Position) if text else None

    def pointers(self, schema: str) -> dict[str, str]:
        """The current metadata file of each of our tables."""
        query = select(IcebergTables.table_name, IcebergTables.metadata_location)
        with self.iceberg.engine.connect() as con:
            return {name: str(file) for name, file in con.execute(query.where(self._ours(schema)))}

    def clear(self, schema: str) -> None:
        """Unlist our tables. Their files stay until they are swept."""
        with self.iceberg.engine.begin() as con:
            con.execute(delete(IcebergTables).where(self._ours(schema)))

    def publish(self, names: set[str], position: Position) -> None:
        """Iceberg commits one table at a time. Moving the catalog's rows replaces all at once."""
        drafted = update(IcebergTables).where(
            self._ours(self.draft), IcebergTables.table_name.in_(names)
        )
        try:
            with self.iceberg.engine.begin() as con:
                con.execute(delete(IcebergTables).where(self._ours(self.published)))
                con.execute(drafted.values(table_namespace=self.published))
                self._record(con, position)
        except IntegrityError:
            listed = {name for *_, name in self.iceberg.list_tables(self.published)}
            taken = names & listed - set(self.pointers(self.published))
            raise UsageError(
                f"The Iceberg schema {self.published} already has {', '.join(sorted(taken))}, "
                "which stdm did not create. Rename that, or choose another [warehouse] schema."
            ) from None

    def replace(self, names: Collection[str]) -> None:
        """Publish only these tables, from the work schema, all at once."""
        is_named = IcebergTables.table_name.in_(names)
        moved = update(IcebergTables).where(self._ours(self.work), is_named)
        with self.iceberg.engine.begin() as con:
            con.execute(delete(IcebergTables).where(self._ours(self.published), is_named))
            con.execute(moved.values(table_namespace=self.published))

    def _ours(self, schema: str) -> ColumnElement[bool]:
        folder = self.root.rpartition("/")[2]
        return and_(
            IcebergTables.catalog_name == self.iceberg.name,
            IcebergTables.table_namespace == schema,
            IcebergTables.metadata_location.contains(f"/{folder}/", autoescape=True),
        )

    def _properties(self, schema: str) -> dict[str, str]:
        exists = self.iceberg.namespace_exists(schema)
        return self.iceberg.load_namespace_properties(schema) if exists else {}

    def _record(self, con: Connection, position: Position) -> None:
        text = msgspec.json.encode(position).decode()
        schema = {"catalog_name": self.iceberg.name, "namespace": self.published}
        pieces = [
            {
                "property_key": f"{_POSITION}{at:010}",
                "property_value": text[at : at + _PROPERTY_LENGTH],
            }
            for at in range(0, len(text), _PROPERTY_LENGTH)
        ]
        is_position = Properties.property_key.startswith(_POSITION)
        con.execute(delete(Properties).filter_by(**schema).where(is_position))
        con.execute(insert(Properties), [schema | piece for piece in pieces])

    def sweep(self, pointers: set[str]) -> None:
        """Delete the home's files that none of these tables needs."""
        # Trino and pyiceberg may spell one path in two ways, but every file's name is unique.
        needed = {basename(path) for pointer in pointers for path in self._files(pointer)}
        filesystem, root = fsspec.url_to_fs(self.root, use_listings_cache=False)
        for folder in filesystem.glob(f"{root}/*"):
            files = filesystem.find(folder)
            litter = [path for path in files if basename(path) not in needed]
            if litter == files:
                filesystem.rm(folder, recursive=True)
            elif litter:
                filesystem.rm(litter)

    def _files(self, pointer: str) -> Iterator[str]:
        table = StaticTable.from_metadata(pointer, self.iceberg.properties)
        yield pointer
        yield from (file.statistics_path for file in table.metadata.statistics)
        for snapshot in table.snapshots():
            yield snapshot.manifest_list
            for manifest in snapshot.manifests(table.io):
                yield manifest.manifest_path
                yield from (e.data_file.file_path for e in manifest.fetch_manifest_entry(table.io))


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except SQLAlchemyError as error:
        cause = str(getattr(error, "orig", error)).partition("\n")[0]
        raise StdmError(f"The Iceberg catalog at {VARIABLE} failed: {cause}") from None
    except BotoCoreError as error:
        raise StdmError(f"Could not reach [warehouse] location: {error}") from error
