"""Real processes under a cap on memory and CPU time. One that passes a cap dies, and its test fails."""

import sys

MB = 1 << 20
_CAPPED = """\
import os, resource, sys
for name, most in zip((resource.RLIMIT_AS, resource.RLIMIT_CPU), map(int, sys.argv[1:3])):
    resource.setrlimit(name, (most, most))
os.execvp(sys.argv[3], sys.argv[3:])
"""


def capped(checkout, *command, memory=200 * MB, seconds=10, **how):
    return checkout.run(sys.executable, "-c", _CAPPED, str(memory), str(seconds), *command, **how)


def sparse(file, size, start=b""):
    """It takes no room on disk, and reads as zeros."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("wb") as opened:
        opened.write(start)
        opened.truncate(size)
    return file
