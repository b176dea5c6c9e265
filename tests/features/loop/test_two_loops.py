"""The loops of two clones say each thing once, and stay out of git's way."""

import pytest
from duties import exchange, inbox, said_by_the_loop

import foxroom


def give_the_loop_work(work, task):
    work.room("lead").patch(release_claims_after="1h")
    work.room("bob").tasks.claim(task)
    work.room("ann").send("Safe?", to="bob", reply_expected=True)
    work.room("ann").reminders.add("bob", "Check the build")


def test_what_both_did_while_apart_stands_once_and_passes_review(task, work, other, clock):
    give_the_loop_work(work, task)
    exchange(work, other)
    work.git("switch", "--quiet", "--create", "feature")
    first = clock.tick(work, "3h")
    assert sorted(entry.type for entry in first) == ["nudge", "pulse", "reminder.fired", "task.reclaimed"]
    assert {entry.id for entry in clock.tick(other, "5m")} == {entry.id for entry in first}
    work.commit_all()
    other.commit_all()
    other.git("push", "--quiet")
    work.git("fetch", "--quiet")
    work.git("merge", "--quiet", "--no-edit", "origin/main")
    work.fox("review", "--check", "origin/main..feature")
    assert foxroom.review(work.path, "feature^1..feature").faults == []

    work.git("push", "--quiet", "origin", "feature:main")
    other.git("pull", "--quiet")
    for clone in (work, other):
        assert [(entry.id, entry.at) for entry in said_by_the_loop(clone)] == [(e.id, e.at) for e in first]
        assert clock.tick(clone) == [] and clone.room().status().lost_races == []


def test_a_loop_carries_on_from_what_the_other_has_said(quiet, other, clock):
    quiet.room("ann").send("Safe?", to="bob", reply_expected=True)
    quiet.room("ann").reminders.add("bob", "Check the build", max_iterations=2)
    said = []
    for clone in (quiet, other, quiet, other):
        said.append([entry.body.partition(" from")[0].partition(":")[0] for entry in clock.tick(clone, "1d")])
        exchange(quiet, other)
    assert said == [["reminder 1 of 2", "nudge 1"], ["reminder 2 of 2", "nudge 2"], ["escalation"], []]


def test_a_nudge_from_a_loop_that_had_not_heard_the_answer_needs_nobody(quiet, other, clock):
    request = quiet.room("ann").send("Safe?", to="bob", reply_expected=True)
    exchange(quiet, other)
    other.room("bob").send("Yes", reply_to=request.id)
    assert clock.told(quiet, "2h") == [("nudge", "bob")]
    exchange(quiet, other)
    assert inbox(other, "bob") == []


def test_a_release_has_no_effect_on_an_owner_who_was_at_work_elsewhere(task, quiet, other, clock):
    quiet.room("lead").patch(release_claims_after="1h")
    quiet.room("bob").tasks.claim(task)
    exchange(quiet, other)
    clock.advance("50m")
    other.room("bob").tasks.touch(task)
    assert clock.told(quiet, "10m") == [("task.reclaimed", None)]
    exchange(quiet, other)
    for clone in (quiet, other):
        assert (clone.task(task).owner, inbox(clone, "bob"), clone.room().status().lost_races) == ("bob", [], [])


def test_the_count_goes_on_when_a_later_nudge_arrives_without_the_first(quiet, other, clock):
    quiet.room("ann").send("Safe?", to="bob", reply_expected=True)
    exchange(quiet, other)
    [first], [second] = clock.tick(other, "2h"), clock.tick(other, "4h")
    quiet.add_segment("picked", dict(second.fields))
    assert [entry.id for entry in clock.tick(quiet, "4h")] == [first.id]
    assert clock.told(quiet, "8h") == [("escalation", "lead")]


def test_pulses_go_on_when_an_earlier_one_has_the_later_clock(work, other, clock):
    work.room("lead").patch(reply_stale_after=0)
    work.room("ann").send("Safe?", to="bob", reply_expected=True)
    exchange(work, other)
    [first], [second] = clock.tick(other, "1d"), clock.tick(other, "1d")
    work.add_segment("skewed", {**first.fields, "clock": clock.now + 1000}, dict(second.fields))
    assert clock.told(work, "1d") == [("pulse", "lead")]


def test_review_refuses_a_line_that_only_borrows_the_id_of_a_nudge(quiet, clock):
    quiet.room("ann").send("Safe?", to="bob", reply_expected=True)
    [nudge] = clock.tick(quiet, "2h")
    quiet.commit_all()
    quiet.add_segment("other", {**nudge.fields, "at": "2020-01-01T00:00:00.000Z", "about": "thread:another"})
    quiet.commit_all()
    [fault] = foxroom.review(quiet.path, "HEAD~1..HEAD").faults
    assert f"{nudge.id} is given again" in fault


@pytest.mark.parametrize("pull", ["--no-rebase", "--rebase"])
def test_the_duties_change_no_tracked_file_and_block_no_pull_or_switch(task, work, other, clock, pull):
    give_the_loop_work(work, task)
    exchange(work, other)
    for clone in (work, other):
        assert clock.tick(clone, "3h") and clone.tracked_changes() == []
    other.room("ann").tasks.claim(task)
    other.commit_all()
    other.git("push", "--quiet")
    work.git("pull", "--quiet", pull)
    assert work.task(task).owner == "ann"
    work.git("switch", "--quiet", "--detach", "HEAD~1")
    assert clock.tick(work, "1d") and work.tracked_changes() == []
    work.git("switch", "--quiet", "main")
