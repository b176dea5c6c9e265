"""Tasks, reminders, interviews and plans through their MCP tools."""

from functools import partial

import pytest
from mcp_clients import sdk_client

import foxroom
from foxroom.features.tasks.actions import ACTIONS
from foxroom.mcp.tools import TOOLS


@pytest.fixture
def lead(work):
    with sdk_client(work, "lead") as client:
        yield client


def doing(client, tool):
    return lambda action, **arguments: client.call(tool, action=action, **arguments)


def ids(listed):
    return [one["id"] for one in listed["result"]]


def test_no_action_of_the_library_is_left_out():
    assert set(ACTIONS) <= set(TOOLS["room_task"].arguments)
    assert {name for name in vars(foxroom.Interviews) if name[0] != "_"} == set(TOOLS["room_interview"].arguments)
    for part, kind in (("epic", foxroom.Epics), ("milestone", foxroom.Milestones), ("log", foxroom.DeliveryLog)):
        actions = {
            f"{part}_{name}" for name in vars(kind) if name[0] != "_" and name not in ("pulse", "mermaid", "answerable")
        }
        assert actions <= set(TOOLS["room_agile"].arguments)


def test_a_task_goes_through_every_action(work, lead):
    task = doing(lead, "room_task")
    first = task("add", title="Cap the backoff", priority=2, label="client", criteria=["At most 30 s"])["id"]
    second = task("add", title="Add jitter", priority=1, depends_on=[first], labels=["client", "later"])["id"]
    assert ids(task("list", ready=True)) == [first] and ids(task("list", labels=["later"])) == [second]
    assert (ids(page := task("list", limit=1)), page["more"], ids(task("list", after=first))) == (
        [first],
        True,
        [second],
    )
    assert [(one["id"], one["depth"]) for one in task("tree")["result"]] == [(second, 0), (first, 1)]
    assert (
        "room_task(action=tree"
        in lead.refusal("room_task", "cycle", action="edit", id=first, depends_on=second)["hint"]
    )
    edited = task("edit", id=second, title="Jitter", remove_labels=["later"], remove_depends_on=[first])
    assert (edited["title"], edited["labels"], edited["depends_on"]) == ("Jitter", ["client"], [])
    assert (task("next")["id"], task("next", claim=True, sender="bob")["owner"]) == (second, "bob")
    assert ids(task("list", assignee="bob", status="in_progress")) == [second]

    refused = lead.refusal("room_task", "wrong_state", action="complete", id=first, sender="ann")
    assert f"room_task(action=claim, room=dev, id={first})" in refused["hint"]
    for action, arguments, status in (
        ("assign", {"to": "bob"}, "pending"),
        ("reassign", {"to": "ann", "reason": "bob is busy"}, "pending"),
        ("claim", {"sender": "ann"}, "in_progress"),
        ("touch", {"sender": "ann"}, "in_progress"),
        ("block", {"sender": "ann", "reason": "No data"}, "blocked"),
        ("unblock", {"sender": "ann"}, "in_progress"),
        ("abandon", {"sender": "ann"}, "pending"),
        ("claim", {"sender": "bob"}, "in_progress"),
        ("reclaim", {"reason": "Stale"}, "pending"),
        ("cancel", {}, "canceled"),
        ("reopen", {}, "pending"),
        ("comment", {"text": "ghp_" + "aB3" * 12, "allow_secret": True}, "pending"),
        ("claim", {}, "in_progress"),
        ("complete", {"notes": "changed: the cap"}, "completed"),
    ):
        assert task(action, id=first[:6], **arguments)["status"] == status, action
    assert task("show", task_id=first) == work.json("task", "show", "dev", first)
    assert ids(task("list")) == [second] and ids(task("list", all=True)) == [first, second]


