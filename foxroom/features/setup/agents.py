"""`foxroom setup`: our hooks, rules and MCP server in an agent CLI's files.

The checkout where it is run gets the files that are meant to be committed. Any other gets no rules, and the rest in
files that git ignores: a changed or untracked one would block the merge that brings the committed ones.
"""

import os
import shutil
import sys
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from foxroom.agent_clis import AGENT_CLIS, json_text, settings_files
from foxroom.agent_clis.adapter import adapter_for
from foxroom.agent_clis.additions import HOOKS, MCP, Addition, additions_for
from foxroom.agent_clis.settings_files import Unreadable
from foxroom.core.errors import BadInput, FoxroomError
from foxroom.features.setup import allowing, ignoring, skills
from foxroom.features.setup.file_edits import Edit, FileChange, edit_of, holds, path_if_inside, path_in, read, write
from foxroom.git.checkout import MAIN, Checkout
from foxroom.git.program import ask, git
from foxroom.git.staging import is_tracked
from foxroom.store.permissions import make_state_folder
from foxroom.store.store import Store

__all__ = ["FileChange", "allow", "displaced_rules", "follow_set_up", "set_up", "set_up_privately"]

_SET_UP = {HOOKS: "set up", MCP: "set up mcp"}  # local state: for which agents
_ORIGINALS = "originals"  # local state: what `--remove` could not work out
_PROGRAM = "foxroom.program"  # in git's config, for an agent whose PATH lacks it; its settings may be committed


def set_up(store: Store, cli: str, *, mcp: bool, remove: bool, dry_run: bool) -> list[FileChange]:
    """Set up agent CLIs. A file that cannot be read stops it before any is changed."""
    known, kind = additions_for(cli), MCP if mcp else HOOKS
    if kind not in known:
        step = "Register this command in its settings: foxroom mcp" if mcp else f"It needs none: foxroom up {cli}"
        raise BadInput("no_mcp" if mcp else "no_hooks", f"Foxroom cannot add its {kind} to {cli}.", step)
    if not remove:
        store.require_init()
    if not dry_run:
        store.require_writable()
    additions = list(known.values()) if remove and not mcp else [known[kind]]
    skipped: list[FileChange] = []
    if remove:
        edits = [edit for checkout in store.checkouts() for edit in _removals(store, checkout, additions, skipped)]
        edits += [] if mcp else skills.removals(store, cli)
        copies = []
    else:
        edits = list(_shared(store.checkout, known[kind], skipped))
        edits += [] if mcp else skills.edits_for(store.checkout, cli)
        copies = [edit for other in store.checkout.siblings() for edit in _private(other, known[kind], skipped)]
    if not dry_run:
        _apply(store, cli, edits, copies)
        for key in (_SET_UP[addition.kind] for addition in additions):
            store.local.put(key, value={**store.local.get(key), cli: not remove})
    changes = [edit.described() for edit in edits + copies if edit.old != edit.new] + skipped
    if remove and not mcp and cli != "gemini":  # its rule is the user's for all projects
        changes += allow(store, cli, remove=True, dry_run=dry_run)
    return changes


def allow(store: Store, cli: str, *, remove: bool, dry_run: bool) -> list[FileChange]:
    """Let an agent CLI run Foxroom's commands for talk and work without asking, or take that back."""
    edits = [edit for edit in allowing.edits_for(store, cli, remove=remove) if edit.old != edit.new]
    if edits and not dry_run:
        store.require_writable()
        for edit in edits:
            write(edit.path, edit.new)
        allowing.hide_from_git(store, cli)
    return [edit.described() for edit in edits]


def set_up_privately(store: Store, checkout: Checkout, cli: str) -> None:
    """Set up a checkout for an agent that is about to start there.

    It gets the MCP server too, if the user has asked.
    """
    for kind, addition in additions_for(cli).items():
        if kind == HOOKS or store.local.get(_SET_UP[kind]).get(cli):
            _add_privately(store, checkout, addition)


