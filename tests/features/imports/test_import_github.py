import json

import pytest
from trackers import LATER, all_tasks, comments, import_issues, issue, outside, problems

import foxroom


def linked(*numbers, total=None):
    return {"nodes": [issue(number) for number in numbers], "totalCount": total or len(numbers)}


def test_an_issue_keeps_all_that_it_holds_and_comes_through_a_pipe(work):
    record = issue(
        12,
        "Crash on start",
        body="Steps:\r\n1. Start",
        state="CLOSED",
        stateReason="COMPLETED",
        closedAt=LATER,
        author={"login": "kim", "name": "Kim", "is_bot": False},
        assignees=[{"login": "lee"}, {"login": "max"}],
        labels=[{"name": "good first issue", "color": "fff"}],
        issueType={"name": "Bug"},
        milestone={"number": 1, "title": "v1.0"},
        comments=[{"author": None, "body": "Me too", "createdAt": LATER}, {"author": {"login": "kim"}, "body": "Done"}],
    )
    assert work.json("import", "github", "dev", stdin=json.dumps([record]))["problems"] == []
    task = work.task("#12")
    assert (task.title, task.description, task.status) == ("Crash on start", "Steps:\n1. Start", "completed")
    assert (task.author, task.assignee, task.closed_at) == ("kim", "lee", "2024-03-03T09:00:00.000Z")
    assert task.labels == ("bug", "good first issue", "milestone:v1.0")
    assert task.notes == "url: https://github.com/acme/app/issues/12\nassignees: lee, max"
    assert [(author, text) for author, _, text in comments(work, "#12")] == [("@foxroom", "Me too"), ("kim", "Done")]
    assert {work.task(name).id for name in ("12", "GH-12", "acme/app#12")} == {task.id}


def test_states(work):
    closed = [issue(n, state="CLOSED", stateReason=why) for n, why in enumerate(["", "NOT_PLANNED", "DUPLICATE"], 1)]
    result = import_issues(work, *closed, issue(4, stateReason="REOPENED"), issue(5, state="PARKED"))
    assert [task.status for task in all_tasks(work)] == ["completed", "canceled", "canceled", "pending", "pending"]
    assert problems(result) == [("unknown_state", "issues.json:1 (item 5)")]


def test_parents_and_blockers_count_from_either_end(work):
    result = import_issues(
        work,
        issue(1, subIssues=linked(2, 3), blocking=linked(4)),
        issue(2, parent=issue(1), blockedBy=linked(3, total=60)),
        issue(3),
        issue(4, blockedBy=[issue(3, repository="acme/lib")]),
    )
    one, two, three, four = all_tasks(work)
    assert (two.parent, three.parent, two.depends_on, four.depends_on) == (one.id, one.id, (three.id,), (one.id,))
    assert four.related == ("depends on acme/lib#3 (missing)",)
    assert [code for code, _ in problems(result)] == ["incomplete", "dangling_edge"]


def test_one_number_in_two_repositories_is_two_tasks(work):
    import_issues(work, issue(1, "In the app"))
    assert import_issues(work, issue(1, "In the library", "acme/lib")).problems == []
    assert [work.task(name).title for name in ("acme/app#1", "acme/lib#1")] == ["In the app", "In the library"]
    with pytest.raises(foxroom.BadInput):
        work.task("#1")


def test_without_urls_another_repositorys_issue_overwrites_nothing(work):
    import_issues(work, issue(1, "In the app", url=None))
    result = import_issues(work, issue(1, "In the library", url=None, createdAt=LATER))
    assert [code for code, _ in problems(result)] == ["duplicate_id"]
    assert [task.title for task in all_tasks(work)] == ["In the app", "In the library"]


def test_a_renamed_repository_adds_nothing_twice(work):
    import_issues(work, issue(1))
    assert import_issues(work, issue(1, repository="acme/renamed")).added == 0
    assert import_issues(work, issue(1, "Retitled", "acme/renamed", updatedAt=LATER)).added == 0
    assert [task.title for task in all_tasks(work)] == ["Retitled"]


def test_an_export_with_fewer_fields_clears_none(work):
    full = issue(1, body="Text", state="CLOSED", labels=[{"name": "ui"}], assignees=[{"login": "lee"}], parent=issue(2))
    import_issues(work, full, issue(2))
    before = work.task("#1")
    assert import_issues(work, {"number": 1, "title": "Issue 1"}).tasks == []
    assert work.task("#1") == before
    import_issues(work, {**full, "labels": [], "parent": None, "assignees": []})
    assert (work.task("#1").labels, work.task("#1").parent, work.task("#1").assignee) == ((), None, None)


def test_pages_that_were_joined_and_lines_from_jq(work):
    text = f"{json.dumps([issue(1)])}{json.dumps([issue(2)], indent=2)}\n{json.dumps(issue(3))}\n"
    result = work.room("lead").imports.github(outside(work, "issues.json", text))
    assert (result.added, result.problems) == (3, [])


def test_a_broken_item_or_a_cut_file_spoils_nothing_before_it(work):
    imports = work.room("lead").imports
    pretty = json.dumps([issue(1), issue(2, "Oops"), 7, issue(3)], indent=2).replace('"Oops"', "Oops")
    result = imports.github(outside(work, "a.json", pretty))
    assert (result.added, problems(result)) == (2, [("bad_record", "a.json:10 (item 2)")])
    result = imports.github(outside(work, "b.json", json.dumps([issue(4), None, {"title": "x"}, issue(5)])[:-20]))
    assert (result.added, [place for _, place in problems(result)]) == (1, [f"b.json:1 (item {n})" for n in (2, 3, 4)])


def test_no_issues_is_no_error_but_ghs_table_is(work):
    assert work.json("import", "github", "dev", "-", stdin="[]\n")["added"] == 0
    refused = work.json("import", "github", "dev", "-", stdin="12\tOPEN\tCrash on start\n", expect=2)
    assert (refused["error"], "--json" in refused["hint"]) == ("wrong_kind", True)
