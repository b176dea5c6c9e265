"""A claim starts from today's code, takes over earlier work, and is a briefing."""

from functools import partial

import pytest
from confinement import with_git_read_only
from landings import commit, files_on, finish, land, start, tip, with_check
from scenes import exchange
from shifts import epic_with_a_milestone

from foxroom import Refused
from foxroom.features.members.agent_records import Launch, keep_launch


def agents_worktree(work, name):
    """A worktree that Foxroom takes for one that it made, with no agent to start."""
    tree = work.worktree(name)
    keep_launch(
        work.project()._store.local, name, Launch(name, ["claude"], "claude", str(tree.path), "dev", own_worktree=True)
    )
    return tree


@pytest.fixture
def ann(work):
    return agents_worktree(work, "ann")


@pytest.fixture
def landing(work):
    work.git("config", "foxroom.land", "true")


def claim(tree, id=None, **details):
    id = id or tree.room("lead").tasks.add("Work", **details).id
    return tree.room(tree.path.name).tasks.claim(id)


def complete(tree, task, files):
    commit(tree, files)
    return tree.room(tree.path.name).tasks.complete(task.id)


def branch(tree):
    return tree.git("branch", "--show-current").strip()


def squash(work, name):
    work.git("merge", "--quiet", "--squash", name)
    work.git("commit", "--quiet", "-m", "Squashed")


def test_the_day_after_a_squash_starts_from_todays_code(work, ann):
    commit(ann, {"a.txt": "one\n"})
    squash(work, "ann")
    commit(work, {"a.txt": "a colleague's\n"})
    ann.write("notes.txt", "mine\n")
    assert "brought up to date" in claim(ann).briefing
    assert (tip(ann), branch(ann), (ann.path / "notes.txt").exists()) == (tip(work), "ann", True)


def test_events_that_only_the_branch_has_committed_stay_in_it(work, ann):
    ann.room("ann").send("Only here")
    ann.project("ann").commit()
    commit(work, {"a.txt": "one\n"})
    claim(ann)
    assert (files_on(ann, "HEAD"), "Only here" in ann.git("log", "-p")) == (["a.txt"], True)


@pytest.mark.parametrize("why", ["unlanded", "uncommitted", "in the way", "not ours", "read-only"])
def test_where_it_may_not_move_a_worktree_it_says_what_is_lacking_and_the_command(work, why):
    tree = work.worktree("ann") if why == "not ours" else agents_worktree(work, "ann")
    if why == "unlanded":
        commit(tree, {"mine.txt": "mine\n"})
    elif why in ("uncommitted", "in the way"):
        tree.write("app.py" if why == "uncommitted" else "a.txt", "mine\n")
    commit(work, {"a.txt": "one\n"}, "A colleague's work")
    id, before = work.room("lead").tasks.add("Work").id, (tip(tree), tree.git("diff"))
    run = partial(with_git_read_only, tree) if why == "read-only" else tree.run
    said = run("foxroom", "task", "claim", "dev", id, "--as", "ann").stdout
    assert all(part in said for part in ("lacks 1 commit of main", "A colleague's work", "git merge main"))
    assert (tip(tree), tree.git("diff")) == before


