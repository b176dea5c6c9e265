"""Done means that the code is there: what finishing records, and when that counts as landed."""

import pytest
from editing import edit
from landings import commit, finish, land, ready, start, tip
from scenes import exchange
from shifts import epic_with_a_milestone

from foxroom import Refused


@pytest.mark.parametrize("name", ["app.py", "new.txt"])
def test_uncommitted_code_is_not_finished(work, name):
    id, ann = start(work, "ann")
    ann.write(name, "changed\n")
    for checkout in (ann, work):
        assert name in checkout.fox("task", "complete", "dev", id, "--as", "ann", expect=3).stderr
    assert work.task(id).status == "in_progress"
    ann.fox("task", "complete", "dev", id, "--no-code", "--as", "ann")
    assert (work.task(id).unmerged, work.task(id).commit) == (False, None)


def test_the_claims_commit_is_recorded_from_wherever_the_work_is_finished(work):
    id, ann = start(work, "ann")
    made = commit(ann, {"a.txt": "one\ntwo\n"})
    task = work.room("ann").tasks.complete(id)
    assert (task.commit, task.branch, task.unmerged, task.diffstat) == (made, "ann", True, "1 file, +2 -0")
    assert task.outcome == "not landed; 1 file, +2 -0; nothing checked it; nobody reviewed it"


def test_a_branch_that_the_owner_began_after_the_claim_is_found(work):
    id, ann = start(work, "ann")
    ann.git("switch", "--quiet", "--create", "retries")
    made = commit(ann, {"a.txt": "one\n"})
    ann.room("ann").tasks.complete(id)
    assert (work.task(id).commit, work.task(id).branch) == (made, "retries")


def test_work_on_the_base_has_landed_at_once(work, task):
    work.room("ann").tasks.claim(task)
    made = commit(work, {"a.txt": "one\n"})
    finished = work.room("ann").tasks.complete(task)
    assert (finished.commit, finished.unmerged, land(work)) == (made, False, {})


def test_a_hand_edit_that_finishes_work_records_its_commit(work, task):
    ann = work.worktree("ann")
    ann.room("ann").tasks.claim(task)
    made = commit(ann, {"a.txt": "one\n"})
    edit(work, task, status="done")
    work.project().commit()
    assert (work.task(task).commit, work.task(task).unmerged) == (made, True)


def test_work_whose_branch_is_in_another_clone_cannot_be_finished_here(work, task, other):
    ann = work.worktree("ann")
    ann.room("ann").tasks.claim(task)
    made = commit(ann, {"a.txt": "one\n"})
    work.project().commit(everything=True)
    exchange(work, other)
    with pytest.raises(Refused, match="which this clone does not have"):
        other.room("ann").tasks.complete(task)
    ann.git("push", "--quiet", "origin", "ann")
    other.git("fetch", "--quiet")
    assert other.room("ann").tasks.complete(task).commit == made


def test_a_dependent_is_ready_only_where_the_code_is(work):
    first, ann = finish(work, "ann")
    second = work.room("lead").tasks.add("Use it", depends_on=[first]).id
    assert (ready(work), ready(ann)) == ([], [second])
    land(work)
    assert ready(work) == [second]
    assert [entry.type for entry in work.room("lead").inbox().entries] == ["task.ready"]


@pytest.mark.parametrize(
    "commands",
    [
        ["merge --no-edit ann"],
        ["merge --squash ann", "commit -m Squashed"],
        ["cherry-pick main..ann"],
    ],
    ids=["merge", "squash", "rebase"],
)
def test_a_merge_by_hand_is_a_landing_and_later_edits_do_not_undo_it(work, commands):
    id, ann = start(work, "ann")
    commit(ann, {"a.txt": "one\n"})
    commit(ann, {"a.txt": "two\n"})
    ann.room("ann").tasks.complete(id)
    before = commit(work, {"other.txt": "a colleague's\n"})
    assert work.task(id).unmerged
    for command in commands:
        work.git(*command.split())
    assert not work.task(id).unmerged
    commit(work, {"a.txt": "three\n"})
    assert (work.task(id).unmerged, land(work)) == (False, {})
    work.git("reset", "--quiet", "--hard", before)
    assert work.task(id).unmerged


def test_a_squash_is_found_under_later_edits_and_after_the_index_is_lost(work):
    id, _ = finish(work, "ann", {"a.txt": "one\n"})
    work.git("merge", "--quiet", "--squash", "ann")
    work.git("commit", "--quiet", "-m", "Squashed")
    commit(work, {"a.txt": "two\n"})
    assert not work.task(id).unmerged
    (work.state_folder / "index.sqlite").unlink()
    assert not work.task(id).unmerged


def test_half_of_the_work_is_no_landing_unless_a_person_says_so(work):
    id, _ = finish(work, "ann", {"a.txt": "one\n", "b.txt": "one\n"})
    commit(work, {"a.txt": "one\n"})
    assert work.task(id).unmerged
    work.fox("land", "dev", id, "--already", "--as", "bob", expect=3)
    work.fox("land", "dev", id, "--already")
    assert (work.task(id).unmerged, land(work)) == (False, {})


def test_a_milestone_is_not_complete_until_its_stories_have_landed(work):
    epic, milestone = epic_with_a_milestone(work)
    story, ann = work.room("lead").stories.add(milestone, "Cap it").id, work.worktree("ann")
    ann.room("ann").tasks.claim(story)
    ann.write("a.txt", "one\n")
    assert "a.txt" in ann.fox("story", "state", "dev", story, "done", "--as", "ann", expect=3).stderr
    commit(ann, {"a.txt": "one\n"})
    ann.room("ann").tasks.complete(story)

    def seen():
        epics = work.room("lead").epics
        return epics.show(epic).progress, {action.type for action in epics.next(epic)} - {"add_criteria"}

    assert (work.task(story).commit, seen()) == (tip(ann), ((0, 1, 1), {"land_work"}))
    assert "0/1 done, 1 not landed" in work.fox("epic", "show", "dev", epic).stdout
    assert (land(work), seen()) == ({story: "landed"}, ((1, 1, 0), {"review_milestone"}))


def test_commits_on_no_branch_are_not_left_behind(work):
    id, ann = start(work, "ann")
    commit(ann, {"first.txt": "fine\n"})
    ann.git("switch", "--quiet", "--detach")
    last = commit(ann, {"second.txt": "fine\n"})
    said = ann.fox("task", "complete", id, "--as", "ann", expect=3).stderr
    assert f"git switch ann && git merge {last[:12]}" in said


def test_finishing_says_when_nothing_will_land(work):
    (empty, ann), (left, bob) = start(work, "ann"), start(work, "bob")
    commit(bob, {"bob.txt": "fine\n"})
    assert "nothing to land" in ann.fox("task", "complete", empty, "--as", "ann").stderr
    assert "on bob will not land" in bob.fox("task", "complete", left, "--no-code", "--as", "bob").stderr
