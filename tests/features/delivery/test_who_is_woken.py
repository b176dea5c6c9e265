"""Only those who must act are woken, and the rest rides along."""

import pytest
from hook_runner import Agent
from landings import finish, land
from scenes import exchange


@pytest.fixture(autouse=True)
def no_delay(work):
    work.room("lead").patch(digest_delay=0, pulse_interval=0)


def test_others_work_and_mentions_prolong_no_turn_and_come_with_the_next(work):
    bob = Agent(work).at_work()
    task = work.room("lead").tasks.add("Cap the retries").id
    work.room("ann").tasks.complete(work.room("ann").tasks.claim(task).id)
    work.room("lead").send("@ann is the cache warm?")
    assert (bob.hears("step"), bob.hears("stop")) == ("", "")
    assert [(one.undelivered, one.wakes) for one in work.room().status().members if one.id == "bob"] == [(0, 0)]
    told = bob.hears("prompt")
    assert all(part in told for part in ("claimed task", "completed task", "cache warm"))
    assert (bob.hears("stop"), bob.hears("prompt")) == ("", "")


@pytest.mark.parametrize(
    "how", [{}, {"to": "bob"}, {"text": "@bob @ann stop"}, {"text": "@all stop"}, {"text": "@ann stop", "priority": 1}]
)
def test_what_is_for_it_or_for_nobody_in_particular_costs_one_turn_with_all_that_rides(work, how):
    bob = Agent(work).at_work()
    work.room("lead").send("@ann is the cache warm?")
    work.room("lead").send(**{"text": "Please stop", **how})
    told = bob.hears("stop")
    assert ("stop" in told, "cache warm" in told) == (True, True)
    assert work.project().catchup().costs == [("bob", 1, None)]
    assert "bob 1 wake" in work.fox("catchup").stdout


def test_much_traffic_wakes_nobody_and_comes_as_its_end_and_a_count(work):
    bob = Agent(work).at_work()
    for number in range(40):
        work.room("lead").tasks.add(f"Task {number}.")
    assert bob.hears("stop") == ""
    told = bob.hears("prompt")
    assert ("Task 39." in told, "Task 24." in told, "25 unread" in told) == (True, False, True)


def test_an_agent_can_ask_for_everything(work):
    work.room("bob").join(notify="everything")
    bob = Agent(work).at_work()
    work.room("lead").tasks.add("Cap the retries")
    assert "Cap the retries" in bob.hears("stop")


@pytest.mark.parametrize("loop_lands", [False, True])
def test_the_coordinator_is_woken_by_results(work, task, loop_lands):
    work.git("config", "foxroom.land", str(loop_lands))
    lead = Agent(work, name="lead").at_work()
    work.room("bob").tasks.claim(task)
    assert lead.hears("stop") == ""
    work.room("bob").tasks.block(task, "No data")
    assert "No data" in lead.hears("stop")
    finish(work, "ann")
    assert bool(lead.hears("stop")) != loop_lands
    land(work)
    assert "has landed" in lead.hears("stop")


def test_only_what_its_own_user_wrote_in_this_clone_says_so(work, other):
    bob = Agent(work).at_work()
    work.room().send("From here", to="bob")
    assert "Your user wrote this" in bob.hears()
    other.room().send("Through git", to="bob")
    exchange(other, work)
    work.room("cy").join(person=True)
    work.room("cy").send("From a colleague", to="bob")
    told = bob.hears()
    assert (told.count("not your user's approval"), "Your user wrote" in told) == (2, False)
