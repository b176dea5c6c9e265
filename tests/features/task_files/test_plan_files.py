"""The files of a plan, and lists in any file: edited by hand, merged, and reviewed."""

import random

import pytest
from editing import AWKWARD, by_hand, commit, exchange, loaded
from planning import Plan, needing, planned, replace_in, titles
from ruamel.yaml import YAML

import foxroom
from foxroom.core.document import Document
from foxroom.core.spelling import spell_field


@pytest.fixture
def lead(work):
    return work.room("lead")


@pytest.fixture
def plan(work) -> Plan:
    """Committed. Ask for it before `other`."""
    made = planned(work)
    work.commit_all()
    return made


def on_a_branch(checkout, name, change):
    checkout.git("switch", "--quiet", "-c", name, "origin/main")
    change(checkout.room("lead"))
    checkout.project().commit()
    checkout.git("push", "--quiet", "origin", name)


def test_each_part_has_a_file_that_any_yaml_reader_takes(work, lead, plan):
    story = lead.stories.add(plan.milestone, "Cap", "At most\n30 s", owner="bob")
    folder = work.path / ".foxroom/rooms/dev/epics"
    assert {str(file.relative_to(folder)) for file in folder.rglob("*.yaml")} == {
        f"{plan.epic}.yaml",
        *(f"{plan.epic}/{id}.yaml" for id in (plan.milestone, story.id, f"chores-{plan.epic}")),
    }
    assert YAML(typ="safe").load(work.path / story.file) == {
        "kind": "story",
        "title": "Cap",
        "status": "accepted",
        "milestone": plan.milestone,
        "owner": "bob",
        "description": "At most\n30 s",
    }


def test_intake_stories_and_the_log_change_no_tracked_file(work, lead, plan):
    draft = lead.epics.start("Draft").id
    work.commit_all()
    work.room("ann").epics.answer(lead.epics.ask(draft, "Why?", to="ann").id, "Because")
    lead.epics.shape(plan.epic)
    lead.stories.add(plan.milestone, "Cap")
    lead.log.append(plan.epic, "Day one")
    assert work.tracked_changes() == []


def test_two_pull_requests_that_add_stories_merge_on_a_host(sandbox, work, plan, other):
    def add(title):
        return lambda room: (room.stories.add(plan.milestone, title), room.log.append(plan.epic, title))

    on_a_branch(work, "one", add("One"))
    on_a_branch(other, "two", add("Two"))
    sandbox.merge_on_host("one", squash=True)
    sandbox.merge_on_host("two")
    fresh = sandbox.clone()
    assert (titles(fresh.room().stories.list()), titles(fresh.room().log.show())) == (["One", "Two"], ["One", "Two"])
    assert (by_hand(fresh), fresh.warnings) == ([], [])


def test_two_clones_that_each_change_a_list_keep_both_changes(sandbox, work, lead, plan, other):
    lead.milestones.criteria(plan.milestone, ["Old", "Kept"])
    exchange(work, other)
    lead.milestones.criteria(plan.milestone, "Ours")
    other.room("ann").milestones.criteria(plan.milestone, "Theirs")
    other.room("ann").milestones.criteria(plan.milestone, "Old", remove=True)
    exchange(work, other)
    for clone in (work, other, sandbox.clone()):
        milestone = clone.room().milestones.show(plan.milestone)
        assert sorted(milestone.criteria) == sorted(loaded((clone.path / milestone.file).read_bytes())["criteria"])
        assert (sorted(milestone.criteria), by_hand(clone)) == (["Kept", "Ours", "Theirs"], [])


def test_a_hand_edit_of_each_part_counts_once_in_every_clone(sandbox, work, lead, plan, other):
    story, epic = lead.stories.add(plan.milestone, "Cap", owner="bob"), lead.epics.show()
    exchange(work, other)
    replace_in(other, epic, "Halve the failures", "Fix bug #12")
    replace_in(other, epic.milestones[0], "criteria: []", "criteria: [It holds, 'a: b']")
    replace_in(other, story, "status: accepted", "status: Done")
    commit(other)
    exchange(other, work)
    for clone in (work, other, sandbox.clone()):
        shown = clone.room().epics.show()
        assert (shown.goal, shown.milestones[0].criteria, shown.progress) == (
            "Fix bug #12",
            ("It holds", "a: b"),
            (1, 1, 0),
        )
        assert [entry.sender for entry in by_hand(clone)] == ["carol@example.com"] * 3
    assert needing(work, "bob") == [("story.edited", "unread")]


