"""Two days' work against a real Gitea on loopback, whose main is protected."""

import base64
import json
import os
import socket
from contextlib import suppress
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from landings import files_on, finish, land, with_check
from sandboxes import SOURCE, Checkout, wait_for

GITEA = SOURCE / ".venv/gitea/bin/gitea"
USER, PASSWORD = "ada", "only-for-this-test"
_CONFIG = """\
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
"""


class Host:
    def __init__(self, port):
        self.port = port

    def ask(self, path, **fields):
        headers = {
            "Content-Type": "application/json",
            "Authorization": f"Basic {base64.b64encode(f'{USER}:{PASSWORD}'.encode()).decode()}",
        }
        request = Request(
            f"http://127.0.0.1:{self.port}/api/v1/{path}", json.dumps(fields).encode() if fields else None, headers
        )
        with urlopen(request) as answer:
            return json.loads(answer.read() or "{}")

    def is_up(self):
        with suppress(OSError):
            return self.ask("version")


@pytest.fixture
def host(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    config = sandbox.outside.write("gitea/app.ini", _CONFIG.format(folder=sandbox.root / "gitea", port=port))
    # Gitea refuses to run as root, and does not see that it is in a user namespace that knows nothing of root.
    command = [*(["unshare", "--user"] if os.geteuid() == 0 else []), GITEA, "--config", config]
    account = ("--username", USER, "--password", PASSWORD, "--email", "ada@example.com", "--must-change-password=false")
    sandbox.outside.run(*command, "migrate")
    sandbox.outside.run(*command, "admin", "user", "create", *account)
    sandbox.spawn([*command, "web"], sandbox.root, sandbox.environment)
    wait_for(Host(port).is_up, "Gitea to start")
    return Host(port)


def test_two_clones_land_on_one_base_which_is_squashed_and_starts_afresh(sandbox, work, host):
    repository, url = f"repos/{USER}/shop", f"http://{USER}:{PASSWORD}@127.0.0.1:{host.port}/{USER}/shop.git"
    host.ask("user/repos", name="shop", default_branch="main")
    work.git("remote", "add", "origin", url)
    work.git("push", "--quiet", "--set-upstream", "origin", "main")
    host.ask(f"{repository}/branch_protections", rule_name="main", enable_push=False)
    sandbox.outside.git("clone", "--quiet", url, "other")
    other = Checkout(sandbox, sandbox.root / "other")
    first, _ = finish(work, "ann")
    refused = work.fox("land", "--push", expect=3).stdout
    assert ("protected" in refused, PASSWORD in refused, files_on(work)) == (True, False, [])

    for clone in (work, other):
        clone.room("lead").patch(base="night")
    second, _ = finish(other, "bob")
    with_check(work)
    runs = with_check(other, f"[ -e ann.txt ] || foxroom land --push -C {work.path}")
    assert (land(other, push=True), runs()) == ({second: "landed"}, 2)

    work.git("fetch", "--quiet")
    page = work.fox("review", "origin/main..origin/night").stdout
    number = host.ask(f"{repository}/pulls", base="main", head="night", title="The night's work", body=page)["number"]
    assert page.count("its check passed") == 2
    wait_for(lambda: _squashes(host, f"{repository}/pulls/{number}"), "the pull request to be mergeable")
    work.git("pull", "--quiet")
    assert "Closes-Task" not in work.git("log", "main")
    sandbox.outside.git("clone", "--quiet", "--single-branch", url, "fresh")
    fresh = Checkout(sandbox, sandbox.root / "fresh")
    assert {fresh.task(id).outcome for id in (first, second)} == {
        "landed; 1 file, +1 -0; its check passed; nobody reviewed it"
    }

    third, _ = finish(work, "cy")
    assert land(work, push=True) == {third: "landed"}
    assert work.git("log", "--format=%b", "origin/main..origin/night").split() == ["Closes-Task:", third]
    assert files_on(work, "origin/night") == ["ann.txt", "bob.txt", "cy.txt"]


def _squashes(host, pull):
    """Gitea refuses until it has worked out that the branches merge."""
    with suppress(HTTPError):
        host.ask(f"{pull}/merge", Do="squash", delete_branch_after_merge=True)
        return True
