"""Who git says the user is."""

import os

from foxroom.core import files
from foxroom.git.checkout import Checkout


class GitUser:
    def __init__(self, name: str | None, email: str | None, config_files: list[str]) -> None:
        self.name = name
        self.email = email
        self.config_files = config_files  # the answer holds until one of these changes


def git_user(checkout: Checkout) -> GitUser:
    from foxroom.git.program import git

    words = git(checkout, "config", "--list", "--show-origin", "-z").split("\0")
    settings = dict(setting.partition("\n")[::2] for setting in words[1::2])
    origins = {origin.removeprefix("file:") for origin in words[::2] if origin.startswith("file:")}
    return GitUser(
        settings.get("user.name") or os.environ.get("GIT_AUTHOR_NAME"),
        settings.get("user.email") or os.environ.get("GIT_AUTHOR_EMAIL") or os.environ.get("EMAIL"),
        sorted(os.path.join(checkout.root, origin) for origin in origins),
    )


def fingerprint(checkout: Checkout, config_files: list[str]) -> list[str]:
    """Change when `git_user` may have, and costs no git call."""
    home = os.path.expanduser("~")
    may_appear = [
        os.environ.get("GIT_CONFIG_GLOBAL") or f"{home}/.gitconfig",
        (os.environ.get("XDG_CONFIG_HOME") or f"{home}/.config") + "/git/config",
        f"{checkout.common_dir}/config",
        f"{checkout.git_dir}/config.worktree",
        f"{checkout.git_dir}/HEAD",  # includeIf can depend on the branch
    ]
    variables = sorted(name for name in os.environ if name.startswith(("GIT_CONFIG", "GIT_AUTHOR_", "EMAIL")))
    # The values are summed, not kept: GIT_CONFIG_VALUE_n can hold a credential.
    sums = [f"{name}:{int.from_bytes(os.fsencode(os.environ[name])) % 4_294_967_291}" for name in variables]
    return [*sums, *map(files.stamp, may_appear + config_files)]