def follow_set_up(store: Store) -> None:
    """Set up a worktree that was added after `foxroom setup`."""
    for kind, key in _SET_UP.items():
        for cli, is_on in store.local.get(key).items():
            if is_on and store.is_writable():
                _add_privately(store, store.checkout, additions_for(cli)[kind])


def displaced_rules(checkout: Checkout, cli: str) -> str | None:
    """Return the rules file that the agent stops reading once it has its own, unless one is a link to the other."""
    hooks = adapter_for(cli).hooks
    if hooks is None or hooks.rules_displace is None:
        return None
    is_linked = path_if_inside(checkout, hooks.rules) == path_if_inside(checkout, hooks.rules_displace)
    return None if is_linked else hooks.rules_displace


def _add_privately(store: Store, checkout: Checkout, addition: Addition) -> None:
    """Add our settings to one checkout. Without it the agent is still typed to, so nothing here is fatal."""
    skipped: list[FileChange] = []
    hooks = adapter_for(addition.cli).hooks
    from_main = addition.kind == HOOKS and hooks and hooks.from_main_checkout
    try:
        for place in dict.fromkeys([checkout, *(one for one in store.checkouts() if from_main and one.name == MAIN)]):
            _apply(store, addition.cli, [], _private(place, addition, skipped))
    except (OSError, FoxroomError) as why:
        skipped.append(FileChange(checkout.root, "skipped", str(why)))
    for change in skipped:
        store.warn(f"{addition.cli} gets no {addition.kind} in {checkout.root}: {change.diff}")


def _shared(checkout: Checkout, addition: Addition, skipped: list[FileChange]) -> Iterator[Edit]:
    yield _in_the_projects_style(checkout, _added(path_in(checkout, addition.settings), addition))
    if rules := _rules_with(addition):
        try:
            path = path_in(checkout, rules)
        except BadInput as why:  # the hooks give the rules too
            skipped.append(FileChange(os.path.join(checkout.root, rules), "skipped", str(why)))
        else:
            displaced = displaced_rules(checkout, addition.cli)
            yield edit_of(path, partial(settings_files.with_rules, displaced=displaced))
    yield from ignoring.unignoring(checkout, [addition.settings])
    if addition.private_settings and (private := path_if_inside(checkout, addition.private_settings)):
        yield _taken_out(private, addition.taken_from, {})._replace(lines_of=addition.in_brief)


def _private(checkout: Checkout, addition: Addition, skipped: list[FileChange]) -> list[Edit]:
    name = addition.private_settings or addition.settings
    try:
        is_private = ignoring.is_ignored(checkout, addition.settings) and not is_tracked(checkout, name)
        if not is_private and holds(checkout, addition.settings, addition.is_in):
            return []
        edit = _added(path_in(checkout, name), addition)
        if edit.old != edit.new and is_tracked(checkout, name):
            raise BadInput("tracked", f"Git tracks its {name}.", f"Merge the set-up, or run there: {addition.command}")
        return (
            [edit]
            if addition.private_settings or edit.old is not None
            else [*ignoring.ignoring(checkout, addition), edit]
        )
    except BadInput as why:
        skipped.append(FileChange(os.path.join(checkout.root, name), "skipped", str(why)))
        return []


def _removals(
    store: Store, checkout: Checkout, additions: Sequence[Addition], skipped: list[FileChange]
) -> Iterator[Edit]:
    """Yield the edits that take our settings out. What git tracks in another checkout is left to the merge."""
    first, originals, edits = additions[0], store.local.get(_ORIGINALS), {}
    for name in dict.fromkeys(name for addition in additions for name in addition.files):
        if path := path_if_inside(checkout, name):
            edit = _taken_out(path, partial(_without, [one for one in additions if name in one.files]), originals)
            is_of_hooks = first.kind == HOOKS and name in first.files and first.is_in(edit.old or "")
            edits[name] = edit._replace(lines_of=first.in_brief) if is_of_hooks else edit
    rules = _rules_with(first)
    if rules and (path := path_if_inside(checkout, rules)) and not _is_read_by_another(checkout, first.cli, path):
        edits[rules] = _taken_out(path, settings_files.without_rules, originals)
    for edit in edits.values():
        if edit.old != edit.new and checkout != store.checkout and is_tracked(checkout, edit.path):
            why = f"Git tracks it. Merge the removal, or run there: {first.command} --remove"
            skipped.append(FileChange(edit.path, "skipped", why))
        else:
            yield edit
    ours = additions_for(first.cli).values()
    emptied = [name for name, edit in edits.items() if not any(one.is_in(edit.new or "") for one in ours)]
    yield from ignoring.unignoring(checkout, emptied)


