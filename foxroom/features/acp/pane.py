"""The pane of a hosted agent: it shows the conversation, and takes its user's own prompts."""

import asyncio
import os
import sys
from collections.abc import Callable

from foxroom.core.text import indented, visible


class Pane:
    def __init__(self) -> None:
        self._is_mid_line, self._typed = False, b""

    def stream(self, text: str) -> None:
        """Show a piece of the agent's answer."""
        self._write(visible(text))

    def say(self, label: str, text: str) -> None:
        self._write(("\n" if self._is_mid_line else "") + f"[{label}] {indented(text.rstrip())}\n")

    def listen(self, on_text: Callable[[str], None]) -> None:
        """Pass on what its user enters. Lines that are pasted come as one text."""
        loop = asyncio.get_running_loop()

        def flush() -> None:
            text, self._typed = self._typed.decode(errors="replace").strip(), b""
            if text:
                on_text(text)

        def read() -> None:
            try:
                data = os.read(sys.stdin.fileno(), 1 << 16)
            except OSError:  # the terminal has gone
                data = b""
                loop.remove_reader(sys.stdin)
            if data and not self._typed:
                loop.call_later(0.05, flush)
            self._typed += data

        if sys.stdin.isatty():
            loop.add_reader(sys.stdin, read)

    def _write(self, text: str) -> None:
        if text:
            self._is_mid_line = not text.endswith("\n")
            sys.stdout.write(text)
            sys.stdout.flush()
