"""Deleting a home's Iceberg files that no kept table needs."""

from collections.abc import Iterator
from posixpath import basename

import fsspec
from pyiceberg.table import StaticTable

from stdm.warehouse.iceberg.catalog import Catalog


def sweep(catalog: Catalog, pointers: set[str]) -> None:
    # Trino and pyiceberg may spell one path in two ways, but every file's name is unique.
    needed = {basename(path) for pointer in pointers for path in _files(catalog, pointer)}
    filesystem, root = fsspec.url_to_fs(catalog.root, use_listings_cache=False)
    for folder in filesystem.glob(f"{root}/*"):
        files = filesystem.find(folder)
        litter = [path for path in files if basename(path) not in needed]
        if litter == files:
            filesystem.rm(folder, recursive=True)
        elif litter:
            filesystem.rm(litter)


def _files(catalog: Catalog, pointer: str) -> Iterator[str]:
    table = StaticTable.from_metadata(pointer, catalog.iceberg.properties)
    yield pointer
    yield from (file.statistics_path for file in table.metadata.statistics)
    for snapshot in table.snapshots():
        yield snapshot.manifest_list
        for manifest in snapshot.manifests(table.io):
            yield manifest.manifest_path
            yield from (e.data_file.file_path for e in manifest.fetch_manifest_entry(table.io))