def _rules_with(addition: Addition) -> str | None:
    hooks = adapter_for(addition.cli).hooks
    return hooks.rules if hooks and addition.kind == HOOKS else None


def _is_read_by_another(checkout: Checkout, cli: str, rules: str) -> bool:
    return any(
        path_if_inside(checkout, name) == rules and holds(checkout, other.settings, other.is_in)
        for other in _all_additions()
        if other.cli != cli and (name := _rules_with(other))
    )


def _added(path: str, addition: Addition) -> Edit:
    return edit_of(path, addition.added_to)._replace(lines_of=addition.in_brief)


def _in_the_projects_style(checkout: Checkout, edit: Edit) -> Edit:
    """Indent a new JSON file as package.json is, since one formatter is likely to check both."""
    example = os.path.join(checkout.root, "package.json")
    if edit.old is None and edit.new and edit.path.endswith(".json") and os.path.isfile(example):
        return edit._replace(new=json_text.indented_like(edit.new, read(example) or ""))
    return edit


def _taken_out(path: str, without: Callable[[str], str], originals: dict[str, list[str]]) -> Edit:
    if not os.path.isfile(path):
        return Edit(path, None, None)
    edit = edit_of(path, without)
    if edit.new == edit.old:
        return edit
    rest, original = originals.get(path, (None, None))
    return edit._replace(new=original if edit.new == rest else edit.new or None)


def _without(additions: Sequence[Addition], text: str) -> str:
    for addition in additions:
        text = addition.taken_from(text)
    return text


def _apply(store: Store, cli: str, edits: list[Edit], copies: list[Edit]) -> None:
    """Write the edits. `copies` are for checkouts where they are not to be committed."""
    make_state_folder(store.folder)
    originals, additions = store.local.get(_ORIGINALS), additions_for(cli).values()
    for path, old, new, _ in (edit for edit in edits + copies if edit.old != edit.new):
        if not new or _bare(new, cli) == new:
            originals.pop(path, None)
        elif old is not None and _bare(old, cli) == old and (_bare(new, cli) != old or not old):
            originals[path] = [_bare(new, cli), old]  # an empty file, list or object looks like one that we made
        write(path, new)
    store.local.put(_ORIGINALS, value=originals)
    for addition in additions:
        if addition.private_settings:
            ignoring.exclude_private(store, addition, addition.private_settings)
        elif not os.path.dirname(addition.settings):
            made = (copy.old is None and addition.is_in(copy.new or "") for copy in copies)
            ignoring.exclude_copies(store, addition, has_made_one=any(made))
    _point_to_program(store)


def _bare(text: str, cli: str) -> str:
    text = settings_files.without_rules(text)
    for addition in additions_for(cli).values():
        with suppress(Unreadable):
            text = addition.taken_from(text)
    return text


def _point_to_program(store: Store) -> None:
    """Point the hooks to the script and not to Python, since uninstalling takes the script away."""
    places = [(name, addition.is_in) for addition in _all_additions() for name in addition.files]
    folders = (os.path.dirname(os.path.abspath(sys.argv[0])), sysconfig.get_path("scripts"), *os.get_exec_path())
    program = shutil.which("foxroom", path=os.pathsep.join(folders))
    if not any(holds(checkout, *place) for checkout in store.checkouts() for place in places):
        ask(store.checkout, "config", "--local", "--unset", _PROGRAM)
    elif program and ask(store.checkout, "config", "--local", _PROGRAM) != os.path.abspath(program):
        git(store.checkout, "config", "--local", _PROGRAM, os.path.abspath(program))


def _all_additions() -> list[Addition]:
    return [addition for cli in AGENT_CLIS for addition in additions_for(cli.name).values()]
