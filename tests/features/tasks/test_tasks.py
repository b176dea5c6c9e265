"""A task's life: who may do what, when, and what they are told otherwise."""

import re

import pytest
from refusals import refused
from sandboxes import message

import foxroom

# lead coordinates, ann wrote the task, bob is the one who gets it, cy is another agent and pat is a person.
EVERYONE = "lead ann bob cy pat"
FREE = ("pending", None, None)
ARGUMENTS = {
    "assign": {"to": "cy"},
    "claim": {},
    "touch": {},
    "block": {"reason": "No data"},
    "unblock": {},
    "complete": {},
    "abandon": {},
    "reassign": {"to": "cy"},
    "reclaim": {"reason": "Stalled"},
    "cancel": {},
    "reopen": {},
    "edit": {"title": "Renamed"},
    "comment": {"text": "Noted"},
}
ROUTES = {
    "free": [],
    "assigned": [("lead", "assign", "bob")],
    "in_progress": [("bob", "claim")],
    "blocked": [("bob", "claim"), ("bob", "block", "No data")],
    "completed": [("bob", "claim"), ("bob", "complete")],
    "canceled": [("lead", "cancel")],
}
# For each state, the actions that fit: who may, and the status, owner and assignee afterwards.
ALLOWED = {
    "free": {
        "assign": ("lead pat", ("pending", None, "cy")),
        "claim": (EVERYONE, ("in_progress", "the actor", None)),
        "reclaim": ("lead pat", FREE),
        "cancel": ("lead ann pat", ("canceled", None, None)),
    },
    "assigned": {
        "claim": ("bob", ("in_progress", "bob", "bob")),
        "abandon": ("bob", FREE),
        "reassign": ("lead pat", ("pending", None, "cy")),
        "reclaim": ("lead pat", FREE),
        "cancel": ("lead ann pat", ("canceled", None, "bob")),
    },
    "in_progress": {
        "touch": ("bob", ("in_progress", "bob", None)),
        "block": ("bob", ("blocked", "bob", None)),
        "complete": ("bob", ("completed", "bob", None)),
        "abandon": ("bob", FREE),
        "reassign": ("lead pat", ("pending", None, "cy")),
        "reclaim": ("lead pat", FREE),
        "cancel": ("lead ann pat", ("canceled", "bob", None)),
    },
    "blocked": {
        "touch": ("bob", ("blocked", "bob", None)),
        "unblock": ("bob", ("in_progress", "bob", None)),
        "abandon": ("bob", FREE),
        "reassign": ("lead pat", ("pending", None, "cy")),
        "reclaim": ("lead pat", FREE),
        "cancel": ("lead ann pat", ("canceled", "bob", None)),
    },
    "completed": {"reopen": ("lead pat", FREE)},
    "canceled": {"reopen": ("lead pat", FREE)},
}


def task_that_is(work, state):
    id = work.room("ann").tasks.add("Audit").id
    for actor, action, *arguments in ROUTES[state]:
        getattr(work.room(actor).tasks, action)(id, *arguments)
    return id


def standing(task):
    return task.status, task.owner, task.assignee


def inbox(work, member):
    return [(entry.type, entry.needs) for entry in work.room(member).inbox().entries]


def added(id, clock):
    return {**message(id, "", clock=clock), "type": "task.added", "title": f"Task {id}", "task": id}


def exchange(work, other):
    for checkout in (work, other, work):
        checkout.commit_all()
        checkout.git("pull", "--no-edit")
        checkout.git("push")


@pytest.mark.parametrize("state", ROUTES)
def test_every_action_by_every_kind_of_member(work, state):
    work.room().join("cy")
    work.room().join("pat", person=True)
    id = task_that_is(work, state)
    before = standing(work.task(id))
    allowed = {**ALLOWED[state], "edit": (EVERYONE, before), "comment": (EVERYONE, before)}
    for action, arguments in ARGUMENTS.items():
        who, after = allowed.get(action, ("", None))
        for actor in EVERYONE.split():
            act = getattr(work.room(actor).tasks, action)
            if actor in who.split():
                expected = tuple(actor if value == "the actor" else value for value in after)
                assert standing(act(id, **arguments)) == expected, (actor, action)
                entry = work.room().read(limit=1)[0]
                assert (entry.sender, entry.task, entry.superseded) == (actor, id, None)
                assert entry.type.startswith(f"task.{action}")
                id = id if expected == before else task_that_is(work, state)
            else:
                with pytest.raises(foxroom.Refused) as error:
                    act(id, **arguments)
                assert standing(work.task(id)) == before, (actor, action)
                offered = re.search(r": foxroom task (\w+)", error.value.hint)
                fitting = {name for name, (who, _) in ALLOWED[state].items() if actor in who.split()}
                assert offered[1] in fitting if offered else fitting <= {"cancel"}, (actor, action)


