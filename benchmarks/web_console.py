"""The console in Chromium: a filter, a jump, and a new entry."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from itertools import cycle, islice
from statistics import median
from unittest import mock

from browsing import Visitor, chromium
from measuring import TURNS, Row, fresh_text, ratio
from playwright.sync_api import Page, expect
from sandboxes import Checkout
from scene import LARGE, RARE_WORD, SMALL, Scene, lines_of
from serving import serve

from foxroom.core import clock, ids

MANY_TASKS, FEW_TASKS, MATCHES = 10_000, 100, 20
FEW_EVENTS = 1000  # enough that a jump leaves the entries that are loaded
FILTERS = {
    "a label": "label=flaky",
    "a member": "member=ann",
    "a word": f"text={RARE_WORD}",
    "what is ready": "ready=yes",
    "an epic that has them all": "epic={epic}",
}

# Milliseconds from a change of the address until the page has an element, and has been laid out.
_GO = """([address, selector]) => new Promise((resolve) => {
  const start = performance.now();
  const observer = new MutationObserver(() => {
    if (!document.querySelector(selector)?.getBoundingClientRect()) return;
    observer.disconnect();
    resolve(performance.now() - start);
  });
  observer.observe(document.body, { subtree: true, childList: true });
  location.hash = address;
})"""
_NOTE_ARRIVALS = """() => {
  window.shownAt = {};
  const note = () => (shownAt[document.querySelector(".log .entry:last-of-type").dataset.id] ??= Date.now());
  new MutationObserver(note).observe(document.querySelector(".log"), { childList: true });
}"""


@contextmanager
def _consoles(view: str, *checkouts: Checkout) -> Iterator[list[Page]]:
    with chromium() as browser, ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, checkouts[0].sandbox.environment, clear=True))
        pages = []
        for checkout in checkouts:
            server = serve(checkout, "--as", "bob")
            stack.callback(server.stop)
            pages.append(Visitor(browser, f"{server.url}#/dev/{view}").page)
            expect(pages[-1].locator(".connection")).to_have_text("Live")
        yield pages


@cache
def _with_tasks(scene: Scene, count: int) -> Checkout:
    """One epic has them all, and half are ready. Those with the label, the member and the word are spread evenly."""
    checkout = scene.repository(SMALL)
    lead = checkout.room("lead")
    epic = lead.epics.start("A long epic").id
    lead.epics.finalize(epic, "Do it all")
    milestone, start = lead.milestones.start(epic, "Everything").id, clock.now_ms()
    names = [ids.derived_id("task", str(number)) for number in range(count)]
    rare = names[:: count // MATCHES]
    events = [
        {"at": clock.to_iso(start), "sender": "lead", "type": "task.added", "id": id, "clock": start + number}
        | {"title": f"Retry the request of case {number}", "milestone": milestone}
        | {"depends_on": [names[number - 1]] if number % 2 else []}
        | ({"title": f"The {RARE_WORD} of case {number}", "labels": ["flaky"]} if id in rare else {})
        for number, id in enumerate(names)
    ]
    checkout.write(".foxroom/rooms/dev/timeline/tasks.jsonl", lines_of(events))
    for event in events:
        checkout.write(f".foxroom/rooms/dev/tasks/{event['id']}.yaml", f"title: {event['title']}  # {event['id']}\n")
    for id in rare:
        lead.tasks.assign(id, "ann")
    checkout.commit_all()
    return checkout


def filtering(query: str, scene: Scene) -> tuple[float, str]:
    """Both boards show as many cards. Each turn starts from a board with none."""

    def narrow(page: Page, address: str) -> float:
        page.evaluate(_GO, ["#/dev/board?label=unused", ".board:not(:has(.card))"])
        return page.evaluate(_GO, [address, ".card"])

    checkouts = [_with_tasks(scene, count) for count in (MANY_TASKS, FEW_TASKS)]
    addresses = [f"#/dev/board?{query.format(epic=checkout.room().epics.show().id)}" for checkout in checkouts]
    with _consoles("board", *checkouts) as pages:
        return ratio(*(partial(narrow, *side) for side in zip(pages, addresses, strict=True)), TURNS)


def jumping(scene: Scene) -> tuple[float, str]:
    """To and fro between the entries after a quarter and after half of the room."""

    def jump(page: Page, targets: Iterator[str]) -> float:
        id = next(targets)
        return page.evaluate(_GO, [f"#/dev/timeline?entry={id}", f".log [data-id='{id}']"])

    rooms = {LARGE: scene.large, FEW_EVENTS: scene.repository(FEW_EVENTS)}
    targets = [
        cycle([entry.id for entry in islice(checkout.room().entries(), size // 4, size // 2 + 1, size // 4)])
        for size, checkout in rooms.items()
    ]
    with _consoles("timeline", *rooms.values()) as pages:
        return ratio(*(partial(jump, *side) for side in zip(pages, targets, strict=True)), TURNS)


def new_entry(scene: Scene) -> tuple[float, str]:
    """From the start of a write in another process until the timeline has it."""
    times = []
    with _consoles("timeline", scene.large) as (page,):
        room = scene.large.room()
        expect(page.locator(".log .entry").last).to_be_visible()
        page.evaluate(_NOTE_ARRIVALS)
        for _ in range(TURNS):
            start = time.time() * 1000
            sent = room.send(fresh_text())
            times.append(page.wait_for_function("(id) => shownAt[id]", arg=sent.id).json_value() - start)
    return max(times), f"the slowest of {TURNS} messages; the median is {median(times):.0f} ms"


ROWS = [
    *(
        Row(f"a filter for {what}, {MANY_TASKS:,} tasks against {FEW_TASKS}", 1.5, "{:.2f}x", partial(filtering, query))
        for what, query in FILTERS.items()
    ),
    Row(f"a jump in {LARGE:,} events, against {FEW_EVENTS:,}", 1.5, "{:.2f}x", jumping),
    Row(f"a new entry shows, with {LARGE:,} events", 200, "{:.0f} ms", new_entry),
]
