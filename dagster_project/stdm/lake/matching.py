"""The one definition of "this text holds that phrase", for erasing and for searching.

A pattern finds the phrase in any letter case and however a payload, a page or a URL escapes it.
Whether what it found is a whole word is decided afterwards, from its unescaped neighbours.
"""

import html
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from html.entities import codepoint2name
from urllib.parse import unquote

from stdm.common import duck

_CELL_BREAK = "\x1f"
_NEIGHBOURS = 60
_CONTEXT = 30
_BACKSLASH = r"(?:\\|&#92;)"
_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|[nrtbf])")
# Alert messages write the wide forms, and phones the curly apostrophe.
_ALIKE = (" \t\r\n\xa0", "'\u2019", "@\uff20", "&\uff06", "#\uff03")
# Korean has spaces, but joins its particles to a name.
_UNSPACED = re.compile("CJK|IDEOGRAPHIC|HIRAGANA|KATAKANA|HANGUL|THAI|LAO|KHMER|MYANMAR|TIBETAN")


@dataclass(frozen=True)
class Phrase:
    text: str
    is_partial: bool = False
    """Whether it also counts inside a longer word or address."""

    @property
    def is_unspaced(self) -> bool:
        return all(map(_is_unspaced, self.text))

    def is_in(self, text: str) -> bool:
        return self.excerpt(text) is not None

    def excerpt(self, text: str) -> str | None:
        """The first match with its surroundings, on one line."""
        if not (match := next(self._matches(text), None)):
            return None
        before, after = _neighbours(match)
        words = f"{before[-_CONTEXT:]}[{_unescaped(match[0])}]{after[:_CONTEXT]}".split()
        return " ".join(words)

    def install(self, con: duck.Connection) -> None:
        """Define `excerpt(text)` in SQL. `condition` needs it, unless the phrase is partial."""

        def excerpt(text: str) -> str:
            return self.excerpt(text) or ""

        con.create_function("excerpt", excerpt)

    def condition(self, text: str) -> str:
        """`is_in` as SQL. Only the few texts that the pattern finds get as far as Python."""
        found = f"regexp_matches({text}, {duck.literal(self._pattern.pattern)})"
        return found if self.is_partial else f"if({found}, len(excerpt({text})) > 0, false)"

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """In the syntax that Python and DuckDB share."""
        words = unicodedata.normalize("NFC", self.text).split()
        space = rf"(?:{_spellings(' ')}|\+|{_BACKSLASH}+[nrt])+"
        return re.compile("(?i)" + space.join("".join(map(_spellings, word)) for word in words))

    def _matches(self, text: str) -> Iterator[re.Match[str]]:
        start = 0
        while match := self._pattern.search(text, start):
            if self.is_partial or self._is_whole(match):
                yield match
            start = match.start() + 1

    def _is_whole(self, match: re.Match[str]) -> bool:
        before, after = _neighbours(match)
        if match[0][0] in "nrt" and re.search(r"(?<!\\)\\$", before):
            return False  # It starts inside an escape, as "nana" does in "\nana".
        if "@" in self.text[1:]:
            # Where the address itself is URL-encoded, a plus is a space.
            joints = "._'-" if "%40" in match[0] else "._'-+"
            before = before[:-1] if before.endswith(tuple(joints)) else before
        if re.search(r"\w[@.]\w+$", self.text):
            after = after[1:] if after.startswith((".", "-")) else after
        return not (_are_joined(before[-1:], self.text[0]) or _are_joined(self.text[-1], after[:1]))


def joined(cells: str) -> str:
    """SQL for several cells as one text, in which no match runs from one into the next."""
    return f"concat_ws(chr({ord(_CELL_BREAK)}), {cells})"


def _spellings(character: str) -> str:
    alike = next((group for group in _ALIKE if character in group), character)
    cases = {each for c in alike for each in (c, c.lower(), c.upper()) if len(each) == 1}
    forms = [re.escape(c) if c.isascii() and c.isprintable() else c for c in sorted(cases)]
    if not (character.isascii() and character.isalnum()):
        forms += [form for each in sorted(cases) for form in _escapes(each)]
    if len(pieces := unicodedata.normalize("NFD", character)) > 1:
        forms.append("".join(map(_spellings, pieces)))
    pattern = f"(?:{'|'.join(forms)})".replace("\\ ", " ")
    if character in "\"'/\\":
        # JSON puts backslashes before these, and CSV and SQL double a quote.
        return f"(?:{_BACKSLASH}*{pattern})+"
    return character if character.isascii() and character.isalnum() else pattern


def _escapes(character: str) -> list[str]:
    """As JSON, a URL and HTML write it, also when they have been applied twice."""
    code, units = ord(character), character.encode("utf-16-be", "replace").hex(" ", 2).split()
    name = "apos" if character == "'" else codepoint2name.get(code)
    entities = "|".join([f"#0*{code}", f"#x0*{code:x}", *([name] if name else [])])
    return [
        "".join(f"{_BACKSLASH}+u{unit}" for unit in units),
        "".join(f"%(?:25)*{byte:02x}" for byte in character.encode(errors="replace")),
        f"&(?:amp;)*(?:{entities});",
    ]


def _neighbours(match: re.Match[str]) -> tuple[str, str]:
    text, start, end = match.string, match.start(), match.end()
    before = text[max(0, start - _NEIGHBOURS) : start].rpartition(_CELL_BREAK)[2]
    after = text[end : end + _NEIGHBOURS].partition(_CELL_BREAK)[0]
    return _unescaped(before), _unescaped(after)


def _unescaped(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        digits = escape[1] or escape[2]
        return chr(int(digits, 16)) if digits else " "

    while text != (plainer := _ESCAPE.sub(character, unquote(html.unescape(text)))):
        text = plainer
    # JSON writes a rare character as two halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _are_joined(left: str, right: str) -> bool:
    """Whether two characters side by side belong to one word."""
    return all(
        each and unicodedata.category(each)[0] in "LMN" and not _is_unspaced(each)
        for each in (left, right)
    )


def _is_unspaced(character: str) -> bool:
    return bool(_UNSPACED.search(unicodedata.name(character, "")))
