"""Attributes that make git store or show a file as something other than its text, as Git LFS does."""

import os
from collections.abc import Sequence

from foxroom.git.checkout import Checkout
from foxroom.git.program import git, git_paths, run_git
from foxroom.git.staging import changed_paths

_CONVERSIONS = ("filter", "ident", "working-tree-encoding", "lockable")


def conversions_of(checkout: Checkout, paths: Sequence[str]) -> list[str]:
    """Return the attributes that keep any of these paths from being plain text. The files need not exist."""
    answer = git_paths(checkout, "check-attr", *_CONVERSIONS, "diff", "--", *paths)
    found = []
    for name, value in zip(answer[1::3], answer[2::3], strict=True):
        if name == "diff" and value == "unset":
            found.append("-diff")
        elif name != "diff" and value not in ("unspecified", "unset"):
            found.append(name if value == "set" else f"{name}={value}")
    return list(dict.fromkeys(found))


def stored_converted(checkout: Checkout, folder: str) -> list[str]:
    """Return the files that git stored under an earlier rule, and takes for unchanged until they are touched."""
    changed, blobs = changed_paths(checkout, folder), {}
    for entry in git_paths(checkout, "ls-files", "--stage", "--", folder):
        about, _, path = entry.partition("\t")
        mode, blob, _ = about.split()
        if mode == "100644" and path.isprintable() and path not in changed:
            blobs[path] = blob
    paths = [path for path in blobs if os.path.isfile(os.path.join(checkout.root, path))]
    as_stored_today = git(checkout, "hash-object", "--stdin-paths", lines=paths).split()
    return [path for path, blob in zip(paths, as_stored_today, strict=True) if blob != blobs[path]]


def checked_out_as(checkout: Checkout, path: str, other_path: str) -> bytes | None:
    """Return a tracked file as the filters of `other_path` would check it out, or None if they cannot."""
    failed, output, _ = run_git(checkout, ["cat-file", "--filters", f"--path={other_path}", f":0:{path}"])
    return None if failed else output