@pytest.mark.parametrize(
    ("state", "actor", "action", "why", "hint"),
    [
        ("free", "bob", "complete", "it is pending", "foxroom task claim dev ID"),
        ("blocked", "bob", "complete", "it is blocked and bob owns it", "foxroom task unblock dev ID"),
        ("in_progress", "ann", "claim", "it is in_progress and bob owns it", "foxroom task list dev"),
        ("assigned", "ann", "claim", "it is assigned to bob", "ask the coordinator to reassign"),
        ("assigned", "lead", "assign", "it is assigned to bob", "foxroom task reassign dev ID --to NAME"),
        ("free", "lead", "reassign", "nobody has it", "foxroom task assign dev ID --to NAME"),
        ("completed", "lead", "claim", "it is completed", "foxroom task reopen dev ID"),
    ],
)
def test_a_refusal_says_why_and_names_what_fits(work, state, actor, action, why, hint):
    id = task_that_is(work, state)
    options = ["--to", "ann"] if "assign" in action else []
    error = work.json("task", action, "dev", "--id", id, "--as", actor, *options, expect=3)
    assert error["message"] == f"{actor} cannot {action} task {id}: {why}."
    assert hint.replace("ID", id) in error["hint"]


def test_every_action_has_a_command(work):
    id = work.json("task", "add", "dev", "--title", "Audit", "--description", "-", stdin="At length\n")["id"]
    steps = [
        ("lead", "assign --to ann", "pending (for ann)"),
        ("lead", "reassign --to bob", "pending (for bob)"),
        ("bob", "claim", "in_progress (bob)"),
        ("bob", "block --reason Stuck", "blocked (bob)"),
        ("bob", "touch", "blocked (bob)"),
        ("bob", "unblock", "in_progress (bob)"),
        ("bob", "complete", "completed (bob)"),
        ("lead", "reopen", "pending"),
        ("lead", "assign --to @coordinator", "pending (for lead)"),
        ("lead", "abandon", "pending"),
        ("lead", "reclaim --reason Tidying", "pending"),
        ("ann", "comment Noted", "pending"),
        ("lead", "cancel", "canceled"),
    ]
    for actor, words, shown in steps:
        action, *options = words.split()
        briefing = "  description: At length\n" if action == "claim" else ""
        assert work.fox("task", action, "dev", id, *options, "--as", actor).stdout == f"{id} {shown}: Audit\n{briefing}"
    edited = work.json("task", "edit", "dev", id, "--title", "Review")
    assert (edited["title"], edited["description"]) == ("Review", "At length")


def test_an_assignment_stays_in_the_inbox_until_it_is_claimed(work):
    id = task_that_is(work, "assigned")
    work.room("bob").read()
    assert inbox(work, "bob") == [("task.assigned", ("assigned",))]
    work.room("lead").tasks.reassign(id, "ann")
    assert inbox(work, "bob") == [("task.reassigned", ("unread",))]
    assert inbox(work, "ann") == [("task.reassigned", ("assigned",))]
    work.room("ann").tasks.claim(id)
    assert inbox(work, "ann") == []


@pytest.mark.parametrize(("action", "told"), [("reclaim", "task.reclaimed"), ("cancel", "task.canceled")])
def test_an_owner_is_told_when_their_task_is_taken_away(work, action, told):
    getattr(work.room("lead").tasks, action)(task_that_is(work, "in_progress"), reason="Plans changed")
    assert inbox(work, "bob") == [(told, ("unread",))]


def test_a_claim_records_the_branch_and_a_touch_renews_the_heartbeat(work):
    id, tree = task_that_is(work, "free"), work.worktree("retry")
    assert tree.room("bob").tasks.claim(id).branch == "retry"
    assert work.room("bob").tasks.block(id, "No data").blocked_reason == "No data"
    assert work.room("bob").tasks.touch(id).heartbeat_at == work.room().read(limit=1)[0].at
    freed = work.room("lead").tasks.reclaim(id, "Stalled")
    assert (freed.branch, freed.blocked_reason, freed.heartbeat_at) == ("retry", None, None)


