"""Progress and notes, which go to standard error."""

import io
import logging
import sys

from stdm.wording import inert


def say(message: str) -> None:
    print(inert(message), file=sys.stderr, flush=True)


class _Console(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def report_to_console() -> None:
    # A pipe on Windows would otherwise get a code page that cannot hold most names.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    log = logging.getLogger("stdm")
    log.setLevel(logging.INFO)
    log.handlers = [_Console()]
    log.propagate = False
