"""Themes, a phone's width, contrast, labels and the keyboard."""

import pytest
from browsing import PHONE, box, button, entry, open_view, overflows
from hostile import check_page, hostile_room
from playwright.sync_api import expect
from serving import serve
from workday import workday

VIEWS = ("Timeline", "Needs you", "Board", "Epics", "Reminders", "Members", "Panes", "Search", "Code")

# WCAG's ratio for each text against the nearest ground behind it. A canvas turns any colour into sRGB.
FAINT_TEXTS = """() => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  function rgba(colour) {
    pen.reset();
    pen.fillStyle = colour;
    pen.fillRect(0, 0, 1, 1);
    return pen.getImageData(0, 0, 1, 1).data;
  }
  const linear = (byte) => (byte <= 10 ? byte / 3294.6 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
  const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  const paint = (node) => rgba(getComputedStyle(node).backgroundColor);
  const ground = (node) => (paint(node)[3] ? paint(node) : ground(node.parentElement));
  const ratio = (node) => light(rgba(getComputedStyle(node).color)) / light(ground(node));
  return [...document.querySelectorAll("body *")]
    .filter((node) => [...node.childNodes].some((child) => child.data?.trim()))
    .filter((node) => Math.max(ratio(node), 1 / ratio(node)) < 4.5)
    .map((node) => node.outerHTML);
}"""
UNNAMED_CONTROLS = """(nodes) => nodes
  .filter((it) => !(it.ariaLabel || it.labels?.length || it.textContent.trim()))
  .map((it) => it.outerHTML)"""


def is_dark(page):
    return page.evaluate("Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]) < 128")


def test_the_theme_follows_the_system_until_one_is_chosen(console):
    page = console(color_scheme="dark")
    assert is_dark(page)
    button(page, "Theme: system").click()
    page.reload()
    expect(button(page, "Theme: light")).to_be_visible()
    assert not is_dark(page)
    page.emulate_media(color_scheme="light")
    button(page, "Theme: light").click()
    assert is_dark(page)


def test_every_view_has_a_number_key_labels_and_contrast_in_both_themes(sandbox, visit):
    page = visit(f"{serve(workday(sandbox), '--as', 'maya').url}#/payments")
    expect(page.get_by_text("Waiting for approval")).to_be_visible()
    for number, name in enumerate(VIEWS, 1):
        page.keyboard.press(str(number))
        expect(page.locator(".tab[aria-current]")).to_contain_text(name)
        expect(page.locator(".loading")).to_have_count(0)
        assert page.locator("a, button, input, select, textarea").evaluate_all(UNNAMED_CONTROLS) == []
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate(FAINT_TEXTS) == []
    page.keyboard.press("Escape")
    page.keyboard.press("]")
    expect(box(page, "search")).to_be_visible()
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keys")).to_be_visible()


def test_on_a_phone_rooms_are_in_a_menu_and_a_thread_takes_the_screen(work, console):
    work.project("lead").create_room("ops").acting_as("ann").send("Is it safe?")
    page = console("dev", **PHONE)
    for name in VIEWS:
        open_view(page, name)
        assert overflows(page) == []
    button(page, "Rooms").tap()
    page.get_by_role("link", name="ops").tap()
    entry(page, "Is it safe?").tap()
    button(page, "Reply").tap()
    expect(page.locator(".log")).to_be_hidden()
    page.get_by_role("textbox", name="Reply").press_sequentially("Yes\nquite")
    button(page, "Send").tap()
    expect(page.locator(".panel .prose")).to_have_text(["Is it safe?", "Yes\nquite"])
    button(page, "Close").tap()
    expect(entry(page, "quite")).to_be_in_viewport()


@pytest.mark.parametrize("width", [390, 800])
def test_long_names_and_texts_fit_a_narrow_screen(work, console, width):
    ids = hostile_room(work)
    page = console(viewport={"width": width, "height": 800})
    for view in (
        "timeline",
        "needs",
        "board",
        f"board?task={ids.task}",
        f"epics?epic={ids.epic}",
        "reminders",
        "members",
    ):
        page.evaluate("(address) => (location.hash = address)", f"#/dev/{view}")
        check_page(page)
