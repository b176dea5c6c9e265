"""`foxroom conflicts` says what a real merge would, and changes nothing."""

import random
import shutil
from itertools import combinations

import pytest
from hook_runner import Agent
from landings import commit, finish, land, start
from sandboxes import wait_for
from scenes import exchange

LINES = "".join(f"line {number}\n" for number in range(1, 21))


@pytest.fixture(autouse=True)
def code(work):
    commit(work, dict.fromkeys(("code.txt", "other.txt"), LINES) | {"lib/a.txt": LINES.upper(), "lib/b.txt": "b\n" * 9})


def change(tree, number, text, name="code.txt"):
    tree.write(name, (tree.path / name).read_text().replace(f"line {number}\n", f"{text}\n"))


def found(work):
    return {frozenset(one.branches): one.files for one in work.project().conflicts("dev")}


def pair(*names):
    return frozenset(names)


def test_it_names_the_files_the_lines_and_who_lands_first_and_changes_nothing(work):
    (first, ann), (second, bob), (_, cy) = (start(work, who) for who in ("ann", "bob", "cy"))
    change(ann, 2, "two\nmore\nlines")
    change(ann, 10, "as ann wants")
    change(bob, 10, "as bob wants")
    change(cy, 18, "far away")
    commit(bob, {"code.txt": (bob.path / "code.txt").read_text()})

    def state():
        paths = (path for path in work.sandbox.root.rglob("*") if path.is_file() and ".git/foxroom" not in str(path))
        return {path: path.read_bytes() for path in paths}

    (work.path / ".git/worktrees/ann/index.lock").touch()
    before = state()
    assert work.json("conflicts") == [
        {
            "branches": ["bob", "ann"],
            "files": ["code.txt"],
            "members": ["bob", "ann"],
            "tasks": [second, first],
            "rooms": ["dev", "dev"],
            "hunks": [{"file": "code.txt", "lines": ["10", "12"], "texts": ["as bob wants", "as ann wants"]}],
        }
    ]
    assert state() == before
    for command in ("conflicts", "status", "catchup"):
        assert f"bob ({second}) and ann ({first}):" in work.fox(command).stdout


def test_a_conflict_with_the_base_is_not_blamed_on_those_who_have_the_base(work):
    _, ann = start(work, "ann")
    change(ann, 10, "as ann wants")
    change(ann, 2, "ann", "other.txt")
    commit(work, {"code.txt": LINES.replace("line 10", "landed")})
    change(start(work, "bob")[1], 18, "bob", "other.txt")
    assert found(work) == {pair("ann", "main"): ["code.txt"]}


def test_what_is_left_of_squashed_work_conflicts_with_nothing(work):
    finish(work, "ann", {"code.txt": "ann\n"})
    work.git("merge", "--quiet", "--squash", "ann")
    work.git("commit", "--quiet", "-m", "Squashed")
    commit(work, {"code.txt": "later\n"})
    assert found(work) == {}


def test_finished_work_and_another_machines_pushed_branch_count(work, other):
    _, cy = start(other, "cy")
    commit(cy, {"code.txt": "cy\n"})
    cy.git("push", "--quiet", "origin", "cy")
    other.project().commit(everything=True)
    exchange(other, work)
    _, ann = finish(work, "ann", {"other.txt": "ann\n"})
    ann.git("switch", "--quiet", "--create", "next", "main")
    ann.write("code.txt", "ann\n")
    ann.write("other.txt", "again\n")
    assert found(work) == {pair("next", "origin/cy"): ["code.txt"], pair("next", "ann"): ["other.txt"]}


def test_odd_worktrees_are_handled_or_skipped_with_their_reason(work):
    trees = {name: work.worktree(name) for name in ("ann", "bob", "rebasing", "deleted", "unrelated")}
    for name, tree in trees.items():
        (tree.path / 'new "é"\n.bin').write_bytes(b"\0" + name.encode())
    trees["bob"].git("switch", "--quiet", "--detach")
    with (trees["bob"].path / "huge.dat").open("wb") as file:
        file.truncate(1 << 32)
    commit(trees["rebasing"], {"code.txt": "mine\n"})
    trees["rebasing"].git("rebase", "--exec", "false", "HEAD~1", expect=1)
    shutil.rmtree(trees["deleted"].path)
    trees["unrelated"].git("checkout", "--quiet", "--orphan", "fresh")
    trees["unrelated"].commit_all("Start again")
    assert found(work) == {pair("ann", "bob (no branch)"): ['new "é"\n.bin']}
    for reason in ("middle of a rebase", "has been deleted", "no history in common", "huge.dat"):
        assert sum(reason in warning for warning in work.warnings) == 1


