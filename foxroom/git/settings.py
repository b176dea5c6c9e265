"""Git's configuration, read in one call."""

import re
from collections import defaultdict

from foxroom.core import files
from foxroom.git.checkout import Checkout
from foxroom.git.program import ask, git, git_paths


class Settings:
    def __init__(self, checkout: Checkout) -> None:
        self.values: dict[str, list[str]] = defaultdict(list)
        for entry in git_paths(checkout, "config", "--list"):
            name, has_value, value = entry.partition("\n")
            self.values[name].append(value if has_value else "true")

    def get(self, name: str) -> str | None:
        return self.values[name][-1] if self.values.get(name) else None

    def is_on(self, name: str, *, unless_set: bool = False) -> bool:
        return unless_set if (value := self.get(name)) is None else value.lower() in ("true", "yes", "on", "1")

    def has_hook(self, event: str) -> bool:
        """Say whether the config defines a hook for this event, as newer versions of git allow."""
        return any(event in values for name, values in self.values.items() if re.fullmatch(r"hook\..+\.event", name))

    def push_remote(self, branch: str) -> str | None:
        """Return where `git push` is told to go from a branch."""
        names = (f"branch.{branch}.pushremote", "remote.pushdefault", f"branch.{branch}.remote")
        return next(filter(None, map(self.get, names)), None)

    @property
    def remote(self) -> str | None:
        """Return the remote that Foxroom syncs with and trusts: `foxroom.remote`, else origin, else the only one."""
        names = [name[7:-4] for name in self.values if name.startswith("remote.") and name.endswith(".url")]
        chosen = self.get("foxroom.remote") or (names[0] if len(names) == 1 else "origin")
        return chosen if chosen in names else None

    @property
    def promisor(self) -> str | None:
        """Return the remote from which a partial clone fetches what it lacks."""
        names = (name for name in list(self.values) if name.startswith("remote.") and name.endswith(".promisor"))
        return next((name[7:-9] for name in names if self.is_on(name)), None)


def own_settings(checkout: Checkout) -> list[str]:
    """Name the settings about Foxroom in this clone's own config."""
    found = ask(checkout, "config", "--local", "--name-only", "--get-regexp", r"^(merge\.)?foxroom\.")
    return list(dict.fromkeys((found or "").splitlines()))


def remove_own_settings(checkout: Checkout) -> None:
    for section in {name.rpartition(".")[0] for name in own_settings(checkout)}:
        git(checkout, "config", "--local", "--remove-section", section)


def ignores_case(checkout: Checkout) -> bool:
    """Say whether the file system takes App.tsx and app.tsx for one file, as git found when it made the clone."""
    return ask(checkout, "config", "--bool", "core.ignoreCase") == "true"


def loop_lands(checkout: Checkout) -> bool:
    """Say whether `foxroom.land` is set. Most clones have no such setting, and need not start git to learn that."""
    may_be_set = b"land" in (files.read(f"{checkout.common_dir}/config") or b"").lower()
    return may_be_set and Settings(checkout).is_on("foxroom.land")
