"""An agent's hooks bring it its messages, and say what it is doing."""

import json
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest
from hook_runner import EVENTS, Agent, context_in, host_command, payload
from panes import assert_nothing_typed, delivering, listener, recorder, texts_until
from sandboxes import wait_for

from foxroom.features.delivery.parcels import DELIVERING
from foxroom.store.local import LocalState


def peer(work, name="bob"):
    return next(peer for peer in work.project().peers() if peer.id == name)


def member(work, name="bob"):
    return next(member for member in work.json("status", "dev")["members"] if member["id"] == name)


@pytest.mark.parametrize("cli", EVENTS)
def test_a_turn_from_start_to_end(work, cli):
    bob, ann = Agent(work, cli), work.room("ann")
    assert "you are bob" in bob.hears("SessionStart")
    assert (peer(work).activity, peer(work).session) == ("idle", "session-one")
    assert (bob.hears("prompt"), peer(work).activity) == ("", "busy")
    assert (bob.raw("dialog"), peer(work).activity) == ("", "waiting")

    ann.send("For the room")
    ann.send("For bob", to="bob")
    said = json.loads(bob.raw("step"))["hookSpecificOutput"]
    assert said["hookEventName"] == EVENTS[cli]["step"]
    assert "For bob" in said["additionalContext"] and "For the room" not in said["additionalContext"]
    assert (bob.hears(), peer(work).activity) == ("", "busy")

    at_the_end = bob.raw("stop")
    assert json.loads(at_the_end).get("decision") == (None if cli == "claude" else "block")
    assert "For the room" in context_in(at_the_end) and peer(work).activity == "busy"
    assert (bob.hears("stop", stop_hook_active=True), peer(work).activity) == ("", "idle")


def test_status_shows_the_session_and_the_trace(work):
    bob = Agent(work).at_work()
    sent = work.room("ann").send("Hello", to="bob")
    bob.hears()
    shown, trace = member(work), work.json("status", "dev")["last_delivery_trace"]
    assert (shown["activity"], shown["agent_session"]) == ("busy", "session-one")
    assert (shown["delivery_binding"]["transport_kind"], shown["undelivered"]) == ("hooks", 0)
    assert (trace["message_id"], trace["outcome"], trace["reason"]) == (sent.id, "delivered", "by a hook of claude")


def test_the_most_urgent_come_first_across_rooms_and_mail_and_a_burst_comes_whole(work):
    work.allow_floods()
    for name in ("ann", "bob"):
        work.project(name).room("ops").join()
    bob = Agent(work).at_work()
    for number in range(8):
        work.room("ann").send(f"[routine {number}] {'ü' * 1000}", to="bob")
    work.room("ann").send("[first]", to="bob", priority=1)
    work.project("ann").room("ops").send("[third]", to="bob", priority=2)
    work.project("ann").room("mail").send("[second]", to="bob", priority=1)

    batches = list(iter(bob.hears, ""))
    assert len(batches) > 1 and all(len(batch.encode()) <= 9000 for batch in batches)
    heard = [line.strip().partition("]")[0][1:] for line in "\n".join(batches).split("\n") if line.startswith("  ")]
    assert heard == ["first", "second", "third", *(f"routine {number}" for number in range(8))]


def test_parallel_hooks_deliver_once(work):
    Agent(work).at_work().crash()
    work.room("ann").send("Only once", to="bob")

    def step(_):
        given = payload(work, "PreToolUse")
        return work.fox("agent-hook", "claude", stdin=given, env={"FOXROOM_ACTOR": "bob"}).stdout

    with ThreadPoolExecutor(4) as pool:
        assert "".join(pool.map(step, range(4))).count("Only once") == 1


def test_hooks_and_a_pane_share_one_record(work):
    pane, bob = listener(work), Agent(work).at_work()
    work.room("ann").send("By the hook", to="bob")
    assert "By the hook" in bob.hears()
    with delivering(work):
        work.room("ann").send("By the pane", to="bob")
        assert texts_until(pane, "By the pane") == ["By the pane"]
        assert bob.hears() == ""


def test_what_the_loop_cannot_type_comes_by_a_hook(sandbox, work):
    pane = recorder(sandbox)
    work.room().join("bob", pane=pane.id)
    bob = Agent(work).at_work()
    with delivering(work) as traces:
        traces.wait(work.room("ann").send("Waits", to="bob"), "skipped")
        assert "Waits" in bob.hears("stop")
    assert_nothing_typed(pane)
    assert member(work)["undelivered"] == 0


