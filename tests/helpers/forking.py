"""Running the `foxroom` program without paying for Python's start and the imports each time.

Each command is still a process of its own, with its own folder, environment and standard streams. It is forked from a
server that has loaded the package. A test of start-up, or of the process itself, runs the installed program instead.
"""

import multiprocessing
import multiprocessing.forkserver
import os
import pkgutil
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import foxroom
from foxroom.__main__ import main

PROGRAM = str(Path(sys.executable).with_name("foxroom"))
_SERVER = multiprocessing.get_context("forkserver")
_NOT_FOR_COMMANDS = ("foxroom.mcp", "foxroom.web", "foxroom.demo")


_is_serving = threading.Event()  # only for tests: a benchmark must time the real program


def start_server():
    modules = [found.name for found in pkgutil.walk_packages(foxroom.__path__, "foxroom.")]
    _SERVER.set_forkserver_preload([name for name in modules if not name.startswith(_NOT_FOR_COMMANDS)])
    multiprocessing.forkserver.ensure_running()
    _is_serving.set()


def can_fork(program, environment):
    """A variable that Python reads as it starts, or another `foxroom` on the PATH, needs a real start."""
    is_ours = program == "foxroom" and shutil.which(program, path=environment.get("PATH", "")) == PROGRAM
    starts_as_usual = environment.get("LANG") == "C.UTF-8" and not any(
        name.startswith(("PYTHON", "LC_", "LD_", "TMPDIR")) for name in environment
    )
    return _is_serving.is_set() and is_ours and starts_as_usual


def run(command, *, cwd, env, input, timeout):
    """Do what `subprocess.run` does with `capture_output`."""
    with tempfile.TemporaryDirectory(prefix="foxroom-streams-") as folder:
        streams = [Path(folder, name) for name in ("in", "out", "err")]
        for stream, content in zip(streams, (input or b"", b"", b""), strict=True):
            stream.write_bytes(content)
        process = _SERVER.Process(target=_become, args=(command[1:], cwd, env, streams))
        process.start()
        process.join(timeout)
        if process.exitcode is None:
            process.kill()
            raise subprocess.TimeoutExpired(command, timeout)
        return subprocess.CompletedProcess(command, process.exitcode, *(one.read_bytes() for one in streams[1:]))


def _become(arguments, cwd, env, streams):
    for descriptor, stream in enumerate(streams):
        os.dup2(os.open(stream, os.O_WRONLY | os.O_APPEND if descriptor else os.O_RDONLY), descriptor)
    sys.stdin = open(0, closefd=False)  # noqa: SIM115 it stays open
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    sys.argv = [PROGRAM, *(os.fsdecode(word) for word in arguments)]
    main()
