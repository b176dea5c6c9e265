import pytest
from trackers import all_tasks, backlog_task, comments, import_backlog, outside, problems

import foxroom

BODY = """\
## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
Add a flag.

## Comments

are a heading of the text here.
<!-- SECTION:DESCRIPTION:END -->

## Acceptance Criteria
<!-- AC:BEGIN -->
- [x] #1 It parses
- [ ] #2 Help lists it
<!-- AC:END -->

## Implementation Plan

```md
## Acceptance Criteria
- [ ] An example
```

## Comments

<!-- COMMENTS:BEGIN -->
author: @kim
created: 2024-03-02 10:30
---
Ready for review.
---

<!-- COMMENT:BEGIN -->
index: 2
author: lee
---
Looks good.
<!-- COMMENT:END -->
<!-- COMMENTS:END -->
"""
HEAD = """\
assignee:
  - '@kim'
  - @lee
reporter: @max
labels: [cli, "needs review"]
type: Feature
priority: high
milestone: m-1
references:
  - >-
    https://example.com/a
    long
"""


def test_a_task_keeps_all_that_it_holds(work):
    backlog_task(work, "BACK-1.10", "'CLI: it''s a flag'", head=HEAD, body=BODY, status="In Progress")
    outside(work, "project/backlog/milestones/m-1 - v1.md", "---\nid: m-1\ntitle: First release\n---\n")
    assert import_backlog(work).problems == []
    task = work.task("back-1.10")
    assert (task.title, task.status, task.priority) == ("CLI: it's a flag", "in_progress", 2)
    assert (task.author, task.owner, task.created_at) == ("max", "kim", "2024-03-01T00:00:00.000Z")
    assert task.labels == ("feature", "cli", "needs review", "milestone:First release")
    assert task.criteria == ("It parses", "Help lists it")
    assert task.description == (
        "Add a flag.\n\n## Comments\n\nare a heading of the text here.\n\n"
        "## Implementation Plan\n\n```md\n## Acceptance Criteria\n- [ ] An example\n```"
    )
    assert task.notes == "assignees: kim, lee\ncriteria met: 1\nreferences: https://example.com/a long"
    assert comments(work, "task-1.10") == [
        ("kim", "2024-03-02T10:30:00.000Z", "Ready for review."),
        ("lee", "2024-03-01T00:00:00.000Z", "Looks good."),
    ]


@pytest.mark.parametrize(
    ("line", "field", "value"),
    [
        ("assignee: @bob", "assignee", "bob"),
        ("assignee: [@bob, @ann]  # both", "assignee", "bob"),
        ("assignee: @bob # for now", "assignee", "bob"),
        ("labels:\n- no\n\n# and\n- 1.10", "labels", ("no", "1.10")),
        ("labels: ui", "labels", ("ui",)),
        ("updated_date: 31.01.24", "notes", None),
    ],
)
def test_front_matter_as_people_type_it(work, line, field, value):
    backlog_task(work, "task-1", "[UI] Fix: bug #12", head=line)
    assert import_backlog(work).problems == []
    assert (work.task("task-1").title, getattr(work.task("task-1"), field)) == ("[UI] Fix: bug #12", value)


def test_any_spelling_of_an_id_makes_an_edge(work):
    backlog_task(work, "BACK-1", head="subtasks: [task-003]")
    backlog_task(work, "BACK-1.02", head="parent_task_id: task-1\ndependencies:\n  - task-3\n  - JIRA-1")
    backlog_task(work, "BACK-3")
    result = import_backlog(work)
    whole, part, third = (work.task(id) for id in ("BACK-1", "BACK-1.02", "BACK-3"))
    assert (part.parent, part.depends_on, third.parent) == (whole.id, (third.id,), whole.id)
    assert problems(result) == [("dangling_edge", "back-1.02 - x.md:7")]


