import html
import json
from urllib.parse import quote, quote_plus

import pytest

from stdm.common import duck
from stdm.lake.matching import Phrase

ANA = "ana@shop.test"


def is_found(phrase, text):
    """In Python and in SQL, which must agree."""
    with duck.connect() as con:
        phrase.install(con)
        in_sql = duck.scalar(con, f"select {phrase.condition(duck.literal(text))}")
    assert in_sql == phrase.is_in(text)
    return in_sql


@pytest.mark.parametrize(
    ("phrase", "text"),
    [
        (ANA, "Write to ANA@shop.test."),
        (ANA, "Write to ana@shop.test. Thanks"),
        (ANA, "wait...ana@shop.test"),
        (ANA, "dana@shop.test or ana@shop.test"),
        (ANA, "{'to': 'ana@shop.test'}"),
        (ANA, r"to:\nana@shop.test\n"),
        (ANA, r"to:\\nana@shop.test"),
        (ANA, r"to\u0020ana\u0040shop.test"),
        (ANA, "to%20ana@shop.test%20now"),
        (ANA, "&quot;ana@shop.test&quot;"),
        (ANA, "?q=write+to+ana%40shop.test&x=1"),
        (ANA, "%2522ana%2540shop%252Etest"),
        (ANA, "私はana@shop.testです"),
        (ANA, "ana\uff20shop.test"),
        ("Ana Ruiz", r"Ana\n  Ruiz's order"),
        ("Ana", "Call_Ana"),
        ("Zoë", "ZOE\u0308!"),
        ("O'Brien", "O\u2019Brien"),
        ("+1 (415) 555-0134", "tel:+1 (415) 555-0134"),
        ("田中", "私は田中太郎です"),
        ("สมชาย", "ผมชื่อสมชายครับ"),
        ("김민수", "김민수입니다"),
    ],
)
def test_a_whole_word_or_address_matches(phrase, text):
    assert is_found(Phrase(phrase), text)


@pytest.mark.parametrize(
    ("phrase", "text"),
    [
        (ANA, "dana@shop.test"),
        (ANA, "d.ana@shop.test"),
        (ANA, "d_ana@shop.test"),
        (ANA, "shop+ana@shop.test"),
        (ANA, "d%2Eana%40shop.test"),
        (ANA, r"\ndana@shop.test"),
        (ANA, "ana@shop.test.au"),
        (ANA, "ana@shop.test-eu.example"),
        (ANA, "ana@shop.tests"),
        ("Ana", "banana"),
        ("Ren", r"Ren\u00e9e"),
        ("Ren", "Ren&eacute;e"),
        ("Nana", r"Hello\nAna"),
        ("राम", "रामू"),
        ("5550134", "4155550134"),
    ],
)
def test_part_of_a_longer_one_matches_only_when_asked_for(phrase, text):
    assert not is_found(Phrase(phrase), text)
    assert is_found(Phrase(phrase, is_partial=True), text)


@pytest.mark.parametrize(
    "name", ["Zoë O'Neil", 'Jo "JJ" Núñez & Co', "𠮷田", r"SHOP\ana", "a/b <c>"]
)
def test_a_name_is_found_under_any_two_of_a_kind_of_escaping(name):
    for escape in (json.dumps, html.escape, quote, quote_plus):
        once = escape(f"for {name}, today")
        assert is_found(Phrase(name.upper()), once), once
        if escape is not quote_plus:
            assert is_found(Phrase(name), escape(once)), escape(once)


def test_no_character_of_a_phrase_is_a_wildcard():
    assert not is_found(Phrase("a.*[b]|c-~#", is_partial=True), "a, b and c")


def test_an_excerpt_shows_the_match_unescaped_on_one_line():
    assert Phrase("zoë").excerpt(r"Hello\nZo\u00eb,%20welcome") == "Hello [Zoë], welcome"
