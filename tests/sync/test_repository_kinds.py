"""One day's work in every kind of repository."""

import pytest
from sandboxes import Checkout

import foxroom


def published(sandbox, *init_options):
    """The teammate's clone, which is pushed to the remote."""
    mate = sandbox.team("mate", *init_options)
    mate.write("src/old.py", "pass\n")
    mate.room("lead").send("Welcome")
    mate.commit_all()
    sandbox.publish(mate)
    Checkout(sandbox, sandbox.remote).git("config", "uploadpack.allowFilter", "true")
    return mate


def cloned(*options, then=(), init=(), name="here"):
    def make(sandbox):
        mate, here = published(sandbox, *init), sandbox.clone(name, *options)
        if then:
            here.git(*then)
        return here, mate

    return make


def linked_worktree(sandbox, *options):
    here, mate = cloned(*options)(sandbox)
    return here.worktree("side"), mate


def submodule(sandbox):
    mate, outer = published(sandbox), sandbox.team("outer")
    outer.room("lead").send("Not the submodule's")
    outer.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", sandbox.remote.as_uri(), "lib")
    return Checkout(sandbox, outer.path / "lib"), mate


def behind_a_symlink(sandbox):
    here, mate = cloned(name="deep/down/here")(sandbox)
    (sandbox.root / "link").symlink_to(here.path)
    return Checkout(sandbox, sandbox.root / "link"), mate


KINDS = {
    "linked worktree": linked_worktree,
    "worktree of a bare clone": lambda sandbox: linked_worktree(
        sandbox, "--bare", "--config=remote.origin.fetch=+refs/heads/*:refs/remotes/origin/*"
    ),
    "submodule": submodule,
    "shallow": cloned("--depth=1"),
    "blobless": cloned("--filter=blob:none"),
    "treeless": cloned("--filter=tree:0"),
    "sparse": cloned(then=("sparse-checkout", "set", "--sparse-index", "src", ".foxroom")),
    "split index": cloned("--config=core.splitIndex=true"),
    "sha256": cloned(init=["--object-format=sha256"]),
    "autocrlf": cloned("--config=core.autocrlf=true"),
    "detached": cloned(then=("switch", "--quiet", "--detach")),
    "spaces": cloned(name="my wörk [1]/the repo"),
    "symlink": behind_a_symlink,
}
REFTABLE_KINDS = {
    "reftable": cloned("--ref-format=reftable"),
    "reftable worktree": lambda sandbox: linked_worktree(sandbox, "--ref-format=reftable"),
}


def pull(checkout):
    checkout.git("pull", "--quiet", "--no-edit", "origin", "main")


def push(checkout):
    checkout.git("push", "--quiet", "origin", "HEAD:main")


def a_days_work(here, mate):
    start = here.git("rev-parse", "HEAD").strip()
    ann = here.room("ann")
    assert here.messages() == ["Welcome"]
    closed, edited = ann.tasks.add("Cap the backoff"), ann.tasks.add("Old title")
    ann.send("[DECISION] Cap it at 30 s", task=closed.id)
    assert ann.tasks.claim(closed.id, sync=True).owner == "ann"
    assert here.project().commit().id and here.git("status", "--porcelain") == ""

    file = here.task_file(edited.id)
    file.write_bytes(file.read_bytes().replace(b"Old title", b"New title"))
    assert here.task(edited.id).title == "New title"
    here.project().install_hooks()
    here.write("src/retry.py", "cap = 30\n")
    here.commit_all(f"Cap it\n\nCloses-Task: {closed.id}")
    assert here.task(closed.id).status == "completed"
    here.project().commit()

    found = foxroom.review(here.path, f"{start}..HEAD")
    assert {(one.task.title, one.task.status) for one in found.tasks} == {
        ("Cap the backoff", "completed"),
        ("New title", "pending"),
    }
    why = here.project().why("src/retry.py:1")
    assert (why.tasks[0].id, len(why.decisions), len(found.decisions), found.faults) == (closed.id, 1, 1, [])

    push(here)
    pull(mate)
    mate.room("bob").send("By commit")
    mate.commit_all(f"Done\n\nCloses-Task: {edited.id}")
    push(mate)
    ann.send("Live")
    pull(here)
    assert (here.task(edited.id).status, here.task(closed.id).unmerged) == ("completed", False)
    mate.room("bob").send("Live too")
    for clone in (here, mate, here):
        clone.project().sync()
    assert here.messages() == mate.messages()
    assert sorted(here.messages()) == ["By commit", "Live", "Live too", "Welcome", "[DECISION] Cap it at 30 s"]
    assert here.room().status().coordinator == "lead" and here.tracked_changes() == []
    assert "Welcome" in [entry.body for entry in ann.read(at=start)]
    assert [said for said in here.warnings + mate.warnings if not said.startswith("Recorded the hand edit")] == []


