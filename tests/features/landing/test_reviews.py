"""Verdicts, the diff that they are about, and who is asked for one."""

import pytest
from landings import commit, files_on, finish, land, reason_for_return, start, with_check
from shifts import epic_with_a_milestone

from foxroom import Refused
from foxroom.features.members.agent_records import AgentRecord, keep_record


@pytest.fixture(autouse=True)
def required(work):
    work.fox("patch", "dev", "--review-required", "--as", "lead")


def test_nothing_lands_without_anothers_verdict(work):
    id, _ = finish(work, "ann")
    assert "task review dev" in work.fox("land", expect=3).stdout
    work.fox("task", "review", "dev", id, "approve", "--as", "ann", expect=3)
    work.fox("task", "review", "dev", id, "maybe", "--as", "bob", expect=2)
    work.fox("task", "review", "dev", id, "approve", "--as", "bob")
    assert land(work) == {id: "landed"}
    assert "landed already" in work.fox("task", "review", "dev", id, "block", "--as", "bob", expect=3).stderr


def test_a_block_sends_the_work_back_and_new_code_needs_a_new_verdict(work):
    id, ann = finish(work, "ann")
    work.room("bob").tasks.review(id, "approve")
    work.room("lead").tasks.review(id, "block", notes="It has no test")
    assert "It has no test" in reason_for_return(work, id)
    commit(ann, {"test.txt": "fine\n"})
    ann.room("ann").tasks.complete(id)
    assert land(work) == {id: "waiting"}


def test_an_amend_voids_a_verdict_and_none_is_given_on_a_commit_that_nobody_has_read(work):
    id, ann = finish(work, "ann")
    work.room("bob").tasks.review(id, "approve")
    commit(ann, {"ann.txt": "slipped in\n"}, "Work", "--amend")
    assert (land(work), files_on(work)) == ({id: "waiting"}, [])
    commit(ann, {"ann.txt": "and again\n"}, "Work", "--amend")
    with pytest.raises(Refused, match="amended"):
        work.room("bob").tasks.review(id, "approve")
    assert "+and again" in work.room("bob").tasks.diff(id).patch
    work.room("bob").tasks.review(id, "approve")
    assert land(work) == {id: "landed"}


def test_the_diff_has_the_works_own_code_before_and_after_it_lands(work):
    first, _ = finish(work, "ann")
    id, bob = start(work, "bob", on="ann")
    bob.write("bob.txt", "\x1b[2Jmine\n")
    bob.commit_all()
    commit(work, {"other.txt": "a colleague's\n"})

    def files():
        return [line[6:] for line in work.room().tasks.diff(id).patch.split("\n") if line.startswith("+++")]

    assert files() == ["bob.txt"]
    bob.room("bob").tasks.complete(id)
    assert files() == ["bob.txt"]
    assert "\x1b" not in work.fox("task", "diff", "dev", id).stdout
    for one in (first, id):
        work.room("lead").tasks.review(one, "approve")
    assert (set(land(work).values()), files()) == ({"landed"}, ["bob.txt"])


@pytest.mark.parametrize("how", [("task", "review", "approve"), ("story", "state", "validated")])
def test_a_storys_validation_is_the_verdict(work, how):
    _, milestone = epic_with_a_milestone(work)
    story, ann = work.room("lead").stories.add(milestone, "Cap it").id, work.worktree("ann")
    ann.room("ann").tasks.claim(story)
    commit(ann, {"a.txt": "one\n"})
    ann.room("ann").stories.move(story, "in_review")
    assert land(work) == {}
    work.fox(*how[:2], "dev", story, how[2], "--as", "bob")
    assert (work.task(story).status, work.task(story).reviewer, land(work)) == ("validated", "bob", {story: "landed"})


@pytest.mark.parametrize(
    ("idle", "asked"), [("ann bob cy dee", "dee"), ("ann bob cy", "cy"), ("ann bob", "bob"), ("ann", None)]
)
def test_the_loop_asks_one_idle_reviewer_or_else_another_vendor(sandbox, quiet, idle, asked):
    for name, cli in (("ann", "claude"), ("bob", "claude"), ("cy", "codex"), ("dee", "claude")):
        quiet.room().join(name, role="reviewer" if name == "dee" else None, pane=sandbox.pane("cat").id)
        keep_record(quiet.project()._store.local, name, AgentRecord(cli, "session"))
    id, _ = finish(quiet, "ann")
    for name in ("ann", "bob", "cy", "dee"):
        quiet.fox("presence", "idle" if name in idle else "busy", "--as", name)
    for _ in range(2):
        quiet.project().loop().tick()
    requests = [entry.to for entry in quiet.room().entries() if entry.type == "task.review_requested"]
    assert requests == ([asked] if asked else [])
    if asked:
        assert [entry.task for entry in quiet.room(asked).inbox().entries] == [id]
        quiet.room(asked).tasks.review(id, "approve")
        assert quiet.room(asked).inbox().entries == []


def test_every_report_says_what_became_of_each_piece_of_work(work):
    work.git("branch", "evening")
    work.room().shifts.start(until="1h")
    with_check(work)
    seen, _ = finish(work, "ann")
    unseen, _ = finish(work, "bob")
    work.room("bob").tasks.review(seen, "approve")
    land(work)
    work.project().commit(everything=True)
    outcomes = {
        seen: "landed; 1 file, +1 -0; its check passed; reviewed by bob",
        unseen: "not landed; 1 file, +1 -0; nothing checked it; nobody reviewed it",
    }
    for command in ("catchup", "shift show dev", "board dev", "review evening..main"):
        said = work.fox(*command.split()).stdout.replace("`", "")
        assert [said.count(outcome) for outcome in outcomes.values()] == [1, 1], said
    assert all(outcome in work.fox("task", "show", "dev", id).stdout for id, outcome in outcomes.items())


def test_a_reviewer_who_comes_to_rest_with_no_verdict_is_replaced_but_not_for_ever(sandbox, quiet, clock):
    for name in ("bob", "cy"):
        quiet.room().join(name, pane=sandbox.pane("cat").id)
        quiet.fox("presence", "idle", "--as", name)
    finish(quiet, "ann")
    asked = [[to for _, to in clock.told(quiet, after)] for after in (0, "10s", "1m", "5m", "5m", "1h")]
    assert asked == [["bob"], [], ["cy"], ["bob"], ["cy"], []]


def test_finishing_a_blocked_commit_again_does_not_land_it(work):
    id, ann = finish(work, "ann")
    work.room("bob").tasks.review(id, "block")
    assert "ask bob why" in reason_for_return(work, id)
    assert ann.room("ann").tasks.complete(id).outcome.endswith("blocked by bob")
    assert land(work) == {id: "waiting"}
    work.room("bob").tasks.review(id, "approve")
    assert land(work) == {id: "landed"}
