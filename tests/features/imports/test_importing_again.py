"""Importing again: after changes on either side, in other clones, and after an interruption."""

import pytest
from trackers import (
    LATER,
    LATEST,
    UPDATED,
    all_tasks,
    bead,
    beads_file,
    comments,
    edges,
    import_beads,
    imported_lines,
    problems,
)

SAID = {"author": "kim", "text": "Seen on CI", "created_at": UPDATED}
FIRST = [bead("bd-1", labels=["ui"], comments=[SAID], dependencies=edges(blocks="bd-2")), bead("bd-2", assignee="kim")]
SECOND = [bead("bd-1", "Renamed", labels=["db"], comments=[SAID], updated_at=LATER), FIRST[1]]


def share(sandbox, work, other):
    """Through a host with no merge driver, so a conflict fails the test."""
    work.project().commit()
    work.git("push", "--quiet")
    other.project().commit()
    other.git("push", "--quiet", "origin", "HEAD:refs/heads/other")
    sandbox.merge_on_host("other")
    for clone in (work, other):
        clone.git("pull", "--quiet", "--ff-only")


def meet(work, other):
    for clone in (work, other, work):
        clone.project().sync()


def task_files(checkout):
    return sorted(checkout.path.glob(".foxroom/rooms/dev/tasks/*.yaml"))


def test_the_same_file_adds_nothing(work):
    import_beads(work, *FIRST)
    work.commit_all()
    result = import_beads(work, *FIRST, actor="ann")
    assert (result.added, result.updated, result.unchanged, result.comments) == (0, 0, 2, 0)
    assert work.git("status", "--porcelain") == ""


def test_changes_are_picked_up_with_what_was_removed(work):
    import_beads(work, *FIRST)
    result = import_beads(work, {**SECOND[0], "comments": [SAID, SAID]}, {**FIRST[1], "assignee": ""})
    assert [task.changed for task in result.tasks] == [["title", "labels", "depends_on", "comments"], ["assignee"]]
    one, two = all_tasks(work)
    assert (one.title, one.labels, one.depends_on, two.assignee) == ("Renamed", ("task", "db"), (), None)
    assert len(comments(work, "bd-1")) == 2
    assert work.task_file(one.id).read_text().startswith("title: Renamed #")


@pytest.mark.parametrize("dates", [[UPDATED, LATER, LATEST, LATEST], [UPDATED] * 4, [None] * 4])
def test_a_change_and_then_a_change_back(work, dates):
    for date, status in zip(dates, ["open", "closed", "open", "closed"], strict=True):
        import_beads(work, bead("bd-1", status=status, updated_at=date))
        assert work.task("bd-1").status == {"open": "pending", "closed": "completed"}[status]


def test_work_done_here_stands_unless_the_source_changed_that_field(work):
    import_beads(work, bead("bd-1", labels=["ui"]), bead("bd-2"))
    tasks = work.room("ann").tasks
    tasks.claim("bd-1")
    tasks.edit("bd-1", title="Mine", labels=["here"])
    tasks.complete(tasks.claim("bd-2").id)
    import_beads(work, bead("bd-1", description="More", labels=["db"]), bead("bd-2", priority=0, assignee="kim"))
    one, two = all_tasks(work)
    assert (one.title, one.status, one.owner, one.description) == ("Mine", "in_progress", "ann", "More")
    assert (set(one.labels), two.status, two.owner, two.priority) == ({"task", "db", "here"}, "completed", "ann", 1)


@pytest.mark.parametrize("date", [UPDATED, None, "2999-01-01T00:00:00Z"])
def test_a_change_at_the_source_wins_whatever_its_date_and_nobody_loses_a_race(work, date):
    import_beads(work, bead("bd-1"))
    tasks = work.room("ann").tasks
    tasks.edit(tasks.touch(tasks.claim("bd-1").id).id, title="Mine")
    import_beads(work, bead("bd-1", "Theirs", status="closed", updated_at=date))
    assert (work.task("bd-1").title, work.task("bd-1").status) == ("Theirs", "completed")
    assert work.json("inbox", "dev", "--as", "ann") == []


def test_a_task_that_the_source_reopens_has_no_owner(work):
    import_beads(work, bead("bd-1", status="deferred"))
    work.room("lead").tasks.reclaim("bd-1", "Its time has come")
    work.room("ann").tasks.claim("bd-1")
    import_beads(work, bead("bd-1"))
    task = work.task("bd-1")
    assert (task.status, task.owner) == ("pending", None)
    stale = work.task_file(task.id).read_text()
    work.room("bob").tasks.claim("bd-1")
    work.task_file(task.id).write_text(stale)
    assert work.task("bd-1").owner == "bob"


def test_an_older_export_undoes_nothing_unless_it_is_allowed(work):
    import_beads(work, *SECOND)
    assert problems(import_beads(work, *FIRST)) == [("outdated", "issues.jsonl:1")]
    assert work.task("bd-1").title == "Renamed"
    work.fox("import", "beads", "dev", beads_file(work, *FIRST), "--allow-older")
    assert (work.task("bd-1").title, import_beads(work, *FIRST).problems) == ("Do bd-1", [])