def test_bad_values_change_no_task(work):
    id, tasks = task_that_is(work, "in_progress"), work.room("bob").tasks
    for code, exit_code, attempt in [
        ("empty_text", 2, lambda: tasks.add(" ")),
        ("too_long", 3, lambda: tasks.add("t" * 501)),
        ("empty_text", 2, lambda: tasks.block(id, "")),
        ("empty_text", 2, lambda: tasks.comment(id, "")),
        ("empty_text", 2, lambda: tasks.edit(id, title="")),
        ("nothing_to_change", 2, lambda: tasks.edit(id)),
        ("too_long", 3, lambda: tasks.complete(id, notes="n" * 16_001)),
        ("unknown_member", 2, lambda: work.room("lead").tasks.reassign(id, "nobody")),
        ("bad_status", 2, lambda: tasks.list(statuses=["finished"])),
    ]:
        with refused(code, exit_code):
            attempt()
    assert [task.id for task in tasks.list()] == [id]
    assert [entry.type for entry in tasks.show(id).history] == ["task.added", "task.claimed"]


def test_the_list_shows_fifty_open_tasks_and_says_when_there_are_more(work):
    work.add_segment("many", *(added(f"t{n:02}", n) for n in range(52)))
    work.room("lead").tasks.cancel("t00")
    work.room("bob").tasks.claim("t02")

    def listed(*options):
        return [line.split()[0] for line in work.fox("task", "list", "dev", *options).stdout.splitlines()]

    assert listed() == [*(f"t{n:02}" for n in range(1, 51)), "There"]
    assert listed("--limit", "51") == [f"t{n:02}" for n in range(1, 52)]
    assert listed("--all") == [f"t{n:02}" for n in range(52)]
    assert listed("--status", "canceled,in_progress") == ["t00", "t02"]
    assert [task["id"] for task in work.json("task", "list", "dev", "--limit", "2")] == ["t01", "t02"]


def test_show_gives_the_fields_of_the_notes_and_the_history(work):
    id = task_that_is(work, "in_progress")
    notes = "changed: the cap\n- Verified: unit tests\nand by eye\nremaining: docs: the README\n"
    work.fox("task", "complete", "dev", id, "--notes", "-", "--as", "bob", stdin=notes)
    work.room("ann").tasks.comment(id, "result: only a comment")
    shown = work.json("task", "show", "dev", "--id", id)
    assert shown["note_fields"] == {
        "changed": "the cap",
        "verified": "unit tests\nand by eye",
        "remaining": "docs: the README",
    }
    assert [(entry["sender"], entry["type"]) for entry in shown["history"]] == [
        ("ann", "task.added"),
        ("bob", "task.claimed"),
        ("bob", "task.completed"),
        ("ann", "task.commented"),
    ]
    details, history = work.fox("task", "show", id).stdout.split("History:\n")
    assert details.endswith(
        "  changed: the cap\n  verified: unit tests\n    and by eye\n  remaining: docs: the README\n"
    )
    assert history.splitlines()[-1].endswith(f'ann commented task {id} "Audit": result: only a comment')


def test_any_unique_prefix_names_a_task(work):
    work.add_segment("some", added("abc", 1), added("abc1", 2), added("abd22", 3), message("abd3", "No task"))
    assert [work.task(prefix).id for prefix in ("abc", "abc1", "abd")] == ["abc", "abc1", "abd22"]
    with refused("ambiguous_id", 2) as error:
        work.task("ab")
    assert "abc, abc1, abd22" in error.value.message
    for unknown in ("abd3", "", "%", "../abc"):
        with refused("unknown_id", 2):
            work.task(unknown)


def test_the_loser_of_an_offline_race_is_told_until_they_acknowledge_it(work, other):
    id = task_that_is(work, "free")
    exchange(work, other)
    work.room("ann").tasks.claim(id)
    other.room("bob").tasks.claim(id)
    exchange(work, other)
    assert work.task(id).owner == other.task(id).owner == "ann"
    other.room("bob").read()
    [lost] = other.room("bob").inbox().entries
    assert (lost.type, lost.needs, lost.superseded) == (
        "task.claimed",
        ("lost_race",),
        "it is in_progress and ann owns it",
    )
    assert inbox(work, "ann") == []
    assert f"  {lost.id} bob claimed task {id}" in work.fox("status", "dev").stdout
    with refused("not_owner"):
        other.room("bob").tasks.abandon(id)
    work.room("ann").ack(lost.id)
    assert [entry.id for entry in work.room().status().lost_races] == [lost.id]
    other.room("bob").ack(lost.id)
    exchange(work, other)
    assert inbox(other, "bob") == work.room().status().lost_races == []
    assert [bool(entry.superseded) for entry in work.room().tasks.show(id).history] == [False, False, True]


def test_a_title_may_be_a_plain_argument(work):
    for words in (["dev", "One"], ["One"], ["--title", "One"], ["dev", "--title", "One"]):
        assert work.json("task", "add", *words)["title"] == "One"
    for words in ([], ["dev"], ["dev", "Two", "words"], ["dev", "One", "--title", "Two"]):
        assert "Give the room and a title" in work.fox("task", "add", *words, expect=2).stderr
