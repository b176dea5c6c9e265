"""Messages on their way: each is stored once, as it was written, or stays in sight."""

import signal

from browsing import box, button, hold_requests, lose_the_answers, open_view
from playwright.sync_api import expect
from sandboxes import wait_for
from serving import serve

KEY = "ghp_" + "a1B2c3D4e5F6" * 3
SENDS = "**/messages"


def unsent(page):
    return page.get_by_role("list", name="Unsent messages").get_by_role("listitem")


def send(page, text, to=""):
    page.get_by_role("combobox", name="To").select_option(to)
    box(page).press_sequentially(f"{text}\n")


def test_what_is_typed_after_a_send_with_no_answer_is_a_message_of_its_own(work, console):
    page = console()
    lose_the_answers(page, SENDS)
    send(page, "first")
    expect(unsent(page)).to_contain_text("Not confirmed. The server did not answer.")
    send(page, "second")
    expect(unsent(page)).to_contain_text(["first", "second"])
    page.reload()
    expect(unsent(page)).to_contain_text(["first", "second"])
    page.unroute(SENDS)
    expect(unsent(page)).to_have_count(0)
    expect(page.locator(".log .prose")).to_have_text(["first", "second"])
    assert work.messages() == ["first", "second"]


def test_messages_to_a_server_that_is_away_keep_their_recipients(work, server, console):
    page = console()
    server.stop()
    send(page, "for ann", to="ann")
    send(page, "never mind")
    send(page, "for bob", to="bob")
    box(page).fill("half a thought")
    button(unsent(page).filter(has_text="never mind"), "Discard").click()
    serve(work, "--as", "lead", port=server.port)
    expect(page.locator(".log .prose")).to_have_text(["for ann", "for bob"])
    assert [entry.to for entry in work.room().read() if entry.type == "message"] == ["ann", "bob"]
    expect(box(page)).to_have_value("half a thought")


def test_words_that_were_stored_unconfirmed_and_discarded_can_be_sent_again(work, server, console):
    page = console()
    lose_the_answers(page, SENDS)
    send(page, "go ahead")
    expect(unsent(page)).to_contain_text("It may have been stored already.")
    button(page, "Discard").click()
    page.unroute_all(behavior="wait")
    server.stop(signal.SIGKILL)
    serve(work, "--as", "lead", port=server.port)
    send(page, "go ahead")
    expect(page.locator(".log .prose")).to_have_text(["go ahead", "go ahead"])


def test_another_tab_finishes_what_a_closed_one_began(work, console):
    page = console()
    other = page.context.new_page()
    other.goto(page.url)
    expect(box(other)).to_be_visible()
    page.route(SENDS, lambda route: route.abort())
    with page.expect_event("requestfailed"):
        send(page, "carry on")
    page.close()
    expect(other.locator(".log .prose")).to_have_text(["carry on"])


def test_a_refused_message_stays_with_its_reason_and_holds_no_other_back(work, console):
    page = console()
    send(page, KEY, to="ann")
    send(page, "meanwhile")
    expect(unsent(page)).to_contain_text("Not sent. Line 1 of the text seems to hold")
    expect(unsent(page)).to_contain_text("Rooms are kept for good")
    expect(unsent(page)).not_to_contain_text("--allow-secret")
    expect(page.locator(".log .prose")).to_have_text(["meanwhile"])
    button(page, "Send anyway").click()
    expect(page.locator(".log .prose")).to_have_text(["meanwhile", KEY])
    assert work.room().read()[-1].to == "ann"


def test_a_refused_message_that_is_edited_is_screened_again(work, console):
    page = console()
    send(page, KEY, to="ann")
    button(page, "Edit").click()
    expect(box(page)).to_have_value(KEY)
    expect(page.get_by_role("combobox", name="To")).to_have_value("ann")
    box(page).fill(other := KEY.replace("a1", "z9"))
    box(page).press("Enter")
    expect(unsent(page)).to_contain_text([other])
    expect(button(page, "Send anyway")).to_be_visible()
    assert not work.messages()


def test_a_reply_that_fails_after_its_thread_was_closed_leads_back_to_it(work, console):
    question = work.room("ann").send("Is it safe?")
    page = console(f"dev/timeline?thread={question.id}")
    release = hold_requests(page, SENDS)
    page.get_by_role("textbox", name="Reply").press_sequentially("Quite\n")
    open_view(page, "Board")
    work.room("lead").close()
    release()
    expect(page.get_by_role("alert")).to_contain_text('"Quite" in dev was not sent.')
    page.get_by_role("link", name="Show it").click()
    work.room("lead").reopen()
    button(unsent(page), "Send again").click()
    wait_for(lambda: "Quite" in work.messages(), "the reply")
    assert work.room().read()[-1].thread == question.id


def test_a_message_waits_for_its_own_clone_while_another_is_served_at_the_address(sandbox, work, server, console):
    page = console()
    server.stop()
    send(page, "for the first")
    (sandbox.root / "elsewhere").mkdir()
    namesake = sandbox.team(f"elsewhere/{work.path.name}")
    page.goto(serve(namesake, "--as", "lead", port=server.port).url)
    send(page, "for the second")
    expect(page.locator(".log .prose")).to_have_text(["for the second"])
