"""`next` and `send --await-reply`."""

import json
import signal

from confinement import fox_in_a_sandbox
from conversing import inbox, peer
from editing import exchange
from refusals import refused
from sandboxes import PATIENCE, message, wait_for


def waiting(work, member, *command):
    process = work.start(*(command or ("next", "dev")), "--as", member, "--json")
    wait_for(lambda: peer(work, member).engagement == "listening", f"{member} to listen")
    return process


def outcome(process):
    return process.wait(PATIENCE), json.loads(process.output.splitlines()[-1])


def heard(process):
    code, entry = outcome(process)
    assert code == 0, entry
    return entry["body"]


def nothing_for(room):
    with refused("timeout", 4):
        room.next(timeout=0)


def test_next_gives_each_message_from_someone_else_once_in_order_of_arrival(work):
    bob = work.room("bob")
    work.room("ann").send("One")
    bob.send("Mine")
    work.room("ann").send("Two", to="bob", reply_expected=True)
    work.add_segment("pulled", message("late", "Old, but new here", clock=5))
    entries = [bob.next(timeout=0).entry for _ in range(3)]
    assert [(e.body, e.needs) for e in entries] == [("One", ()), ("Two", ("reply",)), ("Old, but new here", ())]
    nothing_for(bob)


def test_other_entries_for_you_come_once_no_message_is_unread(work, task):
    work.room("lead").tasks.assign(task, "bob")
    work.room("ann").send("Hello")
    assert [work.room("bob").next(timeout=0).entry.type for _ in range(2)] == ["message", "task.assigned"]
    nothing_for(work.room("bob"))


def test_with_notify_mentions_next_passes_over_other_traffic(work):
    work.room().join("bob", notify="mentions")
    work.room("ann").send("Chatter")
    work.room("ann").send("@bob look")
    assert work.room("bob").next(timeout=0).entry.body == "@bob look"
    nothing_for(work.room("bob"))


def test_next_in_the_mail_gives_only_your_own(work):
    for to in ("lead", "bob"):
        work.project("ann").room("mail").send(f"For {to}", to=to)
    mail = work.project("bob").room("mail")
    assert mail.next(timeout=0).entry.body == "For bob"
    nothing_for(mail)


def test_a_waiter_wakes_for_a_message_from_another_worktree_and_for_a_pull(work, other):
    tree = work.worktree("feature")
    waiter = waiting(work, "bob")
    tree.room("ann").send("Nearby")
    assert heard(waiter) == "Nearby"
    other.room("ann").send("From afar")
    exchange(other)
    waiter = waiting(work, "bob")
    work.git("pull")
    assert heard(waiter) == "From afar"
    assert peer(work, "bob").engagement == "cadence"


def test_a_timeout_exits_with_four_and_a_bad_one_sends_nothing(work):
    assert work.json("rooms", "next", "dev", "--timeout", "0.05", "--as", "bob", expect=4)["error"] == "timeout"
    assert "soon" in work.fox("send", "dev", "Hi", "--await-reply", "--timeout", "soon", expect=2).stderr
    work.fox("send", "dev", "Hi", "--timeout", "1", expect=2)
    assert work.messages() == []
    assert "is stored" in work.fox("send", "dev", "Hi", "--await-reply", "--timeout", "0", expect=4).stderr
    assert work.messages() == ["Hi"]


def test_a_wait_ends_on_an_interrupt_a_kick_or_the_room_closing(work):
    work.room().join("cy")
    ann, bob, cy = (waiting(work, member) for member in ("ann", "bob", "cy"))
    cy.send_signal(signal.SIGINT)
    assert cy.wait(PATIENCE) == 130
    work.room("lead").kick("bob")
    assert outcome(bob)[1]["error"] == "not_a_member"
    work.room("lead").close()
    assert outcome(ann)[1]["error"] == "room_closed"