def test_a_reminder_is_added_listed_and_cancelled(task, lead):
    remind = doing(lead, "room_remind")
    added = remind("add", to="bob", text="Check the build", every="15m", max_iterations=2, task_id=task)
    assert (added["every"], added["max_iterations"], added["task"]) == ("15m", 2, task)
    assert "foxroom loop start" in added["warnings"][0] and ids(remind("list")) == [added["id"]]
    assert (
        "`every`"
        in lead.refusal("room_remind", "bad_duration", action="add", to="bob", text="x", every="soon")["message"]
    )
    assert remind("cancel", id=added["id"])["status"] == "canceled"
    assert (ids(remind("list")), ids(remind("list", all=True))) == ([], [added["id"]])


def test_an_interview_runs_to_its_verdict(lead):
    interview = doing(lead, "room_interview")
    id = interview("start", topic="Retries", spec="Retry on 5xx", questioner="ann", respondent="bob")["id"]
    question = interview("ask", session_id=id, text="Also on 429?", sender="ann")["id"]
    assert question in str(interview("next", actor="bob")["result"]) and interview("next")["result"] == []
    refused = lead.refusal("room_interview", "wrong_role", action="answer", id=question, text="No", sender="ann")
    assert "room_interview(action=next, room=dev)" in refused["hint"]
    answer = interview("answer", question=question, text="Yes", sender="bob")["id"]
    interview("verify", answer_id=answer, verdict="accept", notes="As I meant it")
    assert interview("show", id=id)["status"] == "verified"
    assert (ids(interview("list")), ids(interview("show"))) == ([], [id])


def test_an_epic_runs_from_intake_to_its_close(work, lead):
    agile, refusal = doing(lead, "room_agile"), partial(lead.refusal, "room_agile")
    epic = agile("epic_start", title="Retries", goal="Halve the failures", owner="ann", scope=["client"])["id"]
    question = agile("epic_ask", epic=epic, text="What is success?", kind="success", to="ann")["id"]
    refused = refusal("out_of_order", action="epic_finalize", epic=epic, brief="Too soon")
    assert f"room_agile(action=epic_answer, room=dev, question={question}, text=TEXT)" in refused["hint"]
    assert agile("epic_next")["result"][0]["target_id"] == question
    agile("epic_answer", question_id=question, text="The soak test passes", sender="ann")
    assert agile("epic_finalize", id=epic, text="Cap first")["status"] == "finalized"
    assert agile("epic_edit", epic=epic, title="Safe retries")["title"] == "Safe retries"
    proposal = ids(agile("epic_shape", epic_id=epic))[0]

    milestone = agile("milestone_start", epic=epic, proposal=proposal)["id"]
    assert "No retry fails" in agile("milestone_criteria", milestone=milestone, text="No retry fails")["criteria"]
    assert agile("milestone_edit", milestone=milestone, goal="A cap")["goal"] == "A cap"
    story = agile("story_add", milestone=milestone, title="Cap", description="30 s", owner="bob")["id"]
    assert agile("story_edit", story=story, priority=1)["priority"] == 1
    assert lead.call("room_remind", action="add", to="bob", text="How is it?", story_id=story)["story"] == story
    for state, who in (("in_progress", "bob"), ("in_review", "bob"), ("validated", "ann"), ("done", "lead")):
        assert agile("story_state", story=story, state=state, sender=who)["status"] == state
    assert (ids(agile("story_list")), ids(agile("story_list", state="done"))) == ([], [story])
    logged = agile("log_append", epic=epic, title="Day one", completed="The cap", next=["Jitter"])
    assert (logged["completed"], logged["next"]) == (["The cap"], ["Jitter"])

    for action, arguments in (
        ("epic_show", {"epic": epic}),
        ("epic_resume", {"epic": epic}),
        ("epic_list", {}),
        ("milestone_show", {"milestone": milestone}),
        ("milestone_list", {}),
        ("story_show", {"story": story}),
        ("log_show", {"epic": epic}),
        ("pulse", {}),
    ):
        shown = agile(action, **arguments)
        assert shown.get("result", shown) == work.json(*action.split("_"), "dev", *arguments.values()), action
    assert agile("milestone_review", milestone=milestone, verdict="pass", notes="It holds")["status"] == "passed"
    assert agile("epic_close", epic=epic)["status"] == "closed"
    assert agile("epic_reopen", epic=epic)["status"] == "finalized"
