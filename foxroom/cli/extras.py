"""Commands whose libraries are optional."""

import shlex
import sys
from importlib.util import find_spec

from foxroom.core.errors import FoxroomError

_MODULES = {
    "mcp": ("mcp.server.mcpserver",),  # an SDK of version 1 has no such module
    "web": ("httptools", "markdown_it", "starlette", "uvicorn"),
}


def require_extra(name: str) -> None:
    """Call it before importing what needs the extra `mcp` or `web`."""
    if not all(map(_is_installed, _MODULES[name])):
        raise FoxroomError(
            "missing_extra",
            f"This needs the extra foxroom[{name}], which is not installed.",
            f"In the checkout that you installed Foxroom from, run: {shlex.quote(sys.executable)} -m pip install"
            f" '.[{name}]'",
        )


def _is_installed(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ImportError:  # of a package above it
        return False
