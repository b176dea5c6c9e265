"""A shift's budget: what counts as a turn, what passes the loop guard, and the silence after its end."""

import os
import time
from datetime import datetime

import pytest
from hook_runner import Agent, payload
from panes import assert_nothing_typed, delivering, lines_until, listener
from sandboxes import wait_for
from shifts import Clock, add_tasks, entries, story, tick
from stand_in_teams import confined, make_exit, states

from foxroom import BadInput, Refused, TimedOut
from foxroom.features.agents import restoring
from foxroom.features.members.agent_records import Launch, keep_launch
from foxroom.features.shifts.budget import HELD
from foxroom.features.shifts.terms import deadline

SET_ASIDE_AND_DIE = """\
import foxroom
from foxroom.features.shifts.budget import set_aside
assert foxroom.Project(".")._store.run(lambda session: set_aside(session, "dev", "bob"))
"""


@pytest.fixture
def clock(monkeypatch):
    return Clock(monkeypatch)


@pytest.fixture
def berlin():
    os.environ["TZ"] = "CET-1CEST,M3.5.0,M10.5.0/3"
    time.tzset()
    yield
    del os.environ["TZ"]
    time.tzset()


def use_up(work, **terms):
    """A shift whose one turn has gone to ann."""
    work.room().shifts.start(max_turns=1, **terms)
    work.room("lead").send("The last turn", to="ann")
    work.room("ann").next(timeout=5)
    assert story(work).why == "turns"


def why_it_waits(work, name):
    return next(member.undelivered_why for member in work.room().status().members if member.id == name)


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("07:00", "2030-03-31T07:00+02:00"),  # the clocks go forward in this night
        ("7:00", "2030-03-31T07:00+02:00"),
        ("7am", "2030-03-31T07:00+02:00"),
        ("11:30 PM", "2030-03-30T23:30+01:00"),
        ("12am", "2030-03-31T00:00+01:00"),
        ("22:00", "2030-03-31T22:00+02:00"),
        ("8h", "2030-03-31T07:00+02:00"),
        ("90m", "2030-03-30T23:30+01:00"),
        ("2030-04-02 7am", "2030-04-02T07:00+02:00"),
        ("2030-04-02T07:00", "2030-04-02T07:00+02:00"),
        ("2030-04-02T07:00:00.000Z", "2030-04-02T09:00+02:00"),
    ],
)
def test_until_is_the_next_such_time_on_the_wall(berlin, given, meant):
    now = int(datetime.fromisoformat("2030-03-30T22:00+01:00").timestamp() * 1000)
    assert deadline(given, now) == datetime.fromisoformat(meant).timestamp() * 1000


@pytest.mark.parametrize(
    "until", ["", "7", "25:00", "7:60", "13pm", "soon", "0s", "-1h", "2h ago", "2001-01-01 07:00", "9999-12-31 07:00"]
)
def test_a_time_that_is_unclear_or_past_is_refused(work, until):
    with pytest.raises(BadInput, match="--until"):
        work.room().shifts.start(until=until)


def test_a_shift_needs_a_limit_a_lead_that_can_lead_and_someone_who_may_start_it(work):
    work.room().join("watcher", read_only=True)
    for options, code, said in [
        ("--lead ann", 2, "needs a limit"),
        ("--max-turns 0", 2, "cannot be 0"),
        ("--max-turns 5 --lead anne", 2, "Did you mean"),
        ("--max-turns 5 --lead watcher", 3, "read-only"),
        ("--max-turns 5 --lead ada@example.com", 3, "a person"),
        ("--max-turns 5 --epic nosuch", 2, "nosuch"),
        ("--max-turns 5 --as bob", 3, "Only the coordinator"),
    ]:
        assert said in work.fox("shift", "start", "dev", *options.split(), expect=code).stderr
    assert "has had no shift" in work.fox("shift", "show", expect=3).stderr


def test_the_lead_coordinates_is_told_what_to_do_and_hands_the_role_back(work):
    started = work.fox("shift", "start", "--lead", "ann", "--until", "8h", "--max-turns", "50")
    assert "foxroom loop start" in started.stderr
    assert work.room().info().coordinator == "ann"
    [briefing] = work.room("ann").inbox().entries
    assert "at most 50 turns. ann, you coordinate" in briefing.body

    assert work.room().shifts.start(lead="ANN", until="8h", max_turns=50) == story(work)
    assert len(entries(work, "shift.started")) == 1
    with pytest.raises(Refused, match="on other terms"):
        work.room().shifts.start(lead="ann", until="8h", max_turns=60)
    with pytest.raises(Refused, match="Only the coordinator"):
        work.room("bob").shifts.end()

    ended = work.json("shift", "end")
    assert (ended["status"], ended["why"], work.room().info().coordinator) == ("ended", "request", "lead")
    assert work.json("shift", "end") == ended


