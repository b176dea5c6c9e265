"""Writing: mentions, replies and drafts."""

from browsing import box, button, entry
from playwright.sync_api import expect
from sandboxes import wait_for


def last_message(work, text):
    wait_for(lambda: text in work.messages(), "the message")
    return next(entry for entry in work.room().read() if entry.body == text)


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


def test_enter_sends_after_a_name_that_is_complete(work, console):
    work.room("bo").join()  # after bob, who is offered too
    page = console()
    box(page).press_sequentially("thanks @bob\nand @bo\n")
    expect(page.locator(".log .prose")).to_have_text(["thanks @bob", "and @bo"])
    assert last_message(work, "and @bo").mentions == ("bo",)


def test_a_reply_is_asked_of_whoever_wrote_the_message_that_it_answers(work, console):
    root = work.room("ann").send("Is it safe?")
    objection = work.room("bob").send("Not yet", reply_to=root.id)
    page = console()
    for place, text, answered in ((".log", "Why not?", objection), (".panel", "And you?", root)):
        shown = page.locator(f"{place} [data-id='{answered.id}']")
        shown.hover()
        button(shown, "Reply").click()
        expect(page.locator(".panel .composer")).to_contain_text(f"Replying to {answered.sender}")
        page.locator(".panel").get_by_label("Reply expected").check()
        page.get_by_role("textbox", name="Reply").press_sequentially(f"{text}\n")
        sent = last_message(work, text)
        assert (sent.thread, sent.fields["asked"]) == (root.id, [answered.sender])


def test_a_request_that_has_its_answer_no_longer_looks_open(work, console):
    question = work.room("ann").send("Is it safe?", to="bob", reply_expected=True)
    work.room("ann").send("Are you there?", to="bob", reply_expected=True)
    page = console()
    expect(page.locator(".log .tag")).to_have_text(["Reply expected", "Reply expected"])
    work.room("bob").send("Yes", reply_to=question.id)
    expect(page.locator(".log .tag")).to_have_text(["Settled", "Reply expected"])


def test_a_misspelled_mention_is_warned_of_each_time(console):
    page = console()
    for _ in range(2):
        box(page).press_sequentially("@bobb please look\n")
        expect(page.get_by_role("alert")).to_contain_text("@bobb is plain text, and reaches nobody. Did you mean bob?")
        button(page, "Dismiss").click()
