"""Interviews: one question at a time, each step by its role."""

import pytest
from editing import exchange
from planning import needing
from refusals import refused
from scenes import HOUR, shift_time


@pytest.fixture
def interview(work):
    """ann asks, bob answers and cy verifies."""
    work.room().join("cy")
    roles = {"questioner": "ann", "respondent": "bob", "verifier": "cy"}
    return work.room("lead").interviews.start("Retries", spec="Retry on 5xx", **roles).id


def acting(checkout, name):
    return checkout.room(name).interviews


def due(checkout):
    return [(one.member, one.type) for one in checkout.room().status(only=["interview"]).interviews]


def test_a_whole_interview_on_the_command_line(work):
    def run(step, *words):
        return work.json("room", "interview", step, "dev", *words)

    def lane():
        return work.fox("room", "status", "dev", "--only", "interview").stdout

    roles = ("--submitter", "lead", "--questioner", "ann", "--respondent", "bob", "--verifier", "lead")
    id = run("start", "Retries", "--spec", "Retry on 5xx", *roles)["id"]
    question = run("ask", id, "Also on 429?", "--sender", "ann")["id"]
    assert [(one["id"], one["text"]) for one in run("next", "--actor", "bob")] == [(question, "Also on 429?")]
    assert f"bob is to answer {question}" in lane()
    answer = run("answer", question, "Yes", "--sender", "bob")["id"]
    assert ([one["id"] for one in run("next", "--actor", "lead")], run("next", "--actor", "bob")) == ([answer], [])
    run("verify", answer, "accept", "As meant", "--sender", "lead")
    shown = run("show", id)
    assert (shown["status"], shown["rounds"][0]["verdict"], lane()) == ("verified", "accept", "Nothing.\n")
    assert f"{answer} A: Yes\n  accept: As meant" in work.fox("interview", "show", id).stdout


def test_each_step_is_in_the_inbox_of_its_role_until_it_is_taken(work, interview):
    def waiting():
        return [name for name in ("ann", "bob", "cy") if any("interview" in needs for needs in needing(work, name))]

    assert waiting() == ["ann"]
    question = acting(work, "ann").ask(interview, "429?").id
    work.room("bob").read()
    work.room("bob").ack(question)
    assert waiting() == ["bob"]
    answer = acting(work, "bob").answer(question, "Yes").id
    assert waiting() == ["cy"]
    acting(work, "cy").verify(answer, "reject", "Never")
    assert (waiting(), needing(work, "lead")) == ([], [("interview.verified", "unread")])
    assert acting(work, "cy").show(answer).status == "rejected"


def test_a_step_is_for_its_role_or_the_coordinator_and_only_in_its_turn(work, interview):
    with refused("wrong_role"):
        acting(work, "bob").ask(interview, "Mine?")
    with refused("out_of_order") as caught:
        acting(work, "bob").answer(interview, "Early")
    assert "by ann: foxroom interview ask" in caught.value.hint
    question = acting(work, "ann").ask(interview, "429?").id
    for early in (
        lambda: acting(work, "ann").ask(interview, "And?"),
        lambda: acting(work, "cy").verify(question, "accept"),
    ):
        with refused("out_of_order") as caught:
            early()
        assert f"by bob: foxroom interview answer dev {question}" in caught.value.hint
    with refused("wrong_role"):
        acting(work, "cy").answer(question, "Not mine")
    answer = acting(work, "lead").answer(question, "Yes").id
    with refused("wrong_role"):
        acting(work, "bob").verify(answer, "accept")
    with refused("bad_verdict", 2):
        acting(work, "cy").verify(answer, "fine")
    acting(work, "lead").verify(answer, "accept")
    with refused("out_of_order"):
        acting(work, "cy").verify(answer, "reject")


def test_an_answer_is_clarified_by_another_or_by_a_further_question(work, interview):
    question = acting(work, "ann").ask(interview, "429?").id
    acting(work, "cy").verify(acting(work, "bob").answer(question, "Maybe").id, "clarify", "When?")
    assert due(work) == [("bob", "answer"), ("ann", "ask")]
    assert acting(work, "bob").next()[0].text.endswith("To clarify: When?")
    acting(work, "cy").verify(acting(work, "bob").answer(question, "Soon").id, "clarify")
    acting(work, "ann").ask(interview, "After Retry-After?")
    shown = acting(work, "ann").show(interview)
    assert (shown.status, [one.answer for one in shown.rounds]) == ("awaiting_answer", ["Maybe", "Soon", None])


def test_an_open_step_is_nudged_until_the_coordinator_resolves_it(work, interview, monkeypatch):
    shift_time(monkeypatch, 3 * HOUR)
    assert [(entry.type, entry.to) for entry in work.project().loop().tick()] == [("nudge", "ann")]
    work.room("lead").resolve(interview)
    assert (due(work), needing(work, "ann")) == ([], [])


def test_an_interview_goes_on_after_a_dropped_question_and_after_a_member_has_left(work, interview):
    work.room("lead").resolve(acting(work, "ann").ask(interview, "Never mind?").id)
    assert acting(work, "ann").list() == []
    answer = acting(work, "bob").answer(acting(work, "ann").ask(interview, "429?").id, "Yes").id
    work.room("cy").leave()
    assert [one.id for one in acting(work, "lead").next()] == [answer]


def test_of_two_answers_from_two_clones_the_first_stands(work, interview, other):
    question = acting(work, "ann").ask(interview, "429?").id
    exchange(work, other)
    acting(work, "lead").answer(question, "Yes")
    acting(other, "bob").answer(question, "No")
    exchange(work, other)
    assert [acting(clone, "cy").show(interview).rounds[0].answer for clone in (work, other)] == ["Yes", "Yes"]
    assert needing(other, "bob") == [("interview.answered", "lost_race")]
