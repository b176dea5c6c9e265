"""tests/helpers/screens has what tmux captured of each agent CLI, at the versions in docs/internals/reliability.md."""

import json
import re

import pytest
from sandboxes import SOURCE

from foxroom.agent_clis.adapter import adapter_for
from foxroom.agent_clis.looking import BUSY, DIALOG, DRAFT, READY, UNKNOWN, Look, look
from foxroom.core.screen import from_ansi

CLIS = ("claude", "codex", "gemini")
CAPTURES = {cli: json.loads((SOURCE / f"tests/helpers/screens/{cli}.json").read_bytes()) for cli in CLIS}
EVERY_SCREEN = [(cli, name) for cli in CLIS for name in CAPTURES[cli]]
STATES = {
    **dict.fromkeys(("fresh", "idle", "refused"), READY),
    **dict.fromkeys(("approval", "model picker", "trust", "hook review"), DIALOG),
    **dict.fromkeys(("shell mode", "starting"), UNKNOWN),
    **dict.fromkeys(("long paste", "wrapped paste"), DRAFT),
    "busy": BUSY,
}
DRAFTS = {
    "draft": "half a thought",
    "cursor at the start of a draft": "half a thought",
    "draft of three lines": "half a thought\nsecond line\nthird",
    "draft below empty lines": "below",
    "one letter under the cursor": "x",
    "command menu": "/",
}


def seen(cli, name, edit=str, **instead):
    capture = CAPTURES[cli][name]
    about = {"cursor": tuple(capture["cursor"]), "title": capture["title"], **instead}
    return look(adapter_for(cli), from_ansi(edit("\n".join(capture["lines"])), **about))


def without_colours(text):
    return re.sub(r"\x1b\[[0-9;]*m", "", text)


@pytest.mark.parametrize("how", [{}, {"title": ""}, {"edit": without_colours}], ids=["as is", "no title", "no colours"])
@pytest.mark.parametrize(("cli", "name"), EVERY_SCREEN)
def test_a_real_screen(cli, name, how):
    if name in DRAFTS:
        assert seen(cli, name, **how) == Look(DRAFT, DRAFTS[name])
    else:
        assert seen(cli, name, **how).state == STATES[name]


@pytest.mark.parametrize(("cli", "name"), EVERY_SCREEN)
def test_a_dump_with_neither_cursor_nor_title_is_ready_only_if_the_agent_is(cli, name):
    assert (seen(cli, name, cursor=None, title="").state == READY) == (STATES.get(name) == READY)


@pytest.mark.parametrize("cli", CLIS)
def test_a_wrapped_paste_is_read_whole(cli):
    assert seen(cli, "wrapped paste").draft.split() == ["foxroom)", *["word", "x"] * 60]


@pytest.mark.parametrize("cli", CLIS)
@pytest.mark.parametrize(
    "words", ["Wait… (esc to interrupt)", "(esc to cancel, 3s)", "Go on? (y/n)", "bob has hit a usage limit"]
)
def test_what_was_said_is_no_sign_of_a_state(cli, words):
    assert seen(cli, "idle", lambda text: text.replace("mock reply 1", words)) == Look(READY)


def test_claude_is_busy_while_a_status_line_hides_its_hint():
    assert seen("claude", "busy", lambda text: re.sub("esc.*to interrupt", "", text)).state == BUSY


def test_an_input_whose_prompt_has_scrolled_away():
    screen = from_ansi("❯ earlier\n● a reply\n─── ↑ 3 more ───\n  the last\n  lines\n────────\n  a hint", (7, 4))
    assert look(adapter_for("claude"), screen) == Look(DRAFT, "the last\nlines")


def test_a_grey_note_of_a_paste_is_no_placeholder():
    screen = from_ansi("❯ \x1b[2m[Pasted text #1]\x1b[0m\n────", (2, 0))
    assert look(adapter_for("claude"), screen).state == DRAFT


@pytest.mark.parametrize("cli", [*CLIS, "droid"])
@pytest.mark.parametrize("text", ["", "$ ", "Password: ", ">>> "])
def test_what_is_not_recognised_is_not_ready(cli, text):
    assert look(adapter_for(cli), from_ansi(text, (len(text), 0))).state != READY


@pytest.mark.parametrize(
    ("text", "solid"),
    [
        ("a\x1b[2mb\x1b[22mc", ["a c"]),
        ("a\x1b[90mb\x1b[39mc", ["a c"]),
        ("a\x1b[38;5;248mb\x1b[38;5;231mc", ["a c"]),
        ("a\x1b[38;2;150;150;150mb\x1b[38:2::255:0:0mc", ["a c"]),
        ("\x1b[48;5;2ma\x1b[48;2;2;2;2mb", ["ab"]),  # these 2s are not dim
        ("\x1b[2ma\nb\x1b[mc", [" ", " c"]),
        ("\x1b[7mT\x1b[0;2mry this", [" " * 8]),  # a cursor drawn over a placeholder
        ("\x1b[7mx\x1b[0;2m  ", ["x  "]),
        ("\x1b]8;;https://example.com\x1b\\a\x1b]8;;\x07\xa0b\x1b[K", ["a b"]),
    ],
)
def test_dim_and_grey_text_is_not_solid(text, solid):
    assert from_ansi(text).solid == solid
