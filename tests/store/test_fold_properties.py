"""The same events give the same room, however they arrive."""

import random

import pytest
from sandboxes import message

from foxroom.features.tasks.actions import ACTIONS
from foxroom.features.tasks.model import STATUSES

NAMES = ("lead", "ann", "bob", "cy")


def event(type, id, clock, sender, **fields):
    return {"at": "2026-01-01T00:00:00.000Z", "sender": sender, "type": type, **fields, "id": id, "clock": clock}


def on_task(action, id, clock, sender, **fields):
    return event(f"task.{action}", id, clock, sender, title="Audit", task="t1", **fields)


class History:
    """What machines with skewed clocks might write, none of them knowing what the others do."""

    def __init__(self, chance):
        self.chance, self.events = chance, []
        self.skew = {name: chance.randrange(60) for name in NAMES}
        self.tasks = [self.add("task.added", title=f"Task {number}")["id"] for number in range(4)]
        self.threads = {}
        self.add("room.created")
        for _ in range(120):
            chance.choice([self.talk, self.talk, self.work, self.work, self.work, self.ack, self.administer])()
        for original in [one for one in self.events if one["type"] == "task.completed"]:
            original.setdefault("commit", "aaaa")
            self.events.append(self.twin_of(original))
        self.events += [event("member.joined", f"last-{name}", 500, name) for name in NAMES]

    def add(self, type, **fields):
        sender = self.chance.choice(NAMES)
        clock = len(self.events) // 2 + self.skew[sender]  # many are equal
        self.events.append(event(type, f"{self.chance.getrandbits(48):012x}", clock, sender, **fields))
        return self.events[-1]

    def talk(self):
        fields = {"to": self.chance.choice([None, *NAMES]), "body": f"Note {len(self.events)}"}
        fields[self.chance.choice(["reply_expected", "ack_required", "from_the_future"])] = True
        if self.threads and self.chance.random() < 0.6:
            parent = self.chance.choice(list(self.threads))
            fields.update(reply_to=parent, thread=self.threads[parent])
        id = self.add("message", **fields)["id"]
        self.threads[id] = fields.get("thread", id)

    def work(self):
        action = self.chance.choice([*ACTIONS, "claim", "claim", "claim", "reopen"])
        task = self.chance.choice([*self.tasks, "never-added"])
        done = [past["id"] for past in self.events if past["type"] == "task.completed" and past["task"] == task]
        details = {
            "assign": {"to": self.chance.choice(NAMES)},
            "reassign": {"to": self.chance.choice(NAMES)},
            "claim": {"confirmed": self.chance.random() < 0.3},
            "edit": {"changed": ["title"]},
            "reopen": {"undoes": done[-1] if done else None},
        }
        self.add(ACTIONS[action].type, title=f"Title {len(self.events)}", task=task, **details.get(action, {}))

    def ack(self):
        target = self.chance.choice(self.events)
        about = f"thread:{self.threads.get(target['id'])}" if "body" in target else f"task:{target.get('task')}"
        self.add("ack", target=target["id"], about=about)

    def administer(self):
        name = self.chance.choice([*NAMES, "guest"])
        type, fields = self.chance.choice(
            [
                ("member.joined", {"member": name, "role": "reviewer"}),
                ("member.changed", {"member": name, "role": "tester"}),
                ("member.left", {"member": name}),
                ("room.created", {"title": f"Made by {name}"}),
                ("room.patched", {"topic": f"About {name}"}),
                ("coordinator.changed", {"to": name}),
                ("poll.opened", {"question": "Tabs?"}),
            ]
        )
        self.add(type, **fields)

    def twin_of(self, original):
        """The same completion, as another clone derives it from a copy of the commit."""
        return {**original, "sender": self.chance.choice(NAMES), "commit": "bbbb", "clock": self.chance.randrange(130)}


