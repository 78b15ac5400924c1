"""A throwaway S3 server on loopback: SeaweedFS."""

import json
import os
import subprocess
from contextlib import contextmanager, suppress
from unittest import mock

import s3fs
from botocore.exceptions import BotoCoreError

from tests.servers.trino_cluster import INSTALLED, wait_until
from tests.support import free_port

NAME, KEY, SECRET = "marts", "stdm", "hunter3-of-the-test"


@contextmanager
def running(folder):
    """Sets the AWS variables, and gives the properties of a Trino catalog that uses it."""
    user = {"credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
    (folder / "users.json").write_text(json.dumps({"identities": [{"name": KEY, **user}]}))
    ports = {
        f"{part}.port{kind}": free_port()
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    }
    options = ports | {"ip": "127.0.0.1", "ip.bind": "127.0.0.1", "s3.config": "users.json"}
    options |= {"dir": ".", "s3": "true", "master.telemetry": "false", "s3.port.iceberg": 0}
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    variables = {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    command = [INSTALLED / "bin/weed", "server", *(f"-{k}={v}" for k, v in options.items())]
    with (
        (folder / "log").open("wb") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as server,
        mock.patch.dict(os.environ, variables),
    ):
        try:
            wait_until(_has_bucket, 60)
            yield {
                "fs.hadoop.enabled": "false",
                "fs.native-s3.enabled": "true",
                "s3.endpoint": endpoint,
                "s3.region": "us-east-1",
                "s3.path-style-access": "true",
                "s3.aws-access-key": KEY,
                "s3.aws-secret-key": SECRET,
            }
        finally:
            server.kill()


def _has_bucket():
    with suppress(OSError, BotoCoreError):
        s3fs.S3FileSystem().makedirs(NAME, exist_ok=True)
        return True
