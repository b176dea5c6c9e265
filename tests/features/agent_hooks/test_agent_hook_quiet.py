"""A hook runs at every step. With no news it must cost nothing, and whatever goes wrong it must be silent."""

import fcntl
import json
import os
import subprocess

import pytest
from confinement import with_git_read_only
from hook_runner import Agent, context_in, payload
from sandboxes import PATIENCE, message, wait_for

SPY = """\
import json, os, sys
before, real_exit = set(sys.modules), os._exit
def tell_and_exit(code):
    print(json.dumps(sorted(set(sys.modules) - before)), file=sys.stderr, flush=True)
    real_exit(code)
os._exit, sys.argv = tell_and_exit, ["foxroom", "agent-hook", "claude"]
from foxroom.__main__ import main
main()
"""
BOB = {"FOXROOM_ACTOR": "bob"}


def loaded_at_a_step(agent, **fields):
    """Beyond json."""
    output, modules = agent.run("python", "-c", SPY, stdin=agent.payload("step", **fields))
    assert output == ""
    return json.loads(modules)


def gone_quiet(agent, **fields):
    wait_for(lambda: "foxroom.store.store" not in loaded_at_a_step(agent, **fields), "a step that does not look")
    return agent


def notes(work):
    return sorted(note.name for note in (work.state_folder / "hooks").iterdir())


@pytest.fixture
def bob(work):
    return Agent(work).at_work()


def test_with_no_news_it_loads_json_alone_and_still_shows_a_sign_of_life(work, bob):
    gone_quiet(bob)
    os.utime(alive := work.state_folder / "local/alive=bob.json", (1, 1))
    assert loaded_at_a_step(bob) == ["foxroom", "foxroom.__main__", "foxroom.agent_hook"]
    assert alive.stat().st_mtime > 1


def test_it_is_as_cheap_for_a_subagent_and_for_an_agent_that_is_in_no_room(work, bob):
    work.room("ann").send("Waits for bob", to="bob")
    gone_quiet(bob, agent_id="a1")
    stranger = gone_quiet(Agent(work, name=None, session="session-two"))
    stranger.fox("join", "dev", "cy")
    work.room("ann").send("Welcome", to="cy")
    assert "Welcome" in stranger.hears()
    assert "Waits for bob" in bob.hears()


def test_it_misses_no_send_and_no_foreign_segment(work, bob):
    gone_quiet(bob)
    work.room("ann").send("Sent", to="bob")
    assert "Sent" in bob.hears()

    gone_quiet(bob)
    segment = work.add_segment("new/folder/foreign", message("aaaaaaaaaaaa", "Foreign", to="bob"))
    assert "Foreign" in bob.hears()

    for number in range(6):
        work.add_segment(f"later-{number}", message(f"bbbbbbbbbbb{number}", "Between others", to="lead"))
    gone_quiet(bob)
    with segment.open("a") as file:
        file.write(json.dumps(message("cccccccccccc", "Appended", to="bob")) + "\n")
    assert "Appended" in bob.hears()


def test_it_misses_no_pull(work, other, bob):
    other.room("ann").send("Pulled", to="bob")
    other.commit_all()
    other.git("push", "--quiet")
    gone_quiet(bob)
    work.git("pull", "--quiet")
    assert "Pulled" in bob.hears()


def test_it_misses_no_merge_that_vouches_for_a_segment_without_touching_it(sandbox, work, other, bob):
    other.git("switch", "--quiet", "--create", "theirs")
    other.room("ann").send("Vouched for", to="bob")
    other.commit_all()
    work.git("fetch", "--quiet", other.path, "theirs:refs/pull/1/head")
    work.git("switch", "--quiet", "--detach", "refs/pull/1/head")
    gone_quiet(bob)
    other.git("push", "--quiet", "origin", "theirs:main")
    work.git("fetch", "--quiet")
    assert "Vouched for" in bob.hears()