def test_folders_and_a_projects_own_states(work):
    columns = '["Ideas", "To Do", "In Progress", "QA", "Shipped"]'
    outside(work, "project/backlog/config.yml", f"statuses: {columns}\npriorities: [P0, P1, P2]\n")
    for number, status in enumerate(["Ideas", "QA", "Shipped", "Blocked", "Won't Do", "Limbo"], 1):
        backlog_task(work, f"task-{number}", status=status, head="priority: P2")
    backlog_task(work, "task-7", folder="completed")
    backlog_task(work, "task-8", folder="archive/tasks")
    backlog_task(work, "task-9", folder="archive/tasks", status="Done")
    backlog_task(work, "DRAFT-10", folder="drafts", status="Draft")
    outside(work, "project/backlog/tasks/readme.md", "# Tasks\n")
    outside(work, "project/backlog/docs/doc-1.md", "---\nid: doc-1\ntitle: A page\n---\n")
    assert problems(import_backlog(work)) == [("unknown_state", "task-6 - x.md:4")]
    wanted = "pending in_progress completed blocked canceled pending completed canceled completed blocked"
    assert [task.status for task in all_tasks(work)] == wanted.split()
    assert (work.task("task-2").notes, work.task("task-2").priority) == ("state: QA", 5)


def test_the_repository_its_backlog_and_a_folder_in_that_give_the_same_tasks(work):
    outside(work, "project/backlog/config.yml", "project_name: App\n")
    backlog_task(work, "task-1")
    backlog_task(work, "task-2", folder="archive/tasks")
    folders = ["project/backlog/tasks", "project/backlog/archive/tasks", "project/backlog", "project"]
    results = [import_backlog(work, folder) for folder in folders]
    assert [(result.added, result.updated, result.unchanged) for result in results] == [(1, 0, 0)] * 2 + [(0, 0, 2)] * 2


def test_an_archived_task_and_the_one_that_took_its_id_are_two(work):
    old = backlog_task(work, "task-2", "Old")
    import_backlog(work)
    old.unlink()
    backlog_task(work, "task-2", "Old", folder="archive/tasks")
    backlog_task(work, "task-2", "New", created="2024-04-01")
    backlog_task(work, "task-3", head="dependencies: [task-2]", created="2024-05-01")
    assert problems(import_backlog(work)) == [("duplicate_id", "task-2 - x.md:1")]
    old, new, waiting = all_tasks(work)
    assert (old.title, old.status, new.title, waiting.depends_on) == ("Old", "canceled", "New", (new.id,))
    assert import_backlog(work).tasks == []


def test_a_broken_file_or_key_spoils_no_other(work):
    backlog_task(work, "task-1", head="labels: [ui\nassignee: kim\nassignee: lee")
    outside(work, "project/backlog/tasks/task-2.md", "No front matter\n")
    outside(work, "project/backlog/tasks/task-3.md", "\ufeff---\r\nid: task-3\r\ntitle: Ça va\r\n---\r\nText\r\n")
    outside(work, "project/backlog/tasks/task-4.md", b"---\nid: task-4\ntitle: \xc7a va\n---\n")
    result = import_backlog(work)
    in_first = [("bad_field", "task-1 - x.md:6"), ("bad_field", "task-1 - x.md:8")]
    assert problems(result) == [*in_first, ("bad_record", "task-2.md:1"), ("bad_text", "task-4.md:3")]
    assert (work.task("task-1").assignee, work.task("task-3").description) == ("kim", "Text")
    assert work.task("task-1").notes == "front matter: labels: [ui\nfront matter: assignee: lee"


@pytest.mark.parametrize(
    ("folder", "code"), [("none", "bad_path"), ("notes/a.md", "bad_path"), ("notes", "wrong_kind")]
)
def test_a_folder_of_another_kind_is_an_error(work, folder, code):
    outside(work, "notes/a.md", "# Notes\n")
    with pytest.raises(foxroom.BadInput) as refusal:
        import_backlog(work, folder)
    assert refusal.value.code == code
