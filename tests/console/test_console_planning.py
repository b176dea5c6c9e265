"""Planning: the board's filters, the fields of a task, stories and epics."""

import re
from types import SimpleNamespace

import pytest
from browsing import PHONE, button, column, fill_in, overflows, row
from playwright.sync_api import expect
from sandboxes import wait_for


@pytest.fixture
def plan(work):
    """A finalized epic with one milestone."""
    lead = work.room("lead")
    epic = lead.epics.start("Retries", goal="No double charges")
    question = lead.epics.ask(epic.id, "How many?", to="ann")
    work.room("ann").epics.answer(question.id, "Five")
    lead.epics.finalize(epic.id, "Charges first")
    return SimpleNamespace(epic=epic.id, milestone=lead.milestones.start(epic.id, "Charges").id)


def cards(page):
    return page.locator(".card-title")


def fact(page, name):
    return page.locator(f".panel dt:text-is('{name}') + dd")


def pick(page, label, words, title):
    page.get_by_role("dialog").get_by_label(label).fill(words)
    page.locator(".offers").get_by_role("button", name=title).click()


def actions(page):
    return page.get_by_role("group", name="Actions")


def test_filters_narrow_the_board_together_and_live_in_the_address(work, console):
    add = work.room("lead").tasks.add
    first = add("Store keys", labels=["api"])
    add("Expire keys", labels=["api"], depends_on=[first.id])
    work.room("ann").tasks.claim(add("Größe prüfen", labels=["api"]).id)
    add("Write it up")
    page = console("dev/board")
    filters = page.get_by_role("search", name="Filters")
    filters.get_by_label("Label").fill("api")
    expect(cards(page)).to_have_text(["Store keys", "Expire keys", "Größe prüfen"])
    filters.get_by_label("Ready").check()
    expect(cards(page)).to_have_text(["Store keys"])
    page.reload()
    expect(cards(page)).to_have_text(["Store keys"])
    expect(filters.get_by_label("Label")).to_have_value("api")
    button(page, "Clear filters").click()
    filters.get_by_label("Words in the title").fill("KEY exp")
    expect(cards(page)).to_have_text(["Expire keys"])
    filters.get_by_label("Words in the title").fill("GRÖSSE")
    filters.get_by_label("Member").select_option("ann")
    expect(cards(page)).to_have_text(["Größe prüfen"])
    cards(page).click()
    expect(page).to_have_url(re.compile("member=ann.*task="))


def test_a_task_that_is_added_on_an_older_epics_board_is_there(work, plan, console):
    work.room("lead").epics.start("A newer epic")
    page = console(f"dev/board?epic={plan.epic}&label=api")
    button(page, "Add a task").click()
    fill_in(page, "Add", Title="Cap retries")
    expect(cards(page)).to_have_text(["Cap retries"])


def test_a_new_task_that_falls_past_the_first_cards_has_a_link(work, console):
    for number in range(50):
        work.room("lead").tasks.add(f"Task {number}")
    page = console("dev/board")
    button(page, "Add a task").click()
    fill_in(page, "Add", Title="The last")
    page.get_by_role("link", name="Open it").click()
    expect(page.locator(".panel h3")).to_have_text("The last")


def test_a_form_sets_and_changes_every_field_and_relatives_show_by_title(work, plan, console):
    tasks = work.room("lead").tasks
    whole, keys, index = (tasks.add(title).id for title in ("Safe retries", "Store keys", "Index charges"))
    page = console("dev/board")
    button(page, "Add a task").click()
    pick(page, "Depends on", "store", "Store keys")
    pick(page, "Part of", whole, "Safe retries")
    fill_in(page, "Add", Title="Expire keys", Milestone=plan.milestone, **{"Done when": "One, at least\nTwo"})
    page.get_by_role("link", name="Open it").click()
    expect(fact(page, "Depends on")).to_contain_text("Store keys")
    expect(fact(page, "Milestone")).to_have_text("Retries: Charges")
    (added,) = tasks.list(parent=whole)
    assert (added.depends_on, added.criteria) == ((keys,), ("One, at least", "Two"))
    fact(page, "Part of").get_by_role("link", name="Safe retries").click()
    fact(page, "Subtasks").get_by_role("link", name="Expire keys").click()

    expect(page.locator(".panel h3")).to_have_text("Expire keys")
    button(actions(page), "Edit").click()
    button(page, "Remove Store keys").click()
    button(page, "Remove Safe retries").click()
    pick(page, "Depends on", "index", "Index charges")
    fill_in(page, "Save", Milestone="", **{"Done when": "First\nTwo"})
    expect(fact(page, "Depends on")).to_contain_text("Index charges")
    edited = work.task(added.id)
    assert (edited.depends_on, edited.criteria) == ((index,), ("First", "Two"))
    assert (edited.parent, edited.milestone) == (None, None)


