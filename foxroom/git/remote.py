"""One ref of the user's remote, reached with their own credentials and without disturbing their git."""

import os
import re
import threading
from contextlib import suppress

from foxroom.core import files
from foxroom.core.errors import FoxroomError
from foxroom.git.checkout import Checkout
from foxroom.git.program import ask, git, run_git, unattended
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


class Unreachable(FoxroomError):
    def __init__(self, remote: str, said: str, probe: str) -> None:
        super().__init__(
            "unreachable", f"Could not reach {remote}: {_gist(said)}", f"Try again once this works: {probe} {remote}"
        )


class Overtaken(FoxroomError):
    """As far as git can tell, somebody else pushed first."""

    def __init__(self, remote: str, ref: str, said: str) -> None:
        super().__init__(
            "remote_busy",
            f"{remote} keeps turning down pushes to {ref}: {_gist(said)}",
            f"Check that `git remote -v` fetches from where it pushes to, and that {remote} has no stale lock on that "
            "ref. Then run: foxroom sync",
        )


class Rejected(FoxroomError):
    """By a rule, so trying again is of no use."""

    def __init__(self, who: str, ref: str, said: str, fix: str = _OTHER_REF) -> None:
        super().__init__(
            "push_rejected", f"{who} refuses pushes to {ref}: {_gist(said)}", f"{fix} Then run: foxroom sync"
        )


class RemoteRef:
    """With `stopping`, nobody can answer a prompt, and setting it ends the git command under way."""

    def __init__(self, checkout: Checkout, ref: str, stopping: threading.Event | None = None) -> None:
        self._checkout, self.ref, self.stopping = checkout, ref, stopping
        self.settings = Settings(checkout)
        if (name := self.settings.remote) is None:
            raise FoxroomError(
                "no_remote",
                "This clone has no remote to sync with.",
                "Add one (git remote add origin URL), or choose one: git config foxroom.remote NAME",
            )
        self.name = name
        self._partial = self.settings.is_on(f"remote.{name}.promisor")

    def fetch(self) -> str | None:
        """The ref's commit, or None if the remote has no such ref."""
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
        failed, said = self._run(
            "fetch", "--quiet", "--no-write-commit-graph", *quietly, "--", self.name, f"+{self.ref}:{LOCAL_REF}"
        )
        if not failed:
            return local_tip(self._checkout)
        if "couldn't find remote ref" not in said:
            raise Unreachable(self.name, said, "git fetch")
        git(self._checkout, "update-ref", "-d", LOCAL_REF)
        return None

    def fetch_files(self, old: str | None, new: str) -> None:
        """A partial clone may have the commits without their files, and would ask for those one by one."""
        if self._partial:
            start = old or git(self._checkout, "hash-object", "-t", "tree", "--stdin")
            self._run("diff-tree", "-r", "--shortstat", start, new)  # a diff asks for all that it lacks at once

    def push(self, commit: str) -> None:
        """`Unreachable` leaves it unknown whether the push landed."""
        hooked = self.settings.is_on("foxroom.prepush")
        options = (
            "--porcelain",
            "--verify" if hooked else "--no-verify",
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
        if hooked and not verdict and "failed to push some refs" in said and "fatal:" not in said:
            fix = "Let it pass that ref, or leave it out: git config foxroom.prePush false."
            raise Rejected("Your pre-push hook", self.ref, said, fix)
        raise Unreachable(self.name, said, "git push --dry-run")

    def _alias(self) -> dict[str, str]:
        """The remote under a name that tracks into our own ref: moving a tracking branch trips the user's fetch."""
        pairs = [
            (key, value) for key in _CARRIED_OVER for value in self.settings.values.get(f"remote.{self.name}.{key}", ())
        ]
        pairs.append(("fetch", f"{self.ref}:{LOCAL_REF}"))
        first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        variables = {"GIT_CONFIG_COUNT": str(first + len(pairs))}
        for number, (key, value) in enumerate(pairs, first):
            variables |= {f"GIT_CONFIG_KEY_{number}": f"remote.{_ALIAS}.{key}", f"GIT_CONFIG_VALUE_{number}": value}
        return variables

    def _run(self, *args: str, extra: dict[str, str] | None = None) -> tuple[int, str]:
        with unattended(self.stopping):
            code, out, error = run_git(self._checkout, args, env={"LC_ALL": "C", **(extra or {})})
        return code, (error + out).decode(errors="replace")


def clear_stale_locks(checkout: Checkout) -> None:
    """A git that was killed leaves them on our own refs. Only a sync moves those, so call it under the sync's lock."""
    folder = os.path.dirname(f"{checkout.common_dir}/{LOCAL_REF}")
    with suppress(OSError):
        for name in os.listdir(folder):
            if name.endswith(".lock"):
                files.remove(f"{folder}/{name}")


def local_tip(checkout: Checkout) -> str | None:
    if os.path.isfile(loose := f"{checkout.common_dir}/{LOCAL_REF}") and (tip := files.read(loose)):  # saves a process
        return tip.decode().strip()
    return ask(checkout, "rev-parse", "--verify", "--quiet", LOCAL_REF)


def _gist(said: str) -> str:
    lines = (
        line.rpartition("\t")[2].strip() for line in said.split("\n") if not line.startswith(("To ", "Done", "hint:"))
    )
    return re.sub(r"://[^/@ ]+@", "://", " ".join(filter(None, lines)))[:500] or "it did not answer"
