"""Priorities, labels, subtasks and dependencies, and handing out what is ready."""

import json
import random

import pytest
from editing import commit, entries, exchange, lose_index
from planning import finish, needing, planned, titles
from refusals import refused
from sandboxes import wait_for
from scenes import foreign


@pytest.fixture
def tasks(work):
    return work.room("lead").tasks


def ready(checkout):
    return titles(checkout.room().tasks.list(ready=True))


def test_a_task_keeps_its_details_from_the_command_line_to_another_clone(work, task, other):
    details = ("--priority", "high", "--label", "bug,good first issue", "--ac", "No retry, ever", "--parent", task[:5])
    added = work.json("task", "add", "dev", "--title", "Cap", "--depends-on", task, *details)
    exchange(work, other)
    shown = other.json("task", "show", added["id"])
    assert [shown[name] for name in ("priority", "labels", "criteria", "parent", "depends_on", "waiting_for")] == [
        *(2, ["bug", "good first issue"], ["No retry, ever"], task, [task], [task])
    ]
    assert [other.json("task", "show", task)[name] for name in ("subtasks", "needed_by")] == [[added["id"]]] * 2


def test_an_edit_adds_to_a_list_and_takes_from_it(work, task, tasks):
    id = tasks.add("Cap", labels=["bug", "ui"], depends_on=[task], parent=task).id
    changes = ("--label", "BUG,api", "--remove-label", "UI", "--remove-depends-on", task[:4], "--parent", "none")
    edited = work.json("task", "edit", id, *changes)
    assert (edited["labels"], edited["depends_on"], edited["parent"]) == (["bug", "api"], [], None)


@pytest.mark.parametrize(
    ("given", "code"),
    [
        ({"priority": 0}, "bad_priority"),
        ({"priority": "soon"}, "bad_priority"),
        ({"depends_on": ["nothing"]}, "unknown_id"),
        ({"parent": "nothing"}, "unknown_id"),
        ({"milestone": "nothing"}, "unknown_id"),
        ({"labels": [" "]}, "empty_text"),
        ({"remove_labels": ["bug"]}, "unknown_item"),
        ({}, "nothing_to_change"),
    ],
)
def test_a_bad_detail_changes_nothing(work, task, tasks, given, code):
    with refused(code, 2):
        tasks.edit(task, **given)
    assert len(tasks.show(task).history) == 1


def test_filters_combine(work, tasks):
    plan = planned(work)
    whole = tasks.add("Whole", labels=["Bug"]).id
    tasks.add("Part", parent=whole, labels=["bug", "ui"], priority=1, milestone=plan.milestone)
    tasks.assign(tasks.add("Bob's", labels=["ui"], milestone="none").id, "bob")
    listed = lambda *options: [task["title"] for task in work.json("task", "list", *options)]  # noqa: E731
    assert listed("--label", "bug") == listed("--epic", plan.epic) == ["Whole", "Part"]
    assert listed("--label", "bug,ui") == listed("--parent", whole) == listed("--priority", "urgent") == ["Part"]
    assert listed("--milestone-id", plan.milestone, "--ready") == ["Part"]
    assert listed("--assignee", "BOB") == ["Bob's"]
    assert listed("--label", "bug", "--owner", "bob") == []
    assert "Did you mean bob?" in work.fox("task", "list", "--assignee", "bbo", expect=2).stderr


def test_a_list_goes_on_after_a_task(tasks):
    ids = [tasks.add(f"T{number}", priority=5 - number).id for number in range(4)]
    assert titles(tasks.list(after=ids[1], limit=1)) == ["T2"]
    assert titles(tasks.list(ready=True, after=ids[2])) == ["T1", "T0"]


def test_ready_is_what_waits_for_nothing_with_the_urgent_first(work, tasks):
    first, dropped = tasks.add("First").id, tasks.add("Dropped", priority=4).id
    tasks.add("Both", depends_on=[first, dropped], priority=1)
    tasks.add("Urgent", priority=2)
    assert ready(work) == ["Urgent", "First", "Dropped"]
    finish(work, first)
    tasks.cancel(dropped)
    assert ready(work) == ["Both", "Urgent"]
    tasks.reopen(first)
    assert ready(work) == ["Urgent", "First"]


def test_claiming_what_is_not_ready_warns(work, task, tasks):
    work.room("ann").tasks.claim(tasks.add("Later", depends_on=[task]).id)
    assert f"waits for {task}" in work.warnings[0]


def test_a_dependency_that_has_not_arrived_holds_until_it_comes_finished(work):
    work.add_segment("one", foreign("later", "task.added", title="Later", depends_on=["early"]))
    assert (ready(work), "needs: early unknown" in work.fox("task", "tree").stdout) == ([], True)
    work.add_segment(
        "two", foreign("early", "task.added", title="Early"), foreign("end", "task.completed", task="early")
    )
    assert ready(work) == ["Later"]


