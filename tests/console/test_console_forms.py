"""Buttons and forms: they act on what was seen, once, and keep their text."""

from browsing import button, column, fill_in, hold_requests, lose_the_answers, row
from playwright.sync_api import expect

ADDS = "**/tasks"


def act(page, action):
    button(page.locator(".panel"), action).click()


def refusal(page):
    return page.get_by_role("dialog").get_by_role("alert")


def test_the_second_click_of_a_double_click_does_not_press_what_has_moved_under_it(work, console):
    for text in ("One", "Two", "Three"):
        work.room("ann").send(text, to="lead", ack_required=True)
    page = console("dev/needs")
    button(row(page, "One"), "Acknowledge").click()
    expect(row(page, "One")).to_have_count(0)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    button(row(page, "Three"), "Acknowledge").click()
    expect(row(page, "Three")).to_have_count(0)
    assert [entry.body for entry in work.room("lead").inbox().entries] == ["Two"]


def test_a_slow_action_swallows_no_other(work, console):
    for text in ("One", "Two"):
        work.room("ann").send(text, to="lead", ack_required=True)
    page = console("dev/needs")
    release = hold_requests(page, "**/settle")
    for text in ("One", "One", "Two"):
        button(row(page, text), "Acknowledge").press("Enter")
    release(2)
    expect(page.get_by_text("Nothing needs you")).to_be_visible()


def test_a_reclaim_asks_again_if_the_task_has_changed_hands(work, task, console):
    work.room("bob").tasks.claim(task)
    page = console(f"dev/board?task={task}")
    act(page, "Reclaim")
    work.room("bob").tasks.abandon(task)
    work.room("ann").tasks.claim(task)
    fill_in(page, "Reclaim", Reason="gone quiet")
    expect(refusal(page)).to_contain_text("its owner is ann")
    assert work.task(task).owner == "ann"
    button(page, "Reclaim anyway").click()
    expect(column(page, "Pending")).to_contain_text("Audit")


def test_a_button_with_no_form_names_what_it_saw_too(work, task, console):
    page = console(f"dev/board?task={task}")
    release = hold_requests(page, "**/claim")
    act(page, "Claim")
    work.room("lead").tasks.assign(task, "lead")
    release()
    expect(page.get_by_role("alert")).to_contain_text("its assignee is lead")
    assert work.task(task).status == "pending"


def test_taking_a_room_over_asks_again_if_another_has_taken_it(work, server, visit):
    work.room("eve").join(person=True)
    page = visit(f"{server.as_member('eve').url}#/dev/members")
    button(page, "Become coordinator").click()
    work.room("lead").set_coordinator("ann")
    fill_in(page, "Become coordinator")
    expect(refusal(page)).to_contain_text("its coordinator is ann")
    assert work.room().info().coordinator == "ann"


def test_an_edit_shows_both_texts_if_another_has_changed_the_same_field(work, task, console):
    page = console(f"dev/board?task={task}")
    act(page, "Edit")
    page.get_by_role("dialog").get_by_label("Description").fill("Mine")
    page.keyboard.press("Escape")
    work.room("ann").tasks.edit(task, description="Hers", title="Her title")
    expect(page.locator(".panel")).to_contain_text("Her title")
    act(page, "Edit")
    fill_in(page, "Save")
    expect(refusal(page)).to_contain_text('"Description" has changed.')
    expect(page.locator(".present")).to_have_text("Hers")
    expect(page.get_by_label("Description")).to_have_value("Mine")
    assert work.task(task).description == "Hers"
    fill_in(page, "Save anyway", Description="Hers and mine")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert (work.task(task).title, work.task(task).description) == ("Her title", "Hers and mine")


def test_a_form_keeps_its_text_over_escape_and_a_reload_until_it_is_discarded(console):
    page = console("dev/board")
    button(page, "Add a task").click()
    page.get_by_label("Description").fill("Long thoughts")
    page.keyboard.press("Escape")
    page.reload()
    button(page, "Add a task").click()
    expect(page.get_by_label("Description")).to_have_value("Long thoughts")
    button(page, "Discard").click()
    button(page, "Add a task").click()
    expect(page.get_by_label("Description")).to_have_value("")


def test_the_text_of_one_tasks_form_is_not_offered_for_another(work, task, console):
    work.room("lead").tasks.add("Another")
    page = console(f"dev/board?task={task}")
    act(page, "Comment")
    page.get_by_role("textbox", name="Comment").fill("On the audit")
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Another").click()
    expect(page.locator(".panel h3")).to_have_text("Another")
    act(page, "Comment")
    expect(page.get_by_role("textbox", name="Comment")).to_have_value("")


def test_a_form_that_fails_after_it_was_closed_says_so_and_has_its_text(work, console):
    page = console("dev/board")
    release = hold_requests(page, ADDS)
    button(page, "Add a task").click()
    fill_in(page, "Add", Title="x" * 2000)
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    release()
    expect(page.get_by_role("alert")).to_contain_text("What you typed is kept.")
    button(page, "Open the form").click()
    expect(page.get_by_role("dialog").get_by_label("Title")).to_have_value("x" * 2000)


def test_a_form_whose_answer_is_lost_is_stored_once_and_a_later_one_with_its_words_is_stored_too(work, console):
    page = console("dev/board")
    lose_the_answers(page, ADDS)
    button(page, "Add a task").click()
    fill_in(page, "Add", Title="Once")
    expect(refusal(page)).to_contain_text("The server did not answer.")
    page.unroute(ADDS)
    fill_in(page, "Add", Title="Once, reworded")
    expect(refusal(page)).to_contain_text("was stored after all")
    button(page, "Discard").click()
    button(page, "Add a task").click()
    fill_in(page, "Add", Title="Once")
    expect(page.locator(".card-title")).to_have_text(["Once", "Once"])


def test_a_failure_names_the_forms_field(console):
    page = console("dev/reminders")
    button(page, "Add a reminder").click()
    fill_in(page, "Add", To="bob", Request="Is it green?", Every="soon")
    expect(refusal(page)).to_contain_text("\"Every\": 'soon' is not a duration.")
    fill_in(page, "Add", Every="2h", **{"At most": "0"})
    expect(refusal(page)).to_contain_text('"At most this many times" cannot be 0.')


def test_claiming_a_task_that_is_not_ready_is_warned_of(work, task, console):
    later = work.room("lead").tasks.add("Later", depends_on=[task])
    page = console(f"dev/board?task={later.id}")
    act(page, "Claim")
    expect(page.get_by_role("alert")).to_contain_text(f"is not ready: it waits for {task}")


def test_only_those_who_may_are_offered_an_answer_or_a_cancellation(work, server, visit):
    lead = work.room("lead")
    epic = lead.epics.start("Retries")
    for name in ("ann", "bob"):
        lead.epics.ask(epic.id, f"For {name}?", to=name)
        lead.reminders.add(name, f"For {name}?")
    url = server.as_member("bob").url
    for view, action in ((f"epics?epic={epic.id}", "Answer"), ("reminders", "Cancel")):
        page = visit(f"{url}#/dev/{view}")
        expect(button(row(page, "For bob?"), action)).to_be_visible()
        expect(row(page, "For ann?").get_by_role("button")).to_have_count(0)
