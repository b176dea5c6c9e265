"""A clock that jumps years, either way, keeps nothing waiting for that long."""

import pytest
from panes import delivering, listener, texts_until
from sandboxes import wait_for
from shifts import entries, story, tick

import foxroom
from foxroom.core import clock as wall
from foxroom.core.durations import read_ms
from foxroom.features.agents import supervision

YEAR = read_ms("365d")
either_way = pytest.mark.parametrize("years", [5, -5])


@pytest.fixture
def jump(monkeypatch):
    """Moves this process's clock, which runs on."""
    offsets, real = [], wall.now_ms
    monkeypatch.setattr(wall, "now_ms", lambda: real() + sum(offsets))
    return lambda years=0, by=0: offsets.append(years * YEAR + read_ms(by))


def told(work, *types):
    return [entry.type for entry in work.project().loop().tick() if entry.type in types]


@either_way
def test_what_is_said_keeps_its_order_and_is_news_in_every_clone(work, other, jump, years):
    for text, leap in (("before", years), ("during", -years), ("after", 0)):
        work.room("ann").send(text, to="bob")
        assert [entry.body for entry in work.room("bob").inbox().entries] == [text]
        work.room("bob").read()
        work.project().commit()
        work.git("push", "--quiet")
        other.git("pull", "--quiet")
        assert other.messages()[-1] == text
        jump(leap)
    assert work.messages() == other.messages() == ["before", "during", "after"]


@either_way
def test_guards_let_go_of_what_was_sent_before_and_still_hold_afterwards(work, jump, years):
    work.room("lead").patch(rate_limit=2)
    for _ in range(2):
        for text, refusal in (("one", None), ("one", "repeat"), ("two", None), ("three", "rate_limited")):
            try:
                work.room("ann").send(text)
                assert refusal is None
            except foxroom.Refused as refused:
                assert refused.code == refusal
        jump(years)


@either_way
def test_a_reminder_fires_once_at_each_jump_and_then_keeps_its_period(work, jump, years):
    work.room("ann").reminders.add("bob", "Check the build", every="1h", max_iterations=10)
    for leap in (years, -years):
        jump(leap)
        assert [told(work, "reminder.fired") for _ in range(2)] == [["reminder.fired"], []]
        jump(by="1h")
        assert told(work, "reminder.fired") == ["reminder.fired"]


@either_way
def test_nudges_and_pulses_go_on(work, jump, years):
    work.room("ann").send("Safe?", to="bob", reply_expected=True)
    jump(by="3h")
    assert told(work, "nudge", "pulse") == ["nudge", "pulse"]
    jump(years)
    assert [told(work, "nudge", "pulse") for _ in range(2)] == [["nudge", "pulse"], []]
    jump(by="25h")
    assert told(work, "escalation", "pulse") == ["escalation", "pulse"]


def test_two_loops_whose_clocks_are_years_apart_do_not_set_each_other_off(task, work, jump):
    work.room("lead").patch(task_followup_interval="1h")
    work.room("bob").tasks.claim(task)
    work.room("ann").reminders.add("bob", "Check the build", every="1h", max_iterations=50)
    jump(by="5h")
    rounds = []
    for _ in range(6):
        rounds.append(work.project().loop().tick())
        jump(5)
        rounds[-1] += work.project().loop().tick()
        jump(-5)
    assert {"reminder.fired", "pulse"} <= {entry.type for entry in rounds[0]}
    assert rounds[-2:] == [[], []]


@either_way
def test_a_lease_ends(work, jump, years):
    work.project("ann").mailbox.send("bob", "Job")
    mailbox = work.project("bob").mailbox
    assert [len(mailbox.inbox(lease="5m")) for _ in range(2)] == [1, 0]
    jump(years)
    assert [len(mailbox.inbox(lease="5m")) for _ in range(2)] == [1, 0]


@either_way
def test_an_agent_that_was_last_heard_of_before_is_neither_around_nor_in_a_turn(work, jump, years):
    work.project("bob").set_activity("busy")
    jump(years)
    (bob,) = (member for member in work.room().status().members if member.id == "bob")
    assert (bob.engagement, bob.activity) == ("idle", None)


@either_way
def test_a_shift_with_a_time_limit_ends_and_a_persons_post_lifts_its_hold(work, jump, years):
    work.room().shifts.start(until="8h")
    jump(years)
    assert [entry.type for entry in tick(work)] == ["shift.ended"]
    assert (story(work).why, bool(work.room().status().shift)) == ("time", True)
    work.room().send("Good morning")
    assert work.room().status().shift is None


def test_the_hold_of_a_shift_that_ended_under_a_clock_far_ahead_can_be_lifted(work, jump):
    jump(5)
    work.room().shifts.start(until="1h")
    jump(by="2h")
    tick(work)
    jump(-5)
    assert len(entries(work, "shift.ended")) == 1
    work.room().send("Good morning")
    assert work.room().status().shift is None


@either_way
def test_a_running_loop_goes_on_delivering_and_looking_after_its_agents(work, jump, years, monkeypatch):
    looks, supervise = [], supervision.supervise
    monkeypatch.setattr(supervision, "EVERY", 50)
    monkeypatch.setattr(supervision, "supervise", lambda *given: looks.append(wall.now_ms()) or supervise(*given))
    pane = listener(work)
    with delivering(work):
        wait_for(lambda: looks, "a look at the panes")
        jump(years)
        work.room("ann").send("after", to="bob")
        assert texts_until(pane, "after")[-1] == "after"
        wait_for(lambda: abs(looks[-1] - looks[0]) > YEAR, "another look at the panes")
