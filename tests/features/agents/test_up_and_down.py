import re
import shutil

import pytest
from sandboxes import wait_for
from stand_in_teams import folder_of, hears, hook, make_exit, processes, program, starts, states

from foxroom import FoxroomError, Refused

SKIP = "--dangerously-skip-permissions"


pytestmark = pytest.mark.usefixtures("stand_ins")


def test_one_command_takes_a_repository_with_no_commit_to_a_team_and_another_ends_it(sandbox):
    new = sandbox.repository()
    team = new.json("up", "claude", "ui=claude --model opus", "--prompt", "Mind the tests")
    claude = team["changed"][0]
    assert re.fullmatch(r"claude-ada-\w{3}", claude)
    assert (team["id"], states(new), team["loop"]["running"]) == ("dev", {claude: "running", "ui": "running"}, True)
    assert new.room().info().coordinator == "ada@example.com"
    assert sorted(sandbox.tmux("list-panes", "-s", "-F", "#{@name}").split()) == [claude, "ui"]
    [[*own, prompt]] = starts(new, "ui")
    assert own == ["--model", "opus", "--"]
    assert re.match(r"You are ui in the Foxroom room dev.*foxroom prime.*Mind the tests$", prompt)

    new.room().send("Is the retry path safe?", to="claude")
    hears(new, claude, "Is the retry path safe?")

    assert new.fox("down").stdout == f"Ended {claude}, ui.\n"
    assert set(states(new).values()) == {"stopped"}
    wait_for(lambda: not processes(sandbox), "everything to end")
    assert new.fox("down").stdout == "No agent was running.\n"


def test_up_again_restores_only_who_is_missing_in_their_own_session_and_with_prompts_on(work):
    agents = work.project().agents
    agents.up("api=claude --model opus", "ui=claude", skip_permissions=True)
    agents.spawn(command=["touch", "job done"], name="job", room="dev", in_pane=False)
    assert SKIP in starts(work, "api")[0]
    hook(work, "api", "UserPromptSubmit")
    make_exit(work, "api")

    assert agents.up().changed == ["api"]
    assert starts(work, "api", 2)[1][:-1] == ["--resume", "session-0001", "--model", "opus", "--"]
    assert "api has its permission prompts again" in work.warnings[-1]
    assert agents.up("api=claude --model opus", "UI=claude --model haiku").changed == []
    assert "ui goes on as it was started" in work.warnings[-1]


def test_each_gets_a_worktree_and_no_tracked_file_changes(sandbox, work):
    work.write(".claude/settings.json", '{"model": "opus"}\n')
    work.commit_all()
    work.fox("up", "api=claude", "ui=claude", "--worktrees")
    for name in ("api", "ui"):
        folder = sandbox.root / "work.worktrees" / name
        assert folder_of(work, name) == folder
        assert work.git("-C", folder, "branch", "--show-current") == f"{name}\n"
        status = work.git("-C", folder, "status", "--porcelain").splitlines()
        assert [line for line in status if not line.startswith("?? .foxroom/")] == []
    assert work.tracked_changes() == []


def test_a_default_name_is_another_in_another_clone_and_in_another_room(work, other):
    other.git("config", "user.email", "grace@example.com")
    [mine], [theirs] = (clone.project().agents.up("claude").changed for clone in (work, other))
    assert (mine[:11], theirs[:13]) == ("claude-ada-", "claude-grace-")

    agents = work.project().agents
    [second] = agents.up("claude", room="docs").changed
    assert second == mine.replace("claude", "claude2")
    with pytest.raises(Refused, match="running already, outside docs"):
        agents.up(f"{mine}=claude", room="docs")
    assert agents.down("docs").loop.running
    assert states(work) == {mine: "running", second: "stopped"}


def test_what_is_refused_makes_nothing(sandbox):
    new = sandbox.repository()
    for words, options, code in [
        ([], {}, "no_agents"),
        (["cloud"], {}, "unknown_agent"),
        (["claude", "codex"], {}, "no_program"),
        (["a=claude", "A=claude"], {}, "bad_agent"),
        (["a/b=claude"], {}, "bad_name"),
        (["claude"], {"room": "Dev Room"}, "bad_name"),
        (["claude"], {"room": "mail"}, "bad_name"),
        (["claude"], {"mux_session": "a:b"}, "bad_name"),
        (["claude"], {"backend": "zellij"}, "no_program"),
        (["claude"], {"worktrees": True}, "no_commit"),
    ]:
        with pytest.raises(FoxroomError) as refusal:
            new.project().agents.up(*words, **options)
        assert refusal.value.code == code, (words, options)
    assert [path.name for path in new.path.iterdir()] == [".git"]
    assert not new.state_folder.exists()


