"""The console on a history with every type of event, whose texts and names are all poisoned."""

from every_event import history
from hostile_text import TEXTS, acting_characters, poisoned, renamed
from playwright.sync_api import expect

VIEWS = ("timeline?thread=m1", "needs?task=t1", "board?task=t6", "epics?epic=p1", "reminders", "search?q=FORGED")


def test_every_field_stays_text_in_every_view(work, console):
    work.add_segment("all", *(renamed(poisoned(event, TEXTS), "ann") for event in history()))
    page = console()
    for view in (*VIEWS, "members"):
        page.evaluate("(address) => (location.hash = address)", f"#/dev/{view}")
        expect(page.locator(".split")).to_contain_text("\\u001b[2J\\u202e")
        expect(page.locator(".loading")).to_have_count(0)
        assert page.locator("body :is(img, i)").count() == 0
        assert acting_characters(page.locator("body").text_content() + page.title()) == []
