"""Nudges, follow-ups, the pulse and stale claims."""

import json
import shutil

import pytest
from duties import inbox
from refusals import refused

NUDGE, ESCALATION, FOLLOWUP, PULSE = ("nudge", "bob"), ("escalation", "lead"), ("followup", "bob"), ("pulse", "lead")
CAUSES = {
    "reply": (2, lambda work, _: work.room("ann").send("Safe?", to="bob", reply_expected=True)),
    "ack": (2, lambda work, _: work.room("ann").send("Freeze", to="bob", ack_required=True)),
    "assignment": (2, lambda work, task: work.room("lead").tasks.assign(task, "bob")),
    "claim": (4, lambda work, task: work.room("bob").tasks.claim(task)),
}


def ask(work, text="Safe?"):
    return work.room("ann").send(text, to="bob", reply_expected=True)


@pytest.mark.parametrize("cause", CAUSES)
def test_two_nudges_back_off_and_then_the_coordinator_is_told_once(quiet, task, clock, cause):
    hours, start = CAUSES[cause]
    start(quiet, task)
    for wait, expected in ((hours, NUDGE), (2 * hours, NUDGE), (4 * hours, ESCALATION)):
        assert clock.told(quiet, wait * 3600 - 1) == []
        assert clock.told(quiet, 1) == [expected]
    assert clock.told(quiet, "100d") == []
    assert (inbox(quiet, "bob").count("nudge"), inbox(quiet, "lead")) == (1, ["escalation"])


def test_after_downtime_there_is_one_nudge_even_without_the_index_and_local_state(quiet, clock):
    ask(quiet)
    assert clock.told(quiet, "30d") == [NUDGE]
    shutil.rmtree(quiet.state_folder)
    assert clock.told(quiet, "3h") == []
    [second] = clock.tick(quiet, "1h")
    assert second.body.startswith("nudge 2: for 30d, bob has owed a reply to ") and second.body.endswith(": Safe?")
    assert "Safe?" not in json.dumps(dict(second.fields))


PAYMENTS = {
    "a reply": lambda work, id: work.room("bob").send("Yes", reply_to=id),
    "an ack": lambda work, id: work.room("bob").ack(id),
    "resolve": lambda work, id: work.room("lead").resolve(id),
}


@pytest.mark.parametrize("payment", PAYMENTS)
def test_an_answered_request_is_never_nudged_and_its_nudge_leaves_the_inbox(quiet, clock, payment):
    late = ask(quiet)
    assert clock.told(quiet, "2h") == [NUDGE]
    for request in (late, ask(quiet, "Sure?")):
        PAYMENTS[payment](quiet, request.id)
    assert (clock.told(quiet, "30d"), inbox(quiet, "bob")) == ([], [])


def test_a_flagged_broadcast_nudges_only_those_who_still_owe(quiet, clock):
    quiet.room().join("cy")
    request = quiet.room("lead").send("Freeze", ack_required=True)
    quiet.room("ann").ack(request.id)
    quiet.room("cy").leave()
    quiet.room().join("cy")
    assert clock.told(quiet, "2h") == [NUDGE]


def test_mail_is_chased_too_and_its_sender_is_told_for_want_of_a_coordinator(quiet, clock):
    quiet.project("ann").room("mail").send("Stop", to="bob", ack_required=True)
    assert [clock.told(quiet, "1d") for _ in range(4)] == [[NUDGE], [NUDGE], [("escalation", "ann")], []]


def test_a_backlog_is_chased_ten_at_a_time(quiet, clock):
    for number in range(12):
        ask(quiet, f"Question {number}")
    assert [entry.body.split()[-1] for entry in clock.tick(quiet, "2h")] == [str(n) for n in range(11, 1, -1)]


def test_loop_patch_changes_the_timing_for_the_coordinator_alone(quiet, clock):
    ask(quiet)
    assert quiet.json("loop", "patch", "dev", "--reply-stale-after", "1m", "--as", "ann", expect=3)["error"]
    error = quiet.json(
        "loop", "patch", "--pulse-interval", "1m", "--task-stale-after", "soon", "--as", "lead", expect=2
    )
    assert "task_stale_after" in error["message"] and "soon" in error["message"]
    assert clock.told(quiet, "10m") == []
    quiet.fox("loop", "patch", "--reply-stale-after", "5 minutes", "--interrupt-attempt-limit", "0", "--as", "lead")
    assert clock.told(quiet) == [ESCALATION]
    quiet.room("lead").patch(reply_stale_after=0)
    ask(quiet, "Sure?")
    assert clock.told(quiet, "30d") == []


