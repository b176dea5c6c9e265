"""A room in which every text tries to be markup, and is too long."""

from types import SimpleNamespace

from browsing import overflows
from playwright.sync_api import expect
from scenes import foreign

HOSTILE = "\"'></script></style></pre><img src=x onerror=alert(1)><script>alert(2)</script><!-- \u202eevil " + "W" * 150
OVERRIDE = "\\u202eevil"  # as it is shown
LINKS = (
    "[web](https://example.com) [mail](mailto:a@example.com) ![pixel](https://example.com/i.png) [near](/api/me)"
    " [a](javascript:alert(1)) [b](JaVa&#9;Script:alert(1)) [c](data:text/html,x) <ftp://example.com>"
    " [d](//example.com)"
)


def hostile_room(work):
    lead, ann = work.room("lead"), work.room("ann")
    lead.patch(title=HOSTILE[:100], topic=HOSTILE)
    task = ann.tasks.add(HOSTILE, description=f"**{HOSTILE}**", criteria=[HOSTILE], labels=["<i>"])
    ann.tasks.block(ann.tasks.claim(task.id, notes=HOSTILE).id, HOSTILE)
    message = ann.send(
        f"`{HOSTILE}` &#x202e;\x1b[2J\n\n```\n{HOSTILE}\n```", subject=HOSTILE[:100], to="lead", task=task.id
    )
    ann.reminders.add("lead", HOSTILE)
    epic = lead.epics.start(HOSTILE, goal=HOSTILE)
    lead.epics.finalize(epic.id, HOSTILE)
    lead.stories.add(lead.milestones.start(epic.id, HOSTILE).id, HOSTILE)
    fields = dict.fromkeys(("sender", "to", "kind", "stream", "subject", "at"), HOSTILE)
    work.add_segment(
        "hostile",
        foreign("joined", "member.joined", member="x" * 100, role=HOSTILE, name=HOSTILE),
        foreign("odd", "<b>.odd", HOSTILE, tree=[["script", {}, "alert(3)"]]),
        foreign("all", body=HOSTILE, reply_to=message.id, tree=[["img", {"src": "x"}]], **fields),
    )
    return SimpleNamespace(message=message.id, task=task.id, epic=epic.id)


def check_page(page):
    expect(page.locator(".split")).to_contain_text("<img src=x onerror=alert(1)>")
    expect(page.locator(".loading")).to_have_count(0)
    assert page.locator("body :is(img, script, style, b, i, [onerror], [style])").count() == 0
    assert not {"\u202e", "\x1b"} & set(page.locator("body").text_content() + page.title())
    assert overflows(page) == []
