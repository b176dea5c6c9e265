"""The agents' code, verdicts and approvals, and rows that could once not be settled."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from browsing import PHONE, button, fill_in, overflows, row
from hook_runner import Agent
from landings import commit, files_on, finish, land, start, with_check
from playwright.sync_api import expect
from scenes import HOUR, exchange, shift_time
from serving import serve

CALL = {"tool_name": "Bash", "tool_input": {"command": "rm -r <b>build</b> " + "x" * 300}}


@pytest.fixture
def as_a_person(work, visit):
    work.room().join()
    server = serve(work)
    return lambda view, **options: visit(f"{server.url}#/{view}", **options)


def test_agents_show_with_their_code_and_their_conflicts(work, console):
    (_, ann), (_, bob) = start(work, "ann"), start(work, "bob")
    for tree, who in ((ann, "ann"), (bob, "bob")):
        tree.room(who).join(who)
    commit(ann, {"app.py": "ann\n"})
    page = console("dev/code")
    expect(row(page, "Work of ann")).to_contain_text("1 ahead, 0 behind")
    bob.write("app.py", "bob\n")
    expect(row(page, "Work of bob")).to_contain_text("1 uncommitted file")
    expect(row(page, "Work of bob")).to_contain_text("Conflicts with ann")
    expect(page.get_by_role("region", name="Conflicts")).to_contain_text("app.py")
    page.get_by_role("link", name="Work of ann").click()
    page.get_by_role("link", name="Show the diff").click()
    expect(page.get_by_role("group", name="Diff")).to_contain_text("+ann")


def test_work_is_read_blocked_approved_and_landed(work, console):
    work.room("lead").patch(review_required=True)
    id, ann = finish(work, "ann", {"ann.txt": "<img src=x>\n"})
    page = console(f"dev/code?task={id}")
    panel = page.locator(".panel")
    expect(panel.get_by_role("group", name="Diff")).to_contain_text("+<img src=x>")
    button(panel, "Block").click()
    fill_in(page, "Block", Reason="No test")
    expect(panel.get_by_role("group", name="Output")).to_have_text("No test")
    commit(ann, {"ann.txt": "fine\n"})
    ann.room("ann").tasks.complete(id)
    expect(panel.get_by_role("group", name="Diff")).to_contain_text("+fine")
    button(panel, "Approve").click()
    expect(panel).to_contain_text("Reviewed by lead")
    button(row(page, "it is ready to land"), "Land").click()
    expect(page.locator("main")).to_contain_text("Nothing waits to land.")
    assert files_on(work) == ["ann.txt"]


def test_a_failed_check_shows_its_output(work, console):
    with_check(work, "echo 3 tests failed; ! grep -q broken ann.txt")
    finish(work, "ann", {"ann.txt": "broken\n"})
    land(work)
    page = console("dev/needs")
    button(row(page, "went back to ann"), "Open").click()
    expect(page.get_by_role("group", name="Output")).to_contain_text("3 tests failed")


def test_an_approval_is_given_from_a_phone_and_hidden_from_a_read_only_token(work, as_a_person, server, visit):
    page = as_a_person("dev/needs", **PHONE)
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(Agent(work, "claude").at_work().raw, "dialog", **CALL)
        expect(row(page, "rm -r <b>build</b>")).to_be_visible()
        assert overflows(page) == []
        onlooker = visit(server.as_member("lead", read_only=True).url + "#/dev/needs")
        expect(row(onlooker, "waiting for approval")).not_to_contain_text("rm -r")
        button(row(page, "rm -r"), "Approve").tap()
        assert json.loads(answer.result(30))["hookSpecificOutput"]["decision"]["behavior"] == "allow"


def test_overlapping_reservations_are_released(work, other, console):
    work.room("ann").reservations().reserve("src/**")
    other.room("bob").reservations().reserve("src/a.py")
    exchange(other, work)
    page = console("dev/needs")
    button(row(page, "bob reserved"), "Release").click()
    expect(page.get_by_text("Nothing needs you")).to_be_visible()


def test_an_old_approval_stays_until_its_agent_exits(sandbox, work, console, monkeypatch):
    agent = Agent(work, "claude").at_work()
    with monkeypatch.context() as past:
        shift_time(past, -4 * HOUR)
        work.project("bob").set_activity("waiting")
    page = console()
    expect(page.locator(".glance")).to_contain_text("bob is waiting for your approval")
    agent.process.kill()
    agent.process.wait()
    expect(page.locator(".glance .member", has_text="bob").locator(".presence")).to_have_text(re.compile("Exited|Gone"))


def test_another_room_with_blocked_work_has_a_dot_until_it_is_closed(work, console):
    ops = work.project("ann").create_room("ops")
    page = console()
    dot = page.locator("a.room", has_text="ops").get_by_role("img", name="needs you")
    ops.tasks.block(ops.tasks.claim(ops.tasks.add("Rotate the keys").id).id, "no access")
    expect(dot).to_be_visible()
    ops.close()
    expect(dot).to_have_count(0)


def test_a_stale_request_names_each_who_owes_it_and_a_canceled_reminder_leaves_no_row(work, console, monkeypatch):
    with monkeypatch.context() as past:
        shift_time(past, -5 * HOUR)
        work.room("lead").send("@ann @bob is it safe?", reply_expected=True)
        reminder = work.room("lead").reminders.add("bob", "Is it green?")
    page = console("dev/needs")
    expect(row(page, "is it safe?").locator(".sender")).to_have_text(["ann", "bob"])
    work.room("lead").reminders.cancel(reminder.id)
    expect(page.locator("main .row")).to_have_count(2)
