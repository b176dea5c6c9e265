"""Sending, reading, and what a message asks of whom."""

import json
import re
import signal

import pytest
from refusals import refused
from sandboxes import message, wait_for

AWKWARD = 'a\u2028b\u2029c\x85d\x0ce\x1b[31mf\x7fg\u202eh\u200bi\r\nj\tk `x` $(y) "z" \\n 🦊 é\n\n end '


def bodies(entries):
    return [entry.body for entry in entries if entry.type == "message"]


def needs(work, member):
    return [(entry.body, entry.needs) for entry in work.room(member).inbox().entries]


def debts(work):
    return [(debt.member, debt.entry.body, debt.entry.needs) for debt in work.room().status().owed]


def test_a_message_goes_to_the_room_a_member_or_the_coordinator_and_all_can_read_it(work):
    targets = [None, "@all", "bob", "@bob", "BOB", "@coordinator"]
    sent = [work.room("ann").send(f"For {to}", to=to) for to in targets]
    assert [entry.to for entry in sent] == [None, None, "bob", "bob", "bob", "lead"]
    assert work.room("cy").read(limit=6) == sent


def test_the_coordinator_is_whoever_was_when_the_message_was_sent(work):
    work.room("ann").send("Before", to="@coordinator")
    work.room("lead").set_coordinator("bob")
    work.room("ann").send("After", to="@coordinator")
    assert (needs(work, "lead"), needs(work, "bob")) == ([("Before", ("unread",))], [("After", ("unread",))])


def test_a_mistyped_recipient_is_refused_with_the_nearest_name(work):
    with refused("unknown_member", 2) as error:
        work.room("ann").send("Hi", to="bbo")
    assert error.value.hint.startswith("Did you mean bob?")
    assert work.messages() == []


@pytest.mark.parametrize(
    ("arguments", "given", "stored"),
    [
        ([], "one\ntwo\n", "one\ntwo"),
        (["-"], "  indented\n\n", "  indented\n"),
        ([], "from Windows\r\n", "from Windows"),
        (["the argument wins"], "unread", "the argument wins"),
        (["--", "--json"], "", "--json"),
    ],
)
def test_text_comes_from_the_argument_or_standard_input(work, arguments, given, stored):
    assert work.fox("send", "dev", *arguments, stdin=given).stdout.startswith("Sent ")
    assert work.messages() == [stored]


def test_awkward_text_stays_one_unchanged_message_in_another_clone(work, other):
    work.fox("send", "dev", AWKWARD)
    work.fox("send", "dev", stdin=f"{AWKWARD}\0")
    lines = work.segments()[-1].read_text().splitlines() + work.segments()[0].read_text().splitlines()
    assert all(line.isprintable() and json.loads(line) for line in lines)
    assert sum("🦊 é" in line for line in lines) == 2
    work.commit_all()
    work.git("push")
    other.git("pull")
    assert [entry["body"] for entry in other.json("read", "dev", "--limit", "2")] == [AWKWARD, f"{AWKWARD}\0"]


def test_the_limit_counts_characters_and_not_bytes(work):
    work.fox("send", "dev", stdin="🦊" * 16_000 + "\n")
    with refused("too_long"):
        work.room("ann").send("x" * 16_001)
    assert work.messages() == ["🦊" * 16_000]


def test_read_shows_the_newest_fifty_oldest_first(work):
    work.add_segment("many", *(message(f"m{n}", str(n), clock=2**50 + n) for n in range(60)))

    def read(*options):
        return [entry["body"] for entry in work.json("read", "dev", *options) if entry["type"] == "message"]

    assert read() == [str(n) for n in range(10, 60)]
    assert read("--limit", "2") == ["58", "59"]
    assert read("--all") == [str(n) for n in range(60)]


def test_after_goes_by_arrival_so_an_old_message_that_came_late_is_not_missed(work):
    ann = work.room("ann")
    seen = ann.send("Seen")
    ann.send("Next")
    work.add_segment("pulled", message("late", "From a slow clock", clock=5))
    ann.send("Last")
    assert bodies(ann.read(after=seen.id)) == ["Next", "From a slow clock", "Last"]
    assert bodies(ann.read(after=seen.id[:8], limit=2)) == ["Next", "From a slow clock"]
    assert bodies(ann.read(after="late")) == ["Last"]
    assert bodies(ann.read()) == ["From a slow clock", "Seen", "Next", "Last"]


