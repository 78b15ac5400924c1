"""One home's three schemas in an Iceberg JDBC catalog."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from botocore.exceptions import BotoCoreError
from pyiceberg.catalog.sql import IcebergTables, SqlCatalog
from pyiceberg.io import FSSPEC_FILE_IO, PY_IO_IMPL
from sqlalchemy import URL, ColumnElement, and_, delete, select, update
from sqlalchemy.exc import IntegrityError, SQLAlchemyError

from stdm import pg
from stdm.errors import StdmError, UsageError
from stdm.settings import Warehouse

VARIABLE = "STDM_ICEBERG_URL"
_OWNER = "stdm.home"


@dataclass(frozen=True)
class Catalog:
    iceberg: SqlCatalog
    published: str
    draft: str
    work: str
    """dbt's sources and intermediate models."""
    root: str
    """Every file of this home is in this folder, and no other's is."""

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
        catalog = cls(iceberg, settings.schema, draft, f"{draft}_work", root)
        catalog._claim(catalog.published, {_OWNER: owner})
        for schema in (catalog.draft, catalog.work):
            catalog._claim(schema, {_OWNER: owner, "location": root})
        return catalog

    def pointers(self, schema: str) -> dict[str, str]:
        """The current metadata file of each of our tables."""
        query = select(IcebergTables.table_name, IcebergTables.metadata_location)
        with self.iceberg.engine.connect() as con:
            return {name: str(file) for name, file in con.execute(query.where(self._ours(schema)))}

    def clear(self, schema: str) -> None:
        """Unlist our tables. Their files stay until they are swept."""
        with self.iceberg.engine.begin() as con:
            con.execute(delete(IcebergTables).where(self._ours(schema)))

    def publish(self, names: set[str]) -> None:
        """Iceberg commits one table at a time. Moving the catalog's rows replaces all at once."""
        drafted = update(IcebergTables).where(
            self._ours(self.draft), IcebergTables.table_name.in_(names)
        )
        try:
            with self.iceberg.engine.begin() as con:
                con.execute(delete(IcebergTables).where(self._ours(self.published)))
                con.execute(drafted.values(table_namespace=self.published))
        except IntegrityError:
            listed = {name for *_, name in self.iceberg.list_tables(self.published)}
            taken = names & listed - set(self.pointers(self.published))
            raise UsageError(
                f"The Iceberg schema {self.published} already has {', '.join(sorted(taken))}, "
                "which stdm did not create. Rename that, or choose another [warehouse] schema."
            ) from None

    def _ours(self, schema: str) -> ColumnElement[bool]:
        folder = self.root.rpartition("/")[2]
        return and_(
            IcebergTables.catalog_name == self.iceberg.name,
            IcebergTables.table_namespace == schema,
            IcebergTables.metadata_location.contains(f"/{folder}/", autoescape=True),
        )

    def _claim(self, schema: str, properties: dict[str, str]) -> None:
        self.iceberg.create_namespace_if_not_exists(schema)
        owner = self.iceberg.load_namespace_properties(schema).get(_OWNER)
        if owner not in (None, properties[_OWNER]):
            raise UsageError(
                f"The Iceberg schema {schema} belongs to another home. "
                "Give this one its own [warehouse] schema in stdm.toml."
            )
        self.iceberg.update_namespace_properties(schema, updates=properties)


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except SQLAlchemyError as error:
        cause = str(getattr(error, "orig", error)).partition("\n")[0]
        raise StdmError(f"The Iceberg catalog at {VARIABLE} failed: {cause}") from None
    except BotoCoreError as error:
        raise StdmError(f"Could not reach [warehouse] location: {error}") from error
