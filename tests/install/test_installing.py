"""Foxroom works from each kind of install. `make test-install` runs these."""

import itertools
import json
import os

import pytest
from installers import REAL_ENVIRONMENT, TOOLS, build, install
from serving import DEV, serve

WAYS = [*itertools.product(("wheel", "sdist", "git"), ("pip", "uv"), ("3.11", "3.13"))]


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    return build(tmp_path_factory.mktemp("built"))


def do_the_main_job(sandbox):
    """Returns the checkout. Git runs with a PATH that lacks Foxroom, as when a GUI starts it."""
    work, bare = sandbox.repository(), sandbox.path_with("git", "sh")
    for line in ("init", "create dev", "join dev bob", "hooks install --pre-commit", "setup claude"):
        assert work.fox(*line.split()).stderr == ""
    assert "format: 1" in (work.path / ".foxroom/config.yaml").read_text()
    task = work.json("task", "add", "dev", "--title", "Ship")["id"]
    work.git("add", ".claude", "CLAUDE.md")
    work.git("commit", "--message", f"Ship\n\nCloses-Task: {task}", env=bare)
    assert work.json("task", "show", "dev", task)["status"] == "completed"
    assert work.json("doctor") == []
    assert "you are bob" in agent_hook(work, bare).stdout

    sandbox.publish(work)
    other = sandbox.clone()
    other.fox("send", "dev", "From afar", "--as", "ann")
    other.fox("sync")
    work.fox("sync")
    work.run("foxroom-mail", "-to", "bob", "Stop", "Wrong branch")
    assert "Wrong branch" in work.fox("inbox", "mail", "--as", "bob").stdout
    server = serve(work)
    assert "From afar" in [entry["body"] for entry in server.request("GET", f"{DEV}/messages").data]
    assert b"<html" in server.request("GET", "/").content
    server.stop()
    assert "From afar" in work.fox("export", "dev", "--html").stdout
    return work


def agent_hook(work, path):
    command = json.loads((work.path / ".claude/settings.json").read_text())["hooks"]["SessionStart"][0]["hooks"][0]
    payload = json.dumps({"hook_event_name": "SessionStart", "session_id": "session-1", "cwd": str(work.path)})
    return work.run("sh", "-c", command["command"], stdin=payload, env={**path, "FOXROOM_ACTOR": "bob"})


@pytest.mark.parametrize(("source", "installer", "version"), WAYS)
def test_the_main_job_and_the_tour_run_and_hooks_fall_silent_once_it_is_gone(
    sandbox, scratch, built, source, installer, version
):
    uninstall = install(sandbox, installer, version, f"foxroom[web] @ {built[source]}")
    work = do_the_main_job(sandbox)
    python = work.git("config", "foxroom.python").strip()
    assert python.startswith(str(sandbox.root)) and f" {version}." in work.run(python, "--version").stdout
    assert "completed" in sandbox.outside.fox("demo", env={"TMPDIR": str(scratch)}).stdout

    uninstall()
    committed = work.run("git", "commit", "--quiet", "--allow-empty", "--message", "Closes-Task: abcd")
    answered = agent_hook(work, {})
    assert committed.stdout + committed.stderr + answered.stdout + answered.stderr == ""


def test_the_lowest_versions_that_it_asks_for_will_do(sandbox, scratch, built):
    requirement = f"foxroom[web,mcp] @ {built['wheel']}"
    install(sandbox, "uv", "3.11", requirement, "--resolution", "lowest-direct")
    work = do_the_main_job(sandbox)
    assert "foxroom send dev" in work.fox("send", "--help").stdout
    assert "completed" in sandbox.outside.fox("demo", env={"TMPDIR": str(scratch)}).stdout


def test_with_no_extra_the_commands_that_need_one_say_so(sandbox, built):
    install(sandbox, "uv", "3.11", f"foxroom @ {built['wheel']}")
    work = sandbox.repository()
    work.fox("init")
    for command in ("serve", "mcp"):
        assert "run: uv tool install --reinstall '.[all]'" in work.fox(command, expect=1).stderr


def test_pre_commit_runs_the_hooks_that_the_repository_offers(sandbox, built, work, task):
    hooks = [{"id": "foxroom-close-tasks"}, {"id": "foxroom-reservations"}]
    repository = {"repo": built["git"].removeprefix("git+file://localhost"), "rev": "v0", "hooks": hooks}
    work.write(".pre-commit-config.yaml", json.dumps({"repos": [repository]}))
    work.commit_all()
    installing = {**REAL_ENVIRONMENT, "PRE_COMMIT_HOME": str(sandbox.root / ".cache/pre-commit")}
    installing["GIT_CONFIG_GLOBAL"] = os.devnull
    work.run(
        TOOLS / "pre-commit", "install", "--install-hooks", "-t", "pre-commit", "-t", "post-commit", env=installing
    )

    work.room("ann").reservations().reserve("app.py")
    work.write("app.py", "print('changed')\n")
    done = work.run("git", "commit", "--all", "--message", f"Change\n\nCloses-Task: {task}")
    assert "app.py is reserved by ann" in done.stderr and "Failed" not in done.stderr
    assert work.task(task).status == "completed"
