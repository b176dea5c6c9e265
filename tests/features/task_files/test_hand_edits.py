"""A task's file is edited in an editor, or on the host's website."""

import re
import shutil

import pytest
from editing import by_hand, commit, commit_and_push, edit, entries, exchange, lose_index, state
from panes import delivering
from sandboxes import message, wait_for

TASKS = ".foxroom/rooms/dev/tasks"
ADA, CAROL = "ada@example.com", "carol@example.com"
EVERY_FIELD = {"title": "Review", "status": "blocked", "assignee": "ann", "owner": "bob", "description": "All of it"}


def fields(checkout, task):
    return {name: getattr(checkout.task(task), name) for name in EVERY_FIELD}


def strip_tags(checkout, task):
    file = checkout.task_file(task)
    file.write_text(re.sub(r" # \w+", "", file.read_text()))


def titles(checkout):
    return {found.id: found.title for found in checkout.room().tasks.list()}


def test_every_field_becomes_one_event_and_a_read_changes_no_file(task, work, other):
    edit(work, task, **EVERY_FIELD)
    typed = work.task_file(task).read_text()
    assert fields(work, task) == EVERY_FIELD
    lose_index(work)
    work.room().status()
    assert (by_hand(work), work.task(task).draft) == ([], True)
    assert (work.task_file(task).read_text(), len(work.git("status", "--porcelain").splitlines())) == (typed, 1)

    exchange(work, other)
    assert [entry.sender for entry in by_hand(work)] == [ADA] * 5
    assert (fields(other, task), by_hand(other), work.task(task).draft) == (EVERY_FIELD, by_hand(work), False)


def test_an_edit_on_the_host_is_the_same_event_in_every_clone(sandbox, task, work, other):
    host = sandbox.clone()
    edit(host, task, **EVERY_FIELD)
    commit_and_push(host)
    for clone in (work, other):
        clone.git("pull")
        assert (fields(clone, task), clone.git("status", "--porcelain")) == (EVERY_FIELD, "")
    assert [entry.sender for entry in by_hand(work)] == [CAROL] * 5
    exchange(work, other)
    lose_index(other)
    assert by_hand(work) == by_hand(other) == by_hand(sandbox.clone())
    assert len(by_hand(work)) == 5


def test_an_edit_stays_its_authors_after_someone_elses_commit_to_the_file(sandbox, task, work, other):
    edit(other, task, status="doing")
    commit_and_push(other)
    work.git("pull")
    assert work.task(task).owner == CAROL
    edit(other, task, title="Review")
    commit_and_push(other, by="dave", seconds_from_now=60)
    work.git("pull")
    assert by_hand(sandbox.clone()) == by_hand(work)


def test_a_fresh_clone_puts_an_old_edit_before_later_events(sandbox, task, work, other):
    edit(other, task, title="From the host")
    commit_and_push(other, seconds_from_now=-60)
    work.room("lead").tasks.edit(task, title="Later")
    work.git("restore", ".")
    exchange(work, other)
    assert work.task(task).title == sandbox.clone().task(task).title == "Later"


def test_an_edit_that_agrees_with_the_room_cannot_undo_later_work(task, work):
    side = work.worktree("side")
    side.room("ann").tasks.claim(task)
    side.room("ann").tasks.complete(task)
    edit(work, task, status="done")
    side.room("lead").tasks.reopen(task)
    lose_index(work)
    assert work.task(task).status == "pending"


def test_releasing_a_task_by_hand_does_not_release_its_next_owner(task, work):
    work.room("ann").tasks.claim(task)
    work.commit_all()
    side = work.worktree("side")
    edit(work, task, status="pending", owner="")
    work.project().commit()
    side.room("bob").tasks.claim(task)
    lose_index(work)
    assert state(work, task) == ("Audit", "in_progress", None, "bob")


def test_a_save_by_rename_is_seen_and_an_editors_other_files_are_not(task, work):
    file = work.task_file(task)
    for name in (f".{task}.yaml.swp", f"{task}.yaml~", f".#{task}.yaml", f"{task}_LOCAL_417.yaml"):
        shutil.copy(file, file.with_name(name))
    work.write(f"{TASKS}/saving", file.read_text().replace("Audit", "Review")).replace(file)
    assert (titles(work), work.warnings) == ({task: "Review"}, [])


