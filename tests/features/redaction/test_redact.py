"""`foxroom redact`: a text is hidden everywhere, and erased where git never had it."""

import json

import pytest
from panes import delivering, listener, texts_until
from refusals import refused
from sandboxes import Checkout

import foxroom

LEAK = "swordfish"
TEXT = f"[DECISION] The password is {LEAK}"
HIDDEN = "[redacted]"


def traces(checkout, *others):
    """The files that hold the text, and "git" if one of its objects does."""
    files = (file for one in (checkout, *others) for file in one.path.rglob("*") if file.is_file())
    found = [file.name for file in files if LEAK.encode() in file.read_bytes()]
    in_git = f"git cat-file --batch-all-objects --batch | grep -q {LEAK}"
    return found + ["git"] * (checkout.run("sh", "-c", in_git, expect=None).returncode == 0)


def assert_hidden(checkout):
    bob = checkout.room("bob")
    tasks = bob.tasks.list(statuses=bob.tasks.STATUSES)
    shown = repr([bob.inbox(), bob.status(), bob.read(), [bob.tasks.show(task.id) for task in tasks]])
    assert HIDDEN in shown and LEAK not in shown


def drop_index(checkout):
    (checkout.state_folder / "index.sqlite").unlink()


def test_a_text_that_git_never_had_leaves_no_byte_behind(work):
    side = work.worktree("side")
    side.room("ann").send("Before")
    sent = side.room("ann").send(TEXT + " and so on" * 1000, to="bob", reply_expected=True)
    side.room("lead").send("After", reply_to=sent.id)
    work.room("bob").read()
    assert "erased from this clone's files" in work.fox("redact", sent.id[:6], "--as", "ann").stdout
    assert traces(work, side) == []
    assert_hidden(work)
    drop_index(work)
    side.room("ann").send("Next")
    side.project().commit()
    assert (work.messages(), traces(work, side)) == (["Before", HIDDEN, "After", "Next"], [])


@pytest.mark.parametrize("task_files", ["immediate", "on-commit"])
def test_every_text_of_a_task_can_be_erased(work, task_files):
    work.write(".foxroom/config.yaml", f"format: 1\ntask_files: {task_files}\n")
    old = work.room("ann").tasks.add("Committed")
    work.commit_all()
    side = work.worktree("side")
    tasks = side.room("ann").tasks
    new = tasks.add(f"Use {LEAK}", description=f"It is {LEAK}")
    tasks.claim(new.id)
    tasks.block(new.id, f"{LEAK} fails")
    tasks.comment(old.id, TEXT)
    tasks.edit(old.id, description=TEXT)
    room = work.room("ann")
    leaks = [entry for entry in room.read() if entry.type != "task.claimed" and LEAK in json.dumps(entry.fields)]
    assert [room.redact(entry.id).erased for entry in leaks] == [True] * 4
    assert (traces(work, side), work.tracked_changes()) == ([], [])
    assert (work.task(new.id).title, work.task(old.id).title) == (HIDDEN, "Committed")
    tasks.edit(new.id, title="Use the vault")
    drop_index(work)
    assert (work.task(new.id).title, work.task(new.id).status) == ("Use the vault", "blocked")


def test_a_task_that_was_written_by_hand_can_be_erased(work):
    work.write(".foxroom/rooms/dev/tasks/login.yaml", f"title: Use {LEAK}\n")
    work.room("ann").tasks.claim("login")
    assert work.room().redact("login").erased
    assert (traces(work), work.task("login").title) == ([], HIDDEN)


def refused_sync(work):
    work.sandbox.publish(work)
    Checkout(work.sandbox, work.sandbox.remote).write("hooks/pre-receive", "#!/bin/sh\nexit 1\n").chmod(0o755)
    with pytest.raises(foxroom.FoxroomError):
        work.project().sync()


WAYS_INTO_GIT = {
    "staged": lambda work: work.git("add", "--all"),
    "staged, then discarded": lambda work: (work.git("add", "--all"), work.git("reset", "--hard")),
    "stashed": lambda work: work.git("stash", "--include-untracked"),
    "committed": lambda work: work.project().commit(),
    "committed, then reset": lambda work: (work.commit_all(), work.git("reset", "--hard", "HEAD~1"), work.git("gc")),
    "synced": lambda work: (work.sandbox.publish(work), work.project().sync()),
    "offered to a remote that refused": refused_sync,
}


@pytest.mark.parametrize("way", WAYS_INTO_GIT)
def test_it_is_not_called_erased_while_git_has_it(work, way):
    sent = work.room("ann").send(TEXT, to="bob")
    WAYS_INTO_GIT[way](work)
    changes = work.tracked_changes()
    assert not work.room("ann").redact(sent.id).erased
    assert "git" in traces(work) and len(work.tracked_changes()) == len(changes)
    assert_hidden(work)


