"""Running a command as an agent's sandbox does: with the git folder read-only."""

import json
import os

_REMOUNT = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && exec "$@"'


def with_git_read_only(checkout, *command, **how):
    git_folder = checkout.state_folder.parent
    if os.geteuid() == 0:  # whom permissions do not stop
        return checkout.run("unshare", "-rm", "sh", "-c", _REMOUNT, git_folder, *command, **how)
    checkout.run("chmod", "-R", "a-w", git_folder)
    try:
        return checkout.run(*command, **how)
    finally:
        checkout.run("chmod", "-R", "u+w", git_folder)


def held_to_permissions(checkout, *command, **how):
    """Root is not, unless it is in a user namespace that knows nothing of it."""
    return checkout.run(*(["unshare", "--user"] if os.geteuid() == 0 else []), *command, **how)


def fox_in_a_sandbox(checkout, *arguments):
    """Returns the command's JSON and its warnings."""
    done = with_git_read_only(checkout, "foxroom", *arguments, "--json")
    return json.loads(done.stdout), done.stderr