def test_it_misses_no_write_from_a_sandbox_in_another_worktree(work, bob):
    gone_quiet(bob)
    side = work.worktree("side")
    with_git_read_only(side, "foxroom", "send", "dev", "From a new worktree", "--to", "bob", "--as", "ann")
    assert "From a new worktree" in bob.hears()

    side.room("ann").send("Opens a segment", to="lead")
    for number in range(5):  # whose segments are then the more recent
        side.project("ann").create_room(f"room-{number}")
    gone_quiet(bob)
    with_git_read_only(side, "foxroom", "send", "dev", "To an old room", "--to", "bob", "--as", "ann")
    assert "To an old room" in bob.hears()


def test_a_step_after_a_dialog_reports_that_it_has_closed(work, bob):
    gone_quiet(bob).hears("dialog")
    bob.hears()
    assert [peer.activity for peer in work.project().peers() if peer.id == "bob"] == ["busy"]


def test_notes_do_not_pile_up_and_a_damaged_one_is_passed_over(work, bob):
    gone_quiet(bob)
    (old,) = (work.state_folder / "hooks").iterdir()
    old.write_text('{"events": 3')
    work.room("ann").send("Despite it", to="bob")
    assert "Despite it" in bob.hears()
    os.utime(old, (1, 1))
    bob.session = "../next"
    bob.hears()
    assert notes(work) == ["claude-next"]


def assert_silent(checkout, given, cli="claude"):
    done = checkout.fox("agent-hook", cli, stdin=given, env=BOB)
    assert (done.stdout, done.stderr) == ("", "")


def test_bad_input_is_met_with_silence(sandbox, work):
    odd = [{}, [], None, {"hook_event_name": ["Stop"]}, {"hook_event_name": "Stop", "cwd": 3}, {"cwd": "/no/such\0"}]
    for given in (b"", b"not json", b"\xff\xfe{", b"[" * 100_000, *map(json.dumps, odd), payload(work, "Unheard")):
        assert_silent(work, given)
    assert_silent(work, payload(work, "SessionStart"), cli="../unknown")
    for elsewhere in (sandbox.outside, plain := sandbox.repository("plain")):
        assert_silent(elsewhere, payload(elsewhere, "SessionStart"))
    assert not plain.state_folder.exists()
    assert "Usage" in work.fox("agent-hook", "claude", "--help").stdout


def test_a_newer_format_is_met_with_silence(work):
    work.write(".foxroom/config.yaml", "format: 99\n")
    assert_silent(work, payload(work, "SessionStart"))


def test_neither_a_held_lock_nor_input_that_never_ends_holds_an_agent_up(sandbox, work):
    work.room("ann").send("Not lost", to="bob")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with (
        (work.state_folder / "lock").open() as lock,
        subprocess.Popen(["foxroom", "agent-hook", "claude"], env=sandbox.environment, **pipes) as starved,
    ):
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert_silent(work, payload(work, "PreToolUse"))
        assert (starved.wait(PATIENCE), starved.stdout.read(), starved.stderr.read()) == (0, b"", b"")
    assert "Not lost" in Agent(work).hears()


def test_what_nobody_was_there_to_hear_is_not_lost(sandbox, work):
    work.room("ann").send("Not lost", to="bob")
    command, environment = ["foxroom", "agent-hook", "claude"], sandbox.environment | BOB
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as hook:
        hook.stdout.close()
        hook.stdin.write(payload(work, "PreToolUse"))
    assert hook.returncode == 0
    assert "Not lost" in Agent(work).hears()


def test_with_git_read_only_it_primes_and_delivers_nothing_that_it_could_not_record(work):
    def hook(event):
        command = ("foxroom", "agent-hook", "claude")
        done = with_git_read_only(work, *command, stdin=payload(work, event), env=BOB | {"FOXROOM_DEBUG": "1"})
        assert done.stderr == ""
        return context_in(done.stdout)

    work.room("ann").send("Once", to="bob")
    assert "you are bob" in hook("SessionStart")
    assert hook("PreToolUse") + hook("Stop") == ""
    assert "Once" in Agent(work).hears()
