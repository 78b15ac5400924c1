"""Replacing a file so that a reader, or a crash, finds either the old one or the new one."""

import os
from pathlib import Path


def flush(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def replace(source: Path, target: Path) -> None:
    from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

    flush(source)
    # Windows refuses the rename for as long as a reader has the target open.
    Retrying(
        retry=retry_if_exception_type(PermissionError),
        stop=stop_after_delay(30),
        wait=wait_fixed(0.1),
        reraise=True,
    )(source.replace, target)


def write(target: Path, content: bytes) -> None:
    draft = target.with_name(f".{target.name}.{os.getpid()}.draft")
    draft.write_bytes(content)
    replace(draft, target)
