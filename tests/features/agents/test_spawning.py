import os
import signal

import pytest
from panes import delivering
from sandboxes import Checkout, wait_for
from stand_in_teams import folder_of, hears, hook, make_exit, processes, program, starts, states

from foxroom import BadInput, FoxroomError, Refused
from foxroom.features.members.agent_records import launch_of

pytestmark = pytest.mark.usefixtures("stand_ins")


@pytest.fixture
def agents(work):
    return work.project().agents


def test_an_autonomous_agent_joins_in_a_pane_and_is_told_to_go_on_only_so_often(work):
    spawned = work.json(
        *("agent", "spawn", "--role", "researcher", "--prompt", "Review the retry path", "--room-id", "dev"),
        *("--spawn-in-pane", "--participant-id", "reviewer-a", "--exec-mode", "autonomous", "--max-auto-turns", "2"),
    )
    assert (spawned["state"], spawned["rooms"], spawned["delivery_binding"]["mux_backend"]) == (
        "running",
        ["dev"],
        "tmux",
    )
    assert {member.id: member.role for member in work.room().info().members}["reviewer-a"] == "researcher"
    [[dashes, prompt]] = starts(work, "reviewer-a")
    assert dashes == "--"
    assert prompt.startswith("You are reviewer-a, the researcher, in the Foxroom room dev")
    assert prompt.endswith("Review the retry path")
    told = [hook(work, "reviewer-a", "Stop") for _ in range(3)]
    assert [text.rpartition(". ")[2] for text in told] == ["Automatic turns left: 1.", "Automatic turns left: 0.", ""]


def test_one_in_the_background_is_reached_listed_watched_and_stopped(sandbox, work):
    name = work.json("agent", "spawn")["id"]
    assert work.fox("agent", "list").stdout == f"{name} (claude) running\n"
    with delivering(work):
        work.project().workers.ask(name, "LIMIT")
        hears(work, name, "LIMIT")
    wait_for(lambda: "usage limit" in work.fox("agent", "watch", "claude").stdout, "its screen")
    watching = work.start("agent", "watch", "claude", "--follow")
    assert work.json("agent", "stop", "claude")["state"] == "stopped"
    assert watching.wait() == 0
    assert "usage limit" in work.fox("agent", "watch", name).stdout
    assert processes(sandbox) == {}
    assert work.json("restore", "mail", "claude")["state"] == "running"


def test_a_new_agent_takes_no_stopped_ones_name(work, agents):
    first = work.json("mux", "create", "--agent", "claude", "--room-id", "dev")["id"]
    agents.stop(first)
    assert agents.spawn().id == first.replace("claude", "claude2")


def test_any_program_runs_from_where_it_was_named_and_may_do_its_job_and_end(sandbox, work):
    work.write("tools/job", '#!/bin/sh\necho "$FOXROOM_ACTOR: $FOXROOM_PROMPT"\n').chmod(0o755)
    inside = Checkout(sandbox, work.path / "tools")
    inside.fox("agent", "spawn", "--name", "job", "--prompt", "Count", "--", "./job")
    wait_for(lambda: states(work) == {"job": "exited"}, "it to end")
    assert work.fox("agent", "watch", "job").stdout == "job: Count\n"


def test_what_cannot_be_done_is_refused_and_leaves_no_agent(sandbox, work, agents):
    for how in (
        {"room": "nowhere"},
        {"name": "a b"},
        {"exec_mode": "eager"},
        {"max_auto_turns": -1},
        {"mux_session": ""},
        {"command": ["cat"], "skip_permissions": True},
        {"command": ["cat"], "exec_mode": "autonomous"},
    ):
        with pytest.raises(BadInput):
            agents.spawn(**how)
    program(sandbox, "orphan", "").write_text("#!/no/such/interpreter\n")
    for how in ({"command": ["orphan"]}, {"command": ["sh"], "type_into": True}, {"prompt": "x" * 200_000}):
        with pytest.raises(FoxroomError, match="did not start"):
            agents.spawn(**how, room="dev")
    assert states(work) == {}


def test_a_members_role_changes_only_for_the_coordinator(work):
    with pytest.raises(Refused, match="Only the coordinator"):
        work.project("ann").agents.spawn(name="bob", room="dev", role="reviewer")
    work.project("lead").agents.spawn(name="BOB", room="dev", role="reviewer")
    assert "You are bob, the reviewer," in starts(work, "bob")[0][-1]
    assert work.room().info().members[-1].role == "reviewer"


def test_a_child_is_private_to_its_parent_and_ends_with_it(work, agents):
    agents.spawn(name="ann", room="dev")
    child = work.json("agent", "spawn", "--name", "scout", env={"FOXROOM_ACTOR": "ann", "FOXROOM_ROOM": "dev"})
    assert (child["parent"], child["rooms"]) == ("ann", [])
    assert "foxroom send mail --to ann" in starts(work, "scout")[0][-1]
    with pytest.raises(Refused, match="private to ann"):
        work.room("scout").send("Found it")
    work.project("scout").mailbox.send(None, "Found it", to="ann")
    work.room("bob").send("What has @scout found?")
    assert "scout" not in [member.id for member in work.room().info().members]
    agents.stop("ann")
    assert states(work) == {"ann": "stopped", "scout": "stopped"}


