"""The commands that serve other programs: mcp, serve and token."""

from __future__ import annotations

import sys
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

import click

from foxroom.cli.call import Call, command
from foxroom.cli.render import time_since
from foxroom.core.extras import require_extra
from foxroom.core.text import one_line

if TYPE_CHECKING:
    from foxroom.api.tokens import Token


@command("mcp", "mcp --as bob")
def mcp(call: Call) -> None:
    """Serve the rooms as MCP tools, on standard input and output.

    An agent starts this itself, once `foxroom setup AGENT --mcp` has registered it.
    """
    require_extra("mcp")
    from foxroom.mcp.connection import Connection
    from foxroom.mcp.server import serve

    if sys.stdin and sys.stdin.isatty():
        call.note("This waits for an MCP client; Ctrl-D ends it. To register it: foxroom setup AGENT --mcp")
    serve(Connection(call.workspace, call.actor, call.visiting))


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


@command("add", 'token add dashboard --read-only --label "Wall screen"')
@click.argument("name", required=False)
@click.option("--read-only", is_flag=True, help="It can look, and change nothing.")
@click.option("--label", metavar="TEXT", help="What it is for.")
def add(call: Call, name: str | None, read_only: bool, label: str | None) -> None:
    """Make a token that acts as NAME, or as you.

    It is shown only now. Send it as: Authorization: Bearer TOKEN
    """
    made = call.project.tokens.add(name, read_only=read_only, label=label)
    call.show(made, lambda _: made.token or "")
    if not call.json:
        call.note(f"It acts as {_holder(made)}, and is shown only now. To end it: foxroom token revoke {made.id}")


@command("list", "token list")
def list_tokens(call: Call) -> None:
    """List the tokens, without their secrets."""
    call.show(call.project.tokens.list(), lambda tokens: map(_line, tokens) if tokens else "No tokens.")


@command("revoke", "token revoke 7k2q")
@click.argument("id")
def revoke(call: Call, id: str) -> None:
    """End a token at once, given its id or the token itself."""
    call.show(call.project.tokens.revoke(id), lambda token: f"Revoked {token.id}, which acted as {_holder(token)}.")


def _holder(token: Token) -> str:
    return token.member + (" (read-only)" if token.read_only else "")


def _line(token: Token) -> str:
    label = f": {token.label}" if token.label else ""
    return one_line(f"{token.id} {_holder(token)}, {time_since(token.created_at)} old{label}")
