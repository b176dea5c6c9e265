"""`read --at` and `task list --at`: a room as a commit had it."""

from refusals import refused


def said(entries):
    return [entry.body for entry in entries if entry.type == "message"]


def statuses(checkout, at):
    tasks = checkout.room().tasks
    return {task.title: task.status for task in tasks.list(statuses=tasks.STATUSES, at=at)}


def test_read_shows_only_what_the_commit_had(work):
    ann = work.room("ann")
    first = ann.send("First")
    ann.send("Aside")
    ann.send("Reply", reply_to=first.id)
    work.commit_all()
    work.git("tag", "--annotate", "--message", "One", "v1")
    ann.send("Later", reply_to=first.id)
    work.commit_all()
    ann.send("Not committed")
    assert [entry["body"] for entry in work.json("read", "--at", "v1", "--limit", "2")] == ["Aside", "Reply"]
    assert said(ann.read(at="HEAD")) == ["First", "Aside", "Reply", "Later"]
    assert said(ann.read(at="v1", thread=first.id)) == ["First", "Reply"]
    assert said(ann.read(at="v1", after=first.id)) == ["Aside", "Reply"]
    assert said(ann.read(at="HEAD~2")) == []


def test_looking_back_marks_nothing_and_lets_nothing_in(work, other):
    sent = work.room("ann").send("For you", to="bob")
    work.commit_all()
    assert said(work.room("bob").read(at="HEAD")) == ["For you"]
    assert [entry.id for entry in work.room("bob").inbox().entries] == [sent.id]

    other.git("fetch", "--quiet", work.path, "main:stranger")
    assert said(other.room("bob").read(at="stranger")) == ["For you"]
    assert other.messages() == [] and other.git("status", "--porcelain") == ""


def test_tasks_are_as_the_commit_had_them_with_its_hand_edits_and_trailers(work):
    tasks = work.room("ann").tasks
    claimed, edited, closed = (tasks.add(title) for title in ("Claimed", "Edited", "Closed"))
    work.commit_all()
    tasks.claim(claimed.id)
    file = work.task_file(edited.id)
    file.write_text(file.read_text().replace("pending", "canceled"))
    work.commit_all(f"Work\n\nCloses-Task: {closed.id}")
    tasks.complete(claimed.id)
    tasks.add("Later")
    assert statuses(work, "HEAD~2") == {}
    assert statuses(work, "HEAD~1") == {"Claimed": "pending", "Edited": "pending", "Closed": "pending"}
    assert statuses(work, "HEAD") == {"Claimed": "in_progress", "Edited": "canceled", "Closed": "completed"}
    assert work.fox("task", "list", "--at", "HEAD").stdout == f"{claimed.id} in_progress (ann): Claimed\n"
    assert len(tasks.list(ready=True, at="HEAD~1")) == 3


def test_an_unknown_revision_or_a_room_that_came_later(work):
    later = work.project("lead").create_room("later")
    with refused("unknown_room", 2) as caught:
        later.read(at="HEAD")
    assert caught.value.hint == "It has: dev."
    for revision in ("nowhere", "--all", ""):
        with refused("unknown_revision", 2):
            later.tasks.list(at=revision)
