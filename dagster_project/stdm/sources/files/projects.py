"""Where the Salesforce CLI keeps a project's traces, and what lies beside them."""

import re
from collections.abc import Collection

STATE_FOLDER = ".sfdx"
_PROJECT_FILE = "sfdx-project.json"

_TRACE = re.compile(r"(?:^|/)(?:([^/]+)/sessions/[^/]+/)?traces/[^/]+\.json$")
_IN_SESSION = {"metadata.json", "transcript.jsonl", "turn-index.json", "session-meta.json"}
_SIDE_FILE = re.compile(
    rf"(^|/)(sessions/[^/]+/({'|'.join(map(re.escape, _IN_SESSION))})|agents/[^/]+/index\.md)$"
)
_IN_STATE = re.compile(r"(^|/)\.sfdx/(?!agents/[^/]+/sessions/[^/]+/traces/)")


def agent_of(path: str) -> str | None:
    """The agent that a trace's folder names. Like the others here, it takes forward slashes."""
    return found[1] if (found := _TRACE.search(path)) else None


def is_among_traces(path: str) -> bool:
    return bool(_TRACE.search(path))


def is_source_code(name: str, siblings: Collection[str]) -> bool:
    """A Salesforce DX project has thousands of files, and only its traces are input."""
    return name != STATE_FOLDER and STATE_FOLDER in siblings and _PROJECT_FILE in siblings


def is_side_file(path: str, siblings: Collection[str]) -> bool:
    """It repeats what the traces say, or is the CLI's own, such as its sign-in details."""
    if "traces" in siblings and path.rpartition("/")[2] in _IN_SESSION:
        return True
    return bool(_SIDE_FILE.search(path) or _IN_STATE.search(path))
