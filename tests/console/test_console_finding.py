"""Going to an entry, and what becomes read on the way."""

from browsing import PHONE, add_history, button, entry, go_to
from playwright.sync_api import expect
from sandboxes import wait_for


def unread(server):
    """The texts of all that lead has not read."""
    pages = server.pages("/api/rooms/dev/messages?unread&limit=1000")
    return {entry["body"] for page in pages for entry in page}


def requests_for_entries(page):
    """Returns a list that gets each request for the timeline."""
    urls = []
    page.on("request", lambda it: "/timeline" in it.url and urls.append(it.url))
    return urls


def test_a_jump_far_back_is_one_request_and_only_what_it_shows_becomes_read(work, server, console):
    add_history(work, 3000)
    page = console("dev/board?thread=m400")
    link = page.get_by_role("link", name="Show in the timeline")
    expect(link).to_be_visible()
    requests = requests_for_entries(page)
    link.click()
    expect(entry(page, "line 400.")).to_be_in_viewport()
    wait_for(lambda: "line 401." not in unread(server), "its neighbour to be read")
    assert len(requests) == 1
    assert unread(server) >= {f"line {n}." for n in range(3000) if abs(n - 400) > 15}
    expect(entry(page, "line 400.")).to_be_in_viewport()


def test_an_address_opens_at_its_entry_from_where_the_timeline_leads_on_to_its_end(work, console):
    add_history(work, 400)
    page = console("dev/timeline?entry=m150")
    expect(entry(page, "line 150.")).to_be_focused()
    work.room("ann").send("news")
    expect(button(page, "1 new entry")).to_be_visible()
    seen = set()

    def scroll_on():
        script = "(it) => (it.scrollBy(0, 4000), [...it.querySelectorAll('.prose')].map((it) => it.textContent))"
        seen.update(page.locator(".log").evaluate(script))
        return "news" in seen

    wait_for(scroll_on, "the end")
    assert seen >= {f"line {n}." for n in range(150, 400)}


def test_the_latest_entries_are_one_step_from_an_old_one(work, console):
    add_history(work, 1000)
    page = console("dev/timeline?entry=m100")
    expect(entry(page, "line 100.")).to_be_in_viewport()
    button(page, "Latest").click()
    work.room("ann").send("news")
    expect(entry(page, "news")).to_be_in_viewport()


def test_a_jump_to_an_unknown_entry_says_so_and_leaves_the_timeline_working(work, console):
    page = console()
    go_to(page, "dev/timeline?entry=zzzz")
    expect(page.get_by_role("alert")).to_contain_text("zzzz")
    work.room("ann").send("news")
    expect(entry(page, "news")).to_be_in_viewport()


def test_a_search_hit_that_is_a_reply_is_marked_and_leads_to_its_own_place(work, console):
    root = work.room("ann").send("Is it safe?")
    for number in range(40):
        work.room("bob").send("a needle" if number == 15 else f"hay {number}", reply_to=root.id)
    page = console("dev/search?q=needle")
    page.locator("main mark").click()
    expect(page.locator(".panel .sought")).to_contain_text("a needle")
    expect(page.locator(".panel .sought")).to_be_in_viewport()
    page.get_by_role("link", name="Show in the timeline").click()
    expect(entry(page, "a needle")).to_be_focused()


def test_a_message_that_arrives_behind_a_phones_thread_stays_unread(work, server, console):
    root = work.room("ann").send("Is it safe?")
    page = console(f"dev/timeline?thread={root.id}", **PHONE)
    work.room("bob").send("behind")
    work.room("bob").send("in front", reply_to=root.id)
    wait_for(lambda: "in front" not in unread(server), "the reply to be read")
    assert "behind" in unread(server)
    button(page, "Close").tap()
    wait_for(lambda: "behind" not in unread(server), "the timeline to be read")


def test_a_thread_marks_only_the_replies_that_were_on_the_screen(work, server, console):
    root = work.room("lead").send("Your views?")
    for number in range(40):
        work.room("bob").send(f"view {number}", reply_to=root.id)
    console(f"dev/board?thread={root.id}")
    wait_for(lambda: "view 39" not in unread(server), "the last reply to be read")
    assert "view 0" in unread(server)
