"""Supervising: what needs you, members, panes, tasks, epics and reminders."""

import pytest
from browsing import button, column, fill_in, open_view, row
from playwright.sync_api import expect
from sandboxes import wait_for
from scenes import HOUR, exchange, shift_time
from serving import serve
from workday import workday


@pytest.fixture
def morning(sandbox, visit):
    checkout = workday(sandbox)
    return checkout, visit(f"{serve(checkout, '--as', 'maya').url}#/payments")


def test_each_thing_in_the_inbox_is_settled_where_it_is_shown(work, task, console):
    ann = work.room("ann")
    ann.send("Please confirm", to="lead", ack_required=True)
    ann.send("For your eyes, @lead")
    ann.send("Is it safe?", to="lead", reply_expected=True)
    work.room("lead").tasks.assign(task, "lead")
    page = console("dev/needs")
    expect(page.locator(".tab[aria-current]")).to_contain_text("4 waiting")
    for text, action in (("Please confirm", "Acknowledge"), ("For your eyes", "Mark read"), ("Audit", "Claim")):
        button(row(page, text), action).click()
        expect(row(page, text)).to_have_count(0)
    button(row(page, "Is it safe?"), "Reply").click()
    fill_in(page, "Reply", **{"Your reply": "Yes"})
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    assert (work.room("lead").inbox().entries, work.task(task).owner) == ([], "lead")


def test_a_question_on_an_epic_is_answered_from_the_inbox(work, console):
    epic = work.room("lead").epics.start("Retries")
    work.room("ann").epics.ask(epic.id, "How many?")
    page = console("dev/needs")
    button(row(page, "How many?"), "Answer").click()
    fill_in(page, "Answer", **{"Your answer": "Five"})
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    assert work.room().epics.show(epic.id).questions[0].answer == "Five"


def test_a_mention_waits_until_its_thread_is_opened(work, console):
    page = console()
    work.room("ann").send("Look, @lead")
    work.room("ann").send("Chatter")
    expect(page.get_by_text("Chatter")).to_be_visible()
    wait_for(lambda: not work.room("lead").inbox().other_unread, "the chatter to be read")
    page.locator(".brief", has_text="Look, @lead").click()
    wait_for(lambda: not work.room("lead").inbox().entries, "the mention to be read")


def test_a_shift_shows_while_it_runs(work, console):
    page = console()
    work.room("lead").shifts.start(max_turns=9)
    expect(page.locator(".glance")).to_contain_text("A shift runs")


def test_stale_work_and_a_lost_race_are_settled_by_the_coordinator(work, task, other, console, monkeypatch):
    with monkeypatch.context() as past:
        shift_time(past, -5 * HOUR)
        other.room("bob").tasks.claim(task)
        other.room("bob").send("Well?", to="ann", reply_expected=True)
    work.room("ann").tasks.claim(task)
    exchange(other, work)
    page = console("dev/needs")
    for text in ("Conflict", 'ann has owed a reply to "Well?"'):
        button(row(page, text), "Resolve").click()
        expect(row(page, text)).to_have_count(0)
    button(row(page, "no heartbeat"), "Reclaim").click()
    fill_in(page, "Reclaim", Why="gone quiet")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    assert work.task(task).status == "pending"


def test_it_shows_who_is_busy_idle_waiting_or_gone_and_what_their_panes_show(sandbox, morning):
    checkout, page = morning
    states = page.locator(".glance .member:not(:has-text('maya')) .presence")
    expect(states).to_have_text(["Busy", "Waiting for approval", "Idle", "Gone"])
    page.locator(".glance .brief", has_text="waiting for your approval").click()
    expect(page.locator(".screen")).to_contain_text("$ alembic upgrade head")
    page.locator(".screen").press("y")
    sandbox.tmux("send-keys", "-t", "%1", "Migrated", "Enter")
    checkout.project("codex").set_activity("busy")
    expect(page.locator(".screen")).to_contain_text("2. No\nMigrated")
    expect(page.locator(".pane .presence")).to_have_text("Busy")
    page.get_by_role("link", name="All panes").click()
    expect(page.locator(".screen")).to_contain_text(["41 passed", "alembic", "replay", "This pane has closed."])


def test_epics_show_their_progress_and_lead_to_their_stories(morning):
    _, page = morning
    open_view(page, "Epics")
    expect(page.locator(".epic > .progress")).to_have_text("1 of 2")
    page.get_by_role("link", name="Details").click()
    page.get_by_role("link", name="Expire keys after a day").click()
    button(page.locator(".panel"), "Claim").click()
    expect(page.locator(".epic .task-link", has_text="Expire keys")).to_contain_text("In progress")
    page.get_by_role("link", name="Its board").click()
    expect(column(page, "In progress").locator(".card-title")).to_have_text(["Expire keys after a day"])


def test_a_task_is_added_worked_on_and_has_its_history(work, console):
    page = console("dev/board")
    page.keyboard.press("n")
    fill_in(page, "Add", Title="Cap retries", Description="At **five**", Priority="1", Labels="api, flaky")
    column(page, "Pending").get_by_role("link", name="Cap retries").click()
    panel = page.locator(".panel")
    expect(panel.locator("strong")).to_have_text("five")
    button(panel, "Claim").click()
    button(panel, "Block").click()
    fill_in(page, "Block", Reason="no keys")
    expect(column(page, "Blocked")).to_contain_text("no keys")
    expect(button(panel, "Complete")).to_have_count(0)
    button(panel, "Unblock").click()
    button(panel, "Edit").click()
    fill_in(page, "Save", Title="Cap all retries", Labels="api, v2")
    button(panel, "Comment").click()
    fill_in(page, "Comment", Comment="nearly")
    button(panel, "Complete").click()
    fill_in(page, "Complete", Notes="done at last")
    expect(column(page, "Completed")).to_contain_text("Cap all retries")
    expect(panel.locator(".entry")).to_contain_text(
        ["added", "claimed", "no keys", "unblocked", "edited", "nearly", "at last"]
    )
    (task,) = work.room().tasks.list(statuses=["completed"])
    assert (task.priority, task.labels, task.description) == (1, ("api", "v2"), "At **five**")


