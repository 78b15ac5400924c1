"""Superset knows an object again by its UUID, so each is derived from a name."""

from uuid import NAMESPACE_URL, uuid5


def uuid_of(kind: str, name: str) -> str:
    return str(uuid5(NAMESPACE_URL, f"stdm:{kind}:{name}"))
