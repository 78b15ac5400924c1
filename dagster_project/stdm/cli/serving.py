"""What the commands that run a server share: a free port, and a clean stop."""

import errno
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from stdm.common.errors import StdmError

_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")


def require_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port)).close()
    except OSError as error:
        cause = "is taken" if error.errno == errno.EADDRINUSE else "is not open to this user"
        raise StdmError(f"Port {port} {cause}. Choose another with --port.") from None


@contextmanager
def until_signalled() -> Iterator[None]:
    before = {n: signal.getsignal(n) for n in signal.Signals if n.name in _STOP_SIGNALS}

    def stop(*_: object) -> None:
        # A second Ctrl-C must not cut the stopping short and leave servers behind.
        for number in before:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    for number, handler in before.items():
        is_under_nohup = number.name == "SIGHUP" and handler is signal.SIG_IGN
        if not is_under_nohup:
            signal.signal(number, stop)
    try:
        yield
    except KeyboardInterrupt:
        pass
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
