"""The wrapper's idea of a screen, against what tmux makes of the same output."""

import pytest
from sandboxes import wait_for

from foxroom.core.screen import from_ansi
from foxroom.terminals.emulator import Emulator
from foxroom.terminals.tmux import Tmux

COLUMNS, LINES = 40, 10
_LINES = "".join(f"line {number}\r\n" for number in range(14))
OUTPUTS = {
    "a box drawn again": "╭──╮\r\n│ old │\r\n╰──╯\x1b[2K\x1b[1A\x1b[2K\x1b[1A\x1b[2K\x1b[G"
    "╭──╮\r\n│ > new │\r\n╰──╯\x1b[A\x1b[5G",
    "placeholders": "› \x1b[2mAsk\x1b[22m a\r\n> \x1b[7mT\x1b[27m\x1b[38;5;248mype\x1b[39m b\r\n"
    "\x1b[38:2::136:136:136mgrey\x1b[0;4:3;58:5:2m curly\x1b[58;5;2m under\x1b[0;90m dark\x1b[m",
    "modern sequences": "\x1b[?2026h\x1b[>1u\x1b[>4;2m\x1b[?u\x1b[2 q"
    "\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\ "
    "\x1b]133;A\x07\x1b]22;text\x07\x1b[22;0t\x1b(B\x1b=text\x1b[<u\x1b[?2026l",
    "wide and joined characters": "⚠\ufe0f careful\r\n日本語 e\u0301 ok\r\n日本語\x1b[3Gx\r\n" + "x" * 39 + "日",
    "history above an input": _LINES + "› input\x1b7\x1b[1;6r\x1b[6;1H\r\nnew\r\nnewer\x1b[r\x1b8\x1b[2A!\x1b8",
    "moves outside a region": _LINES + "\x1b[4;6r\x1b[9;1H\x1b[Bbelow"
    "\x1b[2;1H\x1b[Aabove\x1b[4;1H\x1bM\x1b[2S\x1b[T\x1b[r",
    "an editor comes and goes": "$ vim\r\n\x1b[?1049h\x1b[2J\x1b[Hediting\x1b[5;5H\x1b[?1049l$ ",
    "lines and cells edited": "one\r\ntwo\r\nthree\x1b[2;1H\x1b[2M\x1b[H\x1b[Labcdef\x1b[3G\x1b[2P\x1b[@"
    "\x1b[s\x1b[5;1H=\x1b[9b\x1b[u\tz",
    "scrollback cleared": _LINES + "\x1b[3J" + "w" * 45,
}


def described(screen):
    return screen.text, "\n".join(map(str.rstrip, screen.solid)).rstrip(), screen.cursor, screen.title.strip()


@pytest.mark.parametrize("name", OUTPUTS)
def test_it_agrees_with_tmux(sandbox, name):
    output = f"{OUTPUTS[name]}\x1b]0;✳ done\x07".encode()
    (sandbox.root / "output").write_bytes(output)
    show = "stty raw -echo; cat output; exec sleep 600"
    sandbox.tmux("new-session", "-d", "-x", str(COLUMNS), "-y", str(LINES), "-c", sandbox.root, "sh", "-c", show)
    pane = (tmux := Tmux()).panes()[0]
    wait_for(lambda: "done" in tmux.screen(pane).title, "the output")
    for size in (len(output), 1):
        emulator = Emulator(COLUMNS, LINES, keeps_all=True, answer=None)
        for start in range(0, len(output), size):
            emulator.take(output[start : start + size])
            emulator.history()
        assert described(from_ansi(*emulator.dump())) == described(tmux.screen(pane))


def test_a_smaller_screen_keeps_what_is_above_the_cursor():
    emulator = Emulator(COLUMNS, LINES, keeps_all=True, answer=None)
    emulator.take(b"one\r\ntwo\r\nthree")
    emulator.resize(20, 2)
    text, cursor, _ = emulator.dump()
    assert (emulator.history(), from_ansi(text).text, cursor) == (["one"], "two\nthree", (5, 1))


def test_modes_are_followed_through_a_flood_and_questions_are_answered():
    answers = []
    emulator = Emulator(COLUMNS, LINES, keeps_all=False, answer=answers.append)
    for output in (b"\x1b[?1004;20", b"04h", *[b"flood\r\n" * 500] * 40, b"ab\x1b[6", b"n", b"c"):
        emulator.take(output)
    assert emulator.brackets_pastes
    assert from_ansi(emulator.dump()[0]).text.endswith("flood\nabc")
    assert answers == [f"\x1b[{LINES};3R"]
