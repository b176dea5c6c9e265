"""Adding our MCP server to an agent's settings, and taking it out again. These work on text.

A server that is called foxroom already stays as it is, with whatever its user has added.
"""

import json
import re
import tomllib
from typing import Any

from foxroom.agent_clis import json_text
from foxroom.agent_clis.settings_files import Unreadable, or_an_empty_object, section, unless_an_empty_object
from foxroom.core.assets import asset_folder

_NAME, _JSON_KEY, _TOML_KEY = "foxroom", "mcpServers", "mcp_servers"
_OURS = "git config foxroom.program || echo foxroom"
# One of our tables, and the line break before it. Comments at its end belong to what follows.
_TABLE = re.compile(
    r"(?m)(?P<before>\r?\n)?^[ \t]*\[mcp_servers\.foxroom[.\]].*\n?(?:(?:[ \t]*(?:#.*|\r)?\n)*[ \t]*[^\s#\[].*\n?)*"
)


def has_server(text: str) -> bool:
    return _OURS in text


def json_with_server(text: str) -> str:
    server, text = json.loads(_template("mcp.json")), or_an_empty_object(text)
    if _NAME in section(text, _JSON_KEY):
        return text
    if _JSON_KEY in json_text.parse(text):
        return json_text.append(text, [_JSON_KEY], server, _NAME)
    return json_text.append(text, [], {_NAME: server}, _JSON_KEY)


def json_without_server(text: str) -> str:
    """Return a JSON file without our server. It is empty if nothing else is left."""
    servers = section(text, _JSON_KEY) if has_server(text) else {}
    if not has_server(str(servers.get(_NAME))):
        return text
    return unless_an_empty_object(json_text.remove(text, [_JSON_KEY, _NAME] if len(servers) > 1 else [_JSON_KEY]))


def toml_with_server(text: str) -> str:
    if _NAME in _toml(text)[_TOML_KEY]:
        return text
    newline = "\r\n" if "\r\n" in text else "\n"
    changed = (text and text + newline) + _template("mcp.toml").replace("\n", newline)
    try:
        _toml(changed)
    except Unreadable:
        raise Unreadable(f"its {_TOML_KEY} is an inline table, which takes no more") from None
    return changed


def toml_without_server(text: str) -> str:
    if not has_server(text) or not has_server(str((wanted := _toml(text))[_TOML_KEY].pop(_NAME, None))):
        return text
    rest = text
    while found := _TABLE.search(rest):
        before, after = rest[: found.start()], rest[found.end() :]
        joins_two_lines = before and after and not before.endswith("\n")
        rest = before + (found["before"] if joins_two_lines else "") + after
    if _toml(rest) != wanted:
        raise Unreadable(f"{_TOML_KEY}.{_NAME} is no longer a plain table")
    return rest


def _toml(text: str) -> dict[str, Any]:
    try:
        settings: dict[str, Any] = {_TOML_KEY: {}} | tomllib.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as why:
        raise Unreadable(f"it is not TOML ({why})") from None
    if not isinstance(settings[_TOML_KEY], dict):
        raise Unreadable(f"its {_TOML_KEY} is not a table")
    return settings


def _template(name: str) -> str:
    return (asset_folder("hooks") / "agents" / name).read_text("utf-8")