def test_an_old_file_among_many_is_seen_by_what_shows_it_by_commit_and_by_the_loop(work):
    ids = [work.room("lead").tasks.add(f"Task {number}").id for number in range(40)]
    work.project().commit()
    wait_for(lambda: "?" not in folder_stamps(work), "the folders' stamps to settle")
    edit(work, ids[0], title="Shown")
    assert work.task(ids[0]).title == "Shown"
    edit(work, ids[1], title="Listed")
    assert titles(work)[ids[1]] == "Listed"
    edit(work, ids[2], status="done")
    work.project().commit()
    assert '"type":"task.completed"' in work.git("show")
    with delivering(work):
        edit(work, ids[3], title="Watched")
        wait_for(lambda: b"Watched" in (work.state_folder / "index.sqlite").read_bytes(), "the loop to see the edit")


def folder_stamps(checkout):
    return checkout.project()._store.run(
        lambda session: "".join(session.ledger.index.column("SELECT stamp FROM folders"))
    )


def test_status_words_read_as_their_writer_meant(work):
    words = {
        **dict.fromkeys(("done", "Done.", "'Completed'", "closed #at last"), "completed"),
        **dict.fromkeys(("In Progress", "in-progress", "WIP"), "in_progress"),
        "To Do": "pending",
        "on hold": "blocked",
        "Cancelled": "canceled",
        "won't fix": "canceled",
    }
    for number, word in enumerate(words):
        work.write(f"{TASKS}/t{number}.yaml", f"title: Audit\nStatus: {word}\n")
    assert [work.task(f"t{number}").status for number in range(len(words))] == list(words.values())


def test_done_completes_someone_elses_blocked_task_and_tells_them(task, work):
    work.room("ann").tasks.claim(task)
    work.room("ann").tasks.block(task, "Waiting")
    edit(work, task, status="done")
    work.project().commit()
    assert [(entry.type, entry.sender) for entry in work.room("ann").inbox().entries] == [("task.completed", ADA)]
    assert work.task(task).status == "completed"


@pytest.mark.parametrize(
    ("word", "status", "owner"),
    [("open", "pending", None), ("doing", "in_progress", "ann"), ("dropped", "canceled", "ann")],
)
def test_a_completion_is_undone_by_hand(task, work, word, status, owner):
    work.room("ann").tasks.claim(task)
    work.room("ann").tasks.complete(task)
    edit(work, task, status=word)
    found = work.task(task)
    assert (found.status, found.owner, found.completed_by) == (status, owner, None)


def test_owner_and_assignee(task, work):
    for values, expected in (
        ({"assignee": '"@BOB"'}, ("pending", "bob", None)),
        ({"assignee": "nobody", "owner": "Ann"}, ("in_progress", None, "ann")),
        ({"owner": ADA}, ("in_progress", None, ADA)),
        ({"owner": ""}, ("pending", None, None)),
    ):
        edit(work, task, **values)
        assert state(work, task)[1:] == expected
        work.project().commit()
        if expected[1]:
            assert [entry.task for entry in work.room("bob").inbox().entries] == [task]
    assert [entry.fields["owner"] for entry in work.room("ann").inbox().entries] == [ADA]


def test_an_owner_who_joins_later_gets_the_task_then(task, work):
    edit(work, task, owner="cleo")
    assert work.task(task).owner is None
    work.room().join("cleo")
    assert work.task(task).owner == "cleo"


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ("title: Fix bug #12  # TAG", "Fix bug #12"),
        ("title: Fix bug #12 #TAG", "Fix bug #12"),
        ("title: Fix bug #12", "Fix bug #12"),
        ("title: Review  # TAG ask Ada", "Review"),
        ("title: Review  # ask Ada  # TAG", "Review"),
        ("title: Review  # follow-up", "Review"),
        ('title: "\\ud83e\\udd8a"  # TAG', "🦊"),
        ("title:\xa0Review  # TAG", "Review"),
        ("title: 1.10  # TAG", "1.10"),
    ],
)
def test_titles_and_comments(task, work, line, title):
    work.task_file(task).write_text(line.replace("TAG", task))
    assert work.task(task).title == title
    work.room("ann").tasks.claim(task)
    lose_index(work)
    assert (state(work, task)[0], len(by_hand(work))) == (title, 1)
    assert ("ask Ada" in line) == ("ask Ada" in work.task_file(task).read_text())


def test_a_remark_beside_an_old_tag_is_no_edit(task, work):
    work.room("ann").tasks.claim(task)
    work.task_file(task).write_text(f"status: pending  # ask Ada # {task}\nowner:  # {task} not Bob\n")
    assert (work.task(task).owner, by_hand(work)) == ("ann", [])


def test_with_tags_stripped_only_what_differs_is_an_edit(task, work):
    work.room("ann").tasks.claim(task)
    strip_tags(work, task)
    edit(work, task, title="Review")
    work.project().commit()
    assert [entry.fields["changed"] for entry in by_hand(work)] == [["title"]]


