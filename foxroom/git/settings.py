"""Git's configuration, read in one call."""

from collections import defaultdict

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

    def is_on(self, name: str) -> bool:
        return (self.get(name) or "").lower() in ("true", "yes", "on", "1")

    @property
    def remote(self) -> str | None:
        """The remote that Foxroom syncs with and trusts: `foxroom.remote`, else origin, else the only one."""
        names = [name[7:-4] for name in self.values if name.startswith("remote.") and name.endswith(".url")]
        chosen = self.get("foxroom.remote") or (names[0] if len(names) == 1 else "origin")
        return chosen if chosen in names else None

    @property
    def promisor(self) -> str | None:
        """The remote from which a partial clone fetches what it lacks."""
        names = (name for name in list(self.values) if name.startswith("remote.") and name.endswith(".promisor"))
        return next((name[7:-9] for name in names if self.is_on(name)), None)


def own_settings(checkout: Checkout) -> list[str]:
    """The names of those that are about Foxroom, in this clone's own config."""
    found = ask(checkout, "config", "--local", "--name-only", "--get-regexp", r"^(merge\.)?foxroom\.")
    return list(dict.fromkeys((found or "").splitlines()))


def remove_own_settings(checkout: Checkout) -> None:
    for section in {name.rpartition(".")[0] for name in own_settings(checkout)}:
        git(checkout, "config", "--local", "--remove-section", section)


def ignores_case(checkout: Checkout) -> bool:
    """Says whether the file system takes App.tsx and app.tsx for one file, as git found when it made the clone."""
    return ask(checkout, "config", "--bool", "core.ignoreCase") == "true"
