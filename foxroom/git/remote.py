"""One ref of the user's remote, reached with their own credentials and without disturbing their git."""

import os
import re
import shlex
import threading
from contextlib import suppress

from foxroom.core import files
from foxroom.core.errors import FoxroomError
from foxroom.git.checkout import Checkout
from foxroom.git.head import branch_of
from foxroom.git.program import git, object_named, run_git, unattended
from foxroom.git.refs import default_branch
from foxroom.git.settings import Settings

LOCAL_REF = "refs/foxroom/sync"
_ALIAS = "foxroom-sync-remote"
_CARRIED_OVER = ("url", "pushurl", "receivepack", "proxy", "proxyauthmethod", "vcs")
_RACE = r"fetch first|non-fast-forward|failed to (update|lock)|cannot lock ref|incorrect old value|already exists"
_NAME_TAKEN = "exists; cannot create"  # by a branch such as foxroom-sync/x
_DENIED = r"(?i)returned error: 403|permission to .* denied|not allowed to push|access denied|read[- ]only|not enabled"
_HOSTS_FAULT = r"(?i)unpacker error|unable to migrate|server error|\(failure\)|timed? ?out"  # no rule, so it may pass
_OTHER_REF = (
    "Exempt that ref from the host's rules, or set sync_ref in .foxroom/config.yaml to one that you may push to "
    "(for signed commits: git config commit.gpgsign true)."
)
_PAST_THE_HOOK = "Redact what it found, or let it pass that ref. To sync without it: git config foxroom.prePush false."


class Unreachable(FoxroomError):
    def __init__(self, remote: str, said: str, probe: str) -> None:
        super().__init__(
            "unreachable", f"Could not reach {remote}: {_gist(said)}", f"Try again once this works: {probe} {remote}"
        )


class Overtaken(FoxroomError):
    """A push has failed because, as far as git can tell, somebody else pushed first."""

    def __init__(self, remote: str, ref: str, said: str) -> None:
        super().__init__(
            "remote_busy",
            f"{remote} keeps turning down pushes to {ref}: {_gist(said)}",
            f"Check that `git remote -v` fetches from where it pushes to, and that {remote} has no stale lock on that "
            "ref. Then run: foxroom sync",
        )


class Rejected(FoxroomError):
    """A rule of the host has rejected a push, so trying again is of no use."""

    def __init__(self, who: str, ref: str, said: str, fix: str = _OTHER_REF) -> None:
        super().__init__(
            "push_rejected",
            f"{who} refuses pushes to {ref}: {_gist(said).rstrip('.')}.",
            f"{fix} Then run: foxroom sync",
        )