@pytest.mark.parametrize("kind", KINDS)
def test_a_days_work(sandbox, kind):
    a_days_work(*KINDS[kind](sandbox))


@pytest.mark.reftable
@pytest.mark.parametrize("kind", REFTABLE_KINDS)
def test_a_days_work_with_reftable(sandbox, new_git, kind):
    here, mate = REFTABLE_KINDS[kind](sandbox)
    assert here.git("rev-parse", "--show-ref-format") == "reftable\n"
    a_days_work(here, mate)


def test_a_repository_with_no_commit_yet(sandbox):
    here = sandbox.repository("here")
    here.project().init()
    room = here.project("ann").create_room("dev")
    task = room.tasks.claim(room.tasks.add("First").id)
    assert room.redact(room.send("Oops").id).erased
    assert (room.status().coordinator, room.tasks.show(task.id).commits) == ("ann", [])
    for command in (["review"], ["why", "HEAD"], ["read", "--at", "HEAD"]):
        assert here.json(*command, expect=2)["hint"]
    sandbox.outside.git("init", "--quiet", "--bare", sandbox.remote)
    here.git("remote", "add", "origin", sandbox.remote.as_uri())
    assert here.project().sync().sent
    assert here.project().commit().id
    here.git("push", "--quiet", "origin", "main")
    assert sandbox.clone().task(task.id).owner == "ann"


@pytest.mark.parametrize(
    ("options", "patterns"),
    [((), ["src"]), (["--filter=blob:none"], ["--sparse-index", "src"]), ((), ["--no-cone", "/src/"])],
    ids=["cone", "partial with a sparse index", "patterns"],
)
def test_a_sparse_checkout_that_leaves_the_rooms_out(sandbox, options, patterns):
    mate = published(sandbox)
    old = mate.room("lead").tasks.add("Old")
    mate.commit_all()
    push(mate)
    here = sandbox.clone("here", "--sparse", *options)
    here.git("sparse-checkout", "set", *patterns)
    assert here.messages() == ["Welcome"]
    ann = here.room("ann")
    ann.send("From a sparse checkout")
    ann.tasks.claim(old.id)
    new = ann.tasks.add("New")
    assert not (here.path / ".foxroom").exists() and here.git("status", "--porcelain") == ""

    assert here.project().commit().id and here.git("status", "--porcelain") == ""
    assert here.project().commit().id is None
    assert foxroom.review(here.path).faults == []
    push(here)
    pull(mate)
    assert (mate.task(old.id).owner, mate.task_file(new.id).exists()) == ("ann", True)
    mate.room("bob").send("Seen")
    mate.task_file(new.id).write_text(mate.task_file(new.id).read_text().replace("New", "Renamed"))
    mate.commit_all(f"Done\n\nCloses-Task: {old.id}")
    push(mate)
    pull(here)
    assert here.messages() == ["Welcome", "From a sparse checkout", "Seen"]
    assert (here.task(old.id).status, here.task(new.id).title) == ("completed", "Renamed")

    ann.send("Before widening")
    here.project().init()
    assert here.task_file(old.id).exists() and (here.path / "src/old.py").exists()
    ann.send("After widening")
    here.commit_all()
    push(here)
    pull(mate)
    assert mate.messages()[-2:] == ["Before widening", "After widening"]
    assert here.warnings == []
