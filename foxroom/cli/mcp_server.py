"""mcp."""

import sys

from foxroom.cli.call import Call, command
from foxroom.cli.extras import require_extra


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
