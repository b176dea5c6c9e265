"""Filters and `core.sharedRepository`, in a new repository and in one whose set-up is out of date."""

import os
import stat

import pytest
from hook_runner import Agent
from sandboxes import wait_for

import foxroom
from foxroom.store import saved_responses

ATTRIBUTES = ".foxroom/.gitattributes"
EARLIER_ATTRIBUTES = """\
# Line endings stay the same on every machine, whatever core.autocrlf says.
* text=auto eol=lf
*.jsonl -text

# Where Foxroom is not installed, git merges these as plain text.
rooms/**/*.yaml merge=foxroom
rooms/**/*.yml merge=foxroom
"""
LFS = "*.jsonl filter=lfs diff=lfs merge=lfs -text\n"


@pytest.fixture(autouse=True)
def filters(sandbox):
    for name in ("lfs", "secret"):
        sandbox.outside.git("config", "--global", f"filter.{name}.clean", "base64")
        sandbox.outside.git("config", "--global", f"filter.{name}.smudge", "base64 -d")


@pytest.fixture
def strict_umask():
    before = os.umask(0o077)
    yield
    os.umask(before)


def make_outdated(work, rules=""):
    work.write(ATTRIBUTES, EARLIER_ATTRIBUTES)
    (work.path / ".foxroom/.prettierrc").unlink()
    work.write(".gitattributes", rules)
    work.commit_all()


def findings(work):
    return [(finding.kind, finding.fix) for finding in work.project().doctor()]


def is_stored_as_it_is(work):
    paths = work.git("ls-files", ".foxroom/rooms").split()
    return paths and all(work.git("show", f"HEAD:{path}") == (work.path / path).read_text() for path in paths)


def modes_in(folder):
    return {stat.filemode(path.stat().st_mode) for path in (folder, *folder.rglob("*")) if "tokens" not in path.parts}


@pytest.mark.parametrize(
    "rule", ["filter=lfs diff=lfs merge=lfs -text", "ident", "text eol=crlf", "working-tree-encoding=UTF-16", "binary"]
)
def test_rooms_stay_plain_text_under_a_rule(sandbox, rule):
    sandbox.outside.write("work/.gitattributes", f"*.jsonl {rule}\n*.yaml {rule}\n")
    work = sandbox.team()
    sandbox.publish(work)
    task = work.room("ann").tasks.add("Keep $Id: 7 $ in the café").id
    work.project().commit()
    work.git("push", "--quiet")
    assert is_stored_as_it_is(work)
    assert "+title: " in work.git("show")
    assert sandbox.clone().task_file(task).read_bytes() == work.task_file(task).read_bytes()
    assert (findings(work), work.warnings) == ([], [])


def test_a_filter_that_may_encrypt_is_named_and_can_be_kept(sandbox):
    sandbox.outside.write("work/.gitattributes", ".foxroom/rooms/** filter=secret\n")
    work = sandbox.team()
    (warning,) = work.warnings
    work.write(ATTRIBUTES, (work.path / ATTRIBUTES).read_text() + warning.rpartition(": ")[2] + "\n")
    work.git("add", "--renormalize", ".")
    work.commit_all()
    assert (work.project().init().updated, findings(work)) == ((), [])
    assert not is_stored_as_it_is(work)


def test_init_takes_what_is_committed_out_of_a_filter_and_keeps_the_users_lines(work):
    template = (work.path / ATTRIBUTES).read_text()
    make_outdated(work, LFS)
    work.write(ATTRIBUTES, EARLIER_ATTRIBUTES + "* linguist-generated")
    work.room("ann").send("Keep the cache")
    os.utime(work.segments()[-1], (1, 1))  # git reads a file again that is as new as its index
    work.commit_all()
    assert findings(work) == [("outdated", "foxroom init")]
    work.project().init()
    work.project().commit()
    assert (work.path / ATTRIBUTES).read_text() == template + "* linguist-generated"
    assert is_stored_as_it_is(work)
    assert not foxroom.review(work.path, "HEAD~1..HEAD").faults
    assert (work.project().init().updated, findings(work)) == ((), [])


def test_init_mends_a_segment_that_an_older_branch_brings(sandbox, work):
    make_outdated(work, LFS)
    sandbox.publish(work)
    other = sandbox.clone()
    other.room("ann").send("From the older branch")
    other.commit_all()
    other.git("push", "--quiet")
    work.project().init()
    work.project().commit()
    work.git("pull", "--quiet", "--no-edit")
    assert ("outdated", "foxroom init") in findings(work)
    work.project().init()
    assert (work.messages(), findings(work)) == (["From the older branch"], [])


def test_init_leaves_to_the_pull_what_a_colleague_has_updated(sandbox, work):
    make_outdated(work)
    sandbox.publish(work)
    other = sandbox.clone()
    assert work.project().init().updated == (ATTRIBUTES, ".foxroom/.prettierrc")
    work.project().commit()
    work.git("push", "--quiet")
    other.git("fetch", "--quiet")
    assert other.project().init().updated == ()
    other.git("pull", "--quiet")


def test_doctor_fails_only_where_a_rule_bears_on_the_set_up(work):
    make_outdated(work)
    assert findings(work) == []
    assert "foxroom init" in work.warnings[-1]
    work.write("package.json", '{"devDependencies": {"prettier": "3"}}')
    assert findings(work) == [("outdated", "foxroom init")]


def test_doctor_finds_a_rule_that_outranks_ours(work):
    work.write(".git/info/attributes", "*.yaml ident\n")
    assert [kind for kind, _ in findings(work)] == ["attributes"]


@pytest.mark.parametrize("setting", ["group", "all", "0640"])
def test_all_in_the_git_folder_has_the_permissions_that_git_gives(sandbox, strict_umask, setting):
    work = sandbox.team("work", f"--shared={setting}")
    project = work.project("ann")
    project.setup("claude")
    project.install_hooks()
    project.tokens.add("ann")
    project.search("room")
    saved_responses.keep(str(work.state_folder), "key", {})
    agent = Agent(work).at_work()
    wait_for(lambda: agent.hears() == "" and (work.state_folder / "hooks").exists(), "the hook to leave its note")
    project.start_loop()
    project.stop_loop()
    assert {"hooks", "loop.log", "loop.lock", "local", "search.sqlite"} <= set(os.listdir(work.state_folder))
    assert modes_in(work.state_folder) == modes_in(work.path / ".git/refs")
    hooks = work.path / ".git/hooks"
    assert (hooks / "post-commit").stat().st_mode & 0o777 == hooks.stat().st_mode & 0o777
    assert stat.filemode((work.state_folder / "tokens").stat().st_mode).replace("S", "-") == "drwx------"


def test_init_shares_the_state_of_a_clone_that_became_shared(sandbox, strict_umask):
    work = sandbox.team()
    work.project("ann").tokens.add("ann")
    assert modes_in(work.state_folder) == {"drwx------", "-rw-------"}
    work.git("config", "core.sharedRepository", "group")
    assert findings(work) == [("permissions", "foxroom init")]
    work.project().init()
    assert (modes_in(work.state_folder), findings(work)) == ({"drwxrws---", "-rw-rw----"}, [])
    assert not any(path.stat().st_mode & 0o077 for path in work.state_folder.glob("tokens/*"))
