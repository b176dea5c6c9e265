"""Tasks and stories are one kind of work, with two workflows."""

import pytest
from planning import planned
from refusals import refused

from foxroom.features.tasks.actions import ACTIONS, STORY_ACTIONS


@pytest.fixture
def milestone(work):
    return planned(work).milestone


def test_tasks_and_stories_wait_for_each_other(work, milestone):
    lead, ann = work.room("lead"), work.room("ann")
    first = lead.stories.add(milestone, "Copy the rows").id
    second = lead.tasks.add("Drop the old table", depends_on=[first]).id
    third = lead.stories.add(milestone, "Announce it", depends_on=[second]).id
    assert lead.stories.show(third).waiting_for == (second,)
    for id in (first, second, third):
        assert ann.tasks.next(claim=True).id == id
        with refused("nothing_ready"):
            work.room("bob").tasks.next()
        ann.tasks.complete(id)


def test_a_cycle_through_a_story_is_refused(work, milestone):
    lead = work.room("lead")
    story = lead.stories.add(milestone, "Copy the rows").id
    task = lead.tasks.add("Drop the old table", depends_on=[story]).id
    with refused("cycle"):
        lead.tasks.edit(story, depends_on=[task])


def test_the_assignee_of_a_story_is_told_when_it_waits_for_nothing_more(work, milestone):
    lead, ann = work.room("lead"), work.room("ann")
    task = lead.tasks.add("Make the table").id
    story = lead.stories.add(milestone, "Copy the rows", depends_on=[task], owner="bob").id
    ann.tasks.complete(ann.tasks.claim(task).id)
    told = [(entry.type, entry.task) for entry in work.room("bob").inbox().entries]
    assert ("story.ready", story) in told


def test_a_story_takes_comments_labels_criteria_and_an_assignee(work, milestone):
    lead = work.room("lead")
    story = lead.stories.add(milestone, "Copy the rows", labels=["db"]).id
    work.room("ann").tasks.comment(story, "Mind the index")
    lead.tasks.edit(story, labels=["risky"], criteria=["No row is lost"])
    lead.tasks.assign(story, "bob")

    shown = lead.stories.show(story)
    assert (shown.labels, shown.criteria, shown.owner) == (("db", "risky"), ("No row is lost",), "bob")
    assert "No row is lost" in (work.path / shown.file).read_text()
    assert "Mind the index" in work.fox("task", "show", "dev", story).stdout
    assert "No row is lost" in work.fox("story", "show", "dev", story).stdout
    with refused("already_claimed"):
        work.room("ann").tasks.claim(story)


def test_the_task_list_holds_stories_under_the_nearest_status(work, milestone):
    lead = work.room("lead")
    task = lead.tasks.add("Audit", labels=["db"]).id
    story = lead.stories.add(milestone, "Copy the rows", labels=["db"]).id
    assert [(one.id, one.type) for one in lead.tasks.list(labels=["db"])] == [(task, "task"), (story, "story")]
    for state in ("in_progress", "in_review"):
        work.room("ann").stories.move(story, state)
    assert [one.id for one in lead.tasks.list(statuses=["in_progress"])] == [story]
    assert [one.id for one in lead.tasks.list(statuses=["in_review"])] == [story]


def test_a_trailer_closes_a_validated_story(work, milestone):
    work.fox("hooks", "install")
    story = work.room("lead").stories.add(milestone, "Copy the rows").id
    for state, who in (("in_progress", "ann"), ("in_review", "ann"), ("validated", "bob")):
        work.room(who).stories.move(story, state)
    work.commit_all(f"Copy them\n\nCloses-Task: {story}")
    assert work.room().stories.show(story).status == "done"


def test_a_redacted_comment_on_a_story_is_gone(work, milestone):
    lead = work.room("lead")
    story = lead.stories.add(milestone, "Copy the rows").id
    lead.tasks.comment(story, "The door code is tangerine")
    lead.redact(lead.tasks.show(story).history[-1].id)
    assert "tangerine" not in work.fox("task", "show", "dev", story, "--json").stdout
    assert not any("tangerine" in segment.read_text() for segment in work.segments())


def test_a_story_has_every_action_of_a_task():
    assert ACTIONS.keys() <= STORY_ACTIONS.keys()


def test_a_story_that_is_stuck_is_warned_of(work, milestone):
    lead = work.room("lead")
    story = lead.stories.add(milestone, "Copy the rows").id
    task = lead.tasks.add("Drop the old table", depends_on=[story]).id
    lead.milestones.review(milestone, "pass")
    assert f"still holds back {task}" in work.warnings[-1]
    lead.tasks.reopen(story)
    assert "its milestone has passed" in work.warnings[-1]
