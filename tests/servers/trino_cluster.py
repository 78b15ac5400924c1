"""A throwaway Trino on loopback: a coordinator and a worker, with Iceberg on a JDBC catalog."""

import hashlib
import os
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import requests
import trino
import trustme
from pyiceberg.catalog.sql import SqlCatalog

from tests.support import ROOT, free_port

INSTALLED = ROOT / ".tools/trino"
USER, PASSWORD = "stdm", "tr1no's {{ p@ss }}/word"
_SERVER = INSTALLED / "opt/trino-server"
# The quick compiler alone: on two cores, the thorough one takes more than it gives back.
_JVM = ("-Xmx3G", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=256M")
_EVERY_NODE = {
    "node.environment": "test",
    "node.bind-ip": "127.0.0.1",
    "node.internal-address": "127.0.0.1",
    "task.info.max-age": "1h",
    "query.remote-task.max-error-duration": "10s",
    "exchange.max-error-duration": "10s",
    "internal-communication.shared-secret": "of-this-test",
}


def wait_until(is_so, seconds=180):
    deadline = time.monotonic() + seconds
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.5)


def _write(path, properties):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{key}={value}\n" for key, value in properties.items()))


class Cluster:
    def __init__(self, folder, catalog_url):
        self.folder, self.catalog_url, self.nodes = folder, catalog_url, {}
        # A node that comes back on another port is sought at the old one for a while.
        self.port, self.worker_port = free_port(), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.secure_url = f"https://127.0.0.1:{free_port()}"
        self.authorities = folder / "authorities.pem"
        (folder / "plugin").mkdir()
        for name in ("iceberg", "password-authenticators"):
            (folder / "plugin" / name).symlink_to(_SERVER / "plugin" / name)
        self._of_coordinator = self._secure() | {
            # It would leave a dead worker out of the next query, so a kill between two would pass.
            "failure-detector.enabled": "false"
        }
        self.iceberg = SqlCatalog("iceberg", uri=catalog_url.replace("://", "+psycopg://"))

    def add_catalog(self, name, **more):
        database = urlsplit(self.catalog_url)
        jdbc = {
            "catalog-name": "iceberg",
            "driver-class": "org.postgresql.Driver",
            "connection-url": f"jdbc:postgresql://127.0.0.1:{database.port}{database.path}",
            "connection-user": database.username,
            "connection-password": database.password,
            "default-warehouse-dir": (self.folder / "default").as_uri(),
        }
        properties = {"connector.name": "iceberg", "iceberg.catalog.type": "jdbc"}
        properties |= {f"iceberg.jdbc-catalog.{key}": value for key, value in jdbc.items()}
        _write(self.folder / f"catalog/{name}.properties", properties | more)

    def start(self, *names):
        for name in names:
            is_coordinator = name == "coordinator"
            config = self.folder / name / "config.properties"
            own = {
                "node.id": name,
                "coordinator": str(is_coordinator).lower(),
                "http-server.http.port": self.port if is_coordinator else self.worker_port,
                "discovery.uri": self.url,
                "plugin.dir": self.folder / "plugin",
                "catalog.config-dir": self.folder / "catalog",
            }
            _write(config, _EVERY_NODE | own | (self._of_coordinator if is_coordinator else {}))
            command = [INSTALLED / "bin/java", *_JVM, "-cp", _SERVER / "lib/*"]
            command += [f"-Dconfig={config}", "io.trino.server.TrinoServer"]
            with config.with_name("log").open("ab") as log:
                self.nodes[name] = subprocess.Popen(
                    command, cwd=config.parent, stdout=log, stderr=log
                )
        wait_until(self._is_whole)

    def kill(self, name):
        node = self.nodes.pop(name)
        node.kill()
        node.wait()

    def rows(self, sql):
        address = {"host": "127.0.0.1", "port": self.port, "catalog": "iceberg"}
        with trino.dbapi.connect(user="test", timezone="UTC", **address) as con:
            return [tuple(row) for row in con.cursor().execute(sql).fetchall()]

    def _secure(self):
        """Settings for a second port, with TLS and a password."""
        authority, certificate = trustme.CA(), self.folder / "certificate.pem"
        # pip heeds the same variable, and must still reach its index to install Superset.
        usual = Path(os.environ.get("REQUESTS_CA_BUNDLE") or requests.certs.where())
        self.authorities.write_bytes(authority.cert_pem.bytes() + usual.read_bytes())
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(certificate)
        salt, rounds = b"salt", 1000
        digest = hashlib.pbkdf2_hmac("sha1", PASSWORD.encode(), salt, rounds)
        users, authenticator = self.folder / "users", self.folder / "users.properties"
        users.write_text(f"{USER}:{rounds}:{salt.hex()}:{digest.hex()}\n")
        _write(authenticator, {"password-authenticator.name": "file", "file.password-file": users})
        return {
            "http-server.https.enabled": "true",
            "http-server.https.port": urlsplit(self.secure_url).port,
            "http-server.https.keystore.path": certificate,
            "http-server.authentication.type": "PASSWORD",
            "http-server.authentication.allow-insecure-over-http": "true",
            "password-authenticator.config-files": authenticator,
        }

    def _is_whole(self):
        for name, node in self.nodes.items():
            assert node.poll() is None, (self.folder / name / "log").read_text()[-3000:]
        with suppress(trino.exceptions.Error, requests.RequestException):
            for port in (self.port, self.worker_port):
                if requests.get(f"http://127.0.0.1:{port}/v1/info", timeout=10).json()["starting"]:
                    return False
            active = self.rows("select node_id from system.runtime.nodes where state = 'active'")
            return sorted(active) == [(name,) for name in sorted(self.nodes)]


@contextmanager
def running(folder, catalog_url, **catalogs):
    cluster = Cluster(folder, catalog_url)
    for name, properties in ({"iceberg": {}} | catalogs).items():
        cluster.add_catalog(name, **properties)
    try:
        cluster.start("coordinator", "worker")
        yield cluster
    finally:
        for name in list(cluster.nodes):
            cluster.kill(name)