def test_a_title_that_only_the_tasks_file_took_into_git_is_not_called_erased(work):
    tasks = work.room("ann").tasks
    task = tasks.add("Log in")
    work.commit_all()
    tasks.edit(task.id, title=f"Use {LEAK}")
    work.git("commit", "--quiet", "--all", "--message", "Only tracked files")
    work.git("gc")
    assert "git still has its text" in work.fox("redact", work.room().read()[-1].id).stdout
    assert LEAK not in work.task_file(task.id).read_text()


def test_a_committed_text_is_hidden_in_reviews_why_and_earlier_commits(sandbox, work):
    tasks = work.room("ann").tasks
    task = tasks.add("Log in")
    tasks.edit(task.id, title=f"Use {LEAK}")
    edit, sent = work.room().read()[-1], work.room("ann").send(TEXT, task=task.id)
    work.commit_all(f"Leak\n\nTask: {task.id}")
    for entry in (edit, sent):
        work.room("ann").redact(entry.id)

    def looks(clone, commit):
        room = clone.room()
        shown = [room.read(at=commit), room.tasks.list(at=commit), clone.project().why(commit)]
        shown.append(foxroom.review(clone.path, f"{commit}~1..{commit}"))
        return [(HIDDEN in repr(each), LEAK in repr(each)) for each in shown]

    assert looks(work, "HEAD") == [(True, False)] * 4
    work.project().commit()
    work.commit_all(f"More\n\nTask: {task.id}")
    sandbox.publish(work)
    assert looks(sandbox.clone(), "HEAD~2") == [(True, False)] * 4
    for revisions in ("main~3..main", "main~1..main"):
        shown = repr(foxroom.review(sandbox.remote, revisions))
        assert HIDDEN in shown and LEAK not in shown


@pytest.mark.parametrize("first", ["text", "redaction"])
@pytest.mark.parametrize("by", ["sync", "commit"])
def test_another_clone_hides_it_whichever_arrives_first(work, other, first, by):
    side = work.worktree("side")
    task = work.room("ann").tasks.add(f"Use {LEAK}")
    sent = work.room("ann").send(TEXT, to="bob", ack_required=True)
    work.commit_all()

    def bring_the_text():
        work.git("push", "--quiet")
        other.git("pull", "--quiet")
        other.messages()

    if first == "text":
        bring_the_text()
    for id in (task.id, sent.id):
        side.room("ann").redact(id)
    if by == "sync":
        side.project().sync()
        other.project().sync()
    else:
        side.commit_all()
        side.git("push", "--quiet", "origin", "side")
        other.git("pull", "--quiet", "--no-edit", "origin", "side")
        other.messages()
    if first == "redaction":
        bring_the_text()
    assert_hidden(other)
    drop_index(other)
    assert_hidden(other)
    assert other.messages() == [HIDDEN]


def test_a_title_stays_hidden_in_the_events_of_a_clone_that_had_not_heard(work, other):
    task = work.room("ann").tasks.add(f"Use {LEAK}")
    work.project().sync()
    other.project().sync()
    other.room("bob").tasks.claim(task.id)
    work.room("ann").redact(task.id)
    for clone in (work, other, work):
        clone.project().sync()
    for clone in (work, other):
        assert_hidden(clone)
        assert clone.task(task.id).owner == "bob"


def test_a_pane_that_was_still_waiting_does_not_get_it(work):
    pane = listener(work)
    sent = work.room("ann").send(TEXT, to="bob")
    assert work.room("ann").redact(sent.id).erased
    work.room("ann").send("Never mind", to="bob")
    with delivering(work):
        texts_until(pane, "Never mind")
    assert HIDDEN in pane.typed and LEAK not in pane.typed and traces(work) == []


def test_the_sender_the_coordinator_and_people_may_redact(work):
    ids = [work.room("ann").send(f"{TEXT} {number}").id for number in range(3)]
    with refused("not_coordinator"):
        work.room("bob").redact(ids[0])
    for actor, id in zip(("ann", "lead", None), ids, strict=True):
        work.room(actor).redact(id)
    assert work.messages() == [HIDDEN] * 3


def test_redacting_twice_adds_nothing_and_an_entry_needs_a_text(work):
    room = work.room("ann")
    sent = room.send(TEXT)
    assert room.redact(sent.id) == room.redact(sent.id) == (sent.id, True)
    [redaction] = room.read(after=sent.id)
    with refused("nothing_to_redact"):
        room.redact(redaction.id)


def test_redacting_a_task_names_the_entries_that_hold_its_later_texts(work, task):
    work.room("lead").tasks.edit(task, description="Later")
    work.room("lead").redact(task)
    assert work.room().tasks.show(task).history[1].id in work.warnings[-1]
