"""What stands between a user and an org: the `sf` tool, certificates, keys and a proxy."""

import ipaddress
import json
import os
import select
import socket
import socketserver
import ssl
import sys
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.standin.wire import running

_FAKE_SF = """\
import json, pathlib, sys
answers = json.loads(pathlib.Path(__file__).with_name("answers.json").read_text())
print("Warning: an update is available.")
print(json.dumps(answers.get(" ".join(sys.argv[1:]), {"status": 127, "message": "No command"})))
"""


@pytest.fixture
def fake_sf(tmp_path, monkeypatch):
    """Makes an `sf` the only program on the PATH. It answers whole command lines with JSON."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "fake.py").write_text(_FAKE_SF)
    command = f'"{sys.executable}" -S "{folder / "fake.py"}"'
    (folder / "sf.cmd").write_text(f"@{command} %*\n")
    if os.name != "nt":
        (folder / "sf").write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (folder / "sf").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    return lambda answers: (folder / "answers.json").write_text(json.dumps(answers))


def _new_key(path):
    key = rsa.generate_private_key(65537, 2048)
    pem, pkcs8 = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    path.write_bytes(key.private_bytes(pem, pkcs8, serialization.NoEncryption()))
    return key


@pytest.fixture(scope="session")
def key_pair(tmp_path_factory):
    """The path of a private key, and its public half."""
    path = tmp_path_factory.mktemp("jwt") / "key.pem"
    return path, _new_key(path).public_key()


def _certify(path, key, authority_key, *extensions):
    def named(name):
        return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])

    now, day = datetime.now(UTC), timedelta(days=1)
    builder = x509.CertificateBuilder(
        named("authority"), named(path.stem), key.public_key(), x509.random_serial_number()
    )
    builder = builder.not_valid_before(now - day).not_valid_after(now + day)
    for extension in extensions:
        builder = builder.add_extension(extension, isinstance(extension, x509.BasicConstraints))
    certificate = builder.sign(authority_key, hashes.SHA256())
    path.write_bytes(certificate.public_bytes(serialization.Encoding.PEM))


@pytest.fixture(scope="session")
def company_tls(tmp_path_factory):
    """A company's own authority, as a file, and a server context for 127.0.0.1 signed by it."""
    folder = tmp_path_factory.mktemp("tls")
    authority, server = _new_key(folder / "authority.key"), _new_key(folder / "server.key")
    _certify(folder / "authority.pem", authority, authority, x509.BasicConstraints(True, None))
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    usage = x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.SERVER_AUTH])
    _certify(folder / "server.pem", server, authority, address, usage)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "server.pem", folder / "server.key")
    return folder / "authority.pem", context


class _Tunnel(socketserver.StreamRequestHandler):
    def handle(self):
        method, target, _ = self.rfile.readline().decode().split()
        self.server.asked.append(f"{method} {target}")
        while self.rfile.readline().strip():
            pass
        if target not in self.server.allowed:
            self.wfile.write(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n")
            return
        with socket.create_connection(("127.0.0.1", int(target.split(":")[1]))) as far:
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {self.connection: far, far: self.connection}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


@pytest.fixture
def proxy(monkeypatch):
    """The environment's proxy. It records what it is `asked`, and tunnels what is `allowed`."""
    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Tunnel)
    server.daemon_threads, server.asked, server.allowed = True, [], []
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    for name in ("HTTP_PROXY", "HTTPS_PROXY"):
        monkeypatch.setenv(name, f"http://me:proxy-password@127.0.0.1:{server.server_address[1]}")
    with running(server):
        yield server