def test_threads_are_flat_and_any_of_their_ids_finds_them(work):
    root = work.room("ann").send("Question", to="bob")
    answer = work.room("bob").send("Answer", reply_to=root.id[:8])
    work.room("lead").send("Something else")
    thanks = work.room("ann").send("Thanks", reply_to=answer.id)
    assert (root.thread, answer.thread, thanks.thread) == (None, root.id, root.id)
    assert [entry["body"] for entry in work.json("read", "--thread", thanks.id)] == ["Question", "Answer", "Thanks"]
    assert bodies(work.room().read(thread=root.id, limit=1)) == ["Thanks"]
    assert bodies(work.room().read(thread=root.id, after=root.id)) == ["Answer", "Thanks"]


def test_a_reply_follows_a_question_from_a_clock_that_is_years_ahead(work):
    work.add_segment("pulled", message("early", "Question", clock=4_000_000_000_000, at="2096-10-02T07:06:40.000Z"))
    work.room("bob").send("Answer", reply_to="early")
    assert work.messages() == ["Question", "Answer"]


def test_a_reply_reaches_all_who_are_in_the_thread_and_nobody_else(work):
    work.room().join("cy")
    root = work.room("ann").send("Question", to="bob")
    work.room("lead").send("Aside", reply_to=root.id)
    assert needs(work, "ann") == [("Aside", ("unread",))]
    assert needs(work, "bob") == [("Question", ("unread",)), ("Aside", ("unread",))]
    assert needs(work, "lead") == needs(work, "cy") == []


def test_a_reply_to_a_task_entry_goes_to_its_author_while_they_are_a_member(work):
    task = work.room("ann").tasks.add("Audit")
    assert work.room("bob").send("Which part?", reply_to=task.id).to == "ann"
    assert [entry.type for entry in work.room().read(thread=task.id)] == ["task.added", "message"]
    work.room("ann").leave()
    asked = work.room("bob").send("Does anyone know?", reply_to=task.id, reply_expected=True)
    assert asked.to is None
    assert debts(work) == [("lead", "Does anyone know?", ("reply",))]


def test_the_inbox_holds_what_is_for_you_and_counts_the_rest(work):
    ann = work.room("ann")
    direct = ann.send("For bob", to="bob", reply_expected=True)
    ann.send("For all")
    ann.send("For lead", to="lead")
    work.room("bob").send("My own")
    first, count = work.fox("inbox", "dev", "--as", "bob").stdout.splitlines()
    assert first.startswith(direct.id) and first.endswith("ann → bob [reply expected]: For bob")
    assert count == "2 other unread: foxroom read dev --as bob"


def test_a_full_inbox_shows_the_oldest_and_says_there_is_more(work):
    work.add_segment("many", *(message(f"m{n}", str(n), clock=n, to="bob") for n in range(51)))
    done = work.fox("inbox", "dev", "--as", "bob", "--json")
    assert [entry["body"] for entry in json.loads(done.stdout)] == [str(n) for n in range(50)]
    assert done.stderr == "There is more: foxroom inbox dev --all --as bob\n"
    everything = work.room("bob").inbox(limit=None)
    assert (len(everything.entries), everything.more, everything.other_unread) == (51, False, 0)


def test_the_count_covers_all_that_is_unread_and_not_shown(work):
    work.add_segment("many", *(message(f"m{n}", str(n), clock=n, to="bob") for n in range(5)))
    work.room("ann").send("For all")
    found = work.room("bob").inbox(limit=1)
    assert (bodies(found.entries), found.more, found.other_unread) == (["0"], True, 5)


def test_reading_marks_what_it_showed_for_the_reader_alone(work):
    for text, to in (("One", "bob"), ("Two", "lead"), ("Three", "bob")):
        work.room("ann").send(text, to=to)
    bob = work.room("bob")
    bob.inbox()
    list(bob.subscribe(follow=False))
    assert bodies(bob.inbox().entries) == ["One", "Three"]
    bob.read(limit=2)
    assert bodies(bob.inbox().entries) == ["One"]
    assert bodies(work.room("lead").inbox().entries) == ["Two"]


def test_read_marks_hold_in_every_worktree_change_no_file_and_leave_late_arrivals_unread(work):
    work.room("ann").send("Seen", to="bob")
    work.commit_all()
    tree = work.worktree("feature")
    tree.room("bob").read()
    assert work.git("status", "--porcelain") == tree.git("status", "--porcelain") == ""
    work.add_segment("pulled", message("late", "Old but new here", clock=5, to="bob"))
    assert needs(work, "bob") == [("Old but new here", ("unread",))]