@pytest.mark.usefixtures("landing")
class TestWhereTheLoopLands:
    def test_each_piece_has_its_own_branch_which_goes_once_it_has_landed(self, work, ann):
        work.git("branch", "ann-unrelated")
        first = complete(ann, claim(ann), {"a.txt": "one\n"})
        second = claim(ann)
        assert (second.branch, branch(ann), files_on(ann, "HEAD")) == (f"ann-{second.id}", second.branch, [])
        complete(ann, second, {"b.txt": "one\n"})
        commit(ann, {"later.txt": "never finished\n"})
        assert (first.branch, set(land(work).values())) == (f"ann-{first.id}", {"landed"})
        third = claim(ann)
        assert files_on(ann, "HEAD") == ["a.txt", "b.txt"]
        kept = set(work.git("branch", "--format=%(refname:short)").split())
        assert kept == {"main", "ann", "ann-unrelated", second.branch, third.branch}

    def test_a_story_that_is_started_has_one_too(self, work, ann):
        story = work.room("lead").stories.add(epic_with_a_milestone(work)[1], "Cap it").id
        assert f"ann-{story}" in ann.fox("story", "state", "dev", story, "in_progress", "--as", "ann").stdout
        assert work.task(story).branch == branch(ann) == f"ann-{story}"

    def test_a_base_of_its_own_is_passed_over_once_it_is_squashed(self, work, ann):
        work.room("lead").patch(base="night")
        complete(ann, claim(ann), {"a.txt": "one\n"})
        land(work)
        claim(ann)
        assert tip(ann) == tip(work, "night")
        squash(work, "night")
        claim(ann)
        assert tip(ann) == tip(work, "main")

    def test_it_has_the_code_that_it_depends_on_before_that_lands(self, work, ann):
        first, _ = finish(work, "bob")
        commit(work, {"a.txt": "one\n"})
        second = complete(ann, claim(ann, depends_on=[first]), {"b.txt": "one\n"})
        assert (files_on(ann, "HEAD"), list(land(work))) == (["a.txt", "b.txt", "bob.txt"], [first, second.id])

    @pytest.mark.parametrize("activity", ["idle", "busy"])
    def test_work_that_is_sent_back_returns_to_its_branch(self, work, ann, activity):
        with_check(work)
        bad = complete(ann, claim(ann), {"a.txt": "broken\n"})
        good = complete(ann, claim(ann), {"b.txt": "fine\n"})
        work.fox("presence", activity, "--as", "ann")
        assert land(work) == {bad.id: "failed", good.id: "landed"}
        assert branch(ann) == (bad.branch if activity == "idle" else good.branch)
        assert "It came back: with it merged, the check exited with 1" in claim(ann, bad.id).briefing
        assert (branch(ann), tip(ann)) == (bad.branch, bad.commit)
        complete(ann, bad, {"a.txt": "mended\n"})
        assert land(work) == {bad.id: "landed"}

    def test_code_on_the_wrong_branch_is_not_taken_for_no_code(self, ann):
        first, second = claim(ann), claim(ann)
        with pytest.raises(Refused, match=f"but {second.branch} has"):
            complete(ann, first, {"a.txt": "one\n"})

    @pytest.mark.parametrize("base_changes", ["other.txt", "app.py"])
    def test_a_successor_starts_from_the_earlier_work_which_is_left_as_it_was(self, work, ann, base_changes):
        bob, task = agents_worktree(work, "bob"), claim(ann)
        commit(ann, {"half.txt": "half\n", "gone.txt": "\n"}, "First half")
        ann.write("draft/new.txt", "second half\n")
        ann.write("app.py", "edited\n")
        (ann.path / "gone.txt").unlink()
        commit(work, {base_changes: "a colleague's\n"})
        work.room("lead").tasks.reclaim(task.id, "ann has crashed")

        def state(tree):
            return tree.git("status", "--porcelain", "--untracked-files=all", "--", ":!.foxroom"), tree.git(
                "diff", "app.py"
            )

        before = tip(ann), state(ann)
        briefing = claim(bob, task.id).briefing
        assert all(part in briefing for part in ("First half", "draft/new.txt", task.branch))
        assert ((tip(ann), state(ann)), state(bob), (bob.path / "half.txt").exists()) == (before, state(ann), True)
        assert ("git merge main" in briefing) == (base_changes == "app.py")

    def test_half_done_work_is_not_carried_into_other_work(self, work, ann):
        first = claim(ann)
        ann.write("draft.txt", "half\n")
        work.room("lead").tasks.reclaim(first.id, "ann has crashed")
        second = claim(ann)
        assert (branch(ann), "draft.txt" in second.briefing) == (first.branch, True)
        commit(ann, {"draft.txt": "half\n"})
        assert claim(ann, second.id).branch == f"ann-{second.id}"
        assert not (ann.path / "draft.txt").exists()


def test_a_successor_is_told_of_the_work_so_far_also_from_another_machine(work, other):
    id, ann = start(work, "ann")
    commit(ann, {"half.txt": "half\n"}, "First half")
    ann.write("draft.txt", "second half\n")
    work.room("lead").tasks.reassign(id, "bob")
    told = claim(work.worktree("bob"), id).briefing
    assert all(part in told for part in ("First half", "git merge ann", "draft.txt", str(ann.path)))
    work.room("lead").tasks.reclaim(id, "bob has gone")
    ann.git("push", "--quiet", "origin", "ann", "bob")
    work.project().commit(everything=True)
    exchange(work, other)
    assert "git merge origin/ann" in other.room("cy").tasks.claim(id).briefing


def test_a_claim_gives_criteria_what_was_decided_before_and_who_changes_what(work):
    first, bob = start(work, "bob")
    work.room("bob").send("[DECISION] Give up after five attempts", task=first)
    commit(bob, {"retry.txt": "five\n"})
    bob.room("bob").tasks.complete(first, notes="changed: the cap")
    land(work)
    _, cy = start(work, "cy")
    commit(cy, {"client.txt": "one\n"})
    cy.write("server.txt", "one\n")
    work.room("bob").reservations().reserve("docs/**")
    work.room("lead").tasks.add("Jitter", description="Spread them", criteria=["No two wait alike"], depends_on=[first])
    said = work.fox("task", "next", "--claim", "--as", "ann").stdout
    for part in (
        "Spread them",
        "No two wait alike",
        "changed: the cap",
        "five attempts",
        "client.txt server.txt",
        "docs/**",
    ):
        assert part in said


def test_a_briefing_stays_under_two_kilobytes(work):
    work.allow_floods()
    tasks = work.room("lead").tasks
    needed = [tasks.add("語" * 400).id for _ in range(12)]
    for id in needed:
        work.room("lead").send(f"[DECISION] {id} {'語' * 2000}", task=id)
    id = tasks.add(
        "語" * 100, description="語\n" * 2000, criteria=[f"{n} " + "語" * 200 for n in range(30)], depends_on=needed
    ).id
    said = work.fox("task", "claim", "dev", id, "--as", "ann").stdout
    assert len(said.encode()) < 2000
    assert all(part in said for part in ("criterion: 0", "decided in", f"foxroom task show dev {id}"))