def test_a_file_that_lost_its_tags_long_ago_undoes_nothing(sandbox, work):
    added = message("audit", "", type="task.added", title="Audit")
    work.add_segment("old", added)
    work.write(f"{TASKS}/audit.yaml", "title: Audit\nstatus: pending\nowner:\n")
    commit(work, seconds_from_now=-60)
    work.room("ann").tasks.claim("audit")
    work.git("restore", ".")
    work.commit_all()
    sandbox.publish(work)
    assert state(sandbox.clone(), "audit") == ("Audit", "in_progress", None, "ann")


@pytest.mark.parametrize(("name", "id"), [("Fix login.yml", "Fix-login"), ("狐 [1].yaml", None)])
def test_the_whole_life_of_a_file_that_holds_only_a_title(sandbox, work, other, name, id):
    host, side = sandbox.clone(), work.worktree("side")
    host.write(f"{TASKS}/{name}", "title: Fix the login")
    commit_and_push(host)
    work.git("pull")
    (found,) = side.room().tasks.list()
    assert (found.id, found.author, found.status) == (id or found.id, CAROL, "pending")

    host.write(f"{TASKS}/{name}", "title: Mend the login")
    commit_and_push(host, seconds_from_now=1)
    other.git("pull")
    other.room("bob").tasks.comment(found.id, "Soon")
    side.room("ann").tasks.claim(found.id)
    work.git("pull")
    work.room("ann").tasks.complete(found.id)
    exchange(work, other)
    for clone in (work, side, other, sandbox.clone()):
        assert state(clone, found.id) == ("Mend the login", "completed", None, "ann")
        assert [entry.type for entry in entries(clone)].count("task.added") == 1
    assert [file.name for file in (other.path / TASKS).iterdir()] == [name]
    assert "status: completed" in (other.path / TASKS / name).read_text()


def test_a_new_file_travels_with_foxroom_commit(work, other):
    work.write(f"{TASKS}/a.yaml", "title: One\nowner: ann\n")
    work.write(f"{TASKS}/ab.yaml", "title: Two  # v2\n")
    exchange(work, other)
    assert [state(other, id) for id in ("a", "ab")] == [
        ("One", "in_progress", None, "ann"),
        ("Two", "pending", None, None),
    ]
    assert other.task("ab").author == ADA


def test_a_copy_of_a_tasks_file_is_a_new_task(task, work, other):
    work.project("lead").create_room("ops")
    for path in (f"{TASKS}/copy.yaml", ".foxroom/rooms/ops/tasks/copy.yaml"):
        work.write(path, work.task_file(task).read_text().replace("Audit", "Review"))
    exchange(work, other)
    assert titles(other) == {task: "Audit", "copy": "Review"}
    assert [(found.title, found.author) for found in other.project().room("ops").tasks.list()] == [("Review", ADA)]


