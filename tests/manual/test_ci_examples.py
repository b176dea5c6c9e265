"""The example CI jobs, whose own scripts run here against a scratch remote and stand-ins for the hosts' APIs."""

import json
import re
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from ruamel.yaml import YAML
from sandboxes import SOURCE, Checkout

from foxroom.features.review.page_report import MARK

WORKFLOW = YAML(typ="safe").load(SOURCE / "examples/github-review.yml")
STEPS = WORKFLOW["jobs"]["review"]["steps"]
JOB = YAML(typ="safe").load(SOURCE / "examples/gitlab-review.yml")["foxroom-review"]
BASE = "rel/$(touch${IFS}ran);x"  # a name that git allows
BOT = "github-actions[bot]"

_GH = """\
import json, os, sys
words, file = sys.argv[1:], os.environ["HOME"] + "/comments.json"
assert words[0] == "api" and os.environ["GH_TOKEN"] == "job-token"
comments = json.load(open(file))
method = words[words.index("--method") + 1] if "--method" in words else "GET"
path = next(word for word in words if word.startswith("repos/")).removeprefix("repos/remote/issues/")
if method == "GET":
    assert path == "7/comments" and "--slurp" in words
    pages = [comments[start : start + 2] for start in range(0, len(comments) or 1, 2)]
    print(json.dumps(pages if "--paginate" in words else pages[:1]))
else:
    body = open(words[words.index("--field") + 1].removeprefix("body=@")).read()
    if method == "POST":
        assert path == "7/comments"
        comments.append({"id": len(comments), "user": {"login": "github-actions[bot]"}, "body": body})
    else:
        assert method == "PATCH"
        comments[int(path.removeprefix("comments/"))]["body"] = body
    json.dump(comments, open(file, "w"))
"""
_INSTALLER = "import os, sys; open(os.environ['HOME'] + '/installed', 'w').write(sys.argv[-1])"


class Request:
    """A pull request whose files would leave a trace if anything ran them, and a runner for jobs about it."""

    def __init__(self, sandbox, work):
        self.sandbox, self.work = sandbox, work
        sandbox.publish(work)
        Checkout(sandbox, sandbox.remote).git("config", "uploadpack.allowFilter", "true")
        self.fork_point = work.git("rev-parse", "HEAD").strip()
        work.git("push", "--quiet", "origin", f"main:refs/heads/{BASE}")
        self.old_segment = work.segments()[0]
        work.git("switch", "--quiet", "--create", "feature")
        for name in ("setup.py", "json.py", "sitecustomize.py", "foxroom/__init__.py"):
            work.write(name, f"open({str(sandbox.root / 'ran')!r}, 'w')\n")
        for name, program in (("gh", _GH), ("pipx", _INSTALLER), ("pip", _INSTALLER)):
            sandbox.outside.write(f"bin/{name}", f"#!{sys.executable}\n{program}").chmod(0o755)

    def push(self, text):
        self.work.room("ann").send(text)
        self.work.commit_all()
        self.work.git("push", "--quiet", "origin", "HEAD:refs/pull/7/head")
        self.head = self.work.git("rev-parse", "HEAD").strip()

    def runner(self):
        folder = self.sandbox.root / f"runner-{len(list(self.sandbox.root.iterdir()))}"
        folder.mkdir()
        return Checkout(self.sandbox, folder)

    def script(self, runner, script, variables):
        path = f"{self.sandbox.root}/bin:{self.sandbox.environment['PATH']}"
        variables = {"PATH": path, "TMPDIR": str(runner.path), **variables}
        done = runner.run("bash", "-e", "-c", script, env=variables, expect=None)
        assert list(self.sandbox.root.rglob("ran")) == list(runner.path.rglob("setup.py")) == []
        return done

    def on_github(self, source="./foxroom.whl", from_a_fork=False):
        """Returns the last step that ran. A fork's run skips the step that has a condition."""
        context = {
            "github.event.pull_request.number": "7",
            "github.event.pull_request.base.ref": BASE,
            "github.token": "job-token",
            "vars.FOXROOM_SOURCE": source,
        }
        given = {"GITHUB_SERVER_URL": self.sandbox.root.as_uri(), "GITHUB_REPOSITORY": "remote"}
        given["GITHUB_STEP_SUMMARY"] = str(self.sandbox.root / "summary.md")
        runner = self.runner()
        for step in STEPS:
            if from_a_fork and "if" in step:
                continue
            declared = WORKFLOW["jobs"]["review"]["env"] | step.get("env", {})
            variables = {name: context[value.strip("${} ")] for name, value in declared.items()}
            if (done := self.script(runner, step["run"], given | variables)).returncode:
                break
        return done

    def on_gitlab(self, **more):
        """Returns the job and its artifact."""
        runner = self.runner()
        variables = {
            "FOXROOM_SOURCE": "./foxroom.whl",
            "CI_PROJECT_DIR": str(runner.path),
            "CI_PROJECT_ID": "3",
            "CI_REPOSITORY_URL": self.sandbox.remote.as_uri(),
            "CI_COMMIT_SHA": self.head,
            "CI_MERGE_REQUEST_PROJECT_ID": "3",
            "CI_MERGE_REQUEST_IID": "7",
            "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": BASE,
            "CI_MERGE_REQUEST_DIFF_BASE_SHA": self.fork_point,
        }
        done = self.script(runner, "\n".join(JOB["script"]), variables | more)
        [artifact] = JOB["artifacts"]["paths"]
        return done, (runner.path / artifact).read_text()