def test_a_role_that_was_handed_on_in_the_night_stays_where_it_is(work):
    work.room().shifts.start(lead="ann", max_turns=5)
    work.room("ann").set_coordinator("bob")
    work.room().shifts.end()
    assert work.room().info().coordinator == "bob"


def test_requests_and_the_replies_that_pay_them_pass_the_loop_guard_and_chatter_does_not(work, clock):
    work.room("lead").patch(loop_guard=1)
    ann, bob = work.room("ann"), work.room("bob")
    ann.send("One too many")
    assert ann.send("Before the shift?", to="bob", reply_expected=True).paused
    work.room().shifts.start(until="1h")
    assert "Before the shift?" in Agent(work).hears("prompt")

    request = ann.send("Is it safe?", to="bob", reply_expected=True)
    by_another = work.room("lead").send("I wonder", reply_to=request.id)
    reply = bob.send("Yes", reply_to=request.id)
    more, thanks = bob.send("Really", reply_to=request.id), ann.send("Thanks", reply_to=reply.id)
    assert [entry.paused for entry in (request, reply, by_another, more, thanks)] == [False, False, True, True, True]

    clock.advance("1h")
    assert ann.send("And now?", to="bob", reply_expected=True).paused


def test_typing_stops_at_the_last_turn_of_the_whole_team_and_goes_on_when_a_person_posts(work):
    panes = {name: listener(work, name) for name in ("ann", "bob", "cy", "dee")}
    work.room().read()
    work.room().shifts.start(max_turns=3)
    for name in panes:
        work.room("lead").send(f"For {name}", to=name)
    with delivering(work):
        wait_for(lambda: entries(work, "shift.ended"), "the end of the shift")
        [left_out] = set(panes) - set(story(work).turns_by)
        assert (story(work).turns, story(work).why, why_it_waits(work, left_out)) == (3, "turns", HELD)
        assert_nothing_typed(panes[left_out])

        work.room().send("Good morning", to="ann")
        lines_until(panes[left_out], f"For {left_out}")
    assert (story(work).turns, story(work).holding) == (3, False)


def test_a_try_that_fails_costs_no_turn(sandbox, work):
    work.room().join("ann", pane=sandbox.keylogger().id)
    pane = listener(work)
    work.room().shifts.start(max_turns=1)
    with delivering(work) as traces:
        traces.wait(work.room("lead").send("Cannot be typed", to="ann"), "skipped")
        work.room("lead").send("Can be typed", to="bob")
        lines_until(pane, "Can be typed")
    assert story(work).turns_by == {"bob": 1}


def test_a_turn_that_a_dying_loop_may_have_given_is_counted(work):
    work.room().shifts.start(max_turns=1)
    work.run("python", "-c", SET_ASIDE_AND_DIE)
    assert [entry.type for entry in tick(work)] == ["shift.turn", "shift.ended"]


def test_time_runs_out_with_no_loop_and_a_later_loop_wakes_and_chases_nobody(work, clock):
    pane = listener(work)
    work.room().shifts.start(until="1h", lead="ann")
    work.room("lead").reminders.add("bob", "Check the build", reply_expected=True)
    work.room("lead").send("Is it safe?", to="bob", reply_expected=True)
    work.room("lead").send("For the digest")
    add_tasks(work, 1)
    clock.advance("9h")
    assert (story(work).why, story(work).ended_at, why_it_waits(work, "bob")) == ("time", story(work).until, HELD)

    with delivering(work):
        [end] = wait_for(lambda: entries(work, "shift.ended"), "the end to be recorded")
        assert_nothing_typed(pane)
    assert (end.at, end.to, work.room().info().coordinator) == (story(work).until, "ada@example.com", "lead")
    assert entries(work, "nudge", "pulse", "shift.offered", "shift.turn") == []
    assert "Is it safe?" in [entry.body for entry in work.room("bob").inbox().entries]


def test_a_post_between_the_end_and_its_record_lifts_the_hold_and_one_before_the_end_does_not(work, clock):
    work.room().shifts.start(until="1h")
    work.room().send("Good night")
    clock.advance("2h")
    assert story(work).holding
    work.room().send("Good morning")
    tick(work)
    assert not story(work).holding