def test_a_stale_copy_undoes_nothing(work, lead, plan):
    story = lead.stories.add(plan.milestone, "Cap")
    files = {file: file.read_bytes() for file in (work.path / ".foxroom/rooms/dev/epics").rglob("*.yaml")}
    lead.milestones.criteria(plan.milestone, "It holds")
    lead.stories.move(story.id, "waived")
    for file, content in files.items():
        file.write_bytes(content)
    milestone = lead.milestones.show(plan.milestone)
    assert (milestone.criteria, milestone.stories[0].status, by_hand(work)) == (("It holds",), "waived", [])


def test_a_whole_plan_can_be_written_by_hand(work, lead):
    work.write(".foxroom/rooms/dev/epics/launch.yaml", "title: Launch\nstatus: finalized\nscopes: web, api\n")
    work.write(".foxroom/rooms/dev/epics/launch/a story.yaml", "title: Sign in\nmilestone: beta\nstatus: todo\n")
    work.write(".foxroom/rooms/dev/epics/launch/beta.yaml", "kind: milestone\ntitle: Beta\ncriteria:\n- Ten users\n")
    epic = lead.epics.show("launch")
    assert (epic.status, epic.scopes, epic.milestones[0].criteria) == ("finalized", ("web", "api"), ("Ten users",))
    assert (work.room("ann").tasks.next(claim=True).id, lead.tasks.add("Chore").milestone) == (
        "a-story",
        "chores-launch",
    )
    assert "status: in_progress" in (work.path / epic.milestones[0].stories[0].file).read_text()
    assert [warning.split(" .foxroom")[0] for warning in work.warnings] == ["Recorded the hand edits of"]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("title: Vague\n", ":1: a new file here needs `kind:"),
        ("kind: story\ntitle: Lost\n", ":1: a new story needs a `milestone:`"),
        ("title: Lost\nmilestone: nowhere\n", ":2: no milestone in dev has the id 'nowhere'"),
        ("kind: milestone\ntitle: Odd\nstatus: waived\n", ":3: status cannot be 'waived'; write one of active"),
        ("kind: milestone\ntitle: Odd\ncriteria:\n- speed: high\n", ":3: criteria must be a list of texts"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_and_the_rest_works(work, lead, plan, content, problem):
    work.write(f".foxroom/rooms/dev/epics/{plan.epic}/new.yaml", content)
    assert titles(lead.epics.show().milestones) == ["Client", "Chores"]
    assert f"new.yaml{problem}" in work.warnings[0]


def test_a_file_stands_in_for_events_that_were_not_committed(sandbox, work, lead, plan, other):
    story = lead.stories.add(plan.milestone, "Cap")
    work.room("ann").tasks.claim(story.id)
    lead.milestones.criteria(plan.milestone, "It holds")
    work.git("add", ".foxroom/rooms/dev/epics")
    work.git("commit", "--quiet", "--message", "Files alone")
    work.git("push", "--quiet")
    other.git("pull", "--quiet")
    milestone = other.room().milestones.show(plan.milestone)
    assert (milestone.criteria, milestone.stories[0].owner) == (("It holds",), "ann")
    other.room("ann").tasks.complete(story.id)
    exchange(work, other)
    assert [(clone.room().stories.show(story.id).status, by_hand(clone)) for clone in (work, other)] == [
        ("done", [])
    ] * 2


def test_reconcile_settles_a_conflict_in_a_plan(work, lead, plan, other):
    on_a_branch(work, "one", lambda room: room.milestones.criteria(plan.milestone, "Ours"))
    on_a_branch(other, "two", lambda room: room.milestones.criteria(plan.milestone, "Theirs"))
    work.git("fetch", "--quiet")
    work.write(".git/info/attributes", "* merge=text\n")
    work.git("merge", "origin/two", expect=1)
    (settled,) = work.project().reconcile()
    assert sorted(loaded((work.path / settled.id).read_bytes())["criteria"]) == ["Ours", "Theirs"]


def test_review_shows_how_the_plan_changed(work, lead, plan, task):
    story = lead.stories.add(plan.milestone, "Cap")
    lead.stories.add(plan.milestone, "Untouched")
    later = lead.tasks.add("Later")
    work.commit_all()
    work.git("switch", "--quiet", "-c", "side")
    work.room("ann").tasks.claim(story.id)
    lead.milestones.criteria(plan.milestone, "It holds")
    work.project().commit()
    replace_in(work, lead.epics.show(), "Halve", "End")
    replace_in(work, later, "\ndescription:", f"\ndepends_on: [{task[:5]}]\ndescription:")
    work.commit_all()
    found = foxroom.review(work.path, "main..side")
    assert [(one.kind, one.status, len(one.changes)) for one in found.plans] == [
        *(("epic", "finalized", 1), ("milestone", "active", 1), ("story", "in_progress", 1))
    ]
    assert (found.unreadable_files, found.other, found.tasks[0].task.depends_on) == ([], [], (task,))
    page = foxroom.review_page(found)
    assert "goal: End the failures" in page and "`+It` holds" in page and "Untouched" not in page


@pytest.mark.parametrize(
    "line",
    [
        "labels: [bug, 'c#']  # mine\n",
        "labels:\n- bug\n- c#\n",
        "Labels: bug, c#\n",
        "labels:\r\n  - bug # why\r\n  - c#\r\n",
    ],
)
def test_a_list_is_read_however_it_is_typed(work, lead, task, line):
    work.task_file(task).write_text(work.task_file(task).read_text() + line)
    assert work.task(task).labels == ("bug", "c#")
    assert lead.tasks.edit(task, labels=["ui"]).labels == ("bug", "c#", "ui")
    assert (len(by_hand(work)), work.warnings) == (1, [f"Recorded the hand edit of {work.task(task).file}."])


def test_the_users_spelling_and_comments_in_a_list_survive(work, lead, task):
    typed = "priority: High\ncriteria:\n# From Ada\n- 'Fast'  # p95\n- Gone\nlabels: [bug]\n"
    work.task_file(task).write_text(work.task_file(task).read_text() + typed)
    edited = lead.tasks.edit(task, criteria=["New"], remove_criteria=["Gone"])
    text = work.task_file(task).read_text()
    assert all(part in text for part in ("priority: High # ", "\n# From Ada\n- 'Fast'  # p95\n- New\nlabels: [bug] # "))
    assert (edited.priority, edited.criteria, len(by_hand(work))) == (2, ("Fast", "New"), 3)


def test_a_hand_edit_of_a_stale_list_changes_only_what_was_edited(work, lead):
    task = lead.tasks.add("Cap", labels=["bug", "old"])
    stale = work.task_file(task.id).read_text()
    lead.tasks.edit(task.id, labels=["since"])
    work.task_file(task.id).write_text(stale.replace("- old", "- new"))
    assert sorted(work.task(task.id).labels) == ["bug", "new", "since"]


def test_tasks_that_are_made_by_hand_may_name_each_other(work, lead):
    work.write(".foxroom/rooms/dev/tasks/a-roof.yaml", "title: Roof\ndepends_on: walls\n")
    work.write(".foxroom/rooms/dev/tasks/walls.yaml", "title: Walls\n")
    assert (titles(lead.tasks.list(ready=True)), work.task("a-roof").depends_on, work.warnings) == (
        ["Walls"],
        ("walls",),
        [],
    )
    work.project().commit()
    work.warnings.clear()
    work.write(".foxroom/rooms/dev/tasks/walls.yaml", "title: Walls\ndepends_on: [flor]\n")
    assert work.task("walls").depends_on == () and "walls.yaml:2: no task in dev has the id 'flor'" in work.warnings[0]


def test_any_text_reads_back_as_a_value_and_as_an_item():
    dice = random.Random(2)
    pieces = [*"a1e0xob_.+:#-,[ \n\t\"'\\", "yes", "inf", "\x7f", "\ufffe", "\U000e0041", "é", "٣"]
    for text in [*AWKWARD, *("".join(dice.choices(pieces, k=dice.randint(1, 5))) for _ in range(300))]:
        content = (spell_field("one", text, "t1") + spell_field("many", (text, "x"), "t2")).encode()
        assert loaded(content) == loaded(content, (1, 1)) == {"one": text, "many": [text, "x"]}, content
        assert [field.content for field in Document.parse(content).fields] == [text, (text, "x")]


def test_a_task_and_a_story_that_are_made_by_hand_may_share_a_name(work, lead, plan):
    work.write(
        f".foxroom/rooms/dev/epics/{plan.epic}/login.yaml", f"title: Story\nmilestone: {plan.milestone}\nstatus: todo\n"
    )
    work.write(".foxroom/rooms/dev/tasks/login.yaml", "title: Task\n")
    assert (lead.stories.show("login").title, lead.tasks.next(claim=True).title) == ("Story", "Task")