def test_only_a_reply_from_the_one_asked_in_that_thread_pays_for_a_question(work):
    question = work.room("ann").send("Safe?", to="bob", reply_expected=True)
    work.room("lead").send("I think so", reply_to=question.id)
    work.room("bob").send("Unrelated", to="ann")
    work.room("bob").read()
    assert needs(work, "bob") == [("Safe?", ("reply",))]
    assert debts(work) == [("bob", "Safe?", ("reply",))]
    work.room("bob").send("Yes", reply_to=question.id)
    assert needs(work, "bob") == debts(work) == []


def test_a_question_in_a_reply_is_owed_by_whoever_it_answers(work):
    question = work.room("ann").send("Safe?", to="bob", reply_expected=True)
    work.room("bob").send("Which path?", reply_to=question.id, reply_expected=True)
    assert debts(work) == [("ann", "Which path?", ("reply",))]


def test_a_reply_is_no_acknowledgement_and_an_acknowledgement_pays_either_debt(work):
    order = work.room("ann").send("Stop", to="bob", ack_required=True)
    question = work.room("ann").send("Safe?", to="bob", reply_expected=True)
    work.room("bob").send("Why?", reply_to=order.id)
    work.room("lead").ack(order.id)
    assert debts(work) == [("bob", "Stop", ("ack",)), ("bob", "Safe?", ("reply",))]
    assert work.fox("ack", "dev", order.id, "--as", "bob").stdout == f"Acknowledged {order.id}\n"
    work.room("bob").ack(question.id)
    assert needs(work, "bob") == debts(work) == []


def test_acknowledging_twice_is_stored_once_and_names_the_id_as_it_is(work):
    work.add_segment("pulled", message("MixedCase", "Stop", to="bob", ack_required=True))
    first = work.room("bob").ack("MixedCase")
    assert work.fox("ack", "dev", "Mixed", "--as", "bob").stdout == "Acknowledged MixedCase\n"
    assert [entry.id for entry in work.room().read() if entry.type == "ack"] == [first.id]


def test_a_flagged_broadcast_is_owed_by_each_who_was_there(work):
    notice = work.room("lead").send("Freeze", ack_required=True)
    work.room().join("cy")
    assert [member for member, *_ in debts(work)] == ["ann", "bob"]
    work.room("ann").ack(notice.id)
    assert (needs(work, "ann"), needs(work, "bob")) == ([], [("Freeze", ("ack",))])


def test_a_debt_paid_in_one_clone_is_paid_in_the_other(work, other):
    question = work.room("ann").send("Safe?", to="bob", reply_expected=True)
    work.commit_all()
    work.git("push")
    other.git("pull")
    assert needs(other, "bob") == [("Safe?", ("reply", "unread"))]
    other.room("bob").send("Yes", reply_to=question.id)
    other.commit_all()
    other.git("push")
    work.git("pull")
    assert (debts(work), needs(work, "bob"), needs(work, "ann")) == ([], [], [("Yes", ("unread",))])


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_follower_sees_local_and_pulled_messages_once_each(work, other, ending):
    def shown():
        return [json.loads(line)["body"] for line in follower.output.split("\n")[:-1]]

    other.room("bob").send("Pulled")
    other.commit_all()
    other.git("push")
    work.room("ann").send("Earlier")
    follower = work.start("subscribe", "dev", "--follow", "--limit", "1", "--json")
    wait_for(shown, "the earlier message")
    work.room("ann").send("Local")
    work.git("pull")
    work.room("ann").send("Last")
    wait_for(lambda: "Last" in shown(), "the last message")
    follower.send_signal(ending)
    assert follower.wait() == 0
    assert shown() == ["Earlier", "Local", "Pulled", "Last"]


def test_status_shows_the_room_at_a_glance(work):
    lead = work.room("lead")
    lead.patch(title="Retries", roles={"bob": "reviewer"})
    lead.tasks.add("Waiting")
    work.room("ann").tasks.claim(lead.tasks.add("Taken").id)
    question = lead.send("Safe?\nDetails follow.", to="bob", reply_expected=True)
    assert re.sub(r"seen \w+ ago", "seen just now", work.fox("status", "dev").stdout).splitlines() == [
        "dev: Retries",
        "Members:",
        "  lead (agent, coordinator); cadence, seen just now",
        "  ann (agent); cadence, seen just now",
        "  bob (agent, reviewer); cadence, seen just now",
        "Tasks: 1 pending, 1 in_progress",
        "Owed:",
        f"  bob owes a reply to {question.id} from lead: Safe?…",
        "Last delivery: none",
        "Loop: not running",
        "Git: 6 events in no commit yet (foxroom commit [--all])",
    ]


def test_a_priority_may_be_a_word(work):
    assert work.json("send", "dev", "Stop", "--priority", "high")["priority"] == 2
