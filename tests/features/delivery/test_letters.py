"""What reaches a pane and when, and that the commands in it work."""

import re

import pytest
from duties import inbox
from panes import assert_nothing_typed, delivering, lines_until, listener, recorder, texts_until
from sandboxes import message, wait_for


def nothing_else_comes(work, pane, traces, member="bob"):
    """The texts so far. A direct message from a person goes at once, after all else that is as pressing."""
    marker = f"Marker {len(traces)}"
    traces.wait(work.room().send(marker, to=member, priority=5))
    return [text for text in texts_until(pane, marker) if not text.startswith("Marker")]


def run_step(checkout, line, step):
    return checkout.run("sh", "-c", re.search(f"{step}: (foxroom .*?) \\|", line)[1]).stdout


def line_with(pane, text):
    return next(line for line in lines_until(pane, text) if text in line)


def undelivered(work):
    return next(member for member in work.room().status().members if member.id == "bob")


def test_an_idle_agent_gets_one_digest_within_two_seconds(work, task, clock):
    pane = listener(work)
    work.room("bob").read()
    with delivering(work) as traces:
        work.room("ann").send("Plan\nwith details")
        work.room("ann").tasks.claim(task)
        assert nothing_else_comes(work, pane, traces) == []
        clock.advance("2s")
        digest = line_with(pane, "«Plan…»")
    assert "«claimed task" in digest and "details" not in digest
    assert "with details" in run_step(work, digest, "Read")


def test_a_busy_agent_gets_what_is_for_it_and_the_digest_when_its_turn_ends(work):
    pane = listener(work)
    work.room("lead").patch(digest_delay=0)
    work.project("bob").set_activity("busy")
    with delivering(work) as traces:
        for text in ("One", "Two", "Look, @bob"):
            work.room("ann").send(text)
        assert nothing_else_comes(work, pane, traces) == ["Look, @bob"]
        assert undelivered(work).undelivered_why == "the digest comes when their turn ends"
        work.fox("presence", "idle", "--as", "bob")
        assert re.findall("«(.*?)»", line_with(pane, "«Two»")) == ["One", "Two"]


def test_a_flood_does_not_reach_a_busy_agent_as_counts(work):
    pane = listener(work)
    work.project("bob").set_activity("busy")
    work.add_segment("flood", *(message(f"m{n}", f"n{n}", clock=n) for n in range(205)))
    with delivering(work) as traces:
        assert nothing_else_comes(work, pane, traces) == []
        work.project("bob").set_activity("idle")
        assert "[dev] 5 unread" in line_with(pane, " unread.")


@pytest.mark.parametrize(
    ("notify", "expected"),
    [
        ("all", ["Urgent", "Direct", "Hi @bob", "Hi @all", "Chatter"]),
        ("mentions", ["Urgent", "Direct", "Hi @bob", "Hi @all"]),
        ("none", ["Urgent", "Direct", "Hi @bob"]),
    ],
)
def test_notify_chooses_what_comes_and_the_urgent_comes_first(work, notify, expected):
    pane, ann = listener(work), work.room("ann")
    work.room().join("bob", notify=notify)
    work.room("lead").patch(digest_delay=0)
    ann.send("Chatter")
    ann.send("Direct", to="bob")
    ann.send("Hi @bob")
    ann.send("Hi @all")
    ann.send("Urgent", priority=1)
    with delivering(work):
        lines_until(pane, expected[-1])
        wait_for(lambda: not undelivered(work).undelivered, "all to be delivered")
    assert [text.rpartition("«")[2].strip("» ") for text in texts_until(pane, expected[-1])] == expected


def test_the_urgent_comes_first_across_the_rooms_of_one_pane(work):
    pane = listener(work)
    work.project().room("ops").join("bob", pane=pane.id, type_into=True)
    for room, priority in (("mail", 4), ("dev", 3), ("ops", 1)):
        work.project("ann").room(room).send(f"In {room}", to="bob", priority=priority)
    with delivering(work):
        assert texts_until(pane, "In mail") == ["In ops", "In dev", "In mail"]