def test_a_turn_does_not_end_unheard_because_the_loop_was_just_trying(work):
    bob = Agent(work).at_work()
    work.room("ann").send("Before you go", to="bob")
    local = LocalState(str(work.state_folder))
    spy = """\
import fcntl, sys
from foxroom import agent_hook
def flock(file, how, real=fcntl.flock):
    try:
        real(file, how)
    except BlockingIOError:
        open("refused", "w").close()
        raise
fcntl.flock = flock
agent_hook.main("claude", waits=False)
"""
    with ThreadPoolExecutor() as pool:
        with local.lock(DELIVERING, "bob", wait=True):
            stop = pool.submit(bob.run, "python", "-c", spy, stdin=bob.payload("stop"))
            wait_for((work.path / "refused").exists, "the hook to meet the lock")
        assert "Before you go" in stop.result()[0]


def test_a_message_is_not_spent_on_a_start_that_no_turn_follows(work):
    work.room("ann").send("Asked early", to="bob")
    bob = Agent(work)
    assert "Asked early" not in bob.hears("SessionStart")
    assert "Asked early" in bob.hears("prompt")


def test_a_debt_that_it_has_not_seen_keeps_it_from_stopping_once(sandbox, work):
    work.room("ann").send("Is it safe?", to="bob", reply_expected=True)
    work.room("ann").send("Seen already", to="bob", reply_expected=True)
    work.room("bob").read(limit=1)
    work.room().join("bob", pane=recorder(sandbox).id)  # a new binding only counts what came before
    bob = Agent(work, "codex").at_work()
    at_the_end = bob.hears("stop")
    assert "Is it safe?" in at_the_end and "Seen already" not in at_the_end
    assert bob.hears("stop", stop_hook_active=True) == ""


@pytest.mark.parametrize(("cli", "event"), [("codex", "PostCompact"), ("gemini", "PreCompress")])
def test_prime_comes_again_at_the_first_step_after_a_compaction(work, cli, event):
    bob = Agent(work, cli).at_work()
    bob.hears()
    assert bob.hears(event, trigger="manual") == ""
    assert bob.hears(agent_id="a-subagent") == ""
    assert "you are bob" in bob.hears()
    assert bob.hears() == ""


def test_claude_is_primed_after_a_compaction_and_its_turn_goes_on(work):
    assert "you are bob" in Agent(work).at_work().hears("SessionStart", source="compact")
    assert peer(work).activity == "busy"


def test_gemini_is_not_primed_at_every_request(work):
    bob = Agent(work, "gemini").at_work()
    assert bob.hears("PreCompress", trigger="auto") + bob.hears() == ""


def test_whoever_asked_is_told_when_the_turn_ends(work):
    bob = Agent(work).at_work()
    work.fox("notify-idle", "dev", "bob", "--as", "ann")
    assert work.messages() == []
    while bob.hears("stop"):
        pass
    assert work.messages() == ["@ann bob is idle."]


def test_what_the_loop_guard_has_paused_waits_for_a_person(work):
    work.room("lead").patch(loop_guard=2)
    bob = Agent(work).at_work()
    for number in range(3):
        work.room("lead").send(f"Thanks {number}", to="ann")
    work.room("ann").send("Paused", to="bob")
    assert "Paused" not in bob.hears() + bob.hears("stop") + bob.hears("prompt") + bob.hears()
    work.room().send("Go on")
    assert "Paused" in bob.hears()


def test_unbinding_holds_until_the_next_join(work):
    bob = Agent(work).at_work()
    bob.fox("join", "dev", "--unbind")
    work.room("ann").send("Unbound", to="bob")
    assert bob.hears() + bob.hears("stop") == ""
    bob.fox("join", "dev")
    assert "Unbound" in bob.hears()


def test_leaving_and_joining_again_between_two_steps(work):
    bob = Agent(work).at_work()
    work.room("bob").leave()
    work.room("bob").join()
    work.room("ann").send("Welcome back", to="bob")
    assert "Welcome back" in bob.hears()


def test_one_who_was_removed_on_another_machine_hears_no_more(work, other):
    bob = Agent(work).at_work()
    other.fox("kick", "dev", "bob", "--as", "lead")
    other.room("ann").send("Behind his back")
    other.commit_all()
    other.git("push", "--quiet")
    work.git("pull", "--quiet")
    assert "Behind his back" not in bob.hears("stop")


def test_a_subagent_takes_no_messages_and_ends_no_turn(work):
    bob = Agent(work).at_work()
    work.room("ann").send("For bob himself", to="bob")
    assert bob.hears(agent_id="a1") + bob.hears(agent_id="a1") + bob.hears("stop", agent_id="a1") == ""
    assert peer(work).activity == "busy"
    assert "For bob himself" in bob.hears()


