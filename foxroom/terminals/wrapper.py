"""Running a program on a terminal of our own, which passes everything through and can also be reached by a socket."""

import fcntl
import json
import os
import re
import select
import signal
import socket
import struct
import termios
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import Any

from foxroom.terminals.console import IN, Console, as_data, end_of_file, reads_lines
from foxroom.terminals.emulator import Emulator
from foxroom.terminals.leader import Program
from foxroom.terminals.terminal import as_application_key
from foxroom.terminals.wrapped import END, make_private

_TO_THE_GROUP = (signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP)  # as a terminal sends them
_TO_THE_PROGRAM = (signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM)
_ENDING = {signal.SIGHUP, signal.SIGINT, signal.SIGTERM, END}
_CHUNK, _LONGEST_REQUEST, _MOST_LEFT = 1 << 16, 1 << 20, 1 << 20
_STILL_TYPING = 0.5  # seconds; what the user has just typed may not be on the screen yet
_HOLD = 2.0  # seconds for which the user's keys wait between a paste and its Enter
_GRACE = 5.0  # seconds from asking the program to end to killing it
_POLL, _SOCKET_POLL = 0.1, 60.0
# What a terminal sends by itself: answers, changes of focus and the mouse.
_REPORT = re.compile(rb"\x1b\[(?:[IO]|[?>][0-9;]*(?:[cnu]|\$y)|[0-9;]+[Rnt]|<[0-9;]+[Mm])|\x1b[\]P].*?(?:\x07|\x1b\\)")