def test_paused_messages_wake_no_agent_until_a_person_posts(work):
    agent, person = listener(work), recorder(work.sandbox)
    work.room().join("pat", person=True, pane=person.id, type_into=True)
    work.room("lead").patch(loop_guard=1, digest_delay=0)
    with delivering(work) as traces:
        traces.wait(work.room("ann").send("Allowed", to="bob"))
        assert work.room("ann").send("Held, @bob and @pat").paused
        lines_until(person, "Held")
        assert (undelivered(work).undelivered, texts_until(agent, "Allowed")) == (1, ["Allowed"])
        work.room("pat").send("Go on", to="ann")
        assert texts_until(agent, "Held") == ["Allowed", "Held, @bob and @pat"]


def test_members_are_told_of_the_mode_and_of_their_turn_when_a_deadline_passes(work):
    pane, lead = listener(work), work.room("lead")
    work.room().join("bob", notify="none")
    lead.patch(lead_time="500ms", turn_time="1h")
    with delivering(work):
        lead.turns.set_mode("sequential", lead="ann")
        assert "You may not speak" in run_step(work, line_with(pane, "set the mode to sequential"), "may speak")
        work.room().send("What do you think?")
        turn = line_with(pane, "bob has the floor")
        assert "What do you think?" in turn
        run_step(work, turn, "Speak")
    assert work.messages()[-1] == "TEXT"


@pytest.mark.parametrize("queued", [False, True])
def test_a_turn_that_is_over_is_not_delivered(work, clock, queued):
    pane = listener(work)
    work.room().join("bob", notify="none")
    work.room("lead").turns.set_mode("sequential", lead="bob")
    work.room("bob").read()
    work.room().send("What do you think?")
    if queued:
        assert undelivered(work).undelivered == 1
    clock.advance("1h")
    with delivering(work):
        work.room("lead").send("Later", to="bob", priority=5)
        assert texts_until(pane, "Later") == ["Later"]


def test_mail_reaches_a_pane_of_any_room_and_others_mail_is_not_counted(work):
    work.project("lead").room("mail").send("Not for bob", to="ann")
    pane = listener(work)
    with delivering(work, "dev"):
        work.run("foxroom-mail", "--as", "lead", "-p", "1", "-to", "bob", "STOP", "Pause now")
        [letter] = lines_until(pane, "Pause now")
    assert "[mail]" in letter and "URGENT" in letter and "STOP ↵ Pause now" in letter
    run_step(work, letter, "Reply")
    assert inbox(work, "lead", "mail") == ["message"]


def test_mail_that_came_while_a_member_had_no_pane_is_counted_and_not_replayed(work):
    listener(work)
    work.room().join("bob", unbind=True)
    work.project("ann").room("mail").send("Old", to="bob")
    pane = listener(work)
    with delivering(work):
        assert "[mail] 1 unread" in lines_until(pane, "[mail]")[0]


def test_a_mention_brings_a_member_of_another_room_and_follows_them_to_their_next_pane(work):
    ops = work.project("lead").create_room("ops")
    ops.send("Before")
    pane = listener(work)
    with delivering(work) as traces:
        traces.wait(ops.send("Help, @bob"))
        [letter] = lines_until(pane, "Help")
        run_step(work, letter, "Reply")
        assert inbox(work, "lead", "ops") == ["message"]
        work.project("bob").room("ops").read()
        restarted = listener(work)
        ops.send("Again", to="bob")
        assert texts_until(restarted, "Again") == ["Again"]


def test_a_mention_takes_nobodys_pane(work):
    ops, pane = work.project("lead").create_room("ops"), listener(work)
    work.project().room("ops").join("cy", pane=pane.id, type_into=True)
    ops.send("Help, @bob")
    assert [member.id for member in ops.status().members if member.delivery_binding] == ["cy"]


def test_a_rebuilt_index_does_not_act_on_an_old_mention(work):
    ops = work.project("lead").create_room("ops")
    ops.send("Help, @bob")
    pane = listener(work)
    (work.state_folder / "index.sqlite").unlink()
    with delivering(work) as traces:
        assert nothing_else_comes(work, pane, traces) == []


