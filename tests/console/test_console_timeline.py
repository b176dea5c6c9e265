"""Reading a room: live entries, threads, Markdown, paging, and what is unread."""

from browsing import add_history, box, button, entry, open_view
from playwright.sync_api import expect
from sandboxes import message, wait_for
from scenes import exchange
from serving import serve

from foxroom.core import clock

MARKDOWN = """\
A **bold** `word`, a [link](https://example.com/a) and https://example.com/b.

1. one
2. two

| name | ms |
|---|--:|
| send | 5 |

```python
print("@lead <b>")
```"""


def top_of(node):
    return round(node.bounding_box()["y"])


def test_the_token_leaves_the_address_and_a_reload_keeps_the_view(console, server):
    page = console("dev/board")
    assert page.url == f"http://127.0.0.1:{server.port}/#/dev/board"
    page.reload()
    expect(page.get_by_role("heading", name="Board")).to_be_visible()
    open_view(page, "Members")
    page.go_back()
    expect(page.get_by_role("heading", name="Board")).to_be_visible()


def test_a_message_arrives_live_with_its_markdown(work, console):
    page = console()
    work.room("ann").send(MARKDOWN)
    shown = entry(page, "A bold word").locator(".prose")
    expect(shown.locator("strong")).to_have_text("bold")
    expect(shown.locator("ol li")).to_have_text(["one", "two"])
    expect(shown.locator("td")).to_have_text(["send", "5"])
    expect(shown.locator("pre")).to_have_text('print("@lead <b>")')
    links = shown.locator("a").evaluate_all("(links) => links.map((it) => it.href)")
    assert links == ["https://example.com/a", "https://example.com/b"]


def test_a_thread_opens_beside_the_timeline_and_has_an_address(work, console):
    question = work.room("ann").send("Is it safe?")
    work.room("bob").send("Unrelated")
    work.room("bob").send("Not yet", reply_to=question.id)
    page = console()
    page.get_by_role("link", name="1 reply").click()
    work.room("ann").send("Why not?", reply_to=question.id)
    for _ in range(2):
        expect(page.locator(".panel .prose")).to_have_text(["Is it safe?", "Not yet", "Why not?"])
        expect(page.get_by_role("link", name="2 replies")).to_be_visible()
        page.reload()


def test_a_long_message_is_folded_and_opens_at_its_start(work, console):
    work.room("ann").send("\n".join(f"- point {number}." for number in range(80)))
    page = console()
    expect(page.get_by_text("point 79.")).not_to_be_in_viewport()
    page.get_by_role("link", name="Show all").click()
    expect(page.locator(".panel").get_by_text("point 0.")).to_be_in_viewport()


def test_scrolling_reaches_all_of_history_and_the_page_stays_small(work, console):
    add_history(work, 450)
    page = console()
    log, seen = page.locator(".log"), set()

    def scrolled_to(top):
        lines = log.evaluate(
            "(it, top) => (it.scrollTo(0, top), [...it.querySelectorAll('.entry')].map((it) => it.dataset.id))", top
        )
        assert len(lines) <= 200
        seen.update(lines)
        return lines

    wait_for(lambda: "m0" in scrolled_to(0), "the first entry")
    expect(page.get_by_text("This is the start of dev.")).to_be_visible()
    assert seen >= {f"m{n}" for n in range(450)}
    wait_for(lambda: "m449" in scrolled_to(10**6), "the last entry")


def test_news_takes_neither_the_scroll_nor_the_focus_nor_the_text(work, console):
    add_history(work, 90)
    page = console()
    box(page).fill("half a thought")
    page.keyboard.press("ArrowLeft")
    entry(page, "line 40.").scroll_into_view_if_needed()
    expect(button(page, "Latest")).to_be_visible()
    before = top_of(entry(page, "line 40."))
    for number in range(3):
        work.room("ann").send(f"news {number}")
    expect(button(page, "3 new entries")).to_be_visible()
    assert top_of(entry(page, "line 40.")) == before
    page.keyboard.type("!")
    expect(box(page)).to_have_value("half a though!t")
    button(page, "3 new entries").click()
    work.room("ann").send("the very last")
    expect(entry(page, "the very last")).to_be_in_viewport(ratio=1)


def test_a_flood_is_followed_to_its_end(work, console):
    page, now = console(), clock.now_ms()
    work.add_segment("flood", *(message(f"m{n}", f"line {n}.", clock=now + n) for n in range(2300)))
    work.room("ann").send("the end")
    expect(entry(page, "the end")).to_be_in_viewport()
    *lines, _ = page.locator(".log .prose").all_inner_texts()
    assert 0 < len(lines) < 200 and lines == [f"line {n}." for n in range(2300 - len(lines), 2300)]


def test_an_old_message_that_arrives_late_is_shown_at_the_end_and_can_be_redacted(work, console):
    work.add_segment("history", *(message(f"m{n}", f"line {n}.", clock=n + 10) for n in range(150)))
    page = console()
    work.add_segment("pulled", message("late", "hunter2", clock=1))
    expect(entry(page, "hunter2")).to_be_in_viewport()
    work.room("ann").redact("late")
    expect(page.locator("[data-id=late]")).to_contain_text("[redacted]")


