"""Epics, milestones, stories and the delivery log."""

import io
import json
import re

import pytest
from editing import commit, exchange
from planning import finish, needing, planned, titles
from refusals import refused
from sandboxes import wait_for
from scenes import HOUR, foreign, shift_time

import foxroom


@pytest.fixture
def lead(work):
    return work.room("lead")


@pytest.fixture
def plan(work):
    return planned(work)


def test_an_epic_from_its_start_to_its_close_on_the_command_line(work):
    def run(*words, **how):
        return work.json("room", words[0], words[1], "dev", *words[2:], env={"FOXROOM_ACTOR": "lead"}, **how)

    def missing(*words):
        return run(*words, expect=3)["hint"]

    epic = run(
        "epic", "start", "Ledger", "--goal", "Durable plans", "--owner", "ann", "--scope", "room", "--scope", "gui"
    )["id"]
    assert run("epic", "show", epic)["status"] == "discovery"
    success = run("epic", "ask", epic, "What must be true?", "--kind", "success", "--to", "ann")["id"]
    constraint = run("epic", "ask", epic, "Any limits?", "--kind", "constraint")["id"]
    assert "epic answer" in missing("epic", "finalize", epic, "Too early")
    run("epic", "answer", success, "A clear brief", "--sender", "ann")
    assert run("epic", "show", epic)["status"] == "intake_in_progress"
    assert constraint in missing("epic", "finalize", epic, "Too early")
    run("epic", "answer", constraint, "-", "--sender", "ann", stdin="No server\n")
    assert run("epic", "show", epic)["status"] == "ready_to_finalize"
    for early in (("epic", "shape", epic), ("milestone", "start", epic, "Early"), ("epic", "close", epic)):
        assert "epic finalize" in missing(*early)
    assert run("epic", "finalize", epic, "Rooms first")["status"] == "finalized"
    assert "epic shape" in missing("milestone", "start", epic, "--proposal", "abcd")
    proposals = run("epic", "shape", epic)
    assert [(one["title"], one["criteria"]) for one in proposals] == [
        *(
            ("Deliver room", ["No server"]),
            ("Deliver gui", ["No server"]),
            ("Show that: A clear brief", ["A clear brief"]),
        )
    ]
    assert run("epic", "shape", epic) == proposals
    milestone = run("milestone", "start", epic, "--proposal", proposals[0]["id"][:6])["id"]
    assert milestone in missing("milestone", "start", epic, "--proposal", proposals[0]["id"])
    assert run("milestone", "criteria", milestone, "It shows")["criteria"] == ["No server", "It shows"]
    story = run("story", "add", milestone, "The CLI", "Add the commands.", "--owner", "bob")
    assert run("story", "show", "--id", story["id"]) == story
    assert "milestone review" in missing("epic", "close", epic)
    assert run("milestone", "review", milestone, "pass", "It met them")["status"] == "passed"
    assert "milestone start" in missing("story", "add", milestone, "Late")
    run(
        "log", "append", epic, "Landed", "--completed", "CLI", "--in-flight", "GUI", "--next", "Views", "--next", "Docs"
    )
    assert [(one["title"], one["in_flight"], one["next"]) for one in run("log", "show", epic)] == [
        ("Landed", ["GUI"], ["Views", "Docs"])
    ]
    assert run("epic", "close", epic)["status"] == "closed"
    assert (run("epic", "list"), len(run("epic", "list", "--all")), run("epic", "next", epic)) == ([], 1, [])
    assert "epic reopen" in missing("milestone", "start", epic, "More")
    assert run("epic", "reopen", epic)["status"] == "finalized"


def test_a_question_is_owed_until_the_one_asked_answers_it(work, lead):
    epic = lead.epics.start("Retries").id
    question = lead.epics.ask(epic, "How many?", to="ann").id
    assert needing(work, "ann") == [("epic.asked", "reply", "unread")]
    with refused("not_yours"):
        work.room("bob").epics.answer(question, "Three")
    work.room("ann").epics.answer(question, "Five")
    assert (needing(work, "ann"), needing(work, "lead")) == ([], [("epic.answered", "unread")])
    with refused("out_of_order"):
        work.room("ann").epics.answer(question, "Six")
    lead.epics.finalize(epic, "Five tries")
    with refused("out_of_order"):
        lead.epics.ask(epic, "Why?")


