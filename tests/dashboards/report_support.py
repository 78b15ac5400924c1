"""Warehouses changed to show the report a case, and a way to read the page without a browser."""

import html
import json
import re
import shutil

from stdm.common import duck
from stdm.home import Home

MARKUP = "</script><b>x</b><a href='#x'>&amp;%{y}\"'); drop table t;--"
INCIDENT = """
    insert into fct_incidents by name select
        'a1' as incident_id, 'Service_Agent' as agent_name, 'error rate 9%' as summary,
        'open' as status, timestamp '2026-10-06 22:00' as first_at,
        timestamp '2026-10-06 23:00' as last_at
"""


def changed(source, folder, *statements):
    """A home that has only a copy of the source's warehouse, with these statements run on it."""
    home = Home(folder)
    folder.mkdir(exist_ok=True)
    shutil.copy(source.warehouse, home.warehouse)
    with duck.connect(home.warehouse) as con:
        for statement in statements:
            con.execute(statement)
    return home


def everywhere(source, column, statement):
    """The statement once for each table with that column, with its name in place of TABLE."""
    with duck.connect(source.warehouse, read_only=True) as con:
        found = f"select table_name from duckdb_columns where column_name = '{column}'"
        return [statement.replace("TABLE", name) for name in duck.values(con, found)]


def marked_up(source):
    """Statements that give an agent, and every topic, action and error, a name full of markup."""
    name = duck.literal(MARKUP)
    renamed = f"update TABLE set agent_name = {name} where agent_name = 'Service_Agent'"
    statements = [INCIDENT, *everywhere(source, "agent_name", renamed)]
    for column in ("topic", "to_topic", "step_name", "action_name", "error_pattern", "summary"):
        statements += everywhere(source, column, f"update TABLE set {column} = {name}")
    return statements


def first_view(path):
    return re.search(r"<main>(.*?)</main>", path.read_text(encoding="utf-8"), re.DOTALL)[1]


def tiles(view):
    """Each tile's value and change, by its metric."""
    found = re.findall(r'data-metric="(\w+)".*?"value">(.*?)</p>(.*?)</p>', view, re.DOTALL)
    return {name: (value, re.sub("<.*?>", "", change).strip()) for name, value, change in found}


def figures(view):
    found = re.findall(r"aria-label=\"(.*?)\" data-figure='(.*?)'", view)
    return {html.unescape(title): json.loads(figure) for title, figure in found}
