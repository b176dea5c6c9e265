"""Letting agents run Foxroom's commands for talk and work without asking."""

import os
from collections.abc import Iterator
from contextlib import suppress

from foxroom.agent_clis import allowed, json_text, settings_files
from foxroom.agent_clis.adapter import adapter_for
from foxroom.core.errors import BadInput, FoxroomError
from foxroom.features.members.agent_records import launches
from foxroom.features.setup import ignoring
from foxroom.features.setup.file_edits import Edit, edit_of, path_if_inside, path_in, read, write
from foxroom.git.checkout import Checkout
from foxroom.store.store import Store

CODEX_FILE, CLAUDE_FILE = ".codex/rules/foxroom.rules", ".claude/settings.local.json"


def edits_for(store: Store, cli: str, *, remove: bool) -> Iterator[Edit]:
    """Yield the edits of `setup --allow`. A permission is the user's own, so none of these files is committed."""
    if adapter_for(cli).hooks is None:
        raise BadInput("no_hooks", f"Foxroom cannot allow commands for {cli}.", "Allow them in its own settings.")
    if cli == "gemini":  # it reads no policy from a project
        yield _whole(os.path.expanduser(f"{allowed.GEMINI_POLICIES}/foxroom.toml"), allowed.GEMINI_POLICY, remove)
    else:
        yield from in_checkouts(store, cli, remove=remove)


def in_checkouts(store: Store, cli: str, *, remove: bool) -> Iterator[Edit]:
    for checkout in store.checkouts():
        if cli == "codex" and (path := path_if_inside(checkout, CODEX_FILE)):
            yield _whole(path, allowed.CODEX_RULES, remove)
        elif (
            cli == "claude" and (path := path_if_inside(checkout, CLAUDE_FILE)) and (os.path.exists(path) or not remove)
        ):
            edit = edit_of(path, _without_rules if remove else _with_rules)
            yield edit._replace(new=edit.new or None) if edit.new != edit.old else edit


def hide_from_git(store: Store, cli: str) -> None:
    if name := {"codex": CODEX_FILE, "claude": CLAUDE_FILE}.get(cli):
        is_there = any(os.path.exists(f"{checkout.root}/{name}") for checkout in store.checkouts())
        ignoring.exclude(store, name, wanted=is_there)


def allow_privately(store: Store, checkout: Checkout, cli: str) -> None:
    """Write what an agent that Foxroom starts needs beside its arguments. Without it, the agent only asks more."""
    with suppress(OSError, FoxroomError):
        if cli == "gemini":
            write(f"{store.folder}/{allowed.POLICY_FILE}", allowed.GEMINI_POLICY)
        elif cli == "codex":
            edit = _whole(path_in(checkout, CODEX_FILE), allowed.CODEX_RULES, remove=False)
            write(edit.path, edit.new)
            hide_from_git(store, cli)


def warn_of_prompts(store: Store, room: str) -> None:
    """Say what a shift's agents will still be stopped for."""
    by_kind: dict[str, list[str]] = {}
    for launch in launches(store.local):
        if launch.room == room and launch.kind and not launch.skipped_permissions:
            by_kind.setdefault(launch.kind, []).append(launch.id)
    for kind, names in by_kind.items():
        what = allowed.STILL_ASKS.get(
            kind, "whatever its own settings ask about, such as `git commit`. Allow that there"
        )
        who = " and ".join(names)
        store.warn(f"Unless you have allowed it, {who} will be stopped for {what}. See who waits: foxroom approvals")


def _whole(path: str, text: str, remove: bool) -> Edit:
    """Write or remove a file, unless its user has made it their own."""
    old = read(path)
    is_ours = old is None or old.startswith(allowed.MARK)
    return Edit(path, old, (None if remove else text) if is_ours else old)


def _rules_in(text: str) -> list[object] | None:
    rules = settings_files.section(text, "permissions").get("allow")
    if not isinstance(rules, list | None):
        raise settings_files.Unreadable('"allow" under "permissions" does not hold a list')
    return rules


def _with_rules(text: str) -> str:
    rules = _rules_in(text := settings_files.or_an_empty_object(text))
    if "permissions" not in json_text.parse(text):
        return json_text.append(text, [], {"allow": allowed.CLAUDE_RULES}, "permissions")
    if rules is None:
        return json_text.append(text, ["permissions"], allowed.CLAUDE_RULES, "allow")
    for rule in (rule for rule in allowed.CLAUDE_RULES if rule not in rules):
        text = json_text.append(text, ["permissions", "allow"], rule)
    return text


def _without_rules(text: str) -> str:
    if allowed.CLAUDE_RULES[0] not in text:
        return text
    rules = _rules_in(text) or []
    if all(rule in allowed.CLAUDE_RULES for rule in rules):
        is_alone = len(settings_files.section(text, "permissions")) == 1
        rest = json_text.remove(text, ("permissions",) if is_alone else ("permissions", "allow"))
        return settings_files.unless_an_empty_object(rest)
    for place in reversed([place for place, rule in enumerate(rules) if rule in allowed.CLAUDE_RULES]):
        text = json_text.remove(text, ("permissions", "allow", place))
    return text