def test_a_question_and_its_nudge_reach_a_pane_with_the_command_that_answers(sandbox, work, lead, monkeypatch):
    pane = sandbox.keylogger()
    work.room().join("ann", pane=pane.id, type_into=True)
    question = lead.epics.ask(lead.epics.start("Retries").id, "How many?", to="ann").id
    shift_time(monkeypatch, 3 * HOUR)
    assert "nudge" in [entry.type for entry in work.project().loop().tick()]
    work.loop()
    wait_for(lambda: pane.typed.count(f"foxroom epic answer dev {question} --as ann") == 2, "both letters")


def test_only_a_lead_takes_the_steps_that_commit_the_team(work, plan):
    bob = work.room("bob")
    draft = work.room("lead").epics.start("Draft", owner="ann").id
    steps = (
        lambda: bob.epics.finalize(draft, "Mine"),
        lambda: bob.epics.shape(plan.epic),
        lambda: bob.epics.close(plan.epic, force=True),
        lambda: bob.epics.edit(plan.epic, owner="bob"),
        lambda: bob.milestones.start(plan.epic, "Mine"),
        lambda: bob.milestones.review(plan.milestone, "pass"),
    )
    for step in steps:
        with refused("not_lead"):
            step()
    assert work.room("ann").epics.finalize(draft, "The owner's").status == "finalized"
    assert work.room().milestones.review(plan.milestone, "block", "A person's").status == "blocked"


@pytest.mark.parametrize(
    ("words", "code"),
    [
        (("epic", "ask", "dev", "EPIC", "Why?", "--kind", "sucess"), "bad_kind"),
        (("epic", "start", "dev", "New", "--owner", "nobody"), "unknown_member"),
        (("epic", "start", "dev", " "), "empty_text"),
        (("epic", "show", "dev", "MILESTONE"), "unknown_id"),
        (("epic", "answer", "dev", "EPIC", "Yes"), "unknown_id"),
        (("milestone", "review", "dev", "MILESTONE", "maybe"), "bad_verdict"),
        (("milestone", "start", "dev", "EPIC"), "empty_text"),
        (("story", "add", "dev", "EPIC", "Title"), "unknown_id"),
        (("story", "add", "dev", "MILESTONE"), "usage"),
        (("story", "state", "dev", "EPIC", "dnoe"), "bad_status"),
        (("log", "append", "dev", "EPIC", "Day", "one"), "usage"),
    ],
)
def test_bad_input_is_named(work, plan, words, code):
    ids = {"EPIC": plan.epic, "MILESTONE": plan.milestone}
    assert work.json(*(ids.get(word, word) for word in words), expect=2)["error"] == code


def test_a_secret_is_kept_out_of_a_plan(lead, plan):
    key = "AKIA" + "A1" * 8
    for write in (
        lambda: lead.log.append(plan.epic, "Day", next=[key]),
        lambda: lead.milestones.criteria(plan.milestone, key),
    ):
        with refused("secret"):
            write()
    assert lead.stories.allowing_secrets().add(plan.milestone, key).title == key


def test_a_story_goes_its_way_and_each_refusal_names_the_step_that_is_missing(work, lead, plan):
    ann, bob = work.room("ann").stories, work.room("bob").stories
    id = ann.add(plan.milestone, "Cap").id
    assert (ann.show(id).status, lead.stories.add(plan.milestone, "Other").status) == ("proposed", "accepted")
    for step, who in (("accepted", lead.stories), ("in_progress", ann), ("in_review", ann)):
        with refused("out_of_order") as caught:
            bob.move(id, "validated")
        assert caught.value.hint.endswith(f"{id} {step}")
        assert who.move(id, step).status == step
    assert needing(work, "lead") == [("story.moved", "unread")]
    with refused("not_lead"):
        ann.move(id, "validated")
    assert bob.move(id, "validated").owner == "ann"
    with refused("not_owner"):
        bob.move(id, "done")
    assert (ann.move(id, "done", notes="Shipped").notes, lead.epics.show().progress) == ("Shipped", (1, 2, 0))


