"""Making a commit without a working tree, an index or a branch."""

import os
from collections.abc import Mapping, Sequence

from foxroom.git.checkout import Checkout
from foxroom.git.program import git_bytes
from foxroom.git.settings import Settings

_SCRATCH_REF = b"refs/foxroom/scratch"
_NOBODY = {"NAME": "Foxroom", "EMAIL": "foxroom@localhost"}


def commit_files(
    checkout: Checkout, settings: Settings, parent: str | None, files: Mapping[str, bytes], message: str
) -> str:
    """Make a child of `parent` that adds these files, signed if the user signs their commits."""
    # fast-import rewrites only the trees on the way to the new files, in one process. It cannot sign, so its own
    # commit is dropped.
    script = [b"commit %s\nmark :1\ncommitter - <-> 0 +0000\ndata 0\n" % _SCRATCH_REF]
    script += [b"from %s\n" % parent.encode()] if parent else []
    script += [b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(data), data) for path, data in files.items()]
    script += [b'\nls :1 ""\nreset %s\n\n' % _SCRATCH_REF]
    tree = git_bytes(checkout, "fast-import", "--quiet", stdin=b"".join(script)).split()[2].decode()
    return commit_tree(checkout, settings, tree, [parent] if parent else [], message)


def commit_tree(checkout: Checkout, settings: Settings, tree: str, parents: Sequence[str], message: str) -> str:
    """Make a commit with git's own identity, signed if the user signs their commits."""
    stand_in = {
        f"GIT_{role}_{part}": value
        for role in ("AUTHOR", "COMMITTER")
        for part, value in _NOBODY.items()
        if not settings.get(f"user.{part.lower()}") and f"GIT_{role}_{part}" not in os.environ
    }
    options = [word for parent in parents for word in ("-p", parent)]
    if settings.is_on("commit.gpgsign"):
        options.append("-S")
    return git_bytes(checkout, "commit-tree", *options, "-m", message, tree, env=stand_in).decode().strip()
