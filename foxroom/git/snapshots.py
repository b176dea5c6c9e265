"""What a checkout holds that is not committed, and making a commit of that which the repository never sees."""

import os
import stat
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from foxroom.core import files
from foxroom.git.checkout import Checkout
from foxroom.git.program import git_bytes, git_paths

UNTRACKED = "??"
_SCRATCH_REF = b"refs/foxroom/scratch"


@contextmanager
def with_scratch_objects(checkout: Checkout) -> Iterator[Checkout]:
    """Yield the checkout such that new objects go to a temporary folder. That also works where git is read-only."""
    with TemporaryDirectory(prefix="foxroom-objects-") as folder:
        os.mkdir(f"{folder}/info")
        files.replace(f"{folder}/info/alternates", _quoted(f"{checkout.common_dir}/objects") + b"\n")
        yield checkout._replace(scratch=folder)


def uncommitted(checkout: Checkout, besides: str) -> dict[str, str]:
    """Return git's two letters for each changed or untracked file outside one folder. It takes no lock."""
    options = ("--porcelain", "--no-renames", "--untracked-files=all", "--ignore-submodules=all")
    found = {entry[3:]: entry[:2] for entry in git_paths(checkout, "status", *options)}
    return {path: how for path, how in found.items() if not (path.startswith(f"{besides}/") or path.endswith("/"))}


def snapshot(checkout: Checkout, head: str, paths: Collection[str]) -> str:
    """Make a child of `head` with these files as they are now. Give it a checkout with scratch objects."""
    modes = {path: _mode_of(f"{checkout.root}/{path}") for path in paths}
    plain = [path for path, mode in modes.items() if mode and stat.S_ISREG(mode)]
    hashing = ("-c", f"lfs.storage={checkout.scratch}/lfs", "hash-object", "-w", "--stdin-paths")
    blobs = git_bytes(checkout, *hashing, stdin=b"".join(_quoted(path) + b"\n" for path in plain)).split()
    script = [b"commit %s\nmark :1\ncommitter - <-> 0 +0000\ndata 0\nfrom %s\n" % (_SCRATCH_REF, head.encode())]
    script += [b"D %s\n" % _quoted(path) for path, mode in modes.items() if mode is None]
    script += [
        b"M %o %s %s\n" % (modes[path] or 0, blob, _quoted(path)) for path, blob in zip(plain, blobs, strict=True)
    ]
    for path in (path for path, mode in modes.items() if mode == stat.S_IFLNK):
        target = os.fsencode(os.readlink(f"{checkout.root}/{path}"))
        script.append(b"M 120000 inline %s\ndata %d\n%s\n" % (_quoted(path), len(target), target))
    script.append(b"\nget-mark :1\nreset %s\n\n" % _SCRATCH_REF)  # so that no ref is written
    return git_bytes(checkout, "fast-import", "--quiet", stdin=b"".join(script)).decode().strip()


def _mode_of(path: str) -> int | None:
    """Return the mode that git would give a file, or None if there is no file."""
    try:
        mode = os.lstat(path).st_mode
    except OSError:
        return None
    if stat.S_ISREG(mode):
        return stat.S_IFREG | (0o755 if mode & stat.S_IXUSR else 0o644)
    return stat.S_IFLNK if stat.S_ISLNK(mode) else None


def _quoted(path: str) -> bytes:
    return b'"%s"' % os.fsencode(path).replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")