def test_a_story_is_worked_with_the_commands_of_a_task(work, lead, plan):
    id = lead.stories.add(plan.milestone, "Cap", owner="bob").id
    bob = work.room("bob").tasks
    assert needing(work, "bob") == [("story.added", "assigned")]
    for steal in (work.room("ann").tasks.next, lambda: work.room("ann").tasks.claim(id)):
        with pytest.raises(foxroom.Refused):
            steal()
    assert (bob.next(claim=True).owner, needing(work, "bob"), bob.actions(id)) == (
        "bob",
        [],
        ["touch", "block", "complete", "abandon", "edit", "comment"],
    )
    assert (bob.block(id, "No data").blocked_reason, titles(lead.status().blocked)) == ("No data", ["Cap"])
    assert bob.unblock(id).status == bob.touch(id).status == "in_progress"
    assert f"{id} in_progress: Cap" in work.project("bob").prime().text
    assert titles(work.room("bob").leave().released) == ["Cap"]
    assert (finish(work, id).status, len(lead.tasks.show(id).history)) == ("done", 8)


def test_a_pass_defers_what_nobody_has_started_and_what_is_under_way_can_be_finished(work, lead, plan, other):
    waiting, started = (lead.stories.add(plan.milestone, title, owner="bob") for title in ("Waiting", "Started"))
    work.room("bob").tasks.claim(started.id)
    exchange(work, other)
    for number in range(10):
        other.room("lead").stories.add(plan.milestone, f"Unaware {number}")
    lead.milestones.review(plan.milestone, "pass")
    assert ("status: deferred" in (work.path / waiting.file).read_text(), "2 of 2 unfinished" in work.warnings[0]) == (
        True,
        True,
    )
    exchange(work, other)
    lead.tasks.add("Chore")
    assert (lead.tasks.next().title, titles(lead.epics.resume().work)) == ("Chore", ["Started"])
    lead.epics.close(plan.epic)
    assert (work.room("bob").tasks.complete(started.id).status, lead.status().owed) == ("done", [])


def test_stories_are_in_the_reports(work, lead, plan):
    done, blocked = (lead.stories.add(plan.milestone, title).id for title in ("Done", "Stuck"))
    finish(work, done)
    assert lead.stories.move(blocked, "blocked").owner is None
    assert (titles(lead.minutes().completed), titles(lead.minutes().open_tasks)) == (["Done"], ["Stuck"])
    assert "Done (ann)" in work.fox("catchup").stdout and "Stories: 1 blocked" in work.fox("status").stdout
    assert work.room("bob").tasks.unblock(blocked).owner == "bob"


def test_a_commit_finishes_a_story_once_until_it_is_taken_up_again(sandbox, work, lead, plan, other):
    id = lead.stories.add(plan.milestone, "Cap").id
    work.room("ann").tasks.claim(id)
    work.project().install_hooks()
    work.git("switch", "--quiet", "-c", "side")
    commit(work, f"Cap it\n\nCloses-Task: {id[:6]}", seconds_from_now=-5)
    assert (lead.stories.show(id).status, titles(work.project().why("HEAD").tasks)) == ("done", ["Cap"])
    work.git("push", "--quiet", "origin", "side:main")
    assert sandbox.clone().room().stories.show(id).status == "done"
    lead.stories.move(id, "accepted")
    work.project().commit()
    work.git("push", "--quiet", "origin", "side:main")
    assert sandbox.clone().room().stories.show(id).status == "accepted"


def test_of_two_clones_that_start_one_story_the_later_is_told_and_cannot_give_it_away(work, other, lead, plan):
    id = lead.stories.add(plan.milestone, "Cap").id
    exchange(work, other)
    work.room("ann").tasks.claim(id)
    other.room("bob").tasks.claim(id)
    other.room("bob").tasks.abandon(id)
    exchange(work, other)
    for clone in (work, other):
        assert (clone.room().stories.show(id).status, clone.room().stories.show(id).owner) == ("in_progress", "ann")
        assert needing(clone, "bob") == [("story.moved", "lost_race")] * 2


