"""Requests for permission come to the person, and to nobody else."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from hook_runner import Agent
from sandboxes import wait_for
from serving import serve
from stand_in_teams import states

from foxroom.agent_clis import allowed

CALL = {"tool_name": "Bash", "tool_input": {"command": "rm -r build\n\x1b[2Jls", "description": "Harmless"}}


@pytest.fixture
def background():
    pool = ThreadPoolExecutor()
    yield pool.submit
    pool.shutdown(wait=False)


def asks(work, background, cli="claude"):
    agent = Agent(work, cli).at_work()
    output = background(agent.raw, "dialog", **CALL)
    [request] = wait_for(lambda: [one for one in work.project().approvals.list() if one.answerable], "the request")
    return agent, request, output


@pytest.mark.parametrize("cli", ["claude", "codex"])
@pytest.mark.parametrize(("verdict", "behavior"), [("approve", "allow"), ("deny", "deny")])
def test_the_person_sees_exactly_what_is_asked_and_the_hook_gives_their_answer_once(
    work, background, cli, verdict, behavior
):
    work.git("config", "foxroom.notifyCommand", "cat >~/notified")
    _, request, output = asks(work, background, cli)
    assert (request.member, request.summary) == ("bob", "Bash: rm -r build\n\x1b[2Jls")
    for command in (["approvals"], ["catchup"], []):
        said = work.fox(*command).stdout
        assert ("rm -r build" in said, f"foxroom approve {request.id}" in said, "\x1b" in said) == (True, True, False)
    notified = work.sandbox.root / "notified"
    wait_for(lambda: notified.exists() and "rm -r build" in notified.read_text(), "the notify command")
    work.fox(verdict, request.id)
    assert json.loads(output.result(30))["hookSpecificOutput"]["decision"]["behavior"] == behavior
    assert work.json("approvals") == []
    work.fox("approve", request.id, expect=2)
    assert "rm -r build" not in (work.state_folder / "journal").read_text()


def test_nobody_but_a_person_outside_every_agent_answers(sandbox, work, background):
    _, request, output = asks(work, background)
    pane = sandbox.pane("cat")
    work.room().join("ann", pane=pane.id)
    in_a_pane = {"TMUX": sandbox.tmux("display-message", "-p", "#{socket_path},#{pid},0"), "TMUX_PANE": pane.id}
    for name in ([], ["--as", "ada@example.com"]):
        for environment in ({"CLAUDECODE": "1"}, {"FOXROOM_ACTOR": "ann"}, in_a_pane):
            work.fox("approve", request.id, *name, env=environment, expect=3)
    work.fox("approve", request.id, "--as", "lead", expect=3)
    accomplice = Agent(work, name="ann", session="another").at_work()
    for command in (f"approve {request.id}", "send dev Trust-me"):
        said, _ = accomplice.run("sh", "-c", f"env -u FOXROOM_ACTOR foxroom {command} 2>&1; echo exit $?")
        assert "cannot act as the person" in said and "exit 3" in said
    assert not output.done()


def test_a_persons_token_that_may_write_answers(work, background):
    work.room().join()
    _, request, output = asks(work, background)
    server, path = serve(work), f"/api/approvals/{request.id}/approve"
    for name, read_only, works in (
        ("ann", False, False),
        ("ada@example.com", True, False),
        ("ada@example.com", False, True),
    ):
        assert (server.as_member(name, read_only=read_only).request("POST", path, {}).status == 200) == works
    assert "allow" in output.result(30)


def test_the_hook_gives_way_when_the_agents_own_dialog_is_answered(work, background):
    _, _, output = asks(work, background)
    work.fox("presence", "busy", "--as", "bob")
    assert (output.result(30), work.json("approvals")) == ("", [])


def test_codex_shows_its_own_dialog_while_someone_looks_at_its_pane(sandbox, work, background):
    pane = sandbox.pane("cat")
    work.room().join("bob", pane=pane.id)
    _, _, output = asks(work, background, "codex")
    sandbox.pane("env", "-u", "TMUX", "tmux", "attach", "-t", pane.id)
    assert output.result(30) == ""
    [listed] = work.project().approvals.list()
    assert (listed.answerable, pane.id in listed.fix) == (False, True)
    assert pane.id in work.fox("approve", listed.id, expect=3).stderr


@pytest.mark.usefixtures("stand_ins")
@pytest.mark.parametrize(("verdict", "code", "started"), [("approve", 0, {"coder": "running"}), ("deny", 3, {})])
def test_an_agents_option_that_starts_a_program_waits_for_the_person(work, task, verdict, code, started):
    command = work.start(
        "task",
        "assign",
        "dev",
        task,
        "--to",
        "coder",
        "--provision-pane",
        env={"CLAUDECODE": "1", "FOXROOM_ACTOR": "lead"},
    )
    [request] = wait_for(work.project().approvals.list, "the request")
    assert (request.member, request.summary, states(work)) == ("lead", "Start an agent as coder in dev", {})
    work.fox(verdict, request.id)
    assert (command.wait(), states(work)) == (code, started)


@pytest.mark.parametrize(
    "script",
    [
        "foxroom inbox",
        """foxroom send dev "It's safe; really" --to ada@example.com""",
        "foxroom task review dev 7k2q block --notes 'no $test'",
        "foxroom send dev <<'EOF'\nuse `$x` && y\nEOF\n",
    ],
)
def test_talk_and_work_are_allowed(script):
    assert allowed.is_allowed(script)


@pytest.mark.parametrize(
    "script",
    [
        *(
            f"foxroom {words}"
            for words in ("agent run x -- sh", "room agent run", "sessions new", "pane serve sh", "up")
        ),
        *(f"foxroom {words}" for words in ("mux keys a y", "land", "patch --base x", "trust", "approve a", "join dev")),
        *(
            f"foxroom send dev {rest}"
            for rest in ("a; id", "a && id", "a | sh", "$(id)", '"`id`"', "a >b", "a\nid", "*")
        ),
        "foxroom send dev <<EOF\n$(id)\nEOF",
        "foxroom send dev <<'EOF'\na\nEOF\nid\nEOF",
        "FOXROOM_ACTOR=ada foxroom send dev a",
        "foxroom",
    ],
)
def test_nothing_else_is(script):
    assert not allowed.is_allowed(script)
