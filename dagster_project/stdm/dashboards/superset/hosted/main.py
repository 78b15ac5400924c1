"""Sets Superset up, imports the bundle and serves. It runs in Superset's environment, not ours.

It writes one line to standard output when it is listening, and ends when standard input does, so
it cannot outlive `stdm superset` even if that is killed.
"""

# mypy: disable-error-code="import-not-found, import-untyped"

import json
import os
import sys
import threading
from datetime import datetime
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import flask
import flask_migrate
import waitress
from superset.app import create_app

FOLDER = Path(os.environ["SUPERSET_HOME"])


def end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def upgrade(app: Any) -> None:
    """Slow even with nothing to do, so it is done once for each release of Superset."""
    receipt, release = FOLDER / "release", app.config["VERSION_STRING"]
    if (FOLDER / "superset.db").exists() and receipt.exists() and receipt.read_text() == release:
        return
    flask_migrate.upgrade()
    app.appbuilder.add_permissions(update_perms=True)
    app.appbuilder.sm.sync_role_definitions()
    receipt.write_text(release)


def administrator(security: Any, name: str) -> Any:
    password = (FOLDER / "password").read_text(encoding="utf-8").strip()
    user = security.find_user(name) or security.add_user(
        name, "stdm", name, f"{name}@localhost", security.find_role("Admin"), password
    )
    security.reset_password(user.id, password)
    return user


def import_bundle() -> None:
    """As assets: Superset's dashboard importer would leave charts and datasets as they were."""
    # These can be imported only once the app exists.
    from superset.commands.importers.v1.assets import ImportAssetsCommand
    from superset.commands.importers.v1.utils import get_contents_from_bundle

    with ZipFile(FOLDER / "bundle.zip") as bundle:
        contents = get_contents_from_bundle(bundle)
    documents = {path: json.loads(text) for path, text in contents.items()}
    for path, document in documents.items():
        if path.startswith("datasets/"):
            keep_additions(document)
    ImportAssetsCommand({path: json.dumps(each) for path, each in documents.items()}).run()
    list_in_order([each["slug"] for each in documents.values() if "slug" in each])


def keep_additions(document: dict[str, Any]) -> None:
    """Names a user's metrics and calculated columns in a dataset's document.

    The import deletes those that it does not name. Of the others it sets only the given fields.
    """
    from superset import db
    from superset.connectors.sqla.models import SqlaTable

    stored = db.session.query(SqlaTable).filter_by(uuid=document["uuid"]).one_or_none()
    for kind, key in (("metrics", "metric_name"), ("columns", "column_name")):
        shipped = {each[key] for each in document[kind]}
        document[kind] += [
            {key: getattr(each, key), "expression": each.expression}
            for each in getattr(stored, kind, [])
            if each.expression and getattr(each, key) not in shipped
        ]


def list_in_order(slugs: list[str]) -> None:
    """Superset lists the latest change first, and an import leaves alone what is the same."""
    from superset import db
    from superset.models.dashboard import Dashboard

    for slug in slugs:
        # Superset keeps this column in the machine's local time.
        now = datetime.now().astimezone().replace(tzinfo=None)
        db.session.query(Dashboard).filter_by(slug=slug).update({"changed_on": now})
    db.session.commit()


def main(host: str, port: str, user: str) -> None:
    threading.Thread(target=end_with_parent, daemon=True).start()
    to_parent, sys.stdout = sys.stdout, sys.stderr
    app = create_app()
    with app.test_request_context():
        upgrade(app)
        flask.g.user = administrator(app.appbuilder.sm, user)
        import_bundle()
    server = waitress.create_server(app, host=host, port=int(port), threads=6)
    print("listening", file=to_parent, flush=True)
    server.run()


if __name__ == "__main__":
    main(*sys.argv[1:])
