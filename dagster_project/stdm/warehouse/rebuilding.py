"""When the published warehouse cannot be built upon."""

from stdm.warehouse.engine import Engine
from stdm.warehouse.reader import Build


def reason_to_rebuild(engine: Engine, previous: Build | None) -> str | None:
    project, lake = engine.project, engine.lake
    if previous is None:
        return "the warehouse could not be read" if lake.home.warehouse.exists() else None
    tokens = ["", *lake.manifest.batches]
    if tokens[previous.batch : previous.batch + 1] != [previous.batch_token]:
        return "the warehouse was built from another lake"
    changed = [
        name.replace("_", " ")
        for name, value in project.fingerprint().items()
        if previous.fingerprint.get(name) != value
    ]
    if changed:
        return f"the {' and '.join(changed)} changed"
    return None if engine.holds(previous) else "the Iceberg tables are not those of the last build"
