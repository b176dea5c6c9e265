"""zellij's panes that Foxroom did not open, against the commands that it documents from 0.44.1."""

import pytest
import stand_in_agent
import stand_in_zellij
from panes import delivering, lines_until, texts_until
from sandboxes import wait_for
from stand_in_zellij import open_pane
from wrapping import Recording

from foxroom.core.errors import FoxroomError


def recording(work, id, title, session="work"):
    program = Recording(work.sandbox, title)
    open_pane(work, session, id, title, *program.command)
    wait_for(program.log.exists, "the program")
    return program


def test_a_member_is_bound_by_id_or_title_and_only_that_pane_is_typed_into(work):
    stand_in_zellij.install(work.sandbox)
    first, second, namesake = recording(work, 1, "a"), recording(work, 2, "b"), recording(work, 1, "c", "other")
    place = ("--backend", "zellij", "--session", "work", "--type-into")
    work.fox("join", "dev", "bob", *place, "--pane-id", "terminal_9", expect=2)
    work.fox("join", "dev", "bob", *place, "--pane-id", "1")
    with delivering(work) as traces:
        traces.wait(work.room("ann").send("--one", to="bob"))
        assert (
            work.json("rebind", "dev", "bob", *place, "--pane-id", "b")["delivery_binding"]["mux_pane_id"]
            == "terminal_2"
        )
        traces.wait(work.room("ann").send("two", to="bob"))
    assert texts_until(first, "one") == ["--one"]
    assert texts_until(second, "two")[-1] == "two"
    assert namesake.typed == ""


def test_the_bridge_lists_reads_and_types(work):
    stand_in_zellij.install(work.sandbox)
    program, mux = recording(work, 3, "agent-b"), work.project("ann").mux
    [listed] = work.json("mux", "list", "--backend", "zellij", "--session", "work")
    assert (listed["id"], listed["label"]) == ("zellij:work:terminal_3", "agent-b")
    assert mux.within("zellij", None).read("agent-b").lines == ["recording"]
    mux.type(listed["id"], "-y")
    mux.within(None, "work").read("terminal_3")
    mux.keys(listed["id"], "Enter")
    assert lines_until(program, "y") == ["-y"]


def test_an_agent_is_woken_but_not_at_a_dialog(work):
    stand_in_zellij.install(work.sandbox)
    stand_in_agent.install(work.sandbox)
    open_pane(work, "work", 1, "agent", "env", "FOXROOM_ACTOR=bob", "claude")
    wait_for(lambda: stand_in_agent.logged(work.sandbox, "bob", "arguments"), "the agent")
    work.room().join("bob", pane="zellij:work:terminal_1")
    with delivering(work) as traces:
        traces.wait(work.room("ann").send("Please ASK", to="bob"))
        traces.wait(work.room("ann").send("Later", to="bob"), "skipped", "dialog")
    assert len(stand_in_agent.logged(work.sandbox, "bob", "turn")) == 1
    assert stand_in_agent.logged(work.sandbox, "bob", "answer") == []


def test_an_older_zellij_is_asked_to_type_nothing(work):
    stand_in_zellij.install(work.sandbox, "0.43.1")
    program = recording(work, 1, "a")
    work.room().join("bob", pane="zellij:work:terminal_1", type_into=True)
    with delivering(work) as traces:
        traces.wait(work.room("ann").send("hello", to="bob"), "skipped", "foxroom pane serve")
    with pytest.raises(FoxroomError, match=r"0\.44\.1"):
        work.project("ann").mux.read("bob")
    assert program.typed == ""


def test_a_later_pane_with_the_same_id_gets_nothing(work):
    stand_in_zellij.install(work.sandbox)
    host = open_pane(work, "work", 1, "a", "cat")
    mux = work.project("ann").mux.within("zellij", "work")
    wait_for(lambda: [pane.program for pane in mux.list()] == ["cat"], "the pane")
    work.room().join("bob", pane="zellij:work:terminal_1", type_into=True)
    host.kill()
    wait_for(lambda: not mux.list(), "the pane to go")
    (work.sandbox.root / "zellij/work/terminal_1.in").unlink()
    later = recording(work, 1, "b")
    with delivering(work) as traces:
        traces.wait(work.room("ann").send("hello", to="bob"), "failed", "is gone")
    assert later.typed == ""
