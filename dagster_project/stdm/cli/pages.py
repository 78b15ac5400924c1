"""`stdm open`."""

import socket
import threading
import webbrowser
from typing import Annotated

import typer

from stdm.cli.options import DEFAULT_HOME, HomeOption
from stdm.cli.output import say
from stdm.common.errors import UsageError

_USUAL_PORT = 8411


def open_pages(
    page: Annotated[
        str, typer.Argument(help="Where to start, such as errors, incidents/ID or sessions/ID.")
    ] = "",
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help=f"By default {_USUAL_PORT}, or any free.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the link.")] = False,
    home: HomeOption = DEFAULT_HOME,
) -> None:
    """Browse the boards, incidents and conversations, until stopped. Only this machine can."""
    import uvicorn
    from starlette.datastructures import URL

    from stdm.cli.serving import require_free, until_signalled
    from stdm.dashboards import pages
    from stdm.dashboards.pages.access import HOST, Tokens
    from stdm.home import Home

    served = Home.at(home) if home.expanduser().is_dir() else Home.existing(home)
    start = URL(f"/{page.lstrip('/')}")
    names = dict.fromkeys(path.split("/")[1] for path in pages.PAGES)
    if start.path.split("/")[1] not in names:
        raise UsageError(f"There is no page {page}. There are: {', '.join(filter(None, names))}.")
    if port:
        require_free(HOST, port)
    try:
        listener = socket.create_server((HOST, _USUAL_PORT if port is None else port))
    except OSError:
        listener = socket.create_server((HOST, 0))

    tokens = Tokens()
    # An address can hold words that a user searched for, so requests are not logged.
    config = uvicorn.Config(
        pages.application(served, tokens), access_log=False, log_level="error", ws="none"
    )
    origin = f"http://{HOST}:{listener.getsockname()[1]}"
    with listener, until_signalled():
        print(f"{origin}/?token={tokens.lasting}", flush=True)
        if page:
            print(f"{origin}{start.include_query_params(token=tokens.lasting)}", flush=True)
        say(f"Serving {served.root}. Whoever has that link can read its text. Ctrl-C stops.")
        if not no_browser:
            link = f"{origin}{start.include_query_params(token=tokens.single_use)}"
            # A browser in the terminal would otherwise wait for a server that has not started.
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        uvicorn.Server(config).run([listener])
    say("Stopped.")