def test_a_stop_hook_goes_on_only_while_there_are_turns_and_a_step_is_free(work):
    bob, lead = Agent(work).at_work(), work.room("lead")
    work.room().shifts.start(max_turns=1)
    lead.send("Between steps", to="bob")
    assert "Between steps" in bob.hears()
    lead.send("At the end of the turn", to="bob")
    assert (story(work).turns, "At the end of the turn" in bob.hears("stop"), story(work).turns) == (0, True, 1)

    lead.send("While it finishes", to="bob")
    assert "While it finishes" in bob.hears()
    lead.send("Too late", to="bob")
    assert bob.hears("stop") == ""
    assert "Too late" in bob.hears("prompt")


def test_automatic_turns_are_turns(work):
    bob, launch = Agent(work).at_work(), Launch("bob", ["claude"], "claude", str(work.path), "dev", auto_turns=5)
    keep_launch(work.project()._store.local, "bob", launch)
    work.room().shifts.start(max_turns=2)
    assert ["Carry on" in bob.hears("stop") for _ in range(3)] == [True, True, False]


def test_a_waiting_hook_pays_for_waking_its_agent(work):
    bob = Agent(work, env={"CLAUDE_CODE_ENTRYPOINT": "cli"}).at_work()
    bob.hears("stop")
    work.room().shifts.start(max_turns=5)
    work.room("lead").send("Wake up", to="bob")
    waits = "foxroom agent-hook claude --wait 2>&1; :"
    assert "Wake up" in bob.run("sh", "-c", waits, stdin=payload(work, "Stop"))[0]
    assert story(work).turns_by == {"bob": 1}


def test_next_pays_for_what_it_gives_and_after_the_end_says_why_it_gives_nothing(work):
    bob = work.room("bob")
    work.room("lead").send("From before")
    work.room().shifts.start(max_turns=2)
    for text in ("One", "Two", "Three"):
        work.room("lead").send(text, to="bob")
    assert [bob.next(timeout=5).entry.body for _ in range(3)] == ["From before", "One", "Two"]
    with pytest.raises(TimedOut):
        bob.next(timeout="10ms")
    assert HELD in work.warnings[-1]
    assert work.room().next(timeout=5).entry.body == "From before"  # a person is never held back
    assert bob.next(timeout=0).entry.body == "Three"  # a look that would not wait wakes nobody


def test_mail_is_no_way_round_the_budget_unless_a_person_sends_it(work):
    use_up(work)
    work.project("ann").room("mail").send("Psst", to="bob")
    with pytest.raises(TimedOut):
        work.project("bob").room("mail").next(timeout="10ms")
    work.project().room("mail").send("Stop", to="bob")
    assert work.project("bob").room("mail").next(timeout=5).entry.body == "Psst"
    assert story(work).holding


def test_only_a_person_can_start_another_shift_and_it_has_a_budget_of_its_own(work):
    use_up(work)
    work.room("lead").send("Held", to="bob")
    with pytest.raises(Refused, match="no person has been here"):
        work.room("lead").shifts.start(max_turns=100)
    work.room().shifts.start(max_turns=7)
    assert [work.room("bob").next(timeout=5).entry.body for _ in range(2)] == ["The last turn", "Held"]
    assert (story(work).status, story(work).turns) == ("running", 0)


def test_after_the_end_neither_a_mention_nor_an_agent_restores_one_and_a_person_can(sandbox, work):
    with confined(sandbox):
        work.room("lead").patch(restore_on_mention=True)
        work.project().agents.spawn(name="bob", room="dev")
        make_exit(work, "bob")
        use_up(work)
        work.room("lead").send("Come back", to="bob")
        assert not restoring.restore_the_mentioned(work.project()._store, None)
        with pytest.raises(Refused, match="the shift is over"):
            work.project("lead").agents.restore("dev", "bob")
        assert states(work) == {"bob": "exited"}

        work.room().shifts.start(max_turns=5)
        assert restoring.restore_the_mentioned(work.project()._store, None)
        assert (states(work), story(work).turns_by) == ({"bob": "running"}, {"bob": 1})


def test_a_damaged_shift_from_another_program_breaks_nothing(work):
    event = {"at": "2026-01-01T00:00:00.000Z", "sender": "ann", "clock": 5}
    odd = {"until": 7, "max_turns": "many", "epic": "nosuch", "to": [], "patience": -1, "absent": 3}
    work.add_segment(
        "odd",
        {**event, "type": "shift.started", "id": "odd1", **odd},
        {**event, "type": "shift.turn", "id": "odd2", "shift": "odd1", "member": 4},
        {**event, "type": "shift.offered", "id": "odd3", "shift": "odd1", "task": "gone"},
        {**event, "type": "shift.turn", "id": "odd4", "shift": "unheard"},
    )
    listener(work)
    assert (tick(work), story(work).turns, story(work).left) == ([], 1, [])
    assert "Shift in dev" in work.fox("catchup").stdout