def test_unread_counts_show_in_the_list_and_the_title_until_the_room_is_read(work, console):
    ops = work.project("lead").create_room("team/ops").acting_as("ann")
    page = console("dev")
    for text in ("one", "two", "for @lead"):
        ops.send(text)
    link = page.get_by_role("link", name="team/ops")
    expect(link).to_contain_text("3 unread")
    expect(page).to_have_title("(3) dev · Foxroom")
    link.click()
    expect(page).to_have_title("(1) team/ops · Foxroom")  # what is addressed to you waits for you
    button(page, "Mark all read").click()
    expect(page).to_have_title("team/ops · Foxroom")


def test_a_line_marks_what_came_since_the_last_look(work, console):
    work.room("ann").send("old")
    work.project("lead").create_room("ops")
    page = console("dev")
    wait_for(lambda: not work.room("lead").inbox().other_unread, "the room to be read")
    page.get_by_role("link", name="ops").click()
    expect(box(page, "ops")).to_be_visible()
    work.room("ann").send("fresh")
    page.go_back()
    expect(page.locator(".divider.new + .entry")).to_contain_text("fresh")


def test_a_redaction_and_a_lost_race_change_what_is_shown(work, task, other, console):
    other.room("bob").tasks.claim(task)
    work.room("ann").tasks.claim(task)
    leak = work.room("ann").send("the word is **hunter2**")
    page = console(f"dev/timeline?thread={leak.id}")
    expect(page.get_by_text("hunter2")).to_have_count(2)
    exchange(other, work)
    expect(entry(page, "Lost a race")).to_contain_text("ann claimed")
    work.room("ann").redact(leak.id)
    expect(page.get_by_text("[redacted]")).to_have_count(2)
    assert "hunter2" not in page.content()


def test_it_reconnects_with_no_gap_after_a_restart(work, server, console):
    page = console()
    work.room("ann").send("before")
    expect(entry(page, "before")).to_be_visible()
    server.stop()
    expect(page.locator(".connection")).to_have_text("Reconnecting…")
    missed = [work.room("ann").send(f"meanwhile {number}").body for number in range(120)]
    serve(work, "--as", "lead", port=server.port)
    expect(page.locator(".connection")).to_have_text("Live")
    work.room("ann").send("after")
    expect(page.locator(".log .prose")).to_have_text(["before", *missed, "after"])


def test_a_hidden_tab_gives_its_stream_up_and_misses_nothing(work, console):
    page = console()
    hide = """(value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }"""
    with page.expect_event("requestfailed", lambda request: request.url.endswith("/events")):
        page.evaluate(hide, True)
    work.room("ann").send("while you were away")
    expect(page).to_have_title("(1) dev · Foxroom")
    page.evaluate(hide, False)
    expect(entry(page, "while you were away")).to_have_count(1)


def test_search_finds_in_every_room_and_leads_to_the_place(work, console):
    add_history(work, 300)
    work.project("lead").create_room("ops").send("line 7. again")
    page = console()
    page.keyboard.press("/")
    page.keyboard.type('"line 7"')
    expect(page.locator("main mark")).to_have_text(["line 7", "line 7"])
    page.get_by_label("Only in dev").check()
    expect(page.get_by_text("1 match")).to_be_visible()
    page.locator("main mark").click()
    page.get_by_role("link", name="Show in the timeline").click()
    expect(entry(page, "line 7.")).to_be_in_viewport()


def test_the_paging_keys_work_before_anything_has_the_focus(work, console):
    add_history(work, 80)
    page = console()
    expect(entry(page, "line 79.")).to_be_in_viewport()
    page.keyboard.press("PageUp")
    expect(entry(page, "line 79.")).not_to_be_in_viewport()
    page.reload()
    expect(entry(page, "line 79.")).to_be_in_viewport()
    page.keyboard.press("Home")
    expect(entry(page, "line 0.")).to_be_in_viewport()


def test_names_from_code_stay_as_typed_and_a_checklist_has_boxes(work, console):
    work.room("ann").send("- [x] edit __init__.py\n- [ ] __two words__\n\n```\ncode\n```")
    page = console()
    shown = entry(page, "edit __init__.py")
    expect(shown.locator("strong")).to_have_text(["two words"])
    assert [one.is_checked() for one in shown.get_by_role("checkbox").all()] == [True, False]
    expect(shown.locator("pre")).to_have_attribute("tabindex", "0")
    page.goto(page.url.replace("timeline", "search?q=edit"))
    expect(page.locator("main .row")).to_contain_text("[x] edit __init__.py")


def test_an_acknowledgement_quotes_its_message_and_leads_to_it(work, console):
    request = work.room("ann").send("Please confirm", to="bob", ack_required=True)
    work.room("bob").ack(request.id)
    page = console()
    entry(page, "bob acknowledged").get_by_role("link", name="Please confirm").click()
    expect(page.locator(f"[data-id='{request.id}']")).to_be_focused()
