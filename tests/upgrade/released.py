"""The home that the first release wrote. `write_home.py` says what is in it."""

import tarfile
from pathlib import Path

from stdm.home import Home


def unpack(root):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(root, filter="tar")
    return Home(root)
