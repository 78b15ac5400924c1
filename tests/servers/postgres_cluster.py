"""A throwaway PostgreSQL cluster on loopback."""

import itertools
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.support import free_port

PASSWORD = "hunter2-of-the-test"


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.numbers = itertools.count()
        self.port = free_port()

    def call(self, program, *arguments):
        debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{program}"))
        # PostgreSQL refuses to run as root.
        user = "postgres" if os.geteuid() == 0 else None
        command = [debian[-1] if debian else program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, check=True, user=user, cwd=self.folder, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k '' -c fsync=off"
        self.call("pg_ctl", "start", "-w", "-l", self.folder / "log", "-o", options)

    def stop(self):
        self.call("pg_ctl", "stop", "-w", "-m", "fast")

    def url(self, database, user="admin"):
        return f"postgresql://{user}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"marts_{next(self.numbers)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as pg:
            pg.execute(f"create database {name}")
        return self.url(name)


@contextmanager
def running():
    # Not under pytest's folder, which the server's user could not enter.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:
            shutil.chown(folder, "postgres")
        cluster = Cluster(folder)
        sign_in = ("-U", "admin", "-A", "scram-sha-256", "--pwfile", folder / "password")
        cluster.call("initdb", *sign_in, "-E", "UTF8", "--locale", "C", "--no-sync")
        cluster.start()
        try:
            yield cluster
        finally:
            cluster.stop()
