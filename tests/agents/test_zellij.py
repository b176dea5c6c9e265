"""The real zellij, which at this version can reach a pane only through the wrapper."""

import os
import shlex

import pytest
import stand_in_agent
import wrapping
from panes import delivering, press, texts_until
from sandboxes import wait_for
from wrapping import Recording

from foxroom.terminals import zellij
from foxroom.terminals.processes import is_running

wrappers = wrapping.wrappers
PLACE = ("--backend", "zellij", "--session", "work")


@pytest.fixture(autouse=True)
def private_zellij(agent_tools, work, wrappers):
    sandbox = work.sandbox
    sandbox.environment |= {
        "PATH": os.pathsep.join([*agent_tools, sandbox.environment["PATH"]]),
        "SHELL": "/bin/sh",
        "TMPDIR": str(sandbox.root),
        "ZELLIJ_SOCKET_DIR": str(sandbox.root / "z"),
        **{f"XDG_{kind}_HOME": str(sandbox.root / kind.lower()) for kind in ("CONFIG", "CACHE", "DATA")},
    }
    os.environ.update(sandbox.environment)
    settings = 'show_startup_tips false\nshow_release_notes false\non_force_close "quit"\n'
    sandbox.outside.write("config/zellij/config.kdl", settings)
    stand_in_agent.install(sandbox)  # ahead of the real one
    yield
    work.fox("loop", "stop")
    running = [pane.process for pane in zellij.panes(None)]
    work.run("zellij", "kill-session", "work", expect=None)
    wait_for(lambda: not any(map(is_running, running)), "the panes to end")


def attached(work):
    """A user's view of the session. It is in tmux, whose variables zellij's panes then have too."""
    view = work.sandbox.pane("-c", work.path, "zellij", "attach", "--create", "work")
    wait_for(lambda: "Zellij (work)" in view.screen, "zellij")
    return view


def turns(work, member, count):
    wait_for(lambda: len(stand_in_agent.logged(work.sandbox, member, "turn")) >= count, f"{count} turns of {member}")
    return stand_in_agent.logged(work.sandbox, member, "turn")


def test_up_opens_panes_that_get_their_messages_unattended_and_show_when_someone_attaches(work):
    work.fox("up", "api=claude", "ui=claude", *PLACE)
    for member in ("api", "ui"):
        work.room("ann").send(f"only for {member}", to=member)
    assert [f"only for {member}" in turns(work, member, 1)[0] for member in ("api", "ui")] == [True, True]
    listed = work.json("mux", "list", *PLACE)
    assert {pane["participant"]: pane["provider"] for pane in listed} == {"api": "claude", "ui": "claude"}
    assert "❯" in work.fox("mux", "read", "api").stdout
    view = attached(work)
    wait_for(lambda: view.screen.count("❯") == 2, "both panes")
    work.fox("down")
    wait_for(lambda: not list(work.sandbox.root.glob("z/*/work")), "the session to end")
    work.fox("up")
    work.room("ann").send("once more", to="ui")
    wait_for(lambda: any("once more" in turn for turn in turns(work, "ui", 2)), "the message")


def test_a_message_goes_to_its_pane_while_another_has_the_focus(work):
    view, bob, ann = attached(work), Recording(work.sandbox, "bob"), Recording(work.sandbox, "ann")
    for count, (name, program) in enumerate((("bob", bob), ("ann", ann)), 1):
        work.fox("mux", "create", "--room-id", "dev", "--name", name, *PLACE, "--type-into", "--", *program.command)
        wait_for(lambda count=count: view.screen.count("recording") == count, "the pane")
    relay = work.start("room", "relay", "dev", *PLACE)
    wait_for(lambda: "watching" in relay.output, "the relay")
    work.room("lead").send("for bob", to="bob")
    assert texts_until(bob, "for bob") == ["for bob"]
    press(view, "by-the-user", "Enter")
    assert texts_until(ann, "by-the-user") == ["by-the-user"]


def test_a_shell_joins_and_is_shown_messages_and_nothing_is_typed_into_a_bare_program(work):
    view, program = attached(work), Recording(work.sandbox, "bob")
    press(view, "foxroom room join dev --current --role reviewer; foxroom whoami", "Enter")
    wait_for(lambda: "from the pane's binding" in view.screen, "the join")
    [binding] = wrapping.bindings(work)
    assert (binding.backend, binding.session, binding.pane_id) == ("zellij", "work", "terminal_0")
    work.run("zellij", "-s", "work", "run", "--", *program.command)
    wait_for(program.log.exists, "the program")
    work.fox("room", "rebind", "dev", "bob", *PLACE, "--pane-id", "terminal_1", "--type-into")
    with delivering(work) as traces:
        traces.wait(work.room("ann").send("; touch ran", to=binding.member), reason="shown in a shell")
        traces.wait(work.room("ann").send("hello", to="bob"), "skipped", "foxroom pane serve")
    wait_for(lambda: "; touch ran" in view.screen, "the message")
    assert (program.typed, (work.path / "ran").exists()) == ("", False)


def test_a_wrapper_that_is_started_by_hand_knows_its_pane(work, wrappers):
    press(attached(work), shlex.join([*wrapping.SERVE, "--as", "bob", "claude"]), "Enter")
    assert (wrappers.bound().backend, wrappers.bound().pane_id) == ("zellij", "terminal_0")
    with delivering(work) as traces:
        traces.wait(work.room("ann").send("hello", to="bob"))
    assert "hello" in turns(work, "bob", 1)[0]
