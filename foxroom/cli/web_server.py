"""serve."""

from contextlib import suppress
from functools import lru_cache

import click

from foxroom.cli.call import Call, command
from foxroom.cli.extras import require_extra

_PORT = 7420


@command("serve", "serve --port 8000")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=_PORT, metavar="N", help=f"0 picks a free one (default {_PORT})."
)
@click.option("--read-only", is_flag=True, help="Print a token that can look, and change nothing.")
def serve(call: Call, port: int, read_only: bool) -> None:
    """Serve the console and the HTTP API, until Ctrl-C.

    It listens on 127.0.0.1 alone, and prints an address whose token acts as you. `foxroom token` makes others.
    """
    require_extra("web")
    from foxroom.api.project import Project
    from foxroom.web.server import listen, run

    @lru_cache  # an open console would have each one repeated every few seconds
    def warn(text: str) -> None:
        with suppress(OSError):  # it goes on when nobody reads its output any more
            call.warn(text)

    project = Project(call.workspace, actor=call.actor, visiting=call.visiting, on_warning=warn)
    with listen(port) as listener:
        token, (host, port) = project.tokens.for_server(read_only=read_only), listener.getsockname()
        url = f"http://{host}:{port}/?token={token.token}"
        ready = {"id": token.id, "url": url, "port": port, "member": token.member, "read_only": token.read_only}
        run(project, listener, on_ready=lambda: call.show(ready | {"token": token.token}, lambda _: url))