def test_next_gives_your_assignment_then_the_urgent_and_never_anothers(work, tasks):
    tasks.add("Old")
    tasks.assign(tasks.add("Bob's", priority=1).id, "bob")
    tasks.add("Urgent", priority=2)
    tasks.assign(tasks.add("Ann's", priority=5).id, "ann")
    ann = work.room("ann").tasks
    assert (ann.next().title, ann.next().status) == ("Ann's", "pending")
    assert [ann.next(claim=True).title for _ in range(3)] == ["Ann's", "Urgent", "Old"]
    assert work.json("task", "next", "--claim", "--as", "ann", expect=3)["error"] == "nothing_ready"


def test_next_hands_out_subtasks_before_their_parent_unless_one_needs_it(work, tasks):
    whole = tasks.add("Whole", priority=1).id
    part = tasks.add("Part", parent=whole).id
    assert (tasks.next().id, ready(work)) == (part, ["Whole", "Part"])
    between = tasks.add("Between", depends_on=[whole]).id
    tasks.edit(part, depends_on=[between])
    assert tasks.next().id == whole
    tasks.edit(part, remove_depends_on=[between])
    finish(work, part)
    assert tasks.next().id == whole


def test_ten_agents_get_ten_different_tasks_and_stories(work, tasks):
    milestone = planned(work).milestone
    ids = [tasks.add(f"Task {number}").id for number in range(7)]
    ids += [work.room("lead").stories.add(milestone, f"Story {number}").id for number in range(3)]
    racing = [work.start("task", "next", "dev", "--claim", "--json", "--as", f"agent{number}") for number in range(11)]
    assert sorted(process.wait() for process in racing) == [0] * 10 + [3]
    assert sorted(json.loads(process.output)["id"] for process in racing if not process.returncode) == sorted(ids)


def test_machines_that_ask_the_remote_get_different_tasks(sandbox, work, other, tasks):
    ids = {tasks.add(f"Task {number}").id for number in range(2)}
    ids.add(work.room("lead").stories.add(planned(work).milestone, "Story").id)
    work.project().sync()
    clones = {"ann": work, "bob": other, "cy": sandbox.clone()}
    racing = [
        clone.start("task", "next", "dev", "--claim", "--sync", "--json", "--as", name)
        for name, clone in clones.items()
    ]
    assert [process.wait() for process in racing] == [0, 0, 0]
    assert {json.loads(process.output)["id"] for process in racing} == ids


def test_the_last_completion_tells_the_holder_or_else_the_author_once(work, task, tasks):
    second = tasks.add("Second").id
    bobs = tasks.add("Bob's", depends_on=[task, second]).id
    tasks.add("Nobody's", depends_on=[second])
    work.room("bob").tasks.claim(bobs)
    work.room("bob").tasks.block(bobs, "Waiting")
    finish(work, task)
    assert needing(work, "bob") == []
    finish(work, second)
    lose_index(work)
    assert needing(work, "bob") == needing(work, "lead") == [("task.ready", "unread")]
    work.room("bob").tasks.unblock(bobs)
    assert (needing(work, "bob"), [entry.type for entry in entries(work)].count("task.ready")) == ([], 2)


def test_two_clones_that_each_finish_a_dependency_tell_once(work, task, other, tasks):
    second = tasks.add("Second").id
    tasks.add("Last", depends_on=[task, second])
    exchange(work, other)
    finish(work, task)
    finish(other, second, by="bob")
    exchange(work, other)
    exchange(work, other)
    assert needing(work, "lead") == needing(other, "lead") == [("task.ready", "unread")]


def test_completing_names_what_is_ready_next(work, task, tasks):
    tasks.add("Then this", depends_on=[task])
    work.room("ann").tasks.claim(task)
    assert "Then this" in work.fox("task", "complete", task, "--as", "ann").stdout


def test_a_commit_unblocks_only_once_it_is_merged_unless_the_room_says_so(work, task, tasks):
    tasks.add("Later", depends_on=[task])
    work.commit_all()
    work.project().install_hooks()
    side = work.worktree("side")
    side.write("fix.py", "")
    commit(side, f"Fix\n\nCloses-Task: {task}")
    assert ready(side) == ["Later"], "that checkout has the code"
    assert (work.task(task).status, ready(work), needing(work, "lead")) == ("completed", [], [])
    assert f"not landed yet: {task}" in work.fox("task", "next", expect=3).stderr
    work.room("lead").patch(unblock_unmerged=True)
    assert ready(work) == ["Later"]
    work.room("lead").patch(unblock_unmerged=False)
    work.git("merge", "--quiet", "side")
    assert (ready(work), needing(work, "lead")) == (["Later"], [("task.ready", "unread")])


def test_a_cycle_is_refused_with_its_path(work, task, tasks):
    second = tasks.add("Second", depends_on=[task], parent=task).id
    third = tasks.add("Third", depends_on=[second]).id
    said = work.fox("task", "edit", task, "--depends-on", third, expect=3).stderr
    assert f"{task} → {third} → {second} → {task}" in said
    for given in ({"depends_on": [task]}, {"parent": task}, {"parent": second}):
        with refused("cycle"):
            tasks.edit(task, **given)


