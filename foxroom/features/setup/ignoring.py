"""Hiding from git the settings that `setup` gives to one checkout alone.

A file in an agent's folder is hidden by a `.gitignore` there, which also hides itself. Any other is excluded in
the whole clone.
"""

import os
from collections.abc import Iterator, Sequence

from foxroom.agent_clis.additions import Addition
from foxroom.core import files
from foxroom.core.errors import BadInput
from foxroom.features.setup.file_edits import Edit, edit_of, holds, path_if_inside, path_in, read, write
from foxroom.git.checkout import Checkout
from foxroom.git.staging import is_tracked
from foxroom.store.store import Store

_EXCLUDE_NOTE = "# Foxroom's hooks, for each checkout alone\n"
_EXCLUDE_SHARED_NOTE = "# Foxroom's copies in other worktrees. To commit one: git add --force\n"
_IGNORE_NOTE = "# Foxroom's hooks, for this checkout alone. To commit them: foxroom setup AGENT\n/.gitignore\n"


def is_ignored(checkout: Checkout, name: str) -> bool:
    return os.path.basename(name) in _listed(_ignore_file(checkout, name))


def ignoring(checkout: Checkout, addition: Addition) -> Iterator[Edit]:
    if not (folder := os.path.dirname(addition.settings)):
        _refuse_to_hide_the_users(checkout, addition)
        return
    path = path_in(checkout, f"{folder}/.gitignore")
    if os.path.lexists(path) and not _listed(path):
        raise BadInput("in_the_way", f"It has its own {path}.", f"Run there: {addition.command}")
    yield _listing(path, list(dict.fromkeys([*_listed(path), os.path.basename(addition.settings)])))


def unignoring(checkout: Checkout, names: Sequence[str]) -> Iterator[Edit]:
    for path in dict.fromkeys(filter(None, (_ignore_file(checkout, name) for name in names))):
        if listed := _listed(path):
            yield _listing(path, [name for name in listed if name not in map(os.path.basename, names)])


def exclude_private(store: Store, addition: Addition, name: str) -> None:
    """Hide private settings from git.

    The lines stay for as long as there is such a file, since its agent may have put its own settings there.
    """
    checkouts = store.checkouts()
    if any(holds(checkout, name, addition.is_in) for checkout in checkouts):
        _exclude(store, name, _EXCLUDE_NOTE, wanted=True)
    elif not any(os.path.lexists(os.path.join(checkout.root, name)) for checkout in checkouts):
        _exclude(store, name, _EXCLUDE_NOTE, wanted=False)


def exclude(store: Store, name: str, *, wanted: bool) -> None:
    """Hide a file that is never to be committed in all of the clone's checkouts, or stop doing so."""
    _exclude(store, name, _EXCLUDE_NOTE, wanted=wanted)


def exclude_copies(store: Store, addition: Addition, *, has_made_one: bool) -> None:
    """Hide a file at the top of a checkout from git. No `.gitignore` of ours can be there."""
    name = addition.settings
    untracked = [one for one in store.checkouts() if holds(one, name, addition.is_in) and not is_tracked(one, name)]
    if not untracked:
        _exclude(store, name, _EXCLUDE_SHARED_NOTE, wanted=False)
    elif has_made_one and _exclude(store, name, _EXCLUDE_SHARED_NOTE, wanted=True):
        store.warn(
            f"Git now ignores a new {name} in this clone, so that the copies in other worktrees block no merge. "
            f"To commit it: git add --force {name}"
        )


def _refuse_to_hide_the_users(checkout: Checkout, addition: Addition) -> None:
    """Refuse to ignore a file of the user's. A pull overwrites an ignored file without a word."""
    name = addition.settings
    for other in checkout.siblings():
        if (
            (path := path_if_inside(other, name))
            and edit_of(path, addition.taken_from).new
            and not is_tracked(other, name)
        ):
            hint = f"Commit that and merge it, or run there: {addition.command}"
            raise BadInput("in_the_way", f"To hide a copy from git would also hide {path}.", hint)


def _exclude(store: Store, name: str, note: str, *, wanted: bool) -> bool:
    """Return whether it changed anything."""
    path, lines = f"{store.checkout.common_dir}/info/exclude", f"\n{note}/{name}\n"
    text = changed = read(path) or ""
    if not wanted:
        before, found, after = text.partition(lines)
        joins_two_lines = found and after and not (before.endswith("\n") or after.startswith("\n"))
        changed = before + ("\n" if joins_two_lines else "") + after
    elif f"/{name}" not in text.splitlines():
        changed = text + lines
    if changed != text:
        files.make_shared_folder(os.path.dirname(path))
        write(path, changed)
        files.share(path)
    return changed != text


def _ignore_file(checkout: Checkout, name: str) -> str | None:
    return path_if_inside(checkout, f"{folder}/.gitignore") if (folder := os.path.dirname(name)) else None


def _listed(path: str | None) -> list[str]:
    """Return the lines of an ignore file, or nothing unless the file is ours."""
    text = (path and read(path)) or ""
    lines = text.removeprefix(_IGNORE_NOTE).splitlines() if text.startswith(_IGNORE_NOTE) else []
    return [line.removeprefix("/") for line in lines]


def _listing(path: str, names: Sequence[str]) -> Edit:
    return Edit(path, read(path), _IGNORE_NOTE + "".join(f"/{name}\n" for name in names) if names else None)