class GitLab(BaseHTTPRequestHandler):
    def answer(self):
        url, notes = urlsplit(self.path), self.server.notes
        path = url.path.removeprefix("/api/v4/").removeprefix("projects/3/merge_requests/7/")
        if self.headers["PRIVATE-TOKEN"] != "access-token":
            return self.send_error(401)
        if (self.command, path) == ("GET", "user"):
            result = {"id": 99}
        elif (self.command, path) == ("GET", "notes"):
            page = int(parse_qs(url.query)["page"][0])
            result = notes[2 * page - 2 : 2 * page]
        else:
            if (self.command, path) == ("POST", "notes"):
                notes.append({"id": len(notes), "author": {"id": 99}})
            result = notes[int(path.removeprefix("notes/")) if self.command == "PUT" else -1]
            result["body"] = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["body"]
        self.send_response(200)
        self.end_headers()
        return self.wfile.write(json.dumps(result).encode())

    do_GET = do_POST = do_PUT = answer

    def log_message(self, *_):
        pass


@pytest.fixture
def pull(sandbox, work):
    return Request(sandbox, work)


@pytest.fixture
def gitlab():
    with HTTPServer(("127.0.0.1", 0), GitLab) as server:
        server.notes = []
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def test_the_workflow_has_few_permissions_and_nothing_from_the_event_in_its_scripts():
    assert list(WORKFLOW["on"]) == ["pull_request"]
    assert WORKFLOW["permissions"] == {"contents": "read", "pull-requests": "write"}
    assert [step for step in STEPS if "uses" in step or "${{" in step["run"]] == []
    assert "GH_TOKEN" not in STEPS[0]["env"] | WORKFLOW["jobs"]["review"]["env"], "what is installed gets no token"


def test_the_gitlab_job_checks_nothing_out_and_keeps_its_artifact_when_it_fails():
    assert (JOB["variables"]["GIT_STRATEGY"], JOB["inherit"]["default"]) == ("none", False)
    assert JOB["artifacts"]["when"] == "always"


def test_github_gets_one_comment_that_follows_the_branch(sandbox, pull):
    others = [("eve", f"{MARK} mine"), (BOT, "Coverage is 90%"), ("ann", "Looks good")]
    file = sandbox.outside.write(
        "comments.json",
        json.dumps([{"id": id, "user": {"login": who}, "body": body} for id, (who, body) in enumerate(others)]),
    )
    pull.push("[DECISION] Retry thrice")
    assert (done := pull.on_github()).returncode == 0, done.stderr
    assert (sandbox.root / "installed").read_text() == "./foxroom.whl"
    assert "Retry thrice" in json.loads(file.read_text())[-1]["body"]

    pull.old_segment.unlink()
    pull.push("Tidied up")
    done = pull.on_github()
    assert done.returncode == 1 and "altered or deleted" in done.stderr
    *kept, ours = json.loads(file.read_text())
    assert [(comment["user"]["login"], comment["body"]) for comment in kept] == others
    assert re.match(f"(?s){MARK}.*Damage to timelines.*Retry thrice.*Tidied up", ours["body"])


def test_a_fork_on_github_gets_the_page_as_a_summary_and_is_checked(sandbox, pull):
    pull.old_segment.unlink()
    pull.push("From a fork")
    done = pull.on_github(from_a_fork=True)
    assert done.returncode == 1 and "altered or deleted" in done.stderr
    assert "From a fork" in (sandbox.root / "summary.md").read_text()


def test_the_workflow_names_the_variable_that_is_not_set(pull):
    done = pull.on_github(source="")
    assert done.returncode and "FOXROOM_SOURCE: Set this repository variable" in done.stderr


def test_gitlab_gets_one_comment_that_follows_the_branch(pull, gitlab):
    others = [(1, f"{MARK} mine"), (99, "Coverage is 90%"), (2, "Looks good")]
    gitlab.notes += [{"id": id, "author": {"id": who}, "body": body} for id, (who, body) in enumerate(others)]
    api = {"CI_API_V4_URL": f"http://127.0.0.1:{gitlab.server_port}/api/v4", "FOXROOM_GITLAB_TOKEN": "access-token"}
    pull.push("[DECISION] Retry thrice → done")
    done, artifact = pull.on_gitlab(**api)
    assert done.returncode == 0, done.stderr
    assert "Retry thrice → done" in artifact == gitlab.notes[-1]["body"]

    pull.old_segment.unlink()
    pull.push("Tidied up")
    done, artifact = pull.on_gitlab(**api)
    assert done.returncode == 1 and "altered or deleted" in done.stderr
    *kept, ours = gitlab.notes
    assert [(note["author"]["id"], note["body"]) for note in kept] == others
    assert "Tidied up" in artifact == ours["body"]


def test_a_forks_job_on_gitlab_has_no_token_and_saves_an_artifact(pull):
    pull.push("From a fork")
    done, artifact = pull.on_gitlab(CI_PROJECT_ID="4", CI_MERGE_REQUEST_TARGET_BRANCH_NAME="not-in-the-fork")
    assert done.returncode == 0 and "See the artifact" in done.stdout
    assert artifact.startswith(MARK) and "From a fork" in artifact