def test_a_card_is_dragged_and_keeps_the_focus_when_someone_else_moves_it(work, task, console):
    page = console("dev/board")
    card = page.locator(".card")
    card.drag_to(column(page, "In progress"))
    expect(column(page, "In progress")).to_contain_text("lead")
    card.focus()
    work.room("lead").tasks.complete(task)
    expect(column(page, "Completed").locator(".card")).to_be_focused()
    card.drag_to(column(page, "In progress"))
    expect(page.get_by_role("alert")).to_contain_text("from Completed to In progress.Open it for what fits:")


def test_a_refused_form_keeps_what_was_typed(work, task, console):
    page = console(f"dev/board?task={task}")
    button(page.locator(".panel"), "Assign").click()
    page.get_by_label("Notes").fill("long thoughts")
    work.room("ann").tasks.claim(task)
    expect(column(page, "In progress")).to_contain_text("ann")
    fill_in(page, "Assign", To="bob")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("its owner is ann")
    expect(page.get_by_label("Notes")).to_have_value("long thoughts")
    page.keyboard.press("Escape")
    button(page.locator(".panel"), "Reassign").click()
    fill_in(page, "Reassign", To="bob")
    expect(column(page, "Pending")).to_contain_text("for bob")


def test_a_reminder_is_added_and_canceled(work, console):
    page = console("dev/reminders")
    button(page, "Add a reminder").click()
    fill_in(page, "Add", To="bob", Request="Is it green?", Every="soon")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("soon")
    fill_in(page, "Add", Every="2h", **{"At most": "4"})
    expect(row(page, "Is it green?")).to_contain_text("Every 2h, fired 0 of 4, next in 2h")
    expect(page.get_by_role("alert")).to_contain_text("foxroom loop start")
    button(page, "Cancel").click()
    expect(page.get_by_text("No reminders")).to_be_visible()
    page.get_by_role("link", name="Show ended reminders too").click()
    expect(row(page, "Is it green?")).to_contain_text("Canceled")


def test_a_person_takes_a_room_over(work, server, visit):
    work.room("eve").join(person=True)
    page = visit(f"{server.as_member('eve').url}#/dev/members")
    button(page, "Become coordinator").click()
    fill_in(page, "Become coordinator")
    wait_for(lambda: work.room().info().coordinator == "eve", "the change")
    expect(row(page, "eve")).to_contain_text("coordinator")


def test_the_first_room_is_made_from_the_empty_page(sandbox, visit):
    checkout = sandbox.repository()
    checkout.project().init()
    page = visit(serve(checkout).url)
    button(page.locator("main"), "Create a room").click()
    fill_in(page, "Create", Name="team/dev")
    page.get_by_role("textbox", name="Message team/dev").press_sequentially("hello\n")
    expect(page.locator(".log .prose")).to_have_text("hello")


def test_a_drop_that_does_not_fit_is_refused_before_any_form(work, task, console):
    page = console("dev/board")
    page.locator(".card").drag_to(column(page, "Completed"))
    expect(page.get_by_role("alert")).to_contain_text("from Pending to Completed.")
    expect(page.get_by_role("alert")).to_contain_text("Claim")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert work.task(task).status == "pending"


def test_a_question_opens_at_its_epic_and_is_answered_there(work, console):
    epic = work.room("lead").epics.start("Retries")
    work.room("ann").epics.ask(epic.id, "How many?")
    page = console("dev/needs")
    button(row(page, "How many?"), "Open").click()
    button(page.locator(".epic .row", has_text="How many?"), "Answer").click()
    fill_in(page, "Answer", **{"Your answer": "Five"})
    expect(page.locator(".epic .row")).to_contain_text("lead: Five")
    expect(button(page, "Answer")).to_have_count(0)
    assert work.room().epics.show(epic.id).questions[0].answer == "Five"


def test_the_focus_goes_to_the_next_thing_that_needs_you(work, console):
    for text in ("One", "Two", "Three", "Four"):
        work.room("ann").send(text, to="lead", reply_expected=True)
    page = console("dev/needs")
    expect(page.locator("main .row .prose")).to_have_text(["One", "Two", "Three", "Four"])
    button(row(page, "Two"), "Acknowledge").press("Enter")
    expect(row(page, "Three")).to_be_focused()
    button(row(page, "Three"), "Open").press("Enter")
    page.get_by_role("textbox", name="Reply").press_sequentially("Yes\n")
    expect(row(page, "Three")).to_have_count(0)
    page.keyboard.press("Escape")
    expect(row(page, "Four")).to_be_focused()


def test_an_agent_with_no_pane_that_waits_for_approval_leads_to_the_members(work, console):
    work.project("ann").set_activity("waiting")
    page = console("dev/needs")
    button(row(page, "waiting for your approval"), "Open").click()
    expect(row(page, "ann").locator(".presence")).to_have_text("Waiting for approval")


def test_a_sequential_room_shows_who_has_the_floor(work, console):
    work.fox("mode", "dev", "sequential", "--lead", "bob", "--as", "lead")
    top = console().locator(".top")
    work.room().send("Your views?")
    expect(top).to_contain_text("bob has the floor")
    work.room("bob").send("Mine")
    expect(top).to_contain_text("ann has the floor")