def test_stop_ends_a_suspended_one_too(work, agents):
    agents.spawn(name="bob", in_pane=False)
    wrapper = launch_of(work.project()._store.local, "bob").wrapper
    os.kill(int(wrapper.partition("@")[0]), signal.SIGSTOP)
    assert agents.stop("bob").state == "stopped"


def test_a_worktree_goes_only_once_its_work_is_saved_and_its_events_stay(sandbox, work, agents):
    work.git("config", "status.showUntrackedFiles", "no")
    agents.spawn(name="api", room="dev", worktree=True)
    theirs = Checkout(sandbox, folder_of(work, "api"))
    theirs.room("api").send("Only this worktree has me")

    def refused(what):
        with pytest.raises(Refused, match=what):
            agents.stop("api", remove_worktree=True)
        assert states(work)["api"] == "running"

    theirs.write("new/file.py", "")
    refused("new/file.py")
    theirs.git("switch", "--detach")
    theirs.git("add", "new")
    theirs.git("commit", "--message", "Adrift")
    refused("the commit")
    theirs.git("switch", "--force-create", "api")
    draft = theirs.write(".foxroom/rooms/dev/tasks/idea.yaml", "title: An idea\n")
    refused("idea.yaml")
    draft.unlink()
    exclude = theirs.state_folder.parent / "info/exclude"
    exclude.write_text(exclude.read_text() + "inner/\n")
    theirs.git("init", "--quiet", "inner")
    theirs.git("-C", "inner", "commit", "--quiet", "--allow-empty", "--message", "Only here")
    refused("the repository inner/")
    (theirs.path / "inner").rename(sandbox.root / "inner")
    theirs.project().agents.spawn(name="guest", room="dev")
    refused("guest is running")
    agents.stop("guest")

    assert theirs.json("agent", "stop", "api", "--remove-worktree")["state"] == "stopped"
    assert not theirs.path.exists()
    assert work.git("log", "-1", "--format=%s", "api") == "Adrift\n"
    work.commit_all()
    sandbox.publish(work)
    assert sandbox.clone().messages() == ["Only this worktree has me"]


def test_a_deleted_worktree_comes_back_with_its_agent_and_force_gives_up_work(sandbox, work, agents):
    agents.spawn(name="api", room="dev", worktree=True)
    folder = folder_of(work, "api")
    agents.stop("api")
    folder.rename(sandbox.root / "trash")
    agents.restore("dev", "api")
    (folder / "app.py").write_text("unsaved")
    agents.stop("api", remove_worktree=True, force=True)
    assert not folder.exists()


def test_an_assignee_gets_a_pane_once_and_hears_of_the_task(work, task):
    assign = ("room", "task", "assign", "dev", "--id", task, "--to", "coder-a", "--provision-pane")
    work.fox(*assign, "--as", "bob", expect=3)
    work.fox(*assign, "--pane-agent", "codex", "--as", "lead", expect=2)
    assert (states(work), work.task(task).assignee) == ({}, None)
    work.fox(*assign, "--pane-agent", "claude", "--as", "lead")
    tasks = work.room("lead").tasks
    assert tasks.assign(tasks.add("More").id, "@coder-a", provision_pane=True).assignee == "coder-a"
    with delivering(work):
        hears(work, "coder-a", task)
    assert len(starts(work, "coder-a")) == 1


def test_restore_starts_a_member_who_never_ran_here_in_the_session_that_is_given(work, agents):
    assert work.json("restore", "dev", "bob", expect=2)["error"] == "which_agent"
    restore = ("room", "restore", "dev", "bob", "--agent", "claude", "--backend", "tmux", "--agent-session-id")
    for _ in range(2):
        assert work.json(*restore, "given-session")["state"] == "running"
    assert work.json(*restore, "another-session", expect=3)["error"] == "agent_running"
    agents.stop("bob")
    agents.restore("dev", "bob")
    assert [start[:-1] for start in starts(work, "bob", 2)] == [["--resume", "given-session", "--"]] * 2


def test_a_session_is_kept_while_the_program_is_broken_and_given_up_when_it_is_gone(sandbox, work, agents):
    agents.restore("dev", "bob", agent="claude", agent_session="old-session")
    make_exit(work, "bob")
    (sandbox.root / "bin/claude").rename(sandbox.root / "tools/claude")
    program(sandbox, "claude", "exit 1")
    with pytest.raises(FoxroomError, match="did not start"):
        agents.restore("dev", "bob")

    program(sandbox, "claude", '[ "$1" = --resume ] && echo "No $2" && exit 1; exec "$HOME/tools/claude" "$@"')
    assert agents.restore("dev", "bob").state == "running"
    assert "could not resume its session" in work.warnings[-1]
    assert "No old-session" in work.warnings[-1]
    assert starts(work, "bob", 2)[1][:-1] == ["--"]


def test_a_member_cannot_be_bound_to_the_pane_that_runs_another(work, agents):
    pane = agents.spawn(name="api", room="dev").delivery_binding.mux_pane_id
    assert work.json("rebind", "dev", "bob", "--pane-id", pane, expect=3)["error"] == "pane_taken"
    assert agents.get("api").rooms == ["dev"]
