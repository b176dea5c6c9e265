"""A commit may name an imported task by the id that it had in its tracker."""

import pytest
from trackers import backlog_task, bead, import_backlog, import_beads, import_issues, issue

import foxroom


def import_one(checkout, source):
    if source == "backlog":
        backlog_task(checkout, "BACK-7")
        return import_backlog(checkout).tasks[0].id
    imported = import_beads(checkout, bead("bd-a1.2")) if source == "beads" else import_issues(checkout, issue(12))
    return imported.tasks[0].id


each_spelling = pytest.mark.parametrize(
    ("source", "name"),
    [("beads", "bd-a1.2"), ("backlog", "back-7"), ("backlog", "task-7"), ("github", "#12"), ("github", "GH-12")],
)


@each_spelling
def test_the_task_lists_the_commit(work, source, name):
    id = import_one(work, source)
    for subject, named in (("By its old id", name), ("By another", f"{name}0"), ("By its id", id[:6])):
        work.commit_all(f"{subject}\n\nTask: {named}")
    assert [commit.subject for commit in work.room().tasks.show(id).commits] == ["By its old id", "By its id"]


@each_spelling
def test_a_review_shows_the_task_with_what_the_base_did_to_it(work, source, name):
    id = import_one(work, source)
    work.room("ann").tasks.claim(id)
    work.commit_all()
    work.git("switch", "--quiet", "--create", "feature")
    work.commit_all(f"Begin\n\nTask: {name}")
    (change,) = foxroom.review(work.path, "main..feature").tasks
    assert (change.task.id, change.task.owner, [commit.subject for commit in change.commits]) == (id, "ann", ["Begin"])


@each_spelling
def test_a_commit_that_was_seen_before_the_import_completes_the_task(work, task, source, name):
    work.commit_all(f"Fix it\n\nCloses-Task: {name}")
    assert work.task(task).status == "pending"
    assert work.task(import_one(work, source)).status == "completed"