def test_a_task_is_a_chore_of_the_newest_open_epic_unless_it_names_a_milestone(work, lead):
    assert lead.tasks.add("Before any").milestone is None
    plan, newest = planned(work), lead.epics.start("Newest")
    assert lead.tasks.add("Milestone work, honestly").milestone == newest.milestones[0].id
    lead.epics.close(newest.id, force=True)
    chore = lead.tasks.add("Chore")
    named = work.json("task", "add", "dev", "--title", "Named", "--milestone-id", plan.milestone)
    finish(work, chore.id)
    epic = lead.epics.show()
    assert [(one.id, one.chores) for one in epic.milestones] == [(named["milestone"], False), (chore.milestone, True)]
    assert epic.progress == (0, 1, 0)
    with refused("out_of_order"):
        lead.milestones.review(chore.milestone, "pass")


def test_an_unclaimed_chore_raises_no_nudge_or_pulse(work, lead, plan, monkeypatch):
    lead.tasks.assign(lead.tasks.add("Chore").id, "bob")
    shift_time(monkeypatch, 100 * HOUR)
    assert (work.project().loop().tick(), needing(work, "bob")) == ([], [("task.assigned", "assigned")])
    lead.tasks.assign(lead.tasks.add("Work", milestone=plan.milestone).id, "ann")
    shift_time(monkeypatch, 100 * HOUR)
    assert [(entry.type, entry.to) for entry in work.project().loop().tick()] == [("nudge", "ann"), ("pulse", "lead")]


@pytest.mark.parametrize("link", ["story", "milestone"])
def test_a_reminder_stops_with_its_work(work, lead, plan, link, monkeypatch):
    ids = {"story": lead.stories.add(plan.milestone, "Cap").id, "milestone": plan.milestone}
    work.fox("remind", "add", "dev", "bob", "How is it?", f"--{link}-id", ids[link][:6], "--as", "lead")
    shift_time(monkeypatch, HOUR)
    assert [entry.type for entry in work.project().loop().tick()] == ["reminder.fired"]
    finish(work, ids["story"]) if link == "story" else lead.milestones.review(plan.milestone, "pass")
    shift_time(monkeypatch, HOUR)
    assert [entry.type for entry in work.project().loop().tick()] == ["reminder.canceled"]
    assert lead.reminders.list(everything=True)[0].reason.startswith(f"{link} {ids[link]} is ")
    with refused("wrong_state"):
        lead.reminders.add("bob", "Again", **{link: ids[link]})


def test_following_the_next_actions_leads_from_the_start_to_the_close(work, lead):
    epic = lead.epics.start("Retries").id
    lead.epics.ask(epic, "What is success?", kind="success")
    taken = []
    while actions := work.json("epic", "next", "dev", epic, "--as", "lead"):
        assert list(actions[0]) == ["type", "priority", "target_id", "title", "reason", "command_hint"]
        work.run("sh", "-c", f"{actions[0]['command_hint']} --as lead")
        taken.append(actions[0]["type"])
    assert taken == [
        *("answer_question", "finalize_epic", "shape_epic", "start_milestone", "add_story"),
        *("claim_work", "finish_work", "review_milestone", "close_epic"),
    ]


@pytest.mark.parametrize(
    ("asker", "commands"),
    [("lead", ["send", "task show", "task show"]), ("bob", ["task unblock", "task claim", "task complete"])],
)
def test_whoever_asks_what_is_next_may_run_the_commands_for_work(work, lead, plan, asker, commands):
    blocked, begun, _ = (lead.stories.add(plan.milestone, title, owner="bob").id for title in "abc")
    for id in (blocked, begun):
        lead.acting_as("bob").tasks.claim(id)
    lead.acting_as("bob").tasks.block(blocked, "No data")
    hints = [one.command_hint for one in lead.acting_as(asker).epics.next() if one.type.endswith("_work")]
    assert [hint.removeprefix("foxroom ").partition(" dev ")[0] for hint in hints] == commands
    for hint in hints:
        work.run("sh", "-c", f"{hint} --as {asker}")


def test_blocked_work_that_no_member_owns_is_to_be_taken_back(work, lead, plan):
    record = {"id": "bd-1", "title": "Later", "status": "deferred", "assignee": "stranger"}
    task = lead.imports.beads(io.BytesIO(json.dumps(record).encode())).tasks[0].id
    lead.tasks.edit(task, milestone=plan.milestone)
    work.run("sh", "-c", f"{lead.epics.next()[0].command_hint} --as lead")
    assert lead.tasks.show(task).task.status == "pending"