@pytest.mark.parametrize("link", ["depends_on", "parent"])
def test_a_cycle_that_two_clones_made_is_reported_and_hangs_nothing(work, other, tasks, link):
    plan = planned(work)
    one, two = sorted(tasks.add(title, milestone=plan.milestone).id for title in ("Ring", "Ring"))
    tasks.add("Free", priority=5)
    exchange(work, other)
    assert work.room().status().cycles == []
    tasks.edit(one, **{link: two})
    other.room("ann").tasks.edit(two, **{link: one})
    exchange(work, other)
    (cycle,) = work.room().status().cycles
    assert cycle.path == [one, two, one] and other.room().status(only=["conflict"]).cycles == [cycle]
    assert tasks.next(claim=True).title == "Free"
    for command in (["status"], ["catchup"], ["epic", "next"], ["pulse"]):
        assert " → ".join(cycle.path) in work.fox(*command).stdout
    assert " → ".join(cycle.path) in work.fox("task", "next", expect=3).stderr
    assert "(cycle)" in work.fox("task", "tree").stdout
    work.run("sh", "-c", cycle.fix)
    assert (work.room().status().cycles, tasks.next().id in (one, two)) == ([], True)


def test_the_tree_shows_each_task_once_and_takes_a_long_chain(work, task, tasks):
    whole = tasks.add("Whole", depends_on=[task]).id
    tasks.add("Part", parent=whole, depends_on=[task])
    assert [(one.task.title, one.depth, one.relation, one.repeated) for one in tasks.tree()] == [
        *(("Whole", 0, None, False), ("Part", 1, "subtask", False)),
        *(("Audit", 2, "dependency", False), ("Audit", 1, "dependency", True)),
    ]
    chain = (foreign(f"c{n}x", "task.added", title="Link", depends_on=[f"c{n - 1}x"] if n else []) for n in range(1500))
    work.add_segment("chain", *chain)
    assert work.json("task", "tree", "c1499x")[-1]["depth"] == 1499
    assert "(1471 more)" in work.fox("task", "edit", "c0x", "--depends-on", "c1499x", expect=3).stderr


@pytest.mark.parametrize("seed", range(3))
def test_what_is_ready_does_not_depend_on_how_the_events_arrived(work, seed):
    dice, ids = random.Random(seed), [f"t{number}x" for number in range(14)]
    events = [
        foreign(
            id,
            "task.added",
            title=id,
            depends_on=dice.sample(ids, dice.randrange(3)),
            parent=dice.choice([None, None, *ids]),
        )
        for id in ids
    ]
    for number in range(25):
        type = dice.choice(["completed", "completed", "canceled", "reopened", "edited"])
        fields = {"changed": ["depends_on"], "depends_on": dice.sample(ids, 1)} if type == "edited" else {}
        events.append(
            foreign(f"e{number}x", f"task.{type}", task=dice.choice(ids), **fields) | {"clock": 1 << 42 | number}
        )
    dice.shuffle(events)
    tasks = work.room("lead").tasks
    for start in range(0, len(events), 3):
        work.add_segment(f"part-{start}", *events[start : start + 3])
        every = {task.id: task for task in tasks.list(statuses=tasks.STATUSES)}
        ended = {id for id, task in every.items() if task.status not in tasks.OPEN}
        expected = {id for id, task in every.items() if task.status == "pending" and ended.issuperset(task.depends_on)}
        assert {task.id for task in tasks.list(ready=True)} == expected
        cycles = work.room().status().cycles
    lose_index(work)
    assert work.room().status().cycles == cycles


def test_the_board_has_tasks_and_stories_by_state(sandbox, work, task, tasks):
    story = work.room("lead").stories.add(planned(work).milestone, "狐 " * 40).id
    work.room("bob").tasks.claim(story)
    tasks.add("Waits\x1b[31m", depends_on=[tasks.add("Ready", labels=["ui"]).id], priority=1)
    finish(work, task)
    columns = {column["id"]: (column["count"], len(column["tasks"])) for column in work.json("board", "--limit", "1")}
    assert columns == {
        "pending": (2, 1),
        "in_progress": (1, 1),
        "blocked": (0, 0),
        "completed": (1, 1),
        "canceled": (0, 0),
    }
    assert [titles(column.tasks) for column in tasks.board(labels=["ui"]) if column.count] == [["Ready"]]
    assert "\x1b" not in (stacked := work.fox("board").stdout) and stacked.index("Ready") < stacked.index("Waits")
    pane = sandbox.pane("sh", "-c", f"cd {work.path}; foxroom board; echo end; read _")
    heading, _, first, *_ = wait_for(lambda: pane.screen.endswith("end") and pane.screen, "the board").split("\n")
    assert [cell.strip() for cell in heading.split("│")] == [
        "Pending (2)",
        "In progress (1)",
        "Blocked (0)",
        "Completed (1)",
    ]
    assert first.index("Audit") + first.count("狐") == heading.index("Completed")
