"""Adding our lines to git's hooks, and taking them out again, without disturbing what is there.

A shell script gets our marked block after its first line. It keeps its path, from which a hook manager may
tell which hook it is, and our block runs however the script ends. Anything else moves, under the same name,
to a folder beside the hooks, and our script runs it afterwards. Husky writes git's hooks anew at every `npm install`,
so there the block goes into the user's script that they run.
"""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from foxroom.core import files
from foxroom.core.assets import asset_folder
from foxroom.core.errors import Refused
from foxroom.git.checkout import Checkout
from foxroom.git.program import ask, git
from foxroom.git.staging import is_tracked

HOOKS = ("post-commit", "pre-commit")
_BLOCK = re.compile(rb"^# >>> foxroom.*?^# <<< foxroom\n", re.MULTILINE | re.DOTALL)
_SHELL_SHEBANG = re.compile(rb"#![^\n]*[/ ](?:a|ba|da|k|z)?sh(?: [^\n\r]*)?\n")
_FOR_HUSKY = b"""#!/bin/sh
# Foxroom's stand-in for husky's own script, which will replace it.
script="${0%/*}/../${0##*/}"
[ "$HUSKY" = 0 ] || [ ! -f "$script" ] || exec sh -e "$script" "$@"
"""
_CHAIN = b"\n# The hook that was here before.\n"


class HookChange(NamedTuple):
    id: str  # the hook's name
    path: str
    action: str  # created, chained, unchanged, removed, restored or absent
    tracked: bool
    managed_by: str | None  # the hook manager that runs this file for git


def install(checkout: Checkout, *, pre_commit: bool = False, reservations: bool = False) -> list[HookChange]:
    # This is not kept in the scripts: those may be tracked, or shared between repositories.
    git(checkout, "config", "--local", "foxroom.python", sys.executable)
    if pre_commit:
        git(checkout, "config", "--local", "foxroom.preCommit", "true")
    if reservations:
        git(checkout, "config", "--local", "foxroom.reservations", "true")
    return [install_one(checkout, name) for name in (HOOKS if pre_commit or reservations else HOOKS[:1])]


def install_one(checkout: Checkout, name: str) -> HookChange:
    folder, hook = _hooks_folder(checkout), best_place(checkout, name)
    hook.parent.parent.mkdir(parents=True, exist_ok=True)
    files.make_shared_folder(str(hook.parent))
    if hook.parent != folder:
        _uninstall(folder / name, name)
        if folder.is_dir() and not os.path.lexists(folder / name):
            (folder / name).write_bytes(_FOR_HUSKY)
            (folder / name).chmod(0o755)
    return _change(checkout, name, hook, _install(hook, name, run_by_sh=hook.parent != folder))


def best_place(checkout: Checkout, name: str) -> Path:
    """Return the script that our lines belong in."""
    folder = _hooks_folder(checkout)
    places = _places(folder, name)
    if _is_huskys(folder):
        return places[0]
    return installed(checkout, name) or places[0]


def in_huskys_way(checkout: Checkout) -> list[str]:
    """Return the hooks whose block is in a script that husky will write anew."""
    folder = _hooks_folder(checkout)
    return [name for name in HOOKS if _is_huskys(folder) and _BLOCK.search(_content(folder / name))]


def not_executable(checkout: Checkout, name: str, script: Path) -> Path | None:
    """Return the first script on git's way to ours that cannot be run, or is missing. Husky hands ours to `sh`."""
    folder = _hooks_folder(checkout)
    needed = [folder / name] if _is_huskys(folder) else [folder / name, script]
    return next((one for one in needed if not os.access(one, os.X_OK)), None)


def uninstall(checkout: Checkout) -> list[HookChange]:
    folder, changes = _hooks_folder(checkout), []
    for setting in ("foxroom.python", "foxroom.preCommit", "foxroom.reservations"):
        ask(checkout, "config", "--local", "--unset", setting)
    for name in HOOKS:
        if _content(folder / name) == _FOR_HUSKY:
            (folder / name).unlink()
        for hook in _places(folder, name):
            if (action := _uninstall(hook, name)) != "absent":
                changes.append(_change(checkout, name, hook, action))
    return changes or [_change(checkout, HOOKS[0], folder / HOOKS[0], "absent")]


def installed(checkout: Checkout, name: str) -> Path | None:
    """Return the script that has our lines, if git would get to it."""
    return next((place for place in _places(_hooks_folder(checkout), name) if _BLOCK.search(_content(place))), None)


def adds_rooms_to_commits(checkout: Checkout) -> bool:
    """Say whether the next `git commit` in this checkout would really run our pre-commit hook, and find Foxroom."""
    if ask(checkout, "config", "--bool", "foxroom.preCommit") != "true":
        return False
    script = installed(checkout, "pre-commit")
    if script is None or not_executable(checkout, "pre-commit", script):
        return False
    if os.environ.get("HUSKY") == "0" and _is_huskys(_hooks_folder(checkout)):
        return False
    return bool(shutil.which(ask(checkout, "config", "foxroom.python") or "foxroom") or shutil.which("foxroom"))