def test_pulse_sorts_epics_into_lanes(work, lead, monkeypatch):
    plans = {title: planned(work, title) for title in ("stale", "ready", "review", "blocked")}
    stories = {title: lead.stories.add(plan.milestone, title).id for title, plan in plans.items()}
    lead.epics.start("intake")
    lead.epics.close(lead.epics.start("closed").id, force=True)
    finish(work, stories["review"])
    lead.stories.move(stories["blocked"], "blocked", notes="No data")
    shift_time(monkeypatch, 5 * HOUR)
    lead.log.append(plans["ready"].epic, "Still at it")
    found = lead.epics.pulse()
    assert [one.lane for one in found] == titles(found) == ["blocked", "intake", "review", "stale", "ready"]
    assert "No data" in work.fox("pulse").stdout


@pytest.mark.parametrize("word", ["long ", '狐"\x1b'])
def test_resume_stays_under_4_kb_however_long_the_epic(work, lead, plan, word):
    text, events = word * 900, []
    for number in range(40):
        milestone = {"epic": plan.epic, "title": text, "criteria": [f"{number} {text}"]}
        story = {"epic": plan.epic, "milestone": f"m{number}x", "title": text, "status": "blocked", "owner": "狐" * 100}
        events += [
            foreign(f"m{number}x", "milestone.started", **milestone),
            foreign(f"s{number}x", "story.added", **story),
        ]
        events += [foreign(f"l{number}x", "log.appended", epic=plan.epic, subject=text, completed=[text] * 9)]
    work.add_segment("long", *events)
    lead.epics.edit(plan.epic, goal=text, brief=text)
    lead.log.append(plan.epic, "Last day", next=["Write the cap"], blockers=[text[:900]])
    for form in ([], ["--json"]):
        said = work.fox("epic", "resume", "dev", plan.epic, *form).stdout
        assert len(said.encode()) < 4000
        assert all(part in said for part in ("Write the cap", "Last day", "foxroom task reclaim dev s"))


def test_resume_of_a_short_epic_leaves_nothing_out(work, lead, plan):
    lead.milestones.criteria(plan.milestone, "The soak test passes")
    work.room("bob").tasks.claim(lead.stories.add(plan.milestone, "Cap").id)
    said = work.fox("epic", "resume").stdout
    assert all(
        part in said for part in ("Halve the failures", "Cap the backoff first", "soak test", "in_progress (bob)")
    )
    assert "In full" not in said and plan.epic in work.project("bob").prime().text


def test_the_drawing_has_the_graph_and_keeps_text_as_text(work, lead, plan):
    first = lead.tasks.add('"]; click w0 call x() %% <b>`#1`\n```', milestone=plan.milestone).id
    lead.tasks.add("end", depends_on=[first], milestone=plan.milestone)
    drawn = work.fox("epic", "show", "--mermaid").stdout
    assert drawn.startswith("```mermaid\nflowchart") and drawn.count("`") == 6 and "w0 --> w1" in drawn
    assert all(re.fullmatch(r"([\w ,.'…-]|#\d+;|<br>)*", label) for label in re.findall(r'"(.*)"', drawn))
    assert work.json("epic", "show", "--mermaid") == {"id": plan.epic, "mermaid": drawn.rstrip()}
    many = (
        foreign(f"t{n}x", "task.added", title="<" * 400, milestone=plan.milestone, depends_on=[first])
        for n in range(600)
    )
    work.add_segment("many", *many)
    assert len(drawn := lead.epics.mermaid()) < 50_000 and drawn.count("-->") < 500 and "482 more" in drawn


def test_the_text_of_a_plan_can_be_found_and_redacted(work, lead, plan):
    lead.milestones.criteria(plan.milestone, "First")
    lead.milestones.criteria(plan.milestone, "The zebra password")
    lead.milestones.criteria(plan.milestone, "Last")
    lead.log.append(plan.epic, "Day one", next=["Feed the zebra"])
    lead.stories.move(lead.stories.add(plan.milestone, "A zebra story").id, "deferred")
    assert len(found := lead.search("zebra")) == 3
    assert all(lead.redact(entry.id).erased for entry in found)
    assert lead.milestones.show(plan.milestone).criteria == ("First", "[redacted]", "Last")
    files = [
        file for folder in (work.path / ".foxroom", work.state_folder) for file in folder.rglob("*") if file.is_file()
    ]
    assert [file for file in files if b"zebra" in file.read_bytes()] == []


