"""A real Chromium, and pages whose errors and requests are watched."""

import os
import re
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright
from sandboxes import PATIENCE, message, wait_for

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_OFF_THE_NETWORK = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
_REPORT_VIOLATIONS = "addEventListener('securitypolicyviolation', (it) => console.error('CSP', it.violatedDirective))"
_ENVIRONMENT = dict(os.environ)  # a sandbox replaces it

DESKTOP = {"viewport": {"width": 1360, "height": 850}}
PHONE = {"viewport": {"width": 390, "height": 800}, "is_mobile": True, "has_touch": True}

expect.set_options(timeout=PATIENCE * 1000)


@contextmanager
def chromium():
    program = next(filter(None, (shutil.which(name, path=_ENVIRONMENT["PATH"]) for name in _NAMES)), None)
    assert program, f"None of {', '.join(_NAMES)} is on PATH. Run: make chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_OFF_THE_NETWORK, env=_ENVIRONMENT)


class Visitor:
    """One user's browser. `faults` has each script error, violation, pop-up and request to anywhere else."""

    def __init__(self, browser, address, **options):
        self.faults = []
        self._home = re.match(r"http://[^/]+/|[^#]+", address)[0]
        self.context = browser.new_context(**{"locale": "en-GB", "timezone_id": "UTC", **DESKTOP, **options})
        self.context.set_default_timeout(PATIENCE * 1000)
        self.context.add_init_script(_REPORT_VIOLATIONS)
        self.context.on("request", self._requested)
        self.context.on("console", self._logged)
        self.context.on("weberror", lambda failure: self.faults.append(failure.error.stack))
        self.context.on("dialog", lambda dialog: (self.faults.append(f"pop-up: {dialog.message}"), dialog.dismiss()))
        self.page = self.context.new_page()
        self.page.goto(address)

    def _requested(self, request):
        if not request.url.startswith((self._home, "data:")):
            self.faults.append(f"request: {request.url}")

    def _logged(self, message):
        # The browser itself logs a refusal by the API, and a server that is away.
        of_the_api = message.text.startswith("Failed to load resource") and "/api/" in message.location["url"]
        if message.type == "error" and (not of_the_api or "status of 500" in message.text):
            self.faults.append(f"{message.text} at {message.location['url']}")


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def open_view(page, name):
    page.get_by_role("navigation", name="Views").get_by_role("link", name=name).click()


def entry(page, text):
    return page.locator(".log .entry", has_text=text)


def box(page, room="dev"):
    return page.get_by_role("textbox", name=f"Message {room}")


def row(page, text):
    return page.locator("main .row", has_text=text)


def column(page, name):
    return page.get_by_role("region", name=name)


def fill_in(page, verb, **values):
    dialog = page.get_by_role("dialog")
    for label, value in values.items():
        field = dialog.get_by_label(label)
        field.select_option(value) if field.evaluate("(it) => it.tagName") == "SELECT" else field.fill(value)
    button(dialog, verb).click()


def go_to(page, view):
    page.evaluate("(address) => (location.hash = address)", f"#/{view}")


def hold_requests(page, pattern):
    """Keeps such requests from the server. Returns a function that waits for so many, and lets them go."""
    held = []

    def hold(route):
        held.append(route)

    def release(count=1):
        wait_for(lambda: page.title() and len(held) >= count, "the requests")  # Playwright listens only within a call
        assert len(held) == count
        for route in held:
            route.continue_()
        page.unroute(pattern)

    page.route(pattern, hold)
    return release


def lose_the_answers(page, pattern):
    """The server gets each such request, and the page never hears of it."""

    def lose(route):
        route.fetch()
        route.abort()

    page.route(pattern, lose)


def add_history(work, count):
    work.add_segment("history", *(message(f"m{n}", f"line {n}.", clock=n + 1) for n in range(count)))


def overflows(page):
    """Whether the page, or any part that should not, scrolls sideways."""
    parts = "html, .app, .stage, .page, .log, .panel-body, .glance, .sidebar, .composer, .tabs, dialog"
    return page.locator(parts).evaluate_all(
        "(nodes) => nodes.filter((it) => it.scrollWidth > it.clientWidth + 1).map((it) => it.className || it.tagName)"
    )