def test_a_redacted_text_does_not_come_back(work):
    record = bead("bd-1", description="The door code is 4711")
    import_beads(work, record)
    work.fox("redact", "dev", work.room().tasks.show("bd-1").history[0].id, "--as", "lead")
    import_beads(work, {**record, "priority": 0})
    assert work.task("bd-1").priority == 1
    assert b"4711" not in (work.state_folder / "journal").read_bytes()


def test_two_clones_write_the_same_bytes_and_merge_without_a_driver(sandbox, work, other):
    for version in (FIRST, SECOND):
        import_beads(work, *version)
        import_beads(other, *reversed(version), actor="bob")
    assert imported_lines(work) == imported_lines(other)
    assert [file.read_bytes() for file in task_files(work)] == [file.read_bytes() for file in task_files(other)]
    before = all_tasks(work)
    share(sandbox, work, other)
    assert all_tasks(work) == all_tasks(other) == all_tasks(sandbox.clone()) == before
    assert len(work.room().tasks.show("bd-1").history) == 3
    assert import_beads(other, *SECOND).tasks == []


@pytest.mark.parametrize("title", ["A", "B", "C", "D"])  # the order of the two events' ids must not matter
def test_clones_that_import_different_versions_agree_on_the_later(work, other, title):
    import_beads(work, *FIRST)
    work.room("ann").tasks.edit("bd-1", priority=1)
    later = [{**SECOND[0], "title": title}, SECOND[1]]
    import_beads(other, *later)
    meet(work, other)
    assert all_tasks(work) == all_tasks(other)
    task = work.task("bd-1")
    assert (task.title, task.labels, task.depends_on, task.priority) == (title, ("task", "db"), (), 1)
    assert (len(all_tasks(work)), len(comments(work, "bd-1"))) == (2, 1)
    assert import_beads(work, *later).tasks == import_beads(other, *FIRST).tasks == []


def test_no_file_is_made_that_a_fetched_branch_has(work, other):
    import_beads(work, *FIRST)
    work.project().commit()
    work.git("push", "--quiet")
    other.git("fetch", "--quiet")
    assert (import_beads(other, *FIRST).added, task_files(other)) == (2, [])
    other.git("pull", "--quiet")
    assert (len(task_files(other)), all_tasks(other)) == (2, all_tasks(work))


def test_no_file_is_made_that_another_worktree_or_a_stash_has(work):
    side = work.worktree("side")
    import_beads(side, *FIRST)
    assert (import_beads(work, *FIRST, bead("bd-3")).files, len(task_files(work))) == (1, 1)
    work.git("stash", "--quiet", "--include-untracked")
    assert import_beads(work, *FIRST, bead("bd-3")).files == 0
    work.git("stash", "pop", "--quiet")


def test_files_wait_for_the_commit_if_the_repository_says_so(work):
    work.write(".foxroom/config.yaml", "format: 1\ntask_files: on-commit\n")
    assert "Commit before" not in work.fox("import", "beads", "dev", beads_file(work, *FIRST)).stdout
    assert task_files(work) == []
    work.project().commit()
    assert len(task_files(work)) == 2
    import_beads(work, *SECOND)
    assert work.tracked_changes() == []


def test_an_interrupted_import_is_finished_by_the_next(work):
    records = [bead(f"bd-{n}", dependencies=edges(blocks=f"bd-{n + 1}") * (n < 449)) for n in range(450)]

    def interrupt(step, done, total):
        if step == "Importing":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_beads(work, *records, on_progress=interrupt)
    stored = len(all_tasks(work))
    task_files(work)[0].unlink()  # as if the interruption had come before it
    assert 0 < stored < 450
    result = import_beads(work, *records)
    assert (result.added, result.updated, result.problems) == (450 - stored, 0, [])
    assert len(imported_lines(work)) == len(task_files(work)) == 450


def test_clones_that_commit_different_versions_merge_to_the_later(work, other):
    for clone, version in ((work, SECOND), (other, FIRST)):
        import_beads(clone, *version)
        clone.project().commit()
    work.git("push", "--quiet")
    other.git("pull", "--quiet", "--no-edit")
    task = other.task("bd-1")
    assert (task.title, task.labels, task.depends_on) == ("Renamed", ("task", "db"), ())
    assert other.task_file(task.id).read_text().startswith("title: Renamed #")
    assert [entry.type for entry in other.room().tasks.show("bd-1").history if entry.type == "task.edited"] == []


def test_a_file_with_odd_values_can_be_edited_by_hand_and_holds_no_other_edit(work):
    labels = ["a, b", "Bug", "bug", "x" * 150, "#1", "no", "P: high"]
    texts = {"description": " lead\r\n\tta\rb \x1b\n\n" + "long " * 15_000, "acceptance_criteria": "y" * 3000}
    import_beads(work, bead("bd-1", "- Fix #12: null", assignee="None", status="hooked", labels=labels, **texts))
    before = work.task("bd-1")
    file = work.task_file(before.id)
    file.write_text(file.read_text() + "\npriority: 1\n")
    after = work.task("bd-1")
    assert (
        after._asdict() == before._replace(priority=1, updated_at=after.updated_at, stale=False, draft=True)._asdict()
    )
    assert work.warnings == []
