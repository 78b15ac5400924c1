"""What a stranger wrote is shown as text, and none of it is in a redacted session."""

import csv
import html
import io
import json
import re
import shutil

import pytest
from markdown_it import MarkdownIt

from stdm.catalog import TABLES, Kind
from stdm.common import duck
from stdm.home import Home
from stdm.sample import SMALL_RECIPE, generate
from stdm.sample.audit.rows import group_id, row
from tests.support import deliver, export, stdm

CONVERSATION = next(c for c in generate(SMALL_RECIPE) if c.truth.session.error_count)
NAME = "Wilhelmina"
MARKUP = f"={NAME} \x1b[2J\x9b\u202e<script>x</script> `` ![x](y)\n```\n\n# {NAME}\r[z](y) `"
TEXTS = ("message", "comment", "score")
FORMATS = ["table", "json", "markdown", "csv", "html"]


@pytest.fixture(scope="module")
def marked_home(sample_home, tmp_path_factory):
    """The sample, after one session's rows have come again with the markup in all their text."""
    folder = tmp_path_factory.mktemp("marked")
    home = Home(shutil.copytree(sample_home.root, folder / "home"))
    texts = {
        "variables": json.dumps({"customer": MARKUP}),
        "variables_after": json.dumps({"customer": {NAME: MARKUP}}),
    }
    tables = {
        name: [
            cells | {c.name: texts.get(c.name, MARKUP) for c in TABLES[name].of_kind(Kind.TEXT)}
            for cells in CONVERSATION.rows[name]
        ]
        for name in ("sessions", "messages", "steps", "requests", "generations", "tag_associations")
    }
    asked = next(turn for turn in CONVERSATION.plan.turns if turn.topic)
    reaction = row("feedback", asked.end, feedback_id="f", group_id=group_id(asked), rating="BAD")
    comment = row("feedback_details", asked.end, detail_id="d", feedback_id="f", comment=MARKUP)
    tables |= {name: [cells] for name, cells in (reaction, comment)}
    deliver(home, export(folder / "again", tables))
    label = duck.literal(MARKUP.replace(NAME, "label"))
    with duck.connect(home.warehouse) as con:
        con.execute(f"""
            update fct_steps set error_message = {duck.literal(MARKUP)} where is_error;
            update fct_steps set step_name = {label};
            update fct_turns set topic = {label}, feedback = 'bad';
            update fct_sessions set agent_name = {label}""")
    return home


def shown(home, output, *options):
    page = home.root / "page.html"
    where = ["--html", page] if output == "html" else ["--format", output]
    result = stdm(home, "session", CONVERSATION.plan.id, "--prompts", *where, *options)
    assert result.status == 0, result.err
    return page.read_text(encoding="utf-8") if output == "html" else result.out


@pytest.mark.parametrize("output", FORMATS)
def test_no_control_character_reaches_the_reader(marked_home, output):
    text = shown(marked_home, output)
    assert NAME in text
    assert not re.search("[\x1b\x9b\u202e\r]", text)


def test_a_line_of_text_cannot_pass_for_a_line_of_the_timeline(marked_home):
    lines = [line for line in shown(marked_home, "table").splitlines() if NAME in line]
    assert all(re.match(r"[ a-z]+│", line) for line in lines)


def test_the_page_shows_tags_as_text_and_fetches_nothing(marked_home):
    page = shown(marked_home, "html")
    assert "<script>x</script>" in html.unescape(page)
    assert not re.search(r'<script|<link|src=|url\(|href="[^#]', page)


def test_the_brief_keeps_markdown_inside_code(marked_home):
    rendered = MarkdownIt().render(shown(marked_home, "markdown"))
    outside_code = re.sub(r"<code.*?</code>", "", rendered, flags=re.DOTALL)
    assert not re.search(f"{NAME}|label|script|<img|<a ", outside_code)


def test_json_keeps_text_exactly_and_csv_keeps_a_formula_as_text(marked_home):
    assert json.loads(shown(marked_home, "json"))[0]["turns"][0]["messages"][0]["content"] == MARKUP
    rows = csv.DictReader(io.StringIO(shown(marked_home, "csv")))
    assert {(r["event"], r["text"][:2]) for r in rows if r["event"] in TEXTS and r["text"]} == {
        (event, "'=") for event in TEXTS
    }


@pytest.mark.parametrize("output", FORMATS)
def test_redaction_leaves_no_name_value_or_persons_id(marked_home, output):
    text = shown(marked_home, output, "--redact")
    messaging_id = CONVERSATION.rows["sessions"][0]["messaging_session_id"]
    for private in (NAME, CONVERSATION.plan.user_id, messaging_id):
        assert private not in text
    assert "[redacted]" in text
    assert "customer" in text
