"""Writing: mentions, replies, drafts, refusals and retries."""

from browsing import box, button, entry
from playwright.sync_api import expect
from sandboxes import wait_for
from serving import serve

KEY = "ghp_" + "a1B2c3D4e5F6" * 3


def last_message(work, text):
    wait_for(lambda: text in work.messages(), "the message")
    return next(entry for entry in work.room().read() if entry.body == text)


def lose_the_answers(page):
    """The server gets each message, and the page never hears of it."""

    def lose(route):
        route.fetch()
        route.abort()

    page.route("**/messages", lose)


def test_a_mention_is_completed_and_a_request_has_its_recipient(work, console):
    page = console()
    page.get_by_role("combobox", name="To").select_option("bob")
    page.get_by_label("Reply expected").check()
    box(page).press_sequentially("Ask @a")
    expect(page.get_by_role("listbox").locator("bdi")).to_have_text(["ann", "all", "ada@example.com", "coordinator"])
    for key in ("ArrowDown", "ArrowUp", "Enter", *"now", "Shift+Enter", *"ok", "Enter"):
        page.keyboard.press(key)
    sent = last_message(work, "Ask @ann now\nok")
    assert (sent.sender, sent.to, sent.mentions, sent.reply_expected) == ("lead", "bob", ("ann",), True)
    expect(entry(page, "Ask").locator(".mention")).to_have_text("@ann")
    expect(box(page)).to_have_value("")
    expect(page.get_by_label("Reply expected")).not_to_be_checked()


def test_messages_typed_in_a_rush_keep_their_order(work, console):
    page = console()
    box(page).press_sequentially("one\ntwo\n\nthree\n")
    expect(page.locator(".log .prose")).to_have_text(["one", "two", "three"])


def test_a_draft_survives_a_room_switch_and_a_reload(work, console):
    work.project("lead").create_room("ops")
    page = console("dev")
    box(page).fill("not yet")
    page.get_by_role("combobox", name="To").select_option("ann")
    page.get_by_role("link", name="ops").click()
    expect(box(page, "ops")).to_have_value("")
    page.reload()
    page.get_by_role("link", name="dev").click()
    expect(box(page)).to_have_value("not yet")
    expect(page.get_by_role("combobox", name="To")).to_have_value("ann")


def test_a_draft_that_another_tab_sends_is_gone_from_this_one(work, console):
    page = console()
    box(page).fill("only once")
    other = page.context.new_page()
    other.goto(page.url)
    expect(box(other)).to_have_value("only once")
    box(other).press("Enter")
    expect(box(page)).to_have_value("")


def test_a_refusal_shows_its_message_and_hint_and_keeps_the_text(work, console):
    page = console()
    box(page).fill(KEY)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Not sent. Line 1 of the text seems to hold")
    expect(page.get_by_role("alert")).to_contain_text("Rooms are kept for good")
    expect(box(page)).to_have_value(KEY)
    button(page, "Send anyway").click()
    last_message(work, KEY)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_send_to_a_server_that_is_away_keeps_the_text(work, server, console):
    page = console()
    server.stop()
    box(page).press_sequentially("first\nand then")
    expect(page.get_by_role("alert")).to_contain_text("The server did not answer.")
    expect(box(page)).to_have_value("first\nand then")
    serve(work, "--as", "lead", port=server.port)
    button(page, "Send").click()
    last_message(work, "first\nand then")


def test_a_message_whose_answer_is_lost_is_posted_once_even_over_a_reload(work, console):
    page = console()
    lose_the_answers(page)
    box(page).press_sequentially("once\n")
    expect(page.get_by_role("alert")).to_contain_text("The server did not answer.")
    page.unroute("**/messages")
    page.reload()
    expect(box(page)).to_have_value("once")
    with page.expect_response(lambda response: response.url.endswith("/messages")):
        box(page).press("Enter")
    box(page).press_sequentially("done\nonce\n")
    expect(page.locator(".log .prose")).to_have_text(["once", "done", "once"])


def test_the_keyboard_alone_replies_in_a_thread_and_comes_back(work, console):
    question = work.room("ann").send("Is it safe?", to="lead", reply_expected=True)
    work.room("bob").send("Something else")
    page = console()
    for key, text in (("k", "Something else"), ("ArrowUp", "Is it safe?")):
        page.keyboard.press(key)
        expect(entry(page, text)).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("textbox", name="Reply")).to_be_focused()
    page.keyboard.type("Yes\n")
    assert last_message(work, "Yes").thread == question.id
    page.keyboard.press("Escape")
    expect(page.locator(f"[data-id='{question.id}']")).to_be_focused()
    assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    page.keyboard.press("c")
    expect(box(page)).to_be_focused()
    expect(box(page)).to_have_value("")


def test_editing_a_text_that_was_refused_as_a_secret_ends_the_override(work, console):
    page = console()
    box(page).fill(KEY)
    page.keyboard.press("Enter")
    expect(button(page, "Send anyway")).to_be_visible()
    expect(page.get_by_role("alert")).not_to_contain_text("--allow-secret")
    box(page).fill(other := KEY.replace("a1", "z9"))
    expect(page.get_by_role("alert")).to_have_count(0)
    page.keyboard.press("Enter")
    expect(button(page, "Send anyway")).to_be_visible()
    expect(box(page)).to_have_value(other)
    assert not work.messages()


def test_enter_sends_after_a_name_that_is_complete(work, console):
    work.room("bo").join()  # after bob, who is offered too
    page = console()
    box(page).press_sequentially("thanks @bob\nand @bo\n")
    expect(page.locator(".log .prose")).to_have_text(["thanks @bob", "and @bo"])
    assert last_message(work, "and @bo").mentions == ("bo",)