def test_the_defaults(work):
    defaults = {
        "pulse_interval": "30m",
        "task_followup_interval": "0",
        "reply_stale_after": "2h",
        "task_stale_after": "4h",
        "min_pulse_floor": "24h",
        "interrupt_attempt_limit": 2,
        "release_claims_after": "0",
        "last_delivery_trace": None,
        "running": False,
    }
    assert defaults.items() <= work.json("loop", "status", "dev").items()


def test_a_heartbeat_ends_a_claims_staleness_and_a_blocked_task_is_not_nudged(quiet, task, clock):
    tasks = quiet.room("bob").tasks
    tasks.claim(task)
    assert not quiet.task(task).stale
    assert clock.told(quiet, "4h") == [NUDGE] and quiet.task(task).stale
    tasks.touch(task)
    assert (clock.told(quiet, "3h"), inbox(quiet, "bob"), quiet.task(task).stale) == ([], [], False)
    assert clock.tick(quiet, "1h")[0].body.startswith("nudge 1:")
    tasks.block(task, "No data")
    assert clock.told(quiet, "30d") == []


def test_follow_ups_need_no_pulse_and_never_come_on_top_of_a_nudge(quiet, task, clock):
    quiet.room("lead").patch(task_followup_interval="20m")
    quiet.room("bob").tasks.claim(task)
    assert [clock.told(quiet, "10m") for _ in range(4)] == [[], [FOLLOWUP], [], [FOLLOWUP]]
    assert clock.told(quiet, "5h") == [NUDGE]
    assert clock.told(quiet, "20m") == [FOLLOWUP]
    quiet.room("bob").tasks.complete(task)
    assert (clock.told(quiet, "1d"), inbox(quiet, "bob")) == ([], [])


def test_a_pulse_comes_only_for_open_work_and_repeats_itself_once_a_day(work, task, clock):
    work.room("lead").patch(reply_stale_after=0)
    assert clock.told(work, "1d") == []
    request = ask(work)
    assert clock.told(work, "29m") == []
    assert [(pulse.to, pulse.body) for pulse in clock.tick(work, "1m")] == [("lead", "still open: replies owed 1")]
    assert clock.told(work, "23h59m") == []
    assert clock.told(work, "1m") == [PULSE]
    assert inbox(work, "lead") == ["pulse"]

    work.room("bob").tasks.claim(task)
    work.room("bob").tasks.block(task, "No data")
    assert clock.told(work, "29m") == []
    assert [pulse.body for pulse in clock.tick(work, "1m")] == ["still open: replies owed 1, blocked tasks 1"]
    work.room("lead").set_coordinator("ann")
    assert clock.told(work, "30m") == [("pulse", "ann")]
    work.room("bob").ack(request.id)
    work.room("ann").tasks.cancel(task)
    assert "pulse" in inbox(work, "ann")
    assert clock.told(work, "30d") == []
    assert "pulse" not in inbox(work, "ann")


def test_a_room_can_release_the_claim_of_an_owner_who_shows_no_sign_of_life(quiet, task, clock):
    quiet.room("lead").patch(release_claims_after="1h")
    quiet.room("bob").tasks.claim(task)
    quiet.commit_all()
    clock.advance("50m")
    quiet.room("bob").inbox()
    assert clock.told(quiet, "59m") == []
    [release] = clock.tick(quiet, "1m")
    assert release.body == f'reclaimed task {task} "Audit": no sign of bob for 1h'
    assert (quiet.task(task).status, quiet.task(task).owner, quiet.tracked_changes()) == ("pending", None, [])
    assert inbox(quiet, "bob") == ["task.reclaimed"]
    with refused("wrong_state"):
        quiet.room("bob").tasks.touch(task)
    assert quiet.room("ann").tasks.claim(task).owner == "ann"
    assert clock.told(quiet, "1h") == [("task.reclaimed", None)]
