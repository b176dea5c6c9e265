"""Adding our hooks and rules to an agent's files, and taking them out again. These work on text."""

import json
import re
from typing import Any

from foxroom.agent_clis import json_text
from foxroom.core.assets import asset_folder

_OURS = "foxroom agent-hook "
_OPEN, _CLOSE = "<!-- foxroom: undo with `foxroom setup AGENT --remove` -->", "<!-- /foxroom -->"
_BLOCK = re.compile(r"(?sm)^<!-- foxroom: [^\n]*?(\r?\n)(?:(?!<!-- foxroom: ).)*?<!-- /foxroom -->(?:\r?\n)?")


class Unreadable(ValueError):
    """A settings file that cannot be read. The error's text says why."""


def has_hooks(text: str) -> bool:
    return _OURS in text


def with_hooks(text: str, cli: str) -> str:
    """Return a settings file with our hooks.

    Those that are right already stay put, since Codex trusts a hook by its place.
    """
    wanted = json.loads((asset_folder("hooks") / "agents" / f"{cli}.json").read_bytes())["hooks"]
    text = or_an_empty_object(text)
    right = [event for event, groups in _events(text).items() if list(filter(_ours_in, groups)) == wanted.get(event)]
    text = _without_ours(text, but=right)
    if "hooks" not in json_text.parse(text):
        return json_text.append(text, [], wanted, "hooks")
    for event, groups in wanted.items():
        if event not in _events(text):
            text = json_text.append(text, ["hooks"], groups, event)
        elif event not in right:
            for group in groups:
                text = json_text.append(text, ["hooks", event], group)
    return text


def without_hooks(text: str) -> str:
    """Return a settings file without our hooks. It is empty if nothing else is left."""
    if not has_hooks(text) or (rest := _without_ours(text, but=[])) == text:
        return text
    return unless_an_empty_object(rest)


def hooks_in_brief(text: str) -> list[str]:
    """Return each of our commands, and the events that run it."""
    events: dict[str, list[str]] = {}
    for event, groups in _events(text).items() if has_hooks(text) else ():
        for command in (group["hooks"][index]["command"] for group in groups for index in _ours_in(group)):
            events.setdefault(command, []).append(event)
    return [line for command, names in events.items() for line in (f"on {', '.join(sorted(names))}:", f"  {command}")]


def with_rules(text: str, displaced: str | None = None) -> str:
    """Add our block, or renews it. `displaced` is a file that the agent read as long as this one did not exist."""
    if "\0" in text:
        raise Unreadable("it is not UTF-8 text")
    rules = (asset_folder(".foxroom-template") / "agents" / "rules.md").read_text("utf-8")
    found = _BLOCK.search(text)
    newline = found[1] if found else "\r\n" if "\r\n" in text else "\n"
    block = f"{_OPEN}\n\n{rules}\n{_CLOSE}\n".replace("\n", newline)
    if displaced and (not without_rules(text).strip() or (found and f"@{displaced}" in found[0])):
        block = _importing(block, displaced, newline)
    if found:
        return text[: found.start()] + block + text[found.end() :]
    return text + newline + block if text else block


def with_import(text: str, displaced: str) -> str:
    """Make a file that holds only our block import the file that it displaces."""
    found = _BLOCK.search(text)
    is_only_ours = found and not without_rules(text).strip()
    return _importing(text, displaced, found[1]) if found and is_only_ours and f"@{displaced}" not in text else text


def _importing(block: str, name: str, newline: str) -> str:
    return block.replace(_CLOSE, f"@{name}{newline}{newline}{_CLOSE}")


def with_rules_set_apart(text: str) -> str:
    """Put a blank line inside each marker of our block, as prettier does, and change nothing else."""

    def set_apart(found: re.Match[str]) -> str:
        newline = found[1]
        opening, _, rest = found[0].partition(newline)
        rules, _, after = rest.rpartition(_CLOSE)
        return (newline * 2).join([opening, rules.strip("\r\n"), _CLOSE]) + after

    return _BLOCK.sub(set_apart, text)


def without_rules(text: str) -> str:
    while found := _BLOCK.search(text):
        before, after = text[: found.start()], text[found.end() :]
        shorter = before.removesuffix(found[1])
        text = (shorter if not after or shorter.endswith("\n") else before) + after  # two lines never become one
    return text


def section(text: str, name: str) -> dict[str, Any]:
    """Return the object under a key of a JSON file; empty if there is no such key."""
    try:
        settings = json_text.parse(text)
    except (ValueError, RecursionError) as why:
        raise Unreadable("it is not UTF-8 text" if "\0" in text else f"it is not JSON ({why})") from None
    if not isinstance(settings, dict) or not isinstance(found := settings.get(name, {}), dict):
        raise Unreadable(f'it is not an object, or its "{name}" is not')
    return found


def or_an_empty_object(text: str) -> str:
    return text if text.removeprefix("\ufeff").strip() else "{}\n"


def unless_an_empty_object(text: str) -> str:
    return "" if "".join(text.split()) == "{}" else text


def _events(text: str) -> dict[str, list[Any]]:
    hooks = section(text, "hooks")
    for event, groups in hooks.items():
        if event[:1].isupper() and not isinstance(groups, list):  # the others are settings
            raise Unreadable(f'"{event}" under "hooks" does not hold a list')
    return {event: groups for event, groups in hooks.items() if isinstance(groups, list)}


def _ours_in(group: object) -> list[int]:
    hooks = group["hooks"] if isinstance(group, dict) and isinstance(group.get("hooks"), list) else []
    return [index for index, hook in enumerate(hooks) if isinstance(hook, dict) and _OURS in str(hook.get("command"))]


def _without_ours(text: str, but: list[str]) -> str:
    while place := _first_of_ours(json_text.parse(text) if _events(text) else {}, but):
        text = json_text.remove(text, place)
    return text


def _first_of_ours(settings: dict[str, Any], but: list[str]) -> json_text.Place | None:
    """Find the first hook of ours, or the outermost thing that holds nothing else."""
    for event, groups in settings.get("hooks", {}).items():
        for number, group in enumerate(groups if isinstance(groups, list) and event not in but else ()):
            if ours := _ours_in(group):
                if len(ours) < len(group["hooks"]):
                    return "hooks", event, number, "hooks", ours[0]
                if len(groups) > 1:
                    return "hooks", event, number
                return ("hooks", event) if len(settings["hooks"]) > 1 else ("hooks",)
    return None
