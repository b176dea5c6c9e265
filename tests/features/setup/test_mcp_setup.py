"""`foxroom setup AGENT --mcp` registers the server, and `--remove` leaves the files as they were."""

import itertools
import json
import shutil
import tomllib

import pytest
from agent_settings import SPELLINGS, everything, status
from mcp_clients import BareClient
from refusals import refused

from foxroom.agent_clis import json_text
from foxroom.agent_clis.mcp_settings import json_with_server, json_without_server, toml_with_server, toml_without_server

FILES = {"claude": ".mcp.json", "codex": ".codex/config.toml", "gemini": ".gemini/settings.json"}
THEIRS = '[mcp_servers.docs]\ncommand = "docs"  # mine\n'


def server_in(checkout, cli):
    text = (checkout.path / FILES[cli]).read_text()
    return (tomllib.loads(text)["mcp_servers"] if cli == "codex" else json.loads(text)["mcpServers"]).get("foxroom")


@pytest.mark.parametrize("cli", FILES)
def test_hooks_and_server_come_and_go_in_any_order_and_leave_no_trace(work, cli):
    side, project = work.worktree("side"), work.project()
    work.write(FILES[cli], "{ }" if cli == "gemini" else "")
    before = everything(work) | everything(side)
    foreseen = project.setup(cli, mcp=True, dry_run=True)
    assert everything(work) | everything(side) == before
    assert project.setup(cli, mcp=True) == foreseen and project.setup(cli, mcp=True) == []
    assert server_in(work, cli) == server_in(side, cli) and status(side) == ""
    side.project().setup(cli, mcp=True, remove=True)
    assert everything(work) | everything(side) == before

    project.setup(cli)
    with_hooks = everything(work) | everything(side)
    project.setup(cli, mcp=True)
    assert server_in(side, cli) and status(side) == ""
    project.setup(cli, mcp=True, remove=True)
    assert everything(work) | everything(side) == with_hooks
    project.setup(cli, remove=True)

    for order in itertools.permutations((False, True)):
        for mcp in order:
            project.setup(cli, mcp=mcp)
        project.setup(cli, remove=True)
        assert everything(work) | everything(side) == before


def test_other_worktrees_get_it_at_once_and_can_still_take_the_commit(work):
    side = work.worktree("side")
    done = [work.fox("setup", cli, "--mcp") for cli in FILES]
    assert "room_join" in done[0].stdout and "git add --force .mcp.json" in done[0].stderr
    later = work.worktree("later")
    later.room().join("cy")
    assert all(server_in(checkout, cli) and status(checkout) == "" for checkout in (side, later) for cli in FILES)
    work.git("add", "--force", ".mcp.json")
    work.commit_all("Set up agents")
    side.git("merge", "--ff-only", "main")
    assert status(side) == "" and set(FILES.values()) <= set(side.git("ls-files").split())


def test_a_file_of_the_users_is_never_hidden_from_git(work):
    work.write(".mcp.json", '{"mcpServers": {"docs": {"command": "docs"}}}')
    work.worktree("side")
    assert [change.action for change in work.project().setup("claude", mcp=True)] == ["changed", "skipped"]
    assert status(work) == "?? .mcp.json\n"


def test_with_no_other_worktree_git_sees_the_file(work):
    assert work.fox("setup", "claude", "--mcp").stderr == ""
    assert status(work) == "?? .mcp.json\n"
    assert "foxroom mcp" in work.fox("setup", "droid", "--mcp", expect=2).stderr


@pytest.mark.parametrize("cli", ["claude", "codex"])
def test_the_registered_command_runs_without_foxroom_on_the_path(sandbox, work, cli):
    work.fox("setup", cli, "--mcp")
    server, bare = server_in(work, cli), sandbox.root / "bare"
    assert str(sandbox.root) not in str(server) and "/bin" not in str(server)
    bare.mkdir()
    for program in ("git", "sh"):
        (bare / program).symlink_to(shutil.which(program))
    client = BareClient(work, "ann", command=[server["command"], *server["args"]], env={"PATH": str(bare)})
    assert client.call("room_status")["id"] == "dev"


@pytest.mark.parametrize("text", [*SPELLINGS.values(), '{"mcpServers": {"docs": {"command": "docs"}}}'])
def test_json_keeps_every_character(text):
    changed = json_with_server(text)
    assert "foxroom" in json_text.parse(changed)["mcpServers"] and json_with_server(changed) == changed
    assert json_without_server(changed) == text


@pytest.mark.parametrize("text", ["", 'model = "x"', "# mine", THEIRS, THEIRS.replace("\n", "\r\n"), "a = 1\n\n\n"])
def test_toml_keeps_every_character(text):
    changed = toml_with_server(text)
    assert changed.startswith(text) and toml_with_server(changed) == changed
    assert "FOXROOM_ACTOR" in tomllib.loads(changed)["mcp_servers"]["foxroom"]["env_vars"]
    assert toml_without_server(changed) == text


def test_what_was_added_to_our_server_goes_with_it_and_what_follows_stays():
    added = '\n[mcp_servers.foxroom.env]\n# who\nFOXROOM_ACTOR = "cy"\n'
    text = toml_with_server("a = 1") + added + "\n# Of the docs\n" + THEIRS
    assert toml_with_server(text) == text
    assert toml_without_server(text) == "a = 1\n\n# Of the docs\n" + THEIRS


def test_a_server_of_that_name_that_the_user_wrote_stays(work):
    work.write(".mcp.json", '{"mcpServers": {"foxroom": {"command": "uvx"}}}')
    work.write(".codex/config.toml", '[mcp_servers.foxroom]\ncommand = "uvx"\n')
    for cli, remove in itertools.product(("claude", "codex"), (False, True)):
        assert work.project().setup(cli, mcp=True, remove=remove) == []


def test_a_file_that_cannot_take_it_is_named_and_left(work):
    for cli, text, why in (
        ("claude", '{"mcpServers": []}', '"mcpServers" is not'),
        ("gemini", "{", "not JSON"),
        ("codex", "model = ", "not TOML"),
        ("codex", "mcp_servers = 1", "not a table"),
        ("codex", 'mcp_servers = { docs = { command = "docs" } }', "inline table"),
    ):
        work.write(FILES[cli], text)
        before = everything(work)
        with refused("bad_settings", 2) as refusal:
            work.project().setup(cli, mcp=True)
        assert why in str(refusal.value) and everything(work) == before
