"""An exported file, opened from the disk with no server."""

import pytest
from browsing import entry, go_to, open_view
from hostile import check_page, hostile_room
from playwright.sync_api import expect
from sandboxes import message
from workday import workday


@pytest.fixture
def exported(sandbox, visit):
    def exported(checkout, *arguments, **options):
        checkout.fox("export", *arguments, "--html", "--output", file := sandbox.root / "room.html")
        return visit(file.as_uri(), **options)

    return exported


def test_it_has_the_timeline_threads_board_epics_members_and_search_and_nothing_that_writes(sandbox, exported):
    page = exported(workday(sandbox))
    expect(page.locator(".room")).to_have_text(["infra", "payments", "search", "web/checkout"])
    page.get_by_role("link", name="payments").click()
    expect(page.locator(".tab")).to_have_text(["Timeline", "Board", "Epics", "Members", "Search"])
    expect(entry(page, "Replayed").locator("table")).to_contain_text("418 ms")
    page.get_by_role("link", name="1 reply").click()
    expect(page.locator(".panel .prose")).to_contain_text(["Found it.", "Agreed."])
    assert page.locator("textarea, .presence, .primary").count() == 0

    open_view(page, "Epics")
    expect(page.locator(".epic > .progress")).to_have_text("1 of 2")
    page.get_by_role("link", name="Its board").click()
    expect(page.locator(".card-title")).to_contain_text(["Expire keys after a day"])
    page.get_by_label("Epic").select_option("All work")
    page.get_by_role("link", name="Keep one key across retries").click()
    expect(page.locator(".panel strong")).to_have_text("once")
    expect(page.locator(".panel .entry")).to_contain_text(["maya added", "claude claimed"])
    assert page.locator(".split .button").count() == 0
    open_view(page, "Members")
    expect(page.locator(".row", has_text="codex")).to_contain_text("reviewer")

    page.keyboard.press("/")
    page.keyboard.type("BUILD 416")
    page.locator("main mark", has_text="416").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("web/checkout")
    expect(page.locator(".panel .prose")).to_have_text("Build 416 passed.")


def test_hostile_text_stays_text(work, exported):
    ids = hostile_room(work)
    page = exported(work, "dev")
    for view in (f"timeline?thread={ids.message}", f"board?task={ids.task}", f"epics?epic={ids.epic}", "members"):
        page.evaluate("(address) => (location.hash = address)", f"#/dev/{view}")
        check_page(page)


def test_without_scripts_it_shows_the_latest_entries_as_text(work, exported):
    hostile_room(work)
    page = exported(work, "dev", java_script_enabled=False)
    expect(page.locator("pre")).to_contain_text("</pre><img src=x onerror=alert(1)>")
    assert page.locator("body *").count() == 1


def test_a_large_room_is_all_there_and_little_of_it_is_on_the_page(work, exported):
    work.add_segment("history", *(message(f"m{n}", f"line {n}.", clock=n + 1) for n in range(8000)))
    page = exported(work, "dev")
    expect(entry(page, "line 7999.")).to_be_in_viewport()
    page.locator(".log").press("Home")
    expect(entry(page, "line 0.")).to_be_in_viewport()
    assert page.locator(".entry").count() == 200


def test_a_folder_that_is_missing_is_named_with_the_next_step(work):
    refused = work.fox("export", "--html", "--output", "no/x.html", expect=1)
    assert "there is no folder no." in refused.stderr and "mkdir -p no" in refused.stderr


def test_it_quotes_what_was_acknowledged_with_and_without_scripts(work, exported):
    work.room("bob").ack(work.room("ann").send("Please confirm", to="bob", ack_required=True).id)
    page = exported(work, "dev")
    expect(entry(page, "bob acknowledged")).to_contain_text('"Please confirm"')
    expect(page.locator(".log .tag")).to_have_text("Settled")
    plain = exported(work, "dev", java_script_enabled=False)
    expect(plain.locator("pre")).to_contain_text('bob: acknowledged "Please confirm"')


def test_it_has_the_filters_an_epics_details_and_a_tasks_relatives(work, exported):
    lead = work.room("lead")
    epic = lead.epics.start("Retries")
    lead.epics.finalize(epic.id, "Charges first")
    first = lead.tasks.add("Store keys", labels=["api"])
    lead.tasks.add("Expire keys", labels=["api"], depends_on=[first.id])
    lead.tasks.add("Write it up")
    page = exported(work, "dev")
    go_to(page, f"dev/board?label=API&ready=yes&text=key&task={first.id}")
    expect(page.locator(".card-title")).to_have_text(["Store keys"])
    expect(page.locator(".panel .task-link")).to_contain_text("Expire keys")
    go_to(page, f"dev/epics?epic={epic.id}")
    expect(page.locator(".epic")).to_contain_text("Charges first")
    expect(page.locator(".node")).to_contain_text(["Store keys", "Expire keys"])