def mutate(tree, generator):
    paths = sorted(path for path in tree.path.rglob("*.txt") if path.is_file() and not path.is_symlink())
    path, kind = (
        generator.choice(paths),
        generator.choice(["edit"] * 4 + ["add", "add", "delete", "rename", "folder", "replace", "link"]),
    )
    if kind == "edit":
        lines = path.read_text().splitlines(keepends=True)
        lines[generator.randrange(len(lines))] = f"{generator.randrange(3)}\n"
        path.write_text("".join(lines))
    elif kind == "add" and not (tree.path / "lib").is_file():
        tree.write(
            generator.choice(["new.txt", "lib/new.txt", "lib/deep/new.txt", "src/a.txt"]), f"{generator.randrange(2)}\n"
        )
    elif kind == "delete":
        path.unlink()
    elif kind == "rename":
        path.rename(tree.path / f"moved-{generator.randrange(2)}-{path.name}")
    elif kind == "link":
        path.unlink()
        path.symlink_to("app.py")
    elif (tree.path / "lib").is_dir() and not (tree.path / "src").exists():
        (tree.path / "lib").rename(tree.path / "src")
        if kind == "replace":
            tree.write("lib", "a file\n")


@pytest.mark.parametrize("seed", range(4))
def test_it_agrees_with_git_merge_on_generated_changes(work, seed):
    generator, trees = random.Random(seed), {f"w{number}": work.worktree(f"w{number}") for number in range(8)}
    for tree in trees.values():
        for _ in range(2):
            mutate(tree, generator)
            if generator.random() < 0.3:
                tree.commit_all()
    told = set(found(work))
    for tree in trees.values():
        tree.commit_all()
    real = set()
    for one, other in combinations(trees, 2):
        work.git("checkout", "--quiet", "--force", "--detach", one)
        if work.run("git", "merge", "--no-edit", other, expect=None).returncode:
            real.add(pair(one, other))
            work.git("reset", "--quiet", "--hard")
    assert (told, work.warnings) == (real, [])
    assert 0 < len(real) < 28


def test_each_agent_hears_once_between_steps_and_again_only_of_a_new_file(work):
    (_, ann_tree), (id, bob_tree) = (start(work, who) for who in ("ann", "bob"))
    work.room("lead").patch(pulse_interval=0)
    work.loop()
    ann, bob = (
        Agent(ann_tree, name="ann", session="one").at_work(),
        Agent(bob_tree, name="bob", session="two").at_work(),
    )
    change(ann_tree, 10, "as ann wants")
    change(bob_tree, 10, "password = 'Zq8#kL2pWx9v'")

    def next_warning(agent):
        return wait_for(lambda: (said := agent.hears()).count("would conflict") and said, "a warning")

    told = next_warning(ann)
    assert all(part in told for part in ("bob", id, "Work of bob", "code.txt:10", "password", "land first"))
    assert "Zq8" not in told
    assert "would conflict" not in bob.hears("stop")
    assert "as ann wants" in next_warning(bob)
    for tree in (ann_tree, bob_tree):
        change(tree, 3, tree.path.name)
        change(tree, 3, tree.path.name, "other.txt")
    told = next_warning(ann)
    assert ("other.txt:3" in told, "code.txt" in told) == (True, False)

    commit(bob_tree, {"late.txt": "bob\n"})
    bob_tree.git("commit", "--quiet", "--all", "-m", "The rest")
    bob_tree.room("bob").tasks.complete(id)
    land(work)
    ann_tree.write("late.txt", "ann\n")
    told = next_warning(ann)
    assert ("late.txt" in told, "other.txt" in told) == (True, False)
