"""What Foxroom adds to an agent CLI's settings: its hooks, and its MCP server."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from foxroom.agent_clis import mcp_settings, settings_files
from foxroom.agent_clis.adapter import adapter_for

HOOKS, MCP = "hooks", "MCP server"


class Addition(NamedTuple):
    cli: str
    kind: str
    settings: str  # the project's file that holds it
    private_settings: str | None  # one that is read as well, and never committed
    is_in: Callable[[str], bool]
    added_to: Callable[[str], str]
    taken_from: Callable[[str], str]
    in_brief: Callable[[str], list[str]] = str.splitlines

    @property
    def files(self) -> list[str]:
        return [name for name in (self.settings, self.private_settings) if name]

    @property
    def command(self) -> str:
        return f"foxroom setup {self.cli}{' --mcp' if self.kind == MCP else ''}"


def additions_for(cli: str) -> dict[str, Addition]:
    """Return what an agent CLI's files are to get, by kind."""
    adapter, found = adapter_for(cli), {}
    if hooks := adapter.hooks:
        found[HOOKS] = Addition(
            cli,
            HOOKS,
            hooks.settings,
            hooks.private_settings,
            settings_files.has_hooks,
            partial(settings_files.with_hooks, cli=cli),
            settings_files.without_hooks,
            settings_files.hooks_in_brief,
        )
    if name := adapter.mcp_settings:
        is_toml = name.endswith(".toml")
        added_to = mcp_settings.toml_with_server if is_toml else mcp_settings.json_with_server
        taken_from = mcp_settings.toml_without_server if is_toml else mcp_settings.json_without_server
        found[MCP] = Addition(cli, MCP, name, None, mcp_settings.has_server, added_to, taken_from)
    return found