def test_an_agent_that_an_agent_started_takes_no_messages(work):
    bob = Agent(work).at_work()
    work.room("ann").send("For the parent", to="bob")
    assert "bob is another agent" in bob.its_child_hears("claude", "SessionStart")
    assert bob.its_child_hears("claude", "PreToolUse") + bob.its_child_hears("codex", "Stop") == ""
    assert (peer(work).activity, peer(work).session) == ("busy", "session-one")
    assert "For the parent" in bob.hears()


def hook_in_a_pane(sandbox, work, *clis):
    """What the hook of the last of these agents says. Each is started by the one before, in bob's pane."""
    request = [["foxroom", "agent-hook", clis[-1]], payload(work, "PreToolUse", "in-the-pane")]
    for cli in reversed(clis[1:]):
        request = [host_command(sandbox, cli), json.dumps(request)]
    sandbox.outside.write("request", json.dumps(request))
    host = shlex.join(host_command(sandbox, clis[0]))
    pane = sandbox.pane("-c", sandbox.root, "sh", "-c", f"read go; {host} <request >part; mv part answer; read end")
    work.room().join("bob", pane=pane.id)
    work.room("ann").send("For the pane", to="bob")
    sandbox.tmux("send-keys", "-t", pane.id, "Enter")
    wait_for((sandbox.root / "answer").exists, "the hook")
    return (sandbox.root / "answer").read_text()


def test_the_panes_binding_names_its_agent_even_while_an_earlier_one_runs_elsewhere(sandbox, work):
    earlier = Agent(work).at_work()
    assert "For the pane" in hook_in_a_pane(sandbox, work, "claude")
    assert earlier.process.poll() is None and peer(work).session == "in-the-pane"


def test_the_child_of_an_agent_that_has_no_hooks_takes_no_messages(sandbox, work):
    assert "For the pane" not in hook_in_a_pane(sandbox, work, "codex", "claude")
    assert member(work)["undelivered"] == 1


@pytest.mark.parametrize("name", ["bob", None], ids=["named outright", "by its worktree"])
def test_a_second_agent_gets_the_name_only_once_the_first_is_gone(work, name):
    side = work.worktree("side")
    side.room("bob").join()
    first, second = Agent(side, name=name).at_work(), Agent(side, name=name, session="session-two")
    work.room("ann").send("For the first", to="bob")
    assert "bob is another agent" in second.hears("SessionStart")
    assert second.hears() == ""
    assert "For the first" in first.hears()
    first.crash()
    work.room("ann").send("For the second", to="bob")
    assert "For the second" in second.hears()


@pytest.mark.parametrize("cli", EVENTS)
def test_two_agents_in_one_worktree_each_get_the_name_that_they_joined_with(work, cli):
    agents = {name: Agent(work, cli, None, f"session-of-{name}") for name in ("cy", "dee")}
    for name, agent in agents.items():
        assert "you are" not in agent.hears("SessionStart") + agent.hears()
        agent.fox("join", "dev", name)
        agent.hears()
    for name in agents:
        work.room("ann").send(f"For {name}", to=name)
    for name, agent in agents.items():
        heard = agent.hears()
        assert f"For {name}" in heard and heard.count("foxroom) ") == 1


def test_the_sessions_of_a_shared_server_are_told_apart_by_their_ids(work):
    side = work.worktree("side")
    server = Agent(side, "codex", "ann", arguments=["--managed-daemon"])  # the first pane's name is everyone's
    server.fox("join", "dev", "cy")
    server.at_work()
    work.room("lead").send("For @cy and @ann")
    server.session = "session-two"
    assert server.hears() == ""
    server.session = "session-one"
    assert "--as cy" in server.hears()


def test_a_new_session_of_the_same_process_keeps_the_name(work):
    side = work.worktree("side")
    bob = Agent(side, name=None)
    bob.fox("join", "dev", "bob")
    bob.at_work()
    bob.session = "after-clearing"
    assert "you are bob" in bob.hears("SessionStart", source="clear")
    bob.session = "session-one"
    bob.hears("SessionEnd", reason="clear")
    assert peer(work).session == "after-clearing"


def test_an_agent_never_gets_a_persons_messages(work):
    work.room().join()
    work.room("ann").send("For Ada", to="ada@example.com")
    for name in (None, "ada@example.com"):
        assert Agent(work, name=name).hears("stop") == ""


def test_hooks_follow_an_agent_into_a_nested_repository(sandbox, work):
    bob = Agent(work, env={"CLAUDE_PROJECT_DIR": str(work.path)}).at_work()
    bob.checkout = sandbox.repository("work/vendor")
    work.room("ann").send("Still there?", to="bob")
    assert "Still there?" in bob.hears()