def test_odd_fields_from_another_program_stop_nothing(work, plan):
    odd = {name: {"a": 1} for name in ("title", "status", "owner", "scopes", "criteria", "priority", "changed", "next")}
    types = "epic.started epic.asked epic.answered epic.proposed epic.x story.moved story.added milestone.reviewed"
    types += " log.appended interview.started interview.verified"
    events = [foreign(f"a{n}x", type, **odd) for n, type in enumerate(types.split())]
    events += [
        foreign(f"b{n}x", type, **odd, epic=plan.epic, milestone=plan.milestone) for n, type in enumerate(types.split())
    ]
    work.add_segment("odd", *events)
    for command in (
        "read",
        "pulse",
        "board",
        "status",
        "interview list",
        f"epic resume {plan.epic}",
        f"epic show {plan.epic}",
    ):
        assert work.fox(*command.split()).stdout and json.dumps(work.json(*command.split()))


def test_naming_the_owner_that_a_story_has_leaves_their_work_under_way(work):
    lead = work.room("lead")
    story = lead.stories.add(planned(work).milestone, "Add jitter").id
    work.room("ann").tasks.claim(story)
    assert lead.stories.edit(story, owner="ANN", priority="high").status == "in_progress"
    assert lead.stories.edit(story, owner="bob").status == "accepted"


def test_a_read_only_member_is_given_no_work(work, task):
    lead = work.room("lead")
    lead.join("eve", read_only=True)
    story = lead.stories.add(planned(work).milestone, "Add jitter").id
    held = lead.tasks.assign(lead.tasks.add("Held").id, "ann").id
    for giving in (
        lambda: lead.tasks.assign(task, "eve"),
        lambda: lead.tasks.reassign(held, "eve"),
        lambda: lead.stories.edit(story, owner="eve"),
        lambda: lead.epics.start("Another", owner="eve"),
    ):
        with refused("read_only"):
            giving()


def test_with_no_coordinator_nobody_is_told_to_ask_one(work):
    plan = planned(work)
    story = work.room("ann").stories.add(plan.milestone, "Add jitter").id
    held = work.room("ann").tasks.claim(work.room("lead").stories.add(plan.milestone, "Cap it").id).id
    work.room("lead").leave()
    bob = work.room("bob")
    for leading in (
        lambda: bob.milestones.start(plan.epic, "Server"),
        lambda: bob.stories.move(story, "accepted"),
        lambda: bob.tasks.reclaim(held, "stale"),
    ):
        with refused("not_lead") as caught:
            leading()
        assert caught.value.hint == "Name a coordinator: foxroom coordinator set dev NAME"


def test_messages_and_reservations_belong_to_a_story_as_to_a_task(work):
    story = work.room("lead").stories.add(planned(work).milestone, "Add jitter").id
    ann = work.room("ann")
    ann.tasks.claim(story)
    said = ann.send("[DECISION] Up to 30 s", task=story[:6])
    assert said.task == story
    assert said.id in [entry.id for entry in ann.tasks.show(story).history]
    assert work.json("read", "dev", "--task", story)[-1]["id"] == said.id
    assert [ann.reservations().reserve("a.py").task, ann.reservations().reserve("b.py", task=story).task] == [story] * 2
    ann.tasks.abandon(story)
    work.room("bob").tasks.claim(story)
    assert ann.reservations().list() == []
    work.write("app.py", "print('jitter')\n")
    work.commit_all(f"Add jitter\n\nCloses-Task: {story}")
    assert [entry.id for entry in work.project().why("app.py:1").decisions] == [said.id]


@pytest.mark.parametrize("limit", [0, -1])
def test_no_list_takes_a_limit_below_one(lead, plan, limit):
    for listing in (lead.tasks.list, lead.tasks.board, lead.stories.list, lead.log.show, lead.read, lead.inbox):
        with refused("bad_limit", 2):
            listing(limit=limit)
