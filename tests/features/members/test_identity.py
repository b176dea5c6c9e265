"""Who acts, from the most explicit source to the least."""

import json
import os
import shlex
from unittest import mock

import pytest
from sandboxes import wait_for

ADA = "ada@example.com"
CLAUDE = {"CLAUDECODE": "1"}


def inside(pane):
    """The variables that tmux gives the programs of a pane."""
    server = pane.sandbox.tmux("display-message", "-p", "-t", pane.id, "#{socket_path},#{pid},0")
    return {"TMUX": server, "TMUX_PANE": pane.id}


def who(checkout, *arguments, env=None):
    identity = checkout.json("whoami", *arguments, env=env)
    return identity["id"], identity["kind"]


def test_each_source_of_a_name_gives_way_to_the_one_before(sandbox, work):
    pane = sandbox.pane("cat")
    env = inside(pane)
    sandbox.tmux("select-pane", "-t", pane.id, "-T", "a-title-is-no-label")
    assert who(work, env=env) == (ADA, "person")
    sandbox.tmux("set-option", "-p", "-t", pane.id, "@name", "code reviewer")
    assert who(work, env=env) == ("code-reviewer", "agent")
    work.room().join("bob", pane=pane.id)
    assert who(work, env=env) == ("bob", "agent")
    env["FOXROOM_ACTOR"] = "ann"
    assert who(work, env=env) == ("ann", "agent")
    assert who(work, "--as", "LEAD", env=env) == ("lead", "agent")


def test_a_member_who_joins_from_a_pane_speaks_from_it_without_a_name(sandbox, work):
    script = f"cd {shlex.quote(str(work.path))}; foxroom join dev cy --current && foxroom send dev Hello --json; cat"
    pane = sandbox.pane("sh", "-c", script)
    wait_for(lambda: "}" in pane.screen, "the message to be sent")
    assert json.loads(pane.screen.splitlines()[-1])["sender"] == "cy"
    assert who(work, env=inside(sandbox.pane("cat"))) == (ADA, "person")


def test_a_pane_may_have_another_name_in_each_room(sandbox, work):
    pane = sandbox.pane("cat")
    work.room().join("bob", pane=pane.id)
    work.project().room("ops").join("robert", pane=pane.id)
    senders = [work.json("send", room, "Hi", env=inside(pane))["sender"] for room in ("dev", "ops")]
    assert senders == ["bob", "robert"]


def test_a_pane_of_another_server_does_not_inherit_the_name(sandbox, work):
    pane = sandbox.pane("cat")
    work.room().join("bob", pane=pane.id)
    socket = inside(pane)["TMUX"].partition(",")[0]
    assert who(work, env={"TMUX": f"{socket},1,0", "TMUX_PANE": pane.id}) == (ADA, "person")


def test_the_git_user_is_a_person_who_answers_to_their_email_or_name(work):
    assert work.room().send("Hello").sender == ADA
    assert [work.room("ann").send(f"Hi {name}", to=name).to for name in ("ADA@example.com", "ada dev")] == [ADA, ADA]
    assert work.room("Ada Dev").send("Me again").sender == ADA
    assert work.fox("whoami").stdout == f"{ADA} (person, from the git user); rooms: dev\n"


def test_the_git_user_is_a_person_also_when_named(work):
    assert work.room(ADA).join().kind == "person"


def test_the_git_user_follows_every_change_of_config(sandbox, work):
    def user():
        return work.project().whoami().id

    assert user() == ADA
    work.git("config", "--global", "user.email", "eve@example.com")
    assert user() == "eve@example.com"
    included = sandbox.outside.write("included", "[user]\nemail = one@example.com\n")
    work.git("config", "--global", "include.path", included)
    assert user() == "one@example.com"
    included.write_text("[user]\nemail = second@example.com\n")
    assert user() == "second@example.com"
    work.git("config", "user.email", "local@example.com")
    assert user() == "local@example.com"
    with mock.patch.dict(os.environ, GIT_CONFIG_PARAMETERS="'user.email=env@example.com'"):
        assert user() == "env@example.com"


def test_with_no_email_the_name_serves_and_with_neither_a_name_is_asked_for(work):
    work.git("config", "--global", "--unset", "user.email")
    assert who(work) == ("Ada-Dev", "person")
    work.git("config", "--global", "--unset", "user.name")
    assert "--as NAME" in work.fox("send", "dev", "Hi", expect=2).stderr
    assert len(work.json("read", "dev")) == 4


@pytest.mark.parametrize("mark", ["CLAUDECODE", "CODEX_THREAD_ID", "CODEX_SANDBOX", "GEMINI_CLI"])
def test_an_agents_command_never_speaks_as_the_git_user(work, mark):
    error = work.json("send", "dev", "I approve", env={mark: "1"}, expect=2)
    assert (error["error"], error["hint"]) == ("no_name", "Add --as NAME, or set FOXROOM_ACTOR.")
    assert work.messages() == []


def test_agents_that_share_a_worktree_are_told_apart_by_their_sessions(work):
    sessions = {
        "cy": {**CLAUDE, "CLAUDE_CODE_SESSION_ID": "first"},
        "dee": {**CLAUDE, "CLAUDE_CODE_SESSION_ID": "second"},
        "eli": {"CODEX_THREAD_ID": "first"},
    }
    for name, env in sessions.items():
        work.fox("join", "dev", name, env=env)
    assert [work.json("send", "dev", "Hi", env=env)["sender"] for env in sessions.values()] == list(sessions)


def test_the_only_agent_of_a_worktree_needs_no_name(work):
    tree = work.worktree("feature")
    tree.room().join("cy")
    tree.room().join("pat", person=True)
    assert who(tree, env=CLAUDE) == ("cy", "agent")
    tree.room().join("dee")
    assert tree.json("whoami", env=CLAUDE, expect=2)["error"] == "no_name"
    tree.room("cy").leave()
    assert who(tree, env=CLAUDE) == ("dee", "agent")


def test_a_nameless_agent_in_a_pane_goes_by_the_panes_id(sandbox, work):
    pane = sandbox.pane("-s", "main", "cat")
    assert work.json("send", "dev", "Hi", env={**inside(pane), **CLAUDE})["sender"] == f"tmux:main:{pane.id}"


def test_an_agent_started_in_a_persons_pane_is_not_that_person(sandbox, work):
    pane = sandbox.pane("-s", "main", "cat")
    work.room().join(pane=pane.id)
    assert who(work, env=inside(pane)) == (ADA, "person")
    assert who(work, env={**inside(pane), **CLAUDE}) == (f"tmux:main:{pane.id}", "agent")