def test_two_files_cannot_be_one_task(work):
    work.write(f"{TASKS}/fix login.yaml", "title: One\n")
    work.write(f"{TASKS}/fix-login.yml", "title: Two\n")
    assert titles(work) == {"fix-login": "One"}
    assert "fix-login.yml:1: its name makes it the task fix-login" in work.warnings[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_windows_saved(task, work, other, encoding):
    text = work.task_file(task).read_text().replace("status: pending", "Status: In Progress").replace("Audit", "Café")
    work.task_file(task).write_bytes(text.replace("\n", "\r\n").encode(encoding))
    commit_and_push(work)
    other.git("pull")
    assert state(work, task) == state(other, task) == ("Café", "in_progress", None, CAROL)


def test_what_cannot_be_read_is_named_and_never_overwritten(task, work):
    for line, cause in (
        (b"status: maybe", "status cannot be 'maybe'"),
        (b"status:", "status cannot be ''"),
        (b"owner: bobb", "no member 'bobb'. Did you mean bob? The"),
        (b"owner: [ann, bob]", "not a list"),
        (b"title:", "the title is empty"),
        (b"title: Fix: the login", "in quotes"),
        (b"title: " + b"x" * 501, "longer than 500"),
        (b'title: "\\ud800"', "no character"),
        (b"title: caf\xe9", "not UTF-8"),
        (b"title: a\x1bb", "control character"),
        (b"Description: again", "given twice"),
        (b"=======", "conflict markers"),
    ):
        work.task_file(task).write_bytes(content := b"description: Changed\n" + line + b"\n")
        work.warnings.clear()
        assert (work.task(task).description, by_hand(work)) == ("", [])
        assert work.warnings[0].startswith(f"{TASKS}/{task}.yaml:2: ")
        assert cause in work.warnings[0]
        work.room("lead").tasks.edit(task, title="Review")
        assert work.task_file(task).read_bytes() == content
    work.project().commit()
    assert work.task_file(task).read_bytes() == content


def test_a_new_file_needs_a_title(work):
    work.write(f"{TASKS}/new.yaml", "name: Audit\n")
    assert titles(work) == {}
    assert "new.yaml:1: a new task needs a `title:` line" in work.warnings[0]


def test_deleting_a_file_or_a_line_deletes_nothing(task, work, other):
    work.room("ann").tasks.claim(task)
    work.task_file(task).write_text("")
    assert state(work, task) == ("Audit", "in_progress", None, "ann")
    work.task_file(task).unlink()
    commit_and_push(work)
    other.git("pull")
    assert state(other, task) == state(work, task) == ("Audit", "in_progress", None, "ann")


def test_an_old_branch_undoes_nothing_and_a_stash_takes_a_draft_away_and_back(task, work):
    edit(work, task, title="Old")
    work.commit_all()
    work.git("branch", "old")
    edit(work, task, owner="bob")
    assert work.task(task).owner == "bob"
    work.git("stash")
    work.room("lead").tasks.edit(task, title="New")
    work.commit_all()
    for command, owner in ((("switch", "old"), None), (("stash", "pop"), "bob")):
        work.git(*command)
        lose_index(work)
        assert (work.task(task).title, work.task(task).owner, work.warnings) == ("New", owner, [])


def push_tracked_files_only(checkout):
    checkout.git("commit", "--quiet", "--all", "--message", "Work")
    checkout.git("push", "--quiet")


def test_an_unknown_tag_stands_in_until_its_event_arrives(task, work, other):
    work.room("ann").tasks.claim(task)
    push_tracked_files_only(work)
    other.git("pull")
    assert state(other, task) == ("Audit", "in_progress", None, "ann")
    assert other.fox("task", "claim", task, "--as", "bob", expect=3)
    assert [entry.type for entry in other.room().tasks.show(task).history] == ["task.added"]
    exchange(work, other)
    assert (other.task(task), by_hand(other)) == (work.task(task), [])


def test_a_stand_in_follows_what_the_file_said_before(sandbox, task, work, other):
    work.room("ann").tasks.claim(task)
    work.room("ann").tasks.complete(task)
    work.commit_all()
    work.room("lead").tasks.reopen(task)
    for name in ("bob", "ann"):
        work.room(name).tasks.claim(task)
        push_tracked_files_only(work)
        other.git("pull")
        assert state(other, task) == ("Audit", "in_progress", None, name)
        work.room(name).tasks.abandon(task)
    assert state(sandbox.clone(), task) == state(other, task)


@pytest.mark.parametrize("further", ["block", "reopen", "by hand"])
def test_further_work_on_top_of_a_stand_in_counts_everywhere(sandbox, task, work, other, further):
    work.room("ann").tasks.claim(task)
    if further == "reopen":
        work.commit_all()
        work.room("ann").tasks.complete(task)
    push_tracked_files_only(work)
    other.git("pull")
    if further == "block":
        other.room("ann").tasks.block(task, "Waiting")
    elif further == "reopen":
        other.room("lead").tasks.reopen(task)
    else:
        edit(other, task, status="done")
    expected = state(other, task)
    assert expected[1] == {"block": "blocked", "reopen": "pending", "by hand": "completed"}[further]
    exchange(other)
    assert state(sandbox.clone(), task) == expected
    work.git("pull")
    exchange(work, other)
    assert state(work, task) == state(other, task) == expected
    assert other.room().status().lost_races == []


@pytest.mark.parametrize(("how", "editor"), [("--no-rebase", "ours"), ("--no-rebase", "theirs"), ("--rebase", "ours")])
def test_a_hand_edit_survives_a_merge_through_the_driver(sandbox, task, work, other, how, editor):
    typing, claiming = (work, other) if editor == "ours" else (other, work)
    claiming.room("ann").tasks.claim(task)
    claiming.commit_all()
    edit(typing, task, status="done")
    commit(typing)
    other.git("push")
    work.git("pull", how)
    work.git("push")
    assert work.task(task).status == sandbox.clone().task(task).status == "completed"


def test_an_edit_on_top_of_a_command_survives_the_driver_too(task, work, other):
    work.room("lead").tasks.edit(task, title="Ours")
    work.commit_all()
    other.room("lead").tasks.edit(task, title="Theirs")
    edit(other, task, title="Typed")
    commit_and_push(other)
    work.git("pull")
    assert work.task(task).title == "Typed"
