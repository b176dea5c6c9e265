"""Users' text stays text, and a token gets no more than it may."""

import pytest
from browsing import box, button, entry, open_view
from hostile import HOSTILE, LINKS, OVERRIDE, check_page, hostile_room
from playwright.sync_api import expect


def test_hostile_text_in_every_field_stays_text_in_every_view(sandbox, work, console):
    ids = hostile_room(work)
    work.room("ann").join(pane=sandbox.pane("sh", "-c", 'echo "$0"; exec cat', HOSTILE).id)
    page = console()
    for view in (
        f"timeline?thread={ids.message}",
        f"needs?task={ids.task}",
        "board",
        f"epics?epic={ids.epic}",
        "reminders",
        "members",
        "panes",
        "search?q=onerror",
    ):
        page.evaluate("(address) => (location.hash = address)", f"#/dev/{view}")
        check_page(page)
    open_view(page, "Timeline")
    expect(entry(page, OVERRIDE).first).to_be_visible()


def test_only_web_and_mail_addresses_are_links_and_no_image_is_loaded(work, console):
    work.room("ann").send(LINKS)
    shown = entry(console(), "web").locator(".prose")
    links = shown.locator("a").evaluate_all("(links) => links.map((it) => [it.href, it.rel])")
    assert [href for href, _ in links] == ["https://example.com/", "mailto:a@example.com", "https://example.com/i.png"]
    assert {rel for _, rel in links} == {"noopener noreferrer"}
    expect(shown).to_contain_text("near (/api/me)")


def test_an_odd_address_shows_what_is_wrong(console):
    page = console()
    for address, said in (
        ("#/<b>%", "There is no room"),
        ("#/dev/nowhere?thread=<b>", "'<b>'"),
        ("#/dev/board?task=zz", "zz"),
    ):
        page.evaluate("(address) => (location.hash = address)", address)
        expect(page.locator(".stage")).to_contain_text(said)


@pytest.mark.parametrize("why", ["This token can only read.", "This room is closed."])
def test_what_cannot_be_done_is_not_offered(work, task, server, visit, why):
    work.room("ann").send("Please confirm", to="lead", ack_required=True)
    work.room("ann").reminders.add("bob", "Is it green?")
    if "closed" in why:
        work.room("lead").close()
    page = visit(server.as_member("lead", read_only="token" in why).url)
    expect(page.get_by_text(why)).to_be_visible()
    needed = "Nothing needs you" if "closed" in why else "Please confirm"
    for view, text in (("needs", needed), ("reminders", "Is it green?"), (f"board?task={task}", "History")):
        page.evaluate("(address) => (location.hash = address)", f"#/dev/{view}")
        expect(page.locator(".split")).to_contain_text(text)
        assert set(page.locator(".split button:visible").all_inner_texts()) <= {"Open", ""}


def test_without_a_token_it_asks_for_one_and_signing_out_forgets_it(server, visit):
    page = visit(f"http://127.0.0.1:{server.port}/#/dev")
    for given in ("wrong", server.url):
        page.get_by_label("Token or address").fill(given)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        expect(page.get_by_text("does not take this token") if given == "wrong" else box(page)).to_be_visible()
    button(page, "Sign out").click()
    expect(page.get_by_label("Token or address")).to_be_visible()
    assert server.token not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_a_revoked_token_locks_the_page_and_the_draft_waits_for_the_next(work, server, visit):
    made = work.project().tokens.add("lead")
    page = visit(server._replace(token=made.token).url)
    box(page).fill("unfinished")
    work.project().tokens.revoke(made.id)
    expect(page.get_by_text("it may have been revoked")).to_be_visible()
    page.get_by_label("Token or address").fill(server.token)
    button(page, "Sign in").click()
    expect(box(page)).to_have_value("unfinished")


def test_signing_out_ends_every_tab_also_one_that_is_elsewhere_meanwhile(server, console):
    page = console()
    beside, away = page.context.new_page(), page.context.new_page()
    for tab in (beside, away):
        tab.goto(server.url)
        expect(box(tab)).to_be_visible()
    away.goto("about:blank")
    button(page, "Sign out").click()
    expect(beside.get_by_label("Token or address")).to_be_visible()
    away.goto(f"http://127.0.0.1:{server.port}/")
    expect(away.get_by_label("Token or address")).to_be_visible()
    assert server.token not in away.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_a_text_that_cannot_be_a_token_is_refused_too(server, visit):
    page = visit(f"http://127.0.0.1:{server.port}/")
    page.get_by_label("Token or address").fill("my pass phrase")
    expect(page.get_by_role("alert")).to_have_count(0)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("does not take this token")