def test_a_dependency_that_was_typed_but_not_chosen_is_not_silently_dropped(work, task, console):
    page = console("dev/board")
    button(page, "Add a task").click()
    fill_in(page, "Add", Title="Later", **{"Depends on": "audit"})
    expect(page.locator("dialog input:invalid")).to_be_focused()
    page.locator(".offers button").click()
    fill_in(page, "Add")
    expect(page.locator(".card", has_text="Later")).to_contain_text("Waits for 1")


def test_a_story_goes_from_proposed_through_review_to_done(work, plan, console):
    page = console(f"dev/epics?epic={plan.epic}")
    button(page, "Add a story").click()
    page.get_by_label("Only propose it").check()
    fill_in(page, "Add", Title="Store keys", Owner="ann")
    page.get_by_role("link", name="Open it").click()
    status = page.locator(".panel .details > .tags > .tag").first
    expect(status).to_have_text("Proposed")
    button(actions(page), "Comment").click()
    fill_in(page, "Comment", Comment="Worth it")
    button(actions(page), "Accept").click()
    expect(status).to_have_text("Accepted")
    stories = work.room("ann").stories
    (story,) = stories.list()
    stories.move(story.id, "in_progress")
    stories.move(story.id, "in_review")
    expect(status).to_have_text("In review")
    button(actions(page), "Send back").click()
    fill_in(page, "Send back", Reason="No test")
    expect(status).to_have_text("In progress")
    for action, then in (("Submit for review", "In review"), ("Validate", "Validated"), ("Complete", "Done")):
        button(actions(page), action).click()
        fill_in(page, action)
        expect(status).to_have_text(then)
    expect(page.locator(".panel .entry", has_text="No test")).to_be_visible()


def test_a_story_of_a_closed_epic_is_offered_only_what_it_can_still_take(work, plan, console):
    story = work.room("lead").stories.add(plan.milestone, "Store keys")
    work.room("lead").epics.close(plan.epic, force=True)
    page = console(f"dev/board?epic={plan.epic}&task={story.id}")
    expect(actions(page).get_by_role("button")).to_have_text(["Edit", "Comment"])
    expect(button(page, "Add a task")).to_have_count(0)


def test_an_epic_shows_its_brief_answers_and_criteria_and_why_a_milestone_is_blocked(work, plan, console):
    lead = work.room("lead")
    lead.milestones.criteria(plan.milestone, "No card is charged twice")
    page = console("dev/epics")
    lead.milestones.review(plan.milestone, "block", "Refunds still double")
    expect(page.locator(".epic > header")).to_contain_text("1 blocked milestone")
    expect(page.locator(".epic")).to_contain_text("Charges is blocked: Refunds still double")
    page.get_by_role("link", name="Details").click()
    expect(page.locator(".epic > .facts")).to_contain_text("Charges first")
    expect(row(page, "How many?").locator("header > *")).to_have_text(["Answered", "lead", "to ann", "product"])
    expect(row(page, "How many?")).to_contain_text("ann: Five")
    milestone = page.get_by_role("region", name="Charges")
    expect(milestone.locator("dd")).to_have_text(["No card is charged twice", "Refunds still double"])


def test_the_picture_puts_each_piece_of_work_after_what_it_needs(work, plan, console):
    lead = work.room("lead")
    outside = lead.tasks.add("Upgrade the driver", milestone="none").id
    first = lead.stories.add(plan.milestone, "Store keys", depends_on=[outside]).id
    lead.stories.add(plan.milestone, "Unrelated")
    lead.tasks.add("<i>Expire</i> " + "W" * 80, milestone=plan.milestone, depends_on=[first])
    page = console(f"dev/epics?epic={plan.epic}", **PHONE)
    nodes = page.get_by_role("region", name="Dependencies").get_by_role("link")
    expect(nodes).to_contain_text(["Upgrade the driver", "Store keys", "<i>Expire</i>"])
    lefts = [node.bounding_box()["x"] for node in nodes.all()]
    assert lefts[0] < lefts[1] < lefts[2] and len(lefts) == 3
    assert (page.locator(".arrow").count(), overflows(page)) == (2, [])
    nodes.first.tap()
    expect(page.locator(".panel h3")).to_have_text("Upgrade the driver")


def test_an_open_board_shows_a_claim_going_stale(work, task, console):
    work.room("lead").patch(task_stale_after="3s")
    page = console("dev/board")
    page.clock.install()
    page.reload()
    work.room("ann").tasks.claim(task)
    expect(column(page, "In progress")).to_contain_text("ann")
    wait_for(lambda: work.task(task).stale, "the claim to go stale")
    page.clock.fast_forward("15")
    expect(page.locator(".card")).to_contain_text("Stale")
