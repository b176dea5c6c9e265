"""The optional parts of an installation."""

import os
import shlex
import sys
from importlib.util import find_spec

from foxroom.core.errors import FoxroomError

_MODULES = {
    "mcp": ("mcp.server.mcpserver",),  # an SDK of version 1 has no such module
    "acp": ("acp.client", "mcp.server.mcpserver"),
    "web": ("httptools", "markdown_it", "starlette", "uvicorn"),
}


def require_extra(name: str) -> None:
    """Call it before importing what needs an extra."""
    if not all(map(_is_installed, _MODULES[name])):
        with_pip = f"{shlex.quote(sys.executable)} -m pip install '.[{name}]'"
        is_a_uv_tool = os.path.exists(f"{sys.prefix}/uv-receipt.toml")  # which has no pip
        command = "uv tool install --reinstall '.[all]'" if is_a_uv_tool else with_pip
        raise FoxroomError(
            "missing_extra",
            f"This needs the extra foxroom[{name}], which is not installed.",
            f"In the checkout that you installed Foxroom from, run: {command}",
        )


def _is_installed(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ImportError:  # of a package above it
        return False
