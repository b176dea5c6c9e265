"""Starting a program on a terminal, under a small process that leads its session.

The kernel ignores Ctrl-Z for a program that leads a session itself, and one that suspends itself would wait for ever.
"""

import fcntl
import os
import signal
import subprocess
import termios
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress


class Program:
    def __init__(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        terminal: int,
        streams: Sequence[int],
        not_its_own: Sequence[int],
        on_orphaned: Callable[[], None],
    ) -> None:
        """It has the `terminal` for these `streams`, and ours for the rest. `on_orphaned` runs if we are killed."""
        self.reports, writing = os.pipe()
        self._leader = os.fork()
        if self._leader == 0:
            try:
                for descriptor in (self.reports, *not_its_own):
                    os.close(descriptor)
                _lead(command, environment, terminal, streams, writing, on_orphaned)
            finally:
                os._exit(0)
        os.close(writing)
        self.pid = self._report() or 0
        if self.pid <= 0:
            self.close()
            raise OSError(-self.pid, os.strerror(-self.pid), command[0])

    def next_status(self) -> int:
        """Return the program's next status as waitpid gives it, once `reports` can be read."""
        status = self._report()
        return signal.SIGHUP if status is None else status  # which the program got when its leader was killed

    def close(self) -> None:
        os.close(self.reports)
        with suppress(OSError):
            os.kill(self._leader, signal.SIGKILL)
            os.waitpid(self._leader, 0)

    def _report(self) -> int | None:
        return int.from_bytes(report, signed=True) if (report := os.read(self.reports, 4)) else None


def _lead(
    command: Sequence[str],
    environment: Mapping[str, str],
    terminal: int,
    streams: Sequence[int],
    reports: int,
    on_orphaned: Callable[[], None],
) -> None:
    """Report the program's id, or a negated errno, and then each time it stops or ends."""

    def report(number: int) -> None:
        os.write(reports, number.to_bytes(4, signed=True))

    def take_the_terminal() -> None:
        before = signal.signal(signal.SIGTTOU, signal.SIG_IGN)
        os.tcsetpgrp(terminal, os.getpid())
        signal.signal(signal.SIGTTOU, before)

    def orphaned(*_: object) -> None:
        on_orphaned()
        os._exit(0)  # the kernel then hangs up on the program

    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    try:
        os.setsid()
        fcntl.ioctl(terminal, termios.TIOCSCTTY, 0)
        for stream in streams:
            os.dup2(terminal, stream)
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            signal.signal(signal.SIGHUP, orphaned)
        child = subprocess.Popen(
            command,
            env=environment,
            close_fds=False,  # those that our caller passed on; Python's own close by themselves
            process_group=0,
            preexec_fn=take_the_terminal,  # noqa: PLW1509 (a fork has one thread)
        )
    except OSError as error:
        return report(-(error.errno or 0))
    signal.signal(signal.SIGHUP, orphaned)
    report(child.pid)
    while os.WIFSTOPPED(status := os.waitpid(child.pid, os.WUNTRACED)[1]):
        report(status)
    return report(status)
