"""A reminder repeats its request, and knows when to stop."""

import pytest
from duties import inbox
from refusals import refused
from sandboxes import message

FIRING = [("reminder.fired", "bob")]


def remind(work, **how):
    return work.room("ann").reminders.add("bob", "Check the build", **how)


def status_of(work):
    [reminder] = work.room().reminders.list(everything=True)
    return reminder.status


def test_by_default_it_fires_three_times_a_quarter_of_an_hour_apart_and_is_never_nudged(quiet, clock):
    reminder = remind(quiet, reply_expected=True)
    assert inbox(quiet, "bob") == ["message"]
    for number in (1, 2, 3):
        assert clock.tick(quiet, "14m59s") == []
        [firing] = clock.tick(quiet, "1s")
        assert firing.body == f"reminder {number} of 3 from ann to bob: Check the build"
        assert firing.fields["reminder"] == firing.thread == reminder.id
    assert clock.tick(quiet, "30d") == []
    assert (status_of(quiet), quiet.room().reminders.list()) == ("exhausted", [])
    assert inbox(quiet, "bob") == ["message", "reminder.fired"]


def test_after_downtime_it_fires_once_and_the_period_starts_again(quiet, clock):
    remind(quiet, max_iterations=100)
    assert clock.told(quiet, "9h") == FIRING
    assert clock.told(quiet, "14m") == []
    assert clock.told(quiet, "1m") == FIRING


def test_acknowledging_a_firing_or_talking_elsewhere_does_not_stop_it(quiet, clock):
    reminder = remind(quiet, reply_expected=True)
    [firing] = clock.tick(quiet, "15m")
    quiet.room("bob").ack(firing.id)
    quiet.room("bob").send("About something else", to="ann")
    quiet.room("lead").send("It is green, I think", reply_to=reminder.id)
    assert clock.told(quiet, "15m") == FIRING


ENDINGS = {
    "a reply": ("answered", lambda work, id, _: work.room("bob").send("Green", reply_to=id)),
    "a reply to a firing": ("answered", lambda work, _, firing: work.room("bob").send("Green", reply_to=firing)),
    "an ack": ("answered", lambda work, id, _: work.room("bob").ack(id)),
    "resolving a firing": ("resolved", lambda work, _, firing: work.room("lead").resolve(firing)),
    "canceling": ("canceled", lambda work, id, _: work.room("ann").reminders.cancel(id)),
    "leaving": ("canceled", lambda work, *_: work.room("bob").leave()),
    "a kick of its sender": ("canceled", lambda work, *_: work.room("lead").kick("ann")),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_it_stops_after(quiet, clock, ending):
    status, end = ENDINGS[ending]
    reminder = remind(quiet, reply_expected=True)
    [firing] = clock.tick(quiet, "15m")
    end(quiet, reminder.id, firing.id)
    assert status_of(quiet) == status
    assert FIRING[0] not in clock.told(quiet, "1d")
    quiet.room().join("bob")
    assert status_of(quiet) == status and "reminder.fired" not in inbox(quiet, "bob")


def test_one_that_needs_an_ack_is_not_stopped_by_a_reply(quiet, clock):
    reminder = remind(quiet, ack_required=True)
    quiet.room("bob").send("Looking", reply_to=reminder.id)
    assert clock.told(quiet, "15m") == FIRING


def test_it_stops_for_good_when_its_task_is_done(quiet, task, clock):
    remind(quiet, task=task)
    quiet.room("bob").tasks.claim(task)
    quiet.room("bob").tasks.complete(task)
    assert clock.told(quiet, "15m") == [("reminder.canceled", None)]
    with refused("wrong_state"):
        quiet.room("lead").reminders.add("bob", "Again", task=task)
    quiet.room("lead").tasks.reopen(task)
    assert clock.tick(quiet, "1h") == []


def test_a_closed_room_is_left_alone_until_it_reopens(quiet, clock):
    remind(quiet)
    quiet.room("lead").close()
    assert clock.tick(quiet, "1d") == []
    quiet.room("lead").reopen()
    assert clock.told(quiet) == FIRING


def test_it_does_not_get_a_request_past_the_loop_guard(work, clock):
    work.room("lead").patch(loop_guard=1)
    work.room("ann").send("Thanks")
    remind(work, reply_expected=True)
    work.room("ann").send("And this?", to="bob", reply_expected=True)
    assert clock.tick(work, "1d") == []
    work.room().send("Carry on")
    assert clock.told(work) == [*FIRING, ("nudge", "bob"), ("pulse", "lead")]


def test_redacting_the_request_leaves_its_text_nowhere(quiet, clock):
    reminder = remind(quiet)
    clock.tick(quiet, "15m")
    quiet.room("ann").redact(reminder.id)
    shown = repr([clock.tick(quiet, "15m"), quiet.room().read(), quiet.room().reminders.list()])
    assert "Check the build" not in shown + "".join(segment.read_text() for segment in quiet.segments())


@pytest.mark.parametrize("schedule", ["soon", {"every": "never"}, {"every": "1s", "max_iterations": "3"}, {}])
def test_another_programs_odd_schedule_is_only_a_message(quiet, clock, schedule):
    quiet.add_segment("foreign", message("m1", "Hello", to="bob", remind=schedule))
    assert clock.tick(quiet, "1d") == quiet.room().reminders.list(everything=True) == []


def test_what_is_refused_changes_nothing(work):
    for code, how in (("bad_duration", {"every": "soon"}), ("bad_count", {"max_iterations": 0})):
        with refused(code, 2):
            remind(work, **how)
    for code, to in (("unknown_member", "bbo"), ("bad_recipient", "@all")):
        with refused(code, 2):
            work.room("ann").reminders.add(to, "Hello")
    with refused("bad_recipient", 2):
        work.project("ann").room("mail").reminders.add("overseer", "Hello")
    assert work.messages() == []
    reminder = remind(work)
    with refused("not_yours"):
        work.room("cy").reminders.cancel(reminder.id)
    assert status_of(work) == "active"


def test_add_list_and_cancel_on_the_command_line(work):
    added = work.fox("remind", "add", "dev", "bob", "Check", "--every", "1h30m", "--max-iterations", "2", "--as", "ann")
    id = added.stdout.split()[0]
    assert "foxroom loop start" in added.stderr
    assert work.fox("remind", "list").stdout.startswith(f"{id} active ann → bob (every 1h30m, 0 of 2 fired, next in ")
    assert work.json("remind", "cancel", id[:6], "--as", "bob")["status"] == "canceled"
    assert work.fox("remind", "list", "dev").stdout == "No reminders.\n"