def test_the_command_in_each_of_the_loops_letters_settles_it(quiet, task, clock):
    ann, lead = quiet.room("ann"), quiet.room("lead")
    claimed = lead.tasks.add("Profile").id
    quiet.room("bob").tasks.claim(claimed)
    lead.tasks.assign(task, "bob")
    ann.send("Safe?", to="bob", reply_expected=True)
    ann.send("Freeze", to="bob", ack_required=True)
    ann.reminders.add("bob", "Report", reply_expected=True)
    ann.reminders.add("bob", "Confirm it", ack_required=True)
    pane = listener(quiet)
    assert len(clock.tick(quiet, "4h")) == 6
    steps = {
        "owed a reply": "Reply",
        "owed an ack": "Acknowledge",
        "not claimed": "Take it",
        "not touched": "still at it",
        "bob: Report": "Reply",
        "bob: Confirm it": "Acknowledge",
    }
    with delivering(quiet):
        lines = {line_with(pane, text): step for text, step in steps.items()}
    for line, step in lines.items():
        assert "from foxroom (automatic)" in line
        run_step(quiet, line, step)
    assert inbox(quiet, "bob") == [] == ann.reminders.list()


def test_the_commands_in_the_other_letters_run(work, task, clock):
    lead = work.room("lead")
    lead.patch(interrupt_attempt_limit=0, release_claims_after="1h")
    lead.tasks.claim(task)
    work.room("ann").send("Safe?", to="bob", reply_expected=True)
    pane, bobs = listener(work, "lead"), listener(work)
    clock.tick(work, "2h")
    with delivering(work):
        assert "Safe?" in run_step(work, line_with(pane, "escalation: for 2h, bob"), "Look")
        assert "Safe?" in run_step(work, line_with(pane, "still open"), "Look")
        assert "pending" in run_step(work, line_with(pane, "no sign of lead"), "Look")
        lead.turns.set_mode("moderator")
        lead.turns.invoke("bob", "Your view?")
        run_step(work, line_with(bobs, "Your view?"), "Speak")
    assert work.messages()[-1] == "TEXT"


def test_a_visitors_count_and_reply_commands_name_the_project(sandbox):
    host, home = sandbox.team("the host"), sandbox.team("home")
    pane = recorder(sandbox)
    host.room("ann").send("Old news")
    home.fox("join", "dev", "cy", "--project", host.path, "--pane-id", pane.id, "--type-into")
    with delivering(host):
        host.room("ann").send("Question", to="cy", reply_expected=True)
        count, letter = lines_until(pane, "Question")
    assert "Old news" in home.run("sh", "-c", count.partition("See: ")[2]).stdout
    run_step(home, letter, "Reply")
    assert (host.messages()[-1], home.messages()) == ("TEXT", [])


def test_the_trace_says_where_each_delivery_went_and_survives_the_loop(work):
    pane, idle = listener(work), recorder(work.sandbox)
    work.room().join("ann", pane=idle.id)
    with delivering(work) as traces:
        missed = traces.wait(work.room("lead").send("Hello", to="ann"), "skipped")
        assert missed.cursor_before == missed.cursor_after and "--type-into" in missed.reason
        sent = work.room("lead").send("Hello", to="bob")
        traces.wait(sent)
    trace = work.json("loop", "status", "dev")["last_delivery_trace"]
    assert trace == work.room().status().last_delivery_trace
    binding, at, before, after = (trace.pop(name) for name in ("binding", "at", "cursor_before", "cursor_after"))
    assert trace == {
        "room": "dev",
        "message_id": sent.id,
        "recipient": "bob",
        "fallback_attempted": False,
        "outcome": "delivered",
        "reason": "typed",
    }
    assert before < after and at >= sent.at
    assert {"mux_backend": "tmux", "mux_pane_id": pane.id, "submit_mode": "type", "health": "ok"}.items() <= (
        binding.items()
    )
    assert_nothing_typed(idle)