def scattered(chance, events):
    """Shuffled, partly repeated, and cut into segments."""
    lines = events + chance.choices(events, k=len(events) // 3)
    chance.shuffle(lines)
    cuts = sorted(chance.sample(range(1, len(lines)), 12))
    return [lines[start:end] for start, end in zip([0, *cuts], [*cuts, len(lines)], strict=True)]


def everything_in(checkout):
    room = checkout.room("lead")
    return {
        "entries": list(room.subscribe(limit=None, follow=False)),
        "tasks": room.tasks.list(statuses=STATUSES),
        "room": room.info(),
        "inboxes": {name: room.acting_as(name).inbox(limit=None).entries for name in NAMES},
    }


@pytest.mark.parametrize("seed", range(12))
def test_any_order_duplication_and_split_gives_the_same_room(sandbox, seed):
    chance = random.Random(seed)
    events = History(chance).events
    tidy, at_once, piecemeal = (sandbox.repository(name) for name in ("tidy", "at-once", "piecemeal"))
    tidy.add_segment("all", *events)
    expected = everything_in(tidy)
    order = [(entry.fields["clock"], entry.id) for entry in expected["entries"]]
    assert order == sorted(order)
    assert sorted(id for _, id in order) == sorted({event["id"] for event in events})
    assert any(entry.superseded for entry in expected["entries"])
    assert any(expected["inboxes"].values())

    for number, part in enumerate(scattered(chance, events)):
        at_once.add_segment(f"{number % 3}/{number}", *part)
    assert everything_in(at_once) == expected

    for number, part in enumerate(scattered(chance, events)):
        segment = piecemeal.add_segment(str(number), *part)
        piecemeal.room().info()
        if chance.random() < 0.5:
            segment.unlink()
    assert everything_in(piecemeal) == expected

    (piecemeal.state_folder / "index.sqlite").unlink()
    assert everything_in(piecemeal) == expected
    assert tidy.warnings == at_once.warnings == piecemeal.warnings == []


@pytest.fixture(params=[list, reversed], ids=["in order", "backwards"])
def arrive(request, work):
    """Brings the task t1 and these events to `work`, one at a time."""

    def arrive(*events):
        for number, one in enumerate(request.param([on_task("added", "t1", 1, "lead"), *events])):
            work.add_segment(str(number), one)
            work.room().info()

    return arrive


def superseded(work):
    return [entry.id for entry in work.room().tasks.show("t1").history if entry.superseded]


def inbox(work, name):
    return {entry.id: entry.needs for entry in work.room(name).inbox().entries}


def test_a_second_line_under_an_id_changes_nothing_and_is_named(work):
    for name, body in (("first", "banana"), ("second", "apple")):
        work.add_segment(name, message("m1", body))
        assert work.messages() == ["banana"]
    work.room().read()
    assert "second.jsonl:1: entry m1 was altered" in work.warnings[-1]


def test_the_earlier_claim_wins_and_the_loser_is_told(work, arrive):
    arrive(on_task("claimed", "c1", 2, "ann"), on_task("claimed", "c2", 3, "bob"))
    assert (work.task("t1").owner, superseded(work)) == ("ann", ["c2"])
    assert (inbox(work, "ann"), inbox(work, "bob")) == ({}, {"c2": ("lost_race",)})
    assert [entry.id for entry in work.room().status().lost_races] == ["c2"]

    work.room("bob").ack("c2")
    assert (inbox(work, "bob"), work.room().status().lost_races, superseded(work)) == ({}, [], ["c2"])


def test_a_confirmed_claim_displaces_an_unconfirmed_one_only(work, arrive):
    arrive(
        on_task("claimed", "c1", 2, "ann"),
        on_task("claimed", "c2", 3, "bob", confirmed=True),
        on_task("claimed", "c3", 4, "lead", confirmed=True),
    )
    assert (work.task("t1").owner, superseded(work)) == ("bob", ["c1", "c3"])
    assert inbox(work, "ann") == {"c1": ("lost_race",)}


@pytest.mark.parametrize("rival", ["claimed", "canceled"])
def test_a_completion_always_fits(work, arrive, rival):
    arrive(on_task(rival, "r1", 2, "lead"), on_task("claimed", "c1", 3, "bob"), on_task("completed", "d1", 4, "bob"))
    task = work.task("t1")
    assert (task.status, task.completed_by, superseded(work)) == ("completed", "bob", ["c1"])


def test_a_reopen_undoes_a_completion_whose_twin_has_a_later_clock(work, arrive):
    arrive(
        on_task("completed", "d1", 2, "ann", commit="bbbb"),
        on_task("reopened", "r1", 3, "lead", undoes="d1"),
        on_task("claimed", "c1", 4, "bob"),
        on_task("completed", "d1", 9, "ann", commit="aaaa"),
    )
    task = work.task("t1")
    assert work.room().tasks.show("t1").history[-1].fields["commit"] == "aaaa"
    assert (task.status, task.owner, task.commit, superseded(work)) == ("in_progress", "bob", None, [])


@pytest.mark.parametrize("clock", [1_798_190_043_120_000, 2**52 - 1, 2**52, 2**53 - 1, 2**63 - 1])
def test_messages_keep_their_order_after_one_from_a_clock_far_ahead(work, clock):
    work.add_segment("ahead", message("q1", "From the future", clock=clock))
    said = [f"Line {number}" for number in range(6)]
    for text in said:
        work.room("bob").send(text)
    assert [text for text in work.messages() if text in said] == said


def test_a_reply_follows_its_question_from_a_fast_clock(work):
    work.add_segment("ahead", message("q1", "Question", clock=4_102_444_800_000))
    work.room("bob").send("Answer", reply_to="q1")
    assert work.messages() == ["Question", "Answer"]
