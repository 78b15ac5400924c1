"""`stdm up`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from stdm.cli.options import DEFAULT_HOME, HomeOption
from stdm.cli.output import say
from stdm.common.errors import StdmError

if TYPE_CHECKING:
    from stdm.home import Home

# Dagster's UI has no sign-in, so the address is not a setting.
_HOST = "127.0.0.1"


def up(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port of Dagster's UI.")] = 3000,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Run on a schedule and when files reach the inbox, with Dagster's UI, until stopped."""
    from stdm.cli.serving import require_free, until_signalled
    from stdm.home import Home
    from stdm.lake.store import Lake

    served = Home.at(home)
    # A wrong setting or a newer release's home is refused before the slow imports.
    served.bulk_config()
    Lake.open(served)
    served.create()
    with _alone_in(served, port), until_signalled():
        require_free(_HOST, port)
        say(f"Starting Dagster for {served.root}")

        from stdm.defs.server import serve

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