class Wrapper:
    def __init__(self, endpoint: str, *, headless: bool, keeps_screen: bool, awaits_messages: bool) -> None:
        """A `headless` one has no terminal to pass things to, and answers the program's questions itself.

        A program that `awaits_messages` is not told that its input has ended just because there never was any.
        """
        self._endpoint, self._console = endpoint, Console(headless=headless)
        self._reads_input = not (self._console.has_no_input and (headless or awaits_messages))
        self._to_program, self._to_user = bytearray(), bytearray()
        self._typed_at, self._held_until = -_STILL_TYPING, 0.0
        self._was_fed = self._is_hung_up = False
        self._end_input_at: float | None = None
        self._kill_at: float | None = None
        self._pasted_for: int | None = None  # the process group that had the terminal, until a paste is written
        self._pasted: str | None = None  # until any key follows it
        self._missed_enter = False
        lines, columns, *_ = self._console.size()
        answer = (lambda text: self._to_program.extend(text.encode())) if headless else None
        self.emulator = Emulator(columns, lines, keeps_all=keeps_screen, answer=answer)

    def run(self, command: Sequence[str], environment: Mapping[str, str], on_start: Callable[[int, str], None]) -> int:
        """Return the program's exit code, which is negative for a signal. `on_start` gets its id and terminal."""
        with ExitStack() as stack:
            signals = self._catch_signals(stack)
            self._listener = self._listen()
            stack.callback(self._stop_listening)
            self._master, self._slave = os.openpty()
            stack.callback(os.close, self._slave)  # kept, so that the terminal outlives a program that closes it
            with ExitStack() as open_terminal:
                open_terminal.callback(os.close, self._master)
                self._tty = os.ttyname(self._slave)
                self._console.prepare(self._slave)
                os.set_blocking(self._master, False)
                self._resize()
                ours = (self._master, self._listener.fileno())
                self._program = Program(command, environment, self._slave, self._console.streams, ours, self._unlink)
                stack.callback(self._program.close)
                stack.callback(self._console.restore)
                self._console.go_raw()
                on_start(self._program.pid, self._tty)
                code = self._serve(signals)
                self._unlink()
                self._drain(signals)
                return code

    def _serve(self, signals: int) -> int:
        was_in_background, check_socket_at = False, time.monotonic() + _SOCKET_POLL
        while True:
            now, in_background = time.monotonic(), self._console.in_background
            if was_in_background and not in_background:  # a shell's `fg` sends no signal to a job that runs
                self._console.go_raw()
                self._resize()
            was_in_background = in_background
            if now >= check_socket_at:
                self._mend_socket()
                check_socket_at = now + _SOCKET_POLL
            takes_input = self._reads_input and not in_background and now >= self._held_until
            sources = [self._program.reports, self._listener.fileno(), signals]
            if takes_input and len(self._to_program) < _CHUNK:
                sources.append(IN)
            if len(self._to_user) < _CHUNK:
                sources.append(self._master)
            sinks = [
                sink
                for sink, waiting in ((self._master, self._to_program), (self._console.output, self._to_user))
                if waiting
            ]
            poll_at = now + _POLL if in_background or self._end_input_at else None
            timers = (self._held_until, self._kill_at, poll_at, check_socket_at)
            wait = min(when for when in timers if when and when > now) - now
            readable, writable, _ = select.select(sources, sinks, [], wait)
            if signals in readable:
                self._on_signals(os.read(signals, _CHUNK))
            if self._master in readable:
                self._take_output()
            if self._console.output in writable:
                self._pass_output()
            if IN in readable:
                self._take_input()
            if self._listener.fileno() in readable:
                self._answer()
            self._pass_input()
            if self._program.reports in readable:
                if not os.WIFSTOPPED(status := self._program.next_status()):
                    return os.waitstatus_to_exitcode(status)
                self._suspend(os.WSTOPSIG(status), signals)
            if self._kill_at and time.monotonic() >= self._kill_at:
                self._signal_group(signal.SIGKILL)

    def _take_output(self) -> int:
        try:
            output = os.read(self._master, _CHUNK)
        except OSError:
            return 0
        self.emulator.take(output.replace(b"\n", b"\r\n") if self._console.piped else output)
        if not (self._console.headless or self._is_hung_up):
            self._to_user += output
        return len(output)

    def _pass_output(self) -> None:
        """Pass on output, but no more than a pipe takes without waiting, so that a slow reader holds up no signal or
        request.
        """
        try:
            del self._to_user[: os.write(self._console.output, self._to_user[: select.PIPE_BUF])]
        except BlockingIOError:
            return
        except BrokenPipeError:
            self._hang_up(signal.SIGPIPE)
        except OSError:
            self._hang_up()

    def _drain(self, signals: int) -> None:
        """Show what the program has written. What it left running may write for ever."""
        taken = 0
        while taken < _MOST_LEFT and (more := self._take_output()):
            taken += more
        while self._to_user:
            readable, writable, _ = select.select([signals], [self._console.output], [])
            if writable:
                self._pass_output()
            elif readable and _ENDING.intersection(os.read(signals, _CHUNK)):
                return

    def _take_input(self) -> None:
        try:
            typed = os.read(IN, _CHUNK)
        except BlockingIOError:
            return
        except OSError:
            typed = b""
        if _REPORT.sub(b"", typed):
            self._typed_at, self._pasted, self._was_fed = time.monotonic(), None, True
        self._to_program += as_data(typed, self._slave) if self._console.piped else typed
        if not typed and self._console.interactive:
            self._hang_up()
        elif not typed:
            self._reads_input, self._end_input_at = False, time.monotonic()

    def _pass_input(self) -> None:
        if self._pasted_for is not None and self._pasted_for != self._foreground():
            self._to_program.clear()  # the rest of a long paste must not go to the shell that has come back
            termios.tcflush(self._slave, termios.TCIFLUSH)
        if self._end_input_at and time.monotonic() >= self._end_input_at and not self._to_program:
            # A terminal tells one reader of an end of file, where a pipe tells each.
            self._end_input_at = time.monotonic() + _POLL
            if (self._was_fed or reads_lines(self._slave)) and not select.select([self._slave], [], [], 0)[0]:
                self._to_program += end_of_file(self._slave)
        if self._to_program:
            with suppress(BlockingIOError):
                del self._to_program[: os.write(self._master, self._to_program)]
        if not self._to_program:
            self._pasted_for = None

    def _foreground(self) -> int:
        try:
            return os.tcgetpgrp(self._master)
        except OSError:
            return 0

    def _answer(self) -> None:
        with suppress(OSError, ValueError, LookupError, TypeError), self._listener.accept()[0] as connection:
            connection.settimeout(1)
            with connection.makefile("rb") as stream:
                request = json.loads(stream.readline(_LONGEST_REQUEST))
            if time.time() < request["deadline"]:
                connection.sendall(json.dumps(self._do(request)).encode())
            elif request["do"] == "press":  # its sender has given up, and will start again
                self._missed_enter = True

    def _do(self, request: Mapping[str, Any]) -> Mapping[str, object]:
        if request["do"] in ("screen", "scrollback"):
            history = self.emulator.history() if request["do"] == "scrollback" else []
            return dict(zip(("text", "cursor", "title", "history"), (*self.emulator.dump(), history), strict=True))
        is_typing = time.monotonic() - self._typed_at < _STILL_TYPING
        if request["do"] == "paste" and not is_typing:
            self._paste(request["text"])
        elif request["do"] == "press":
            keys = as_application_key(request["text"]) if self.emulator.has_application_keys else request["text"]
            self._to_program += keys.encode()
            self._held_until, self._pasted = 0.0, None
        return {"pid": self._program.pid, "tty": self._tty, "is_typing": is_typing}

    def _paste(self, text: str) -> None:
        if not (self._missed_enter and text == self._pasted):  # else it is there already
            self._to_program += (f"\x1b[200~{text}\x1b[201~" if self.emulator.brackets_pastes else text).encode()
        self._pasted, self._pasted_for, self._missed_enter = text, self._foreground(), False
        self._held_until = time.monotonic() + _HOLD

    def _catch_signals(self, stack: ExitStack) -> int:
        """Catch signals, and return a descriptor from which their numbers can be read."""
        reading, writing = os.pipe()
        for end in (reading, writing):
            os.set_blocking(end, False)
            stack.callback(os.close, end)
        stack.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(writing, warn_on_full_buffer=False))
        for number in (*_TO_THE_GROUP, *_TO_THE_PROGRAM, signal.SIGHUP, signal.SIGWINCH, signal.SIGCONT, END):
            if signal.getsignal(number) != signal.SIG_IGN or self._console.headless:  # else as under nohup
                stack.callback(signal.signal, number, signal.signal(number, lambda *_: None))
        return reading

    def _on_signals(self, numbers: bytes) -> None:
        for number in numbers:
            if number == signal.SIGWINCH:
                self._resize()
            elif number == signal.SIGCONT:
                self._console.go_raw()
                self._resize()
                self._mend_socket()
            elif number in (signal.SIGHUP, END):
                self._hang_up(signal.SIGTERM if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else signal.SIGHUP)
            elif number in _TO_THE_GROUP:
                self._signal_group(number)
            elif number in _TO_THE_PROGRAM:
                with suppress(OSError):
                    os.kill(self._program.pid, number)

    def _suspend(self, cause: int, signals: int) -> None:
        """Suspend this process along with the program, so that a shell gets its terminal back.

        Where there is none, both go on.
        """
        if cause == signal.SIGSTOP and not self._console.interactive:  # whoever stopped it will start it
            return
        self._drain(signals)
        self._console.restore()
        handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        os.kill(0 if self._console.interactive else os.getpid(), signal.SIGTSTP)  # the shell waits for its whole job
        signal.signal(signal.SIGTSTP, handler)
        self._console.go_raw()
        self._resize()
        self._signal_group(signal.SIGCONT)

    def _hang_up(self, number: int = signal.SIGHUP) -> None:
        self._reads_input, self._is_hung_up = False, True
        self._to_user.clear()
        if self._kill_at is None:
            self._kill_at = time.monotonic() + _GRACE
            self._signal_group(number)
            self._signal_group(signal.SIGCONT)

    def _signal_group(self, number: int) -> None:
        with suppress(OSError):
            os.killpg(self._program.pid, number)

    def _resize(self) -> None:
        size = self._console.size()
        self.emulator.resize(size[1], size[0])
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("4H", *size))

    def _listen(self) -> socket.socket:
        with ExitStack() as stack:
            listener = stack.enter_context(socket.socket(socket.AF_UNIX))
            listener.bind(self._endpoint)
            os.chmod(self._endpoint, 0o600)
            listener.listen()
            listener.setblocking(False)
            stack.pop_all()
        return listener

    def _mend_socket(self) -> None:
        """Make the socket again if it has gone.

        Temporary folders are emptied at logout, or by age, while a multiplexer's programs live on.
        """
        if not os.path.lexists(self._endpoint):
            with suppress(OSError):
                make_private(os.path.dirname(self._endpoint))
                old, self._listener = self._listener, self._listen()
                old.close()
                self._missed_enter = True

    def _stop_listening(self) -> None:
        self._unlink()
        self._listener.close()

    def _unlink(self) -> None:
        with suppress(OSError):
            os.unlink(self._endpoint)