def test_a_name_that_cannot_be_had_starts_nobody(work):
    with pytest.raises(Refused, match="branch main is checked out"):
        work.project().agents.up("api=claude", "main=claude", worktrees=True)
    work.room().join("grace", person=True)
    with pytest.raises(Refused, match="grace is a person"):
        work.project().agents.up("api=claude", "grace=claude")
    assert states(work) == {}


def test_an_agent_that_exits_at_once_fails_up_and_leaves_nothing_half_made(sandbox, work):
    program(sandbox, "codex", "echo 'unknown option'; exit 2")
    failed = work.json("up", "api=claude", "ui=codex", "--worktrees", expect=1)
    assert failed["message"] == "ui did not start: it ended at once, with exit code 2. unknown option"
    assert states(work) == {}
    assert [member.id for member in work.room().info().members] == ["lead", "ann", "bob"]
    assert work.git("branch", "--format=%(refname:short)") == "main\n"
    assert not (sandbox.root / "work.worktrees").exists()
    wait_for(lambda: not processes(sandbox), "everything to end")


def test_one_that_cannot_be_restored_does_not_keep_the_others_down(sandbox, work):
    (sandbox.root / "own").mkdir()
    own = shutil.copy(sandbox.root / "bin/claude", sandbox.root / "own")
    agents = work.project().agents
    agents.up(f"api={own}", "ui=claude")
    agents.down()
    shutil.rmtree(sandbox.root / "own")
    assert agents.up().changed == ["ui"]
    assert "api was not restored" in work.warnings[-1]


def test_an_agent_gets_the_callers_environment_and_not_that_of_a_running_tmux(sandbox, work):
    sandbox.outside.run("tmux", "-f", "/dev/null", "new-session", "-d", "cat", env={"STALE": "1", "KEY": "old"})
    (sandbox.root / "bin/claude").rename(sandbox.root / "tools/claude")
    program(sandbox, "claude", 'env > "$HOME/seen"; exec "$HOME/tools/claude"')
    work.fox("up", "api=claude", env={"KEY": "new", "CLAUDECODE": "1", "FOXROOM_ACTOR": "lead", "GIT_PREFIX": "x/"})
    seen = dict(line.split("=", 1) for line in (sandbox.root / "seen").read_text().splitlines())
    assert (seen["KEY"], seen["FOXROOM_ACTOR"], seen["FOXROOM_ROOM"]) == ("new", "api", "dev")
    assert "TMUX_PANE" in seen
    assert not {"STALE", "CLAUDECODE", "GIT_PREFIX"} & set(seen)


def test_a_tmux_server_that_an_agent_starts_does_not_give_its_name_to_later_panes(sandbox, work):
    work.fox("mux", "create", env={"CLAUDECODE": "1", "FOXROOM_ACTOR": "lead", "KEY": "kept"})
    names = {line.partition("=")[0] for line in sandbox.tmux("show-environment", "-g").splitlines()}
    assert names & {"CLAUDECODE", "FOXROOM_ACTOR", "KEY"} == {"KEY"}


def test_two_ups_at_once_make_one_team(sandbox):
    new = sandbox.repository()
    new.fox("init")
    both = [new.start("up", "claude", "claude") for _ in range(2)]
    assert [up.wait() for up in both] == [0, 0], [up.output for up in both]
    assert list(states(new).values()) == ["running"] * 2
    assert len(sandbox.tmux("list-panes", "-a").splitlines()) == 2


def test_down_ends_one_who_has_left_the_room_and_spares_a_loop_that_the_user_started(work):
    loop, agents = work.loop(), work.project().agents
    agents.up("api=claude")
    work.room("lead").kick("api")
    assert work.fox("down").stdout == "Ended api.\nThe loop goes on. To end it: foxroom loop stop\n"
    assert (states(work), loop.poll()) == ({"api": "stopped"}, None)


def test_down_finishes_in_a_pane_that_it_ends(sandbox, work):
    work.project().agents.up("api=claude")
    pane = work.json("mux", "create", "--room", "dev", "--name", "console")["delivery_binding"]["mux_pane_id"]
    sandbox.tmux("send-keys", "-t", pane, "foxroom down", "Enter")
    wait_for(lambda: not processes(sandbox), "everything to end")


def test_nothing_outlives_a_deleted_repository(sandbox, work):
    work.project().agents.up("api=claude", worktrees=True)
    work.project().agents.spawn("claude", in_pane=False)
    work.project().workers.ask("slow", "Anything")
    work.start("agent", "run", "slow", "--", "sh", "-c", 'touch "$HOME/working"; sleep 600')
    wait_for((sandbox.root / "working").exists, "the worker")
    work.path.rename(sandbox.root / "trash")
    shutil.rmtree(sandbox.root / "trash")
    wait_for(lambda: not processes(sandbox), "everything to end")
    assert not work.path.exists()