def is_only_ours(script: Path, name: str) -> bool:
    """Say whether uninstalling deletes it, with no other lines or hook to leave in its place."""
    rest = _BLOCK.sub(b"", _content(script))
    return _is_our_frame(rest, name) and _earlier_hook(script, name, rest) is None


def _places(folder: Path, name: str) -> list[Path]:
    """Return where our lines may be, the best place first. pre-commit rewrites its script, but runs a `.legacy` one."""
    hook, legacy = folder / name, folder / f"{name}.legacy"
    if _is_huskys(folder):
        return [folder.parent / name, hook]
    return [legacy, hook] if b"File generated by pre-commit" in _content(hook) else [hook, legacy]


def _is_huskys(folder: Path) -> bool:
    """Say whether husky fills this hooks folder. A new worktree lacks it until husky has run there."""
    return folder.name == "_" and (folder.parent.name == ".husky" or (folder / "h").is_file())


def _hooks_folder(checkout: Checkout) -> Path:
    """Return the hooks' folder, resolved: `..` in a script leads to what is beside the real folder, not beside a link
    to it.
    """
    return Path(checkout.root, git(checkout, "rev-parse", "--git-path", "hooks")).resolve()


def _change(checkout: Checkout, name: str, hook: Path, action: str) -> HookChange:
    manager = "husky" if _is_huskys(_hooks_folder(checkout)) else None
    return HookChange(name, str(hook), action, is_tracked(checkout, str(hook)), manager)


def _our_script(name: str) -> bytes:
    return (asset_folder("hooks") / name).read_bytes()


def _set_aside_path(folder: Path, name: str) -> Path:
    """Return where a hook is set aside.

    That is as deep as the hooks, so relative links and paths still lead where they did.
    """
    return folder.with_name(f"{folder.name}.before-foxroom") / name


def _content(hook: Path) -> bytes:
    return hook.read_bytes() if hook.is_file() and not hook.is_symlink() else b""


def _install(hook: Path, name: str, *, run_by_sh: bool) -> str:
    """Add our lines to a script. With `run_by_sh`, a file is a shell script whatever its first line and its mode."""
    script, present = _our_script(name), _content(hook)
    block = _BLOCK.findall(script)[0]
    if _BLOCK.search(present):
        hook.write_bytes(_BLOCK.sub(lambda _: block, present))
        return "unchanged"
    shebang = _SHELL_SHEBANG.match(present)
    if (run_by_sh and present) or (shebang and hook.stat().st_mode & 0o100):
        start = shebang.end() if shebang else 0
        hook.write_bytes(present[:start] + block + present[start:])
        return "chained"
    theirs = hook.exists() or hook.is_symlink()
    hook.write_bytes(script + _set_aside(hook) if theirs else script)
    hook.chmod(0o755)
    files.share(str(hook))
    return "chained" if theirs else "created"


def _set_aside(hook: Path) -> bytes:
    """Move a hook that cannot take our block, and return the lines that run it."""
    moved = _set_aside_path(hook.parent, hook.name)
    if _content(moved) not in (b"", _content(hook)):
        raise Refused(
            "hook_in_the_way",
            f"{moved} holds a hook that was set aside earlier, and {hook} has been replaced since.",
            "Remove the one that you no longer need, then run: foxroom hooks install",
        )
    files.make_shared_folder(str(moved.parent))
    hook.rename(moved)
    for neighbour in hook.parent.iterdir():  # it may look for these beside itself
        link = moved.with_name(neighbour.name)
        if not link.is_symlink() and not link.exists():
            link.symlink_to(Path("..", hook.parent.name, neighbour.name))
    theirs = '"$(dirname "$0")"/' + shlex.quote(f"../{moved.parent.name}/{hook.name}")
    return _CHAIN + f'[ ! -x {theirs} ] || exec {theirs} "$@"\n'.encode()


def _uninstall(hook: Path, name: str) -> str:
    rest, blocks = _BLOCK.subn(b"", _content(hook))
    if not blocks:
        return "absent"
    if not _is_our_frame(rest, name):
        hook.write_bytes(rest)
        return "restored"
    if (moved := _earlier_hook(hook, name, rest)) is None:
        hook.unlink()
        return "removed"
    moved.replace(hook)
    for link in moved.parent.iterdir():
        if link.is_symlink() and link.readlink() == Path("..", hook.parent.name, link.name):
            link.unlink()
    if not any(moved.parent.iterdir()):
        moved.parent.rmdir()
    return "restored"


def _is_our_frame(rest: bytes, name: str) -> bool:
    """Say whether a script, less our block, is only the frame that we wrote."""
    return rest.partition(_CHAIN)[0] == _BLOCK.sub(b"", _our_script(name))


def _earlier_hook(hook: Path, name: str, rest: bytes) -> Path | None:
    """Return the hook that was set aside for this script."""
    places = (_set_aside_path(hook.parent, called) for called in (hook.name, name) if _CHAIN in rest)
    return next((place for place in places if place.exists() or place.is_symlink()), None)
