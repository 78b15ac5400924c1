"""The text-free columns that landing writes beside each text column. dbt reads only these.

Raise `VERSION` with any change in this package: the next run then derives the
columns again wherever the text survives, applies `without_text` elsewhere, and
rebuilds the warehouse.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from stdm.catalog import Kind, Table
from stdm.catalog.tracing import ACTION_TYPES, RUNTIME_VARIABLE
from stdm.common import duck
from stdm.lake.extraction import vocabulary

VERSION = 2

# Each file's macros may call those of the files before it.
_MACROS = ("payloads", "safe_words", "errors", "variables", "actions", "verdicts", "tools")


@dataclass(frozen=True)
class Derived:
    name: str
    sql_type: str
    text_column: str
    """The one text column that it follows when versions of a row are merged."""
    sql: str
    description: str
    without_text: str | None = None
    """Brings an earlier version's value up to date from the text-free columns alone."""


def _promoted(text_column: str) -> Derived:
    return Derived(
        "promoted_variables",
        "MAP(VARCHAR, VARCHAR)",
        text_column,
        f"promoted({text_column})",
        "The values of the variables that `session_variables` names, by name in lower case.",
    )


def _verdict(name: str, description: str) -> Derived:
    return Derived(name, "VARCHAR", "output", f"{name}_of(output)", description)


def _hashes(moment: str) -> Derived:
    return Derived(
        f"hashes_{moment}",
        "MAP(VARCHAR, VARCHAR)",
        f"variables_{moment}",
        f"variable_hashes(variables_{moment})",
        f"A keyed hash of each variable that has a value {moment} the step, by name.",
    )


def _tools(fate: str) -> Derived:
    return Derived(
        f"tools_{fate}",
        "VARCHAR[]",
        "attributes",
        f"try_cast(tool_attribute(attributes, '$.tools_{fate}') as varchar[])",
        f"The tools {fate} in a trace's model call.",
    )


_TOOL_USE = (
    Derived(
        "node",
        "VARCHAR",
        "attributes",
        "tool_attribute(attributes, '$.node') ->> '$'",
        "The topic or router that made a trace's model call.",
    ),
    *map(_tools, ("offered", "withheld", "called")),
    Derived(
        "planner_tools_offered",
        "VARCHAR[]",
        "input",
        "planner_tools(input, '$.tools[*]')",
        "The tools in the older planner's prompt.",
    ),
    Derived(
        "planner_tools_called",
        "VARCHAR[]",
        "output",
        "planner_tools(output, '$.toolInvocations[*]')",
        "The tools that the older planner's model called.",
    ),
)

_BY_TABLE = {
    "sessions": (_promoted("variables"),),
    "steps": (
        _promoted("variables_after"),
        Derived(
            "error_message",
            "VARCHAR",
            "error",
            "safe_error(plain(error))",
            "The error's own message, with `<*>` for whatever is not known to be safe.",
            "safe_words(error_message)",
        ),
        Derived(
            "error_lacks_input",
            "BOOLEAN",
            "error",
            "error_lacks_input_of(error)",
            "True if the error says that something required is missing.",
            "coalesce(error_lacks_input, lacks_input(error_message))",
        ),
        Derived(
            "payload_status",
            "VARCHAR",
            "output",
            "if(may_be_action(step_type), safe_status(action_status(plain(output))), null)",
            "The status that an action's output reports, in lower case.",
            "safe_status(payload_status)",
        ),
        Derived(
            "payload_error",
            "VARCHAR",
            "output",
            "if(may_be_action(step_type), failure_message(plain(output)), null)",
            "The error that a failed action's output reports, in the same safe form.",
            "safe_words(payload_error)",
        ),
        Derived(
            "payload_lacks_input",
            "BOOLEAN",
            "output",
            "if(may_be_action(step_type), failure_lacks_input(output), null)",
            "True if an error in an action's output says that something required is missing.",
            "coalesce(payload_lacks_input, lacks_input(payload_error))",
        ),
        _verdict("adherence", "The output's verdict on instruction adherence, in lower case."),
        _verdict("task_resolution", "The output's verdict on task resolution, in lower case."),
        _verdict("groundedness", "The output's verdict on groundedness, in lower case."),
        _hashes("before"),
        _hashes("after"),
        Derived(
            "input_hash",
            "VARCHAR",
            "input",
            "if(may_be_action(step_type), input_hash_of(input), null)",
            "A keyed hash of an action's arguments, where the payload has their values.",
        ),
        Derived(
            "has_failure_flag",
            "BOOLEAN",
            "output",
            "if(may_be_action(step_type), nullif(denies_success(output), false), null)",
            "Whether an action's output holds `success: false`, whatever its status.",
        ),
        *_TOOL_USE,
    ),
    "content_categories": (
        Derived(
            "score", "DOUBLE", "value", "number_of(value)", "The value, if a number or a flag."
        ),
    ),
    "tag_associations": (
        Derived(
            "score", "VARCHAR", "value", "score_of(value)", "The value, if a number or a verdict."
        ),
    ),
}


def derived(table: Table) -> list[Derived]:
    sizes = [
        Derived(
            f"{column.name}_bytes",
            "INTEGER",
            column.name,
            f'text_bytes("{column.name}")',
            f"The size of {column.dmo}. NULL when it is empty.",
        )
        for column in table.of_kind(Kind.TEXT)
    ]
    return [*sizes, *_BY_TABLE.get(table.name, ())]


def install(con: duck.Connection, hash_key: str, promoted: Sequence[str] = ()) -> None:
    """Define the macros that the columns' SQL calls."""
    constants = {
        "hash_key": duck.literal(hash_key),
        "promoted_names": duck.text_list(promoted),
        "action_types": duck.text_list(ACTION_TYPES),
        "runtime_variable": duck.literal(RUNTIME_VARIABLE),
    }
    for name, value in constants.items():
        con.execute(f"create macro {name}() as {value}")
    vocabulary.install(con)
    for name in _MACROS:
        con.execute(Path(__file__).with_name(f"{name}.sql").read_text(encoding="utf-8"))


@contextmanager
def borrowed(con: duck.Connection) -> Iterator[None]:
    """The macros, for a connection whose own database is read-only. Use only its temp tables."""
    own = duck.identifier(duck.scalar(con, "select current_database()"))
    con.execute("attach ':memory:' as extraction; use extraction")
    try:
        install(con, hash_key="")
        yield
    finally:
        con.execute(f"use {own}; detach extraction")


def safe_forms(messages: Iterable[str]) -> dict[str, str]:
    """What may be shown of each message outside the lake."""
    if not (distinct := set(messages)):
        return {}
    with duck.connect() as con:
        install(con, hash_key="")
        rows = duck.rows_query([{"message": each} for each in distinct], {"message": "varchar"})
        query = f"select message, coalesce(safe_words(message), message) from ({rows})"
        return dict(con.execute(query).fetchall())
