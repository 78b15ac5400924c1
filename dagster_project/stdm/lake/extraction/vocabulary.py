"""`vocabulary.txt`, as the lists and patterns that `safe_words.sql` uses."""

import re
from pathlib import Path

from stdm.common import duck


def install(con: duck.Connection) -> None:
    sections = _sections()
    words = sections.pop("words")
    # One string for each length, so that a lookup searches few words. DuckDB has no hashed set.
    by_length = "|".join(
        "".join(f"{word} " for word in words if len(word) == length)
        for length in range(1, max(map(len, words)) + 1)
    )
    con.execute(f"create macro words_by_length() as string_split({duck.literal(by_length)}, '|')")
    for name, entries in sections.items():
        pattern = "|".join(f"(?i:{each})" if each.islower() else each for each in entries)
        con.execute(f"create macro {name}() as {duck.literal(f'(?:{pattern})')}")


def _sections() -> dict[str, list[str]]:
    text = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8")
    _, *parts = re.split(r"(?m)^\[(\w+)\]$", re.sub(r"(?m)^#.*", "", text))
    return {
        name: [entry for entry in re.split(r", |\n", body) if entry]
        for name, body in zip(parts[::2], parts[1::2], strict=True)
    }
