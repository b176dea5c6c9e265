"""Starting another agent, and hearing when it is done."""

import json

import pytest
from panes import delivering
from sandboxes import PATIENCE, wait_for
from stand_in_teams import hears, hook, make_exit, program, states, type_to

from foxroom import NotFound, TimedOut
from foxroom.core import clock

pytestmark = pytest.mark.usefixtures("stand_ins")


@pytest.fixture
def agents(work):
    return work.project("ann").agents


def test_a_parent_is_told_at_the_end_of_its_childs_first_turn_and_not_at_its_start(work, agents):
    agents.spawn(name="scout", prompt="Find the leak", in_pane=False)
    work.room("ann").notify_idle("scout")
    hook(work, "scout", "SessionStart", source="startup")
    hook(work, "scout", "UserPromptSubmit", prompt="Find the leak")
    assert work.messages() == []
    hook(work, "scout", "Stop")
    assert work.messages() == ["@ann scout is idle."]
    assert "scout" not in [member.id for member in work.room().info().members]


def test_a_first_turn_that_never_begins_is_not_waited_for_long(work, agents, monkeypatch):
    agents.spawn(name="scout", room="dev", in_pane=False)
    hook(work, "scout", "SessionStart", source="startup")
    with pytest.raises(TimedOut):
        agents.wait("scout", timeout=0)
    later = clock.now_ms() + 21_000
    monkeypatch.setattr(clock, "now_ms", lambda: later)
    assert agents.wait("scout", timeout=0).activity == "idle"
    assert work.room("ann").notify_idle("scout").body == "@ann scout is idle."


def test_stopping_one_that_has_just_started_tells_its_watcher(work, agents):
    agents.spawn(name="scout", in_pane=False)
    work.room("ann").notify_idle("scout")
    agents.stop("scout")
    assert work.messages() == ["@ann scout is idle."]


def test_a_member_of_another_room_can_be_watched_and_a_stranger_cannot(work):
    work.project().room("ops").join("cy")
    work.project("cy").set_activity("busy")
    work.room("ann").notify_idle("cy")
    work.project("cy").set_activity("idle")
    assert work.messages() == ["@ann cy is idle."]
    with pytest.raises(NotFound, match="no member 'dee'"):
        work.room("ann").notify_idle("dee")


def test_a_peer_is_listed_is_brought_in_by_a_mention_and_outlives_its_starter(work, agents):
    work.project().agents.spawn(name="ann", room="dev", in_pane=False)
    assert agents.spawn(name="scout", in_pane=False, peer=True).parent is None
    assert {peer.id: peer.rooms for peer in work.project().peers()}["scout"] == []
    with delivering(work):
        work.room("bob").send("@scout is the cache warm?")
        hears(work, "scout", "is the cache warm?")
    agents.stop("ann")
    assert states(work) == {"ann": "stopped", "scout": "running"}


def test_wait_reads_the_screen_of_an_agent_with_no_hooks_and_needs_no_loop(work, agents):
    agents.spawn(name="scout", room="dev")
    type_to(work, "scout", "WORK", "Enter")
    hears(work, "scout", "WORK")
    waiting = work.start("agent", "wait", "scout", "--json")
    wait_for(lambda: agents.get("scout").activity == "busy", "the wait to see its turn")
    assert waiting.poll() is None
    type_to(work, "scout", "Escape")
    assert waiting.wait(PATIENCE) == 0
    assert json.loads(waiting.output)["activity"] == "idle"


def test_wait_ends_with_the_program_and_says_when_it_stands_at_a_dialog(sandbox, work, agents):
    agents.spawn(command=[str(program(sandbox, "job", "sleep 1"))], name="job", in_pane=False)
    assert agents.wait("job", timeout=PATIENCE).state == "exited"
    agents.spawn(name="scout", room="dev")
    type_to(work, "scout", "ASK", "Enter")
    hears(work, "scout", "ASK")
    hook(work, "scout", "PermissionRequest")
    assert "waits at a dialog" in work.fox("agent", "wait", "session-0", "--timeout", "0", expect=4).stderr
    type_to(work, "scout", "1")
    make_exit(work, "scout")
    assert work.json("sessions", "wait-for", "scout")["state"] == "exited"


def test_a_parent_forwards_what_its_private_child_reports(work, agents):
    agents.spawn(name="scout", in_pane=False)
    assert work.json("send", "dev", "Found it", "--as", "scout", expect=3)["error"] == "private_child"
    report = work.json("send", "mail", "[RESULT] The cache leaks.", "--to", "ann", "--as", "scout")
    passed = work.json("forward", "dev", report["id"][:6], "--to", "lead", "--as", "ann")
    assert (passed["sender"], passed["subject"], passed["body"]) == ("ann", "From scout", "[RESULT] The cache leaks.")
    assert [(entry.id, entry.markers) for entry in work.room("lead").inbox().entries] == [(passed["id"], ("RESULT",))]
    joining = work.room().read()[1].id
    assert work.json("forward", "dev", joining, "--from", "dev", expect=2)["error"] == "not_a_message"


def test_a_forwarded_text_mentions_nobody(work):
    said, ops = work.room("ann").send("@bob look at this"), work.project("ann").create_room("ops")
    assert ops.forward(said.id, source="dev").mentions == ()
    assert [member.id for member in ops.info().members] == ["ann"]
    assert "--from ROOM" in work.json("forward", "ops", said.id, expect=2)["hint"]