class RemoteRef:
    """One ref of the remote.

    With `stopping`, nobody can answer a prompt, and setting it ends the git command under way.
    """

    def __init__(self, checkout: Checkout, ref: str, stopping: threading.Event | None = None) -> None:
        self._checkout, self.ref, self.stopping = checkout, ref, stopping
        self.settings = Settings(checkout)
        if (name := self.settings.remote) is None:
            raise FoxroomError(
                "no_remote",
                "This clone has no remote to sync with.",
                "Add one (git remote add origin URL), or choose one: git config foxroom.remote NAME",
            )
        if elsewhere := self._other_push_remote(name):
            raise FoxroomError(
                "which_remote",
                f"Your pushes go to {elsewhere} and not to {name}, so nothing was synced.",
                f"Say which of them is to have the rooms, such as: git config foxroom.remote {elsewhere}",
            )
        self.name = name
        self._partial = self.settings.is_on(f"remote.{name}.promisor")

    def fetch(self) -> str | None:
        """Fetch, and return the ref's commit, or None if the remote has no such ref."""
        # A plain fetch rewrites FETCH_HEAD and the tracking branches, and makes a `git pull` beside it fail.
        quietly = [
            "--no-write-fetch-head",
            "--refmap=",
            "--no-tags",
            "--no-prune",
            "--no-recurse-submodules",
            "--no-auto-gc",
        ]
        if self._partial:
            quietly.append("--no-filter")
        source = next(iter(self.settings.values.get(f"remote.{self.name}.pushurl", ())), self.name)  # where pushes go
        failed, said = self._run(
            "fetch", "--quiet", "--no-write-commit-graph", *quietly, "--", source, f"+{self.ref}:{LOCAL_REF}"
        )
        if not failed:
            return local_tip(self._checkout)
        if "couldn't find remote ref" not in said:
            raise Unreachable(self.name, said, "git fetch")
        git(self._checkout, "update-ref", "-d", LOCAL_REF)
        return None

    def fetch_files(self, old: str | None, new: str) -> None:
        """Fetch the files of some commits.

        A partial clone may have the commits without their files, and would ask for those one by one.
        """
        if self._partial:
            start = old or git(self._checkout, "hash-object", "-t", "tree", "--stdin")
            self._run("diff-tree", "-r", "--shortstat", start, new)  # a diff asks for all that it lacks at once

    def push(self, commit: str, parent: str | None) -> None:
        """Push a commit. `Unreachable` leaves it unknown whether the push landed."""
        hooked = self.settings.is_on("foxroom.prepush", unless_set=True)
        by_git = hooked and self.settings.has_hook("pre-push")  # only git runs those that its config defines
        if hooked and not by_git:
            self._ask_the_hook(commit, parent)
        options = (
            "--porcelain",
            "--verify" if by_git else "--no-verify",
            "--no-follow-tags",
            "--recurse-submodules=no",
        )
        failed, said = self._run("push", *options, _ALIAS, f"{commit}:{self.ref}", extra=self._alias())
        if not failed:
            return
        verdict = next((line for line in said.split("\n") if line.startswith("!\t")), "").rpartition("\t")[2]
        if re.search(_RACE, verdict) and _NAME_TAKEN not in said:
            raise Overtaken(self.name, self.ref, said)
        if not re.search(_HOSTS_FAULT, verdict) and ("rejected]" in verdict or re.search(_DENIED, said)):
            raise Rejected(self.name, self.ref, said)
        if by_git and not verdict and "failed to push some refs" in said and "fatal:" not in said:
            raise Rejected("Your pre-push hook", self.ref, said, _PAST_THE_HOOK)
        raise Unreachable(self.name, said, "git push --dry-run")

    def _ask_the_hook(self, commit: str, parent: str | None) -> None:
        """Run the pre-push hook as git would. Git itself would tell it our alias, and not the remote's name."""
        hook = os.path.join(self._checkout.root, git(self._checkout, "rev-parse", "--git-path", "hooks/pre-push"))
        if os.path.isfile(hook) and os.access(hook, os.X_OK):
            url = git(self._checkout, "remote", "get-url", "--push", "--", self.name)
            update = f"{commit} {commit} {self.ref} {parent or '0' * len(commit)}\n"
            command = ("-c", f"alias.foxroom-pre-push=!{shlex.quote(hook)}", "foxroom-pre-push", self.name, url)
            failed, said = self._run(*command, stdin=update.encode())
            if failed:
                raise Rejected("Your pre-push hook", self.ref, said or "it gave no reason", _PAST_THE_HOOK)

    def _other_push_remote(self, name: str) -> str | None:
        """Return another remote that `git push` goes to, from the default branch or a checked-out one."""
        if self.settings.get("foxroom.remote"):
            return None
        defaults = (ref for ref in default_branch(self._checkout) if ref.startswith("refs/heads/"))
        branches = [
            *(branch_of(one) or "" for one in (self._checkout, *self._checkout.siblings())),
            *(ref.removeprefix("refs/heads/") for ref in defaults),
        ]
        return next((one for one in map(self.settings.push_remote, branches) if one not in (None, ".", name)), None)

    def _alias(self) -> dict[str, str]:
        """Name the remote anew, so that it tracks into our own ref: moving a tracking branch trips the user's fetch."""
        pairs = [
            (key, value) for key in _CARRIED_OVER for value in self.settings.values.get(f"remote.{self.name}.{key}", ())
        ]
        pairs.append(("fetch", f"{self.ref}:{LOCAL_REF}"))
        first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        variables = {"GIT_CONFIG_COUNT": str(first + len(pairs))}
        for number, (key, value) in enumerate(pairs, first):
            variables |= {f"GIT_CONFIG_KEY_{number}": f"remote.{_ALIAS}.{key}", f"GIT_CONFIG_VALUE_{number}": value}
        return variables

    def _run(self, *args: str, extra: dict[str, str] | None = None, stdin: bytes = b"") -> tuple[int, str]:
        with unattended(self.stopping):
            code, out, error = run_git(self._checkout, args, stdin=stdin, env={"LC_ALL": "C", **(extra or {})})
        return code, (error + out).decode(errors="replace")


def clear_stale_locks(checkout: Checkout) -> None:
    """Remove the locks that a killed git has left on our own refs.

    Only a sync moves those, so call it under the sync's lock.
    """
    folder = os.path.dirname(f"{checkout.common_dir}/{LOCAL_REF}")
    with suppress(OSError):
        for name in os.listdir(folder):
            if name.endswith(".lock"):
                files.remove(f"{folder}/{name}")


def local_tip(checkout: Checkout) -> str | None:
    if os.path.isfile(loose := f"{checkout.common_dir}/{LOCAL_REF}") and (tip := files.read(loose)):  # saves a process
        return tip.decode().strip()
    return object_named(checkout, LOCAL_REF)


def _gist(said: str) -> str:
    lines = (
        line.rpartition("\t")[2].strip() for line in said.split("\n") if not line.startswith(("To ", "Done", "hint:"))
    )
    return re.sub(r"://[^/@ ]+@", "://", " ".join(filter(None, lines)))[:500] or "it did not answer"