def test_a_paused_message_wakes_nobody_until_a_person_posts(work):
    work.room("lead").patch(loop_guard=1)
    work.room("bob").send("First")
    waiter = waiting(work, "bob")
    assert work.room("ann").send("Paused").paused
    assert work.room("lead").next(timeout=0).entry.body == "First"
    assert work.room("lead").next(timeout=0).entry.paused
    work.room().send("Carry on")
    assert heard(waiter) == "Paused"


def test_an_asker_waits_for_the_one_asked_and_leaves_the_rest_unread(work):
    asker = waiting(work, "ann", "send", "dev", "May I?", "--to", "bob", "--await-reply")
    work.room("lead").send("Unrelated", to="ann")
    work.room("bob").send("Aside", to="lead")
    work.room("bob").send("Go ahead", to="ann")
    assert heard(asker) == "Go ahead"
    assert inbox(work, "ann") == ["Unrelated"]


def test_what_was_written_before_the_question_is_no_answer_however_late_it_comes(work, other):
    other.room("bob").send("Yes, merge that")
    question = work.room("ann").send("May I drop the table?")
    exchange(work, other)
    with refused("timeout", 4):
        work.room("ann").await_reply(question.id, timeout=0)
    other.room("bob").send("No")
    exchange(work, other)
    assert work.room("ann").await_reply(question.id, timeout=0).entry.body == "No"


def test_an_answer_that_arrived_before_its_question_counts(work):
    work.add_segment("answer", message("a", "Yes", clock=2, sender="bob", thread="q", reply_to="q"))
    work.room().info()
    work.add_segment("question", message("q", "May I?"))
    assert work.room("ann").await_reply("q", timeout=0).entry.body == "Yes"


def test_nothing_but_their_answer_ends_a_wait_for_someone(work):
    ann, bob, lead = (work.room(name) for name in ("ann", "bob", "lead"))
    earlier = ann.send("Lunch?", to="bob")
    question = ann.send("May I drop the table?", to="bob", reply_expected=True)
    lead.send("Sounds fine to me", reply_to=question.id)
    bob.send("The build is green")
    bob.send("@all Standup in five")
    bob.send("Go ahead, and tell @ann", to="lead")
    bob.send("Yes", to="ann", reply_to=earlier.id)
    bob.ack(question.id)
    lead.resolve(question.id)
    with refused("timeout", 4):
        ann.await_reply(question.id, timeout=0)
    bob.send("@ann No, never")
    assert ann.await_reply(question.id, timeout=0).entry.body == "@ann No, never"


def test_their_ack_answers_a_message_that_asked_for_no_more(work):
    ann = work.room("ann")
    order = ann.send("Stop", to="bob", ack_required=True)
    work.room("lead").ack(order.id)
    with refused("timeout", 4):
        ann.await_reply(order.id, timeout=0)
    work.room("bob").ack(order.id)
    assert ann.await_reply(order.id, timeout=0).entry.type == "ack"


def test_a_wait_that_timed_out_is_resumed_by_the_command_that_it_gives(work):
    asking = ("send", "dev", "May I?", "--to", "bob", "--await-reply", "--timeout", "0", "--as", "ann")
    resume = work.fox(*asking, expect=4).stderr.rpartition("Wait on: foxroom ")[2].split()
    work.room("lead").send("Yes", to="ann")
    work.fox(*resume, "--timeout", "0", expect=4)
    work.room("bob").send("No", to="ann")
    assert work.json(*resume)["body"] == "No"


def test_with_a_read_only_git_folder_next_says_that_it_marks_nothing(work):
    work.room("ann").send("Hello")
    entry, warning = fox_in_a_sandbox(work, "next", "dev", "--as", "bob")
    assert (entry["body"], "not marked read" in warning) == ("Hello", True)


def test_the_command_that_waits_again_acts_as_the_same_member(work):
    timed_out = work.fox("next", "dev", "--timeout", "0", "--as", "bob", expect=4)
    assert timed_out.stderr.endswith("foxroom next dev --as bob\n")
