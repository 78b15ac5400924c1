"""`stdm up`."""

import errno
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from stdm.cli.console import say
from stdm.cli.options import DEFAULT_HOME, HomeOption
from stdm.errors import StdmError

if TYPE_CHECKING:
    from stdm.home import Home

# Dagster's UI has no sign-in, so the address is not a setting.
_HOST = "127.0.0.1"
_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")


def up(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port of Dagster's UI.")] = 3000,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Run on a schedule and when files reach the inbox, with Dagster's UI, until stopped."""
    from stdm.home import Home
    from stdm.lake.store import Lake

    served = Home.at(home)
    # A wrong setting or a newer release's home is refused before the slow imports.
    served.bulk_config()
    Lake.open(served)
    served.create()
    with _alone_in(served, port), _until_signalled():
        _require_free(port)
        say(f"Starting Dagster for {served.root}")

        from stdm.defs.serving import serve

        serve(served, _HOST, port)
    say("Stopped.")


@contextmanager
def _alone_in(home: "Home", port: int) -> Iterator[None]:
    """Two daemons would run each tick twice. This is not the lock that a run takes."""
    from filelock import FileLock, Timeout

    lock, address = FileLock(home.state / "up-lock"), home.state / "up-address"
    try:
        lock.acquire(blocking=False)
    except Timeout:
        where = f", at {address.read_text(encoding='utf-8')}" if address.exists() else ""
        raise StdmError(
            f"Another `stdm up` already serves {home.root}{where}. Use that one, or stop it first."
        ) from None
    try:
        address.write_text(f"http://{_HOST}:{port}", encoding="utf-8")
        yield
    finally:
        address.unlink(missing_ok=True)
        lock.release()


def _require_free(port: int) -> None:
    try:
        socket.create_server((_HOST, port)).close()
    except OSError as error:
        cause = "is taken" if error.errno == errno.EADDRINUSE else "is not open to this user"
        raise StdmError(f"Port {port} {cause}. Choose another with --port.") from None


@contextmanager
def _until_signalled() -> Iterator[None]:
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
