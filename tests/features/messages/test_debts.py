"""What is owed, how it is cleared, and how far a message has got."""

from itertools import permutations

from conversing import inbox
from editing import exchange
from refusals import refused
from sandboxes import message


def owed(checkout):
    return [(debt.member, debt.entry.body) for debt in checkout.room().status().owed]


def states(checkout, id):
    return {recipient.id: recipient.state for recipient in checkout.room().receipt(id).recipients}


def test_the_inbox_goes_by_priority_and_then_by_age_also_under_a_limit(work):
    for text, priority in (("later", 5), ("first", None), ("urgent", 1), ("second", None), ("soon", 2)):
        work.room("ann").send(text, to="bob", priority=priority, reply_expected=text == "second")
    assert inbox(work, "bob") == ["urgent", "soon", "first", "second", "later"]
    assert [entry.body for entry in work.room("bob").inbox(limit=2).entries] == ["urgent", "soon"]
    with refused("bad_limit", 2):
        work.room("bob").inbox(limit=0)


def test_a_flagged_mention_is_owed_by_each_who_is_mentioned(work):
    work.room().join("cy")
    question = work.room("ann").send("@bob @cy?", reply_expected=True)
    assert owed(work) == [("bob", "@bob @cy?"), ("cy", "@bob @cy?")]
    work.room("cy").send("Fine", reply_to=question.id)
    assert owed(work) == [("bob", "@bob @cy?")]


def test_a_reply_pays_only_for_what_was_asked_before_it(work):
    first = work.room("ann").send("One?", to="bob", reply_expected=True)
    work.room("bob").send("Yes", reply_to=first.id)
    work.room("ann").send("Two?", reply_to=first.id, reply_expected=True)
    assert owed(work) == [("bob", "Two?")]


def test_nothing_is_asked_of_one_who_cannot_answer(work):
    work.room().join("cy", read_only=True)
    for text, to in (("Well?", "cy"), ("@cy, well?", None)):
        with refused("read_only"):
            work.room("ann").send(text, to=to, reply_expected=True)
    work.room("ann").send("@cy @bob", ack_required=True)
    assert owed(work) == [("bob", "@cy @bob")]


def test_the_coordinator_resolves_a_request_for_everyone_in_every_clone(work, other):
    notice = work.room("ann").send("@all freeze", ack_required=True)
    with refused("not_coordinator"):
        work.room("ann").resolve(notice.id)
    with refused("bad_mode", 2):
        work.room("lead").resolve(notice.id, mode="done")
    done = work.json("room", "resolve", "dev", notice.id, "--mode", "read", "--as", "lead")
    assert work.room("lead").resolve(notice.id).id == done["id"]
    exchange(work, other)
    assert owed(other) == inbox(other, "bob") == []
    assert other.room().receipt(notice.id).resolved


def test_resolving_all_clears_only_the_lanes_that_are_named(work):
    ann, lead = work.room("ann"), work.room("lead")
    ann.send("ack", ack_required=True)
    ann.send("@bob reply", reply_expected=True)
    ann.send("direct", to="bob")
    ann.send("@bob mention")
    assert work.fox("resolve", "dev", "--all", "--only", "ack", "--as", "lead").stdout == "Resolved 1 message.\n"
    assert inbox(work, "bob") == ["@bob reply", "direct", "@bob mention"]
    lead.resolve_all(only=["direct"])
    assert inbox(work, "bob") == ["@bob reply", "@bob mention"]
    lead.resolve_all()
    assert inbox(work, "bob") == ["@bob mention"]
    with refused("bad_lane", 2):
        lead.resolve_all(only=["acks"])
    assert work.json("resolve", "dev", "x", "--all", "--as", "lead", expect=2)["error"] == "usage"


def test_a_receipt_follows_a_message_from_stored_to_answered(work):
    question = work.room("ann").send("@bob @lead safe?", reply_expected=True)
    assert states(work, question.id) == {"bob": "stored", "lead": "stored"}
    work.room("bob").read()
    ack = work.room("lead").ack(question.id)
    assert work.fox("receipt", question.id).stdout.splitlines() == [
        f"{question.id} is read.",
        "  bob: read",
        f"  lead: answered ({ack.id})",
    ]
    with refused("not_a_message", 2):
        work.room().receipt(ack.id)


def test_a_receipt_counts_answers_from_another_clone_but_not_its_reads(work, other):
    question = work.room("ann").send("Anyone?")
    exchange(work, other)
    other.room("lead").read()
    other.room("bob").send("Me", reply_to=question.id)
    other.room().join("late")
    exchange(work, other)
    assert states(work, question.id) == {"lead": "stored", "bob": "answered"}


def test_what_is_owed_does_not_depend_on_the_order_of_arrival(work):
    for n, order in enumerate(permutations(range(3))):
        root, clock = f"q{n}", 2**45 + 10 * n
        about = {"target": root, "about": f"thread:{root}"}
        events = [
            message(root, "Well?", clock=clock, reply_expected=True, asked=["bob", "lead"]),
            message(f"r{n}", "Yes", clock=clock + 1, sender="bob", thread=root, reply_to=root),
            message(f"a{n}", "", clock=clock + 2, sender="lead", type="ack", **about),
        ]
        for place in order:
            work.add_segment(events[place]["id"], events[place])
            work.room("bob").inbox()
        assert states(work, root) == {"bob": "answered", "lead": "answered"}
    assert inbox(work, "bob") == inbox(work, "lead") == []
    assert inbox(work, "ann") == ["Yes"] * 6


def test_a_question_for_one_who_has_left_does_not_fall_on_everyone_else(work):
    result = work.room("bob").send("It is safe.")
    work.room("bob").leave()
    with refused("has_left"):
        work.room("ann").send("Why?", reply_to=result.id, reply_expected=True)
    work.room("ann").send("Why?", to="lead", reply_to=result.id, reply_expected=True)
    assert owed(work) == [("lead", "Why?")]


def test_a_receipt_does_not_wait_for_one_who_has_left(work):
    question = work.room("ann").send("@bob @lead safe?", reply_expected=True)
    work.room("lead").ack(question.id)
    work.room("bob").leave()
    assert work.room().receipt(question.id).state == "answered"


def test_status_says_when_it_lists_only_some_of_what_is_stale(work):
    def stale(*options):
        heading, *listed = work.fox("status", "--only", "stale", *options).stdout.splitlines()
        return heading, len(listed)

    work.room("lead").patch(reply_stale_after="1ms")
    for n in range(5):
        work.room("ann").send(f"Question {n}", to="bob", reply_expected=True)
    assert stale() == ("Stale:", 5)
    work.room("ann").send("And another", to="bob", reply_expected=True)
    assert stale() == ("Stale (there are more; see --verbose):", 5)
    assert stale("--verbose") == ("Stale:", 6)


def test_fresh_urgent_debts_do_not_hide_a_stale_one(work):
    work.add_segment("old", message("old1", "Long ago", to="bob", reply_expected=True, at="2020-01-01T00:00:00.000Z"))
    for number in range(6):
        work.room("ann").send(f"Now {number}", to="bob", reply_expected=True, priority=1)
    assert [stall.id for stall in work.room().status().stale] == ["old1"]


def test_a_reply_does_not_answer_a_message_that_wants_an_ack(work):
    order = work.room("ann").send("Freeze", to="bob", ack_required=True)
    work.room("bob").send("Why?", reply_to=order.id)
    assert states(work, order.id) == {"bob": "read"}
    work.room("bob").ack(order.id)
    assert states(work, order.id) == {"bob": "answered"}
