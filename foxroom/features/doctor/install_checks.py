"""Whether git and the agent CLIs can still run Foxroom. Their commands fail silently, so that nothing else does."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress

from foxroom.agent_clis import AGENT_CLIS
from foxroom.agent_clis.additions import additions_for
from foxroom.agent_clis.settings_files import Unreadable
from foxroom.features.doctor.findings import Finding
from foxroom.features.setup import updating
from foxroom.features.setup.file_edits import holds, read
from foxroom.git import hooks
from foxroom.git.checkout import Checkout
from foxroom.git.refs import default_branch, trusted_tips
from foxroom.git.settings import Settings
from foxroom.store import layout
from foxroom.store.store import Store
from foxroom.sync.init import SAMPLE_PATHS, conversions_of_rooms, has_config

_PRE_COMMIT = {"foxroom.precommit": " --pre-commit", "foxroom.reservations": " --reservations"}


def check_wiring(checkout: Checkout, had_driver: bool) -> Iterator[Finding]:
    """Check that git and the agent CLIs can run Foxroom.

    A new clone has no merge driver until its first write, and is none the worse.
    """
    settings = Settings(checkout)
    yield from _check_driver(checkout, settings, had_driver)
    yield from _check_git_hooks(checkout, settings)
    yield from _check_agents(checkout, settings)
    yield from _check_default_branch(checkout, settings)


def check_set_up(store: Store) -> Iterator[Finding]:
    """Report what `init` would bring up to date. Where no rule of the repository bears on it, that is only a note."""
    found, init = list(updating.outdated(store)), _run("foxroom init")
    first_of_each_kind = {item.kind: item for item in reversed(found) if item.harm}
    for item in first_of_each_kind.values():
        yield Finding(item.id, item.kind, item.harm or "", init)
    if found and not first_of_each_kind:
        store.warn(f"{found[0].id} is out of date, which does no harm here yet. To update it: {init}")
    if has_config(store.checkout) and all(item.id != layout.ATTRIBUTES for item in found):
        yield from _check_attributes(store.checkout)


def _check_attributes(checkout: Checkout) -> Iterator[Finding]:
    """Find a rule that `init` cannot override. One in our own file is the user's choice."""
    chosen = (layout.read_file(checkout, layout.ATTRIBUTES) or b"").decode(errors="replace").split()
    if rules := [rule for rule in conversions_of_rooms(checkout) if rule not in chosen]:
        cause = (
            f"the rule {rules[0]} applies to the rooms, so they are not plain text in git. "
            "Merge the default branch, or take the rule out of .git/info/attributes"
        )
        yield Finding(layout.ATTRIBUTES, "attributes", cause, f"git check-attr --all {SAMPLE_PATHS[0]}")


def _check_default_branch(checkout: Checkout, settings: Settings) -> Iterator[Finding]:
    if (remote := settings.remote) and not default_branch(checkout) and trusted_tips(checkout):
        cause = "git does not know the default branch here, so the trailers and hand edits on it do not count"
        yield Finding(remote, "default_branch", cause, f"git remote set-head {shlex.quote(remote)} --auto")


def _check_driver(checkout: Checkout, settings: Settings, had_driver: bool) -> Iterator[Finding]:
    command, cause = settings.get("merge.foxroom.driver"), None
    if command is None and had_driver:
        cause = "the merge driver is no longer in git's config"
    elif command and not _finds_foxroom(_python_in(command)):
        cause = "the merge driver cannot find Foxroom"
    elif has_config(checkout) and not os.path.exists(f"{checkout.root}/{layout.ATTRIBUTES}"):
        cause = f"{layout.ATTRIBUTES} is missing"
    if cause:
        yield Finding("merge.foxroom.driver", "driver", f"{cause}, so task files merge as text", _run("foxroom init"))


def _check_git_hooks(checkout: Checkout, settings: Settings) -> Iterator[Finding]:
    python = settings.get("foxroom.python")
    option = next((option for key, option in _PRE_COMMIT.items() if settings.is_on(key)), "")
    install = _run(f"foxroom hooks install{option}")
    for name in hooks.HOOKS if option else hooks.HOOKS[:1]:
        if (script := hooks.installed(checkout, name)) is None:
            if python:
                yield Finding(name, "git_hook", f"the {name} hook was installed, and has been replaced", install)
        elif (stuck := hooks.not_executable(checkout, name, script)) and stuck.exists():
            yield Finding(name, "git_hook", f"{stuck} is not executable", f"chmod +x {shlex.quote(str(stuck))}")
        elif stuck and stuck.parent != script.parent:
            yield Finding(name, "git_hook", f"husky has not made this checkout's {name} hook", "npx husky")
        elif stuck:
            yield Finding(name, "git_hook", f"{stuck} is gone, so nothing runs {script.name}", "pre-commit install")
        elif not (_has_foxroom(python) if python and shutil.which(python) else shutil.which("foxroom")):
            yield Finding(name, "git_hook", f"the {name} hook cannot find Foxroom", install)


def _check_agents(checkout: Checkout, settings: Settings) -> Iterator[Finding]:
    is_found = shutil.which("foxroom") or shutil.which(settings.get("foxroom.program") or "foxroom")
    for addition in (addition for cli in AGENT_CLIS for addition in additions_for(cli.name).values()):
        for name in (name for name in addition.files if holds(checkout, name, addition.is_in)):
            path = os.path.join(checkout.root, name)
            try:
                addition.added_to(read(path) or "")
            except Unreadable as why:
                cause = f"{addition.cli} gets no {addition.kind} from {name}: {why}"
                yield Finding(name, "agent_hook", cause, f"${{EDITOR:-vi}} {shlex.quote(path)}")
            if not is_found:
                cause = f"{addition.cli} cannot find Foxroom for its {addition.kind}"
                yield Finding(name, "agent_hook", cause, _run(addition.command))


def _python_in(driver: str) -> str | None:
    with suppress(ValueError, IndexError):
        return shlex.split(driver)[1].replace("%%", "%")
    return None


def _finds_foxroom(python: str | None) -> bool:
    return bool(shutil.which("foxroom") or (python and _has_foxroom(python)))


def _has_foxroom(python: str) -> bool:
    with suppress(OSError):
        return not subprocess.run([python, "-P", "-c", "import foxroom"], capture_output=True, check=False).returncode
    return False


def _run(command: str) -> str:
    """Spell a command so that it also works where `foxroom` is not on PATH."""
    return command if shutil.which("foxroom") else f"{shlex.quote(sys.executable)} -P -m {command}"
