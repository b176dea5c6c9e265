"""Who is offered what in a shift, and what becomes of work that is ignored or left lying."""

import json

import pytest
from hook_runner import Agent
from panes import delivering, lines_until, listener
from sandboxes import wait_for
from shifts import Clock, add_tasks, entries, epic_with_a_milestone, offers, story, tick

from foxroom.features.agents import supervision


@pytest.fixture
def clock(monkeypatch):
    return Clock(monkeypatch)


def at_their_panes(checkout, *names):
    """Agents that report no turns, with nothing unread."""
    panes = [listener(checkout, name) for name in names]
    catch_up(checkout, *names)
    return panes


def catch_up(checkout, *names):
    for name in names:
        checkout.room(name).read(limit=None)


def idle(checkout, name="bob"):
    agent = Agent(checkout, name=name, session=f"session-of-{name}").at_work()
    agent.hears("stop")
    return agent


def supervise(checkout):
    supervision.supervise(checkout.project()._store, None, lambda _: None)


def test_each_idle_agent_is_offered_one_item_best_first_and_the_lead_last(work):
    tasks = work.room("lead").tasks
    later, sooner, last = (tasks.add("Work", priority=priority).id for priority in (3, 1, 5))
    waiting = tasks.add("After", priority=1, depends_on=[later]).id
    at_their_panes(work, "lead", "ann", "bob")
    work.room().shifts.start(max_turns=50)
    assert offers(work) == [("ann", sooner), ("bob", later), ("lead", last)]
    [offer] = work.room("bob").inbox().entries
    assert offer.body.endswith(f"`foxroom task claim dev {later} --as bob`: Work")

    work.room("bob").tasks.claim(later)
    assert (offers(work), work.room("bob").inbox().entries) == ([], [])
    work.room("bob").tasks.complete(later)
    assert offers(work) == [("bob", waiting)]


def test_an_epic_limits_the_offers_to_its_stories_tasks_and_chores(work):
    room = work.room("lead")
    outside = room.tasks.add("From before the epic", priority=1).id
    epic, milestone = epic_with_a_milestone(work)
    room.stories.add(milestone, "Cap the backoff", priority=2)
    room.tasks.add("In the milestone", milestone=milestone)
    room.tasks.add("A chore", priority=4)
    work.room("ann").stories.add(milestone, "Only proposed", priority=1)
    at_their_panes(work, "bob")
    work.room().shifts.start(max_turns=50, epic=epic[:6])
    while offered := offers(work):
        work.room("bob").tasks.claim(offered[0][1])
        work.room("bob").tasks.complete(offered[0][1])
    told = story(work)
    assert [one.title for one in told.finished] == ["Cap the backoff", "In the milestone", "A chore"]
    assert (told.why, told.epic, work.task(outside).status) == ("done", epic, "pending")


def test_an_agent_that_asks_for_work_is_kept_to_the_epic_of_the_shift_and_a_person_is_not(work):
    outside = work.room("lead").tasks.add("From before the epic", priority=1).id
    epic, milestone = epic_with_a_milestone(work)
    inside = work.room("lead").tasks.add("In the milestone", milestone=milestone).id
    work.room().shifts.start(max_turns=50, epic=epic)
    assert (work.room("bob").tasks.next().id, work.room().tasks.next().id) == (inside, outside)
    assert work.room("bob").tasks.next(claim=True).id == inside


def test_an_agent_that_comes_back_is_not_prodded_about_work_that_went_back(work, clock):
    [task] = add_tasks(work, 1)
    bob = idle(work)
    work.room().shifts.start(until="10h")
    work.room("bob").tasks.claim(task)
    clock.advance("30m")
    assert [entry.type for entry in tick(work)] == ["shift.prodded"]
    bob.crash()
    supervise(work), supervise(work)
    assert work.task(task).owner is None
    assert "shift.prodded" not in [entry.type for entry in work.room("bob").inbox().entries]


def test_nothing_is_offered_to_one_who_cannot_take_it(sandbox, work):
    add_tasks(work, 1)
    at_their_panes(work, "muted", "reader", "holder", "ada@example.com")
    work.room("lead").turns.mute("muted")
    work.room("lead").join("reader", read_only=True)
    work.room("holder").tasks.claim(add_tasks(work, 1)[0])
    work.room().join("untypable", pane=sandbox.keylogger().id)
    for name in ("dead", "limited"):
        work.room().join(name)
    idle(work, "dead").crash()
    idle(work, "limited").hears("StopFailure", error="rate_limit")
    bob = Agent(work).at_work()
    catch_up(work, "muted", "dead", "limited", "bob")
    work.room().shifts.start(max_turns=50)
    assert offers(work) == []
    bob.hears("stop")
    assert [to for to, _ in offers(work)] == ["bob"]


def test_an_ignored_offer_goes_on_and_after_three_the_agent_is_left_alone(work, clock):
    [task] = add_tasks(work, 1)
    at_their_panes(work, "ann", "bob")
    work.room().shifts.start(until="10h")
    assert offers(work) == [("ann", task)]
    clock.advance("25s")
    assert offers(work) == []
    clock.advance("5s")
    assert (offers(work), work.room("ann").inbox().entries) == ([("bob", task)], [])

    add_tasks(work, 5)
    for _ in range(12):
        clock.advance("10m")
        tick(work)
    assert sorted(entry.to for entry in entries(work, "shift.offered")) == ["ann"] * 3 + ["bob"] * 3
    assert [(need.kind, need.member) for need in story(work).needs_you] == [("ignoring", "ann"), ("ignoring", "bob")]


def test_an_agent_that_claims_only_after_its_offers_have_run_out_goes_on_getting_them(work, clock):
    tasks = add_tasks(work, 5)
    at_their_panes(work, "bob")
    work.room().shifts.start(until="10h")
    for task in tasks:
        assert offers(work) == [("bob", task)]
        clock.advance("30s")
        assert [entry.type for entry in tick(work)] == ["shift.passed"]
        work.room("bob").tasks.claim(task)
        work.room("bob").tasks.complete(task)
    assert story(work).needs_you == []


def test_the_claim_of_a_program_that_was_only_typed_into_goes_back_when_it_dies(sandbox, work):
    [task] = add_tasks(work, 1)
    ann, bob = at_their_panes(work, "ann", "bob")
    work.room("bob").tasks.claim(task)
    work.room().shifts.start(max_turns=50)
    sandbox.tmux("kill-pane", "-t", bob.id)
    with delivering(work):
        lines_until(ann, f"Take it: foxroom task claim dev {task} --as ann")


def test_an_offer_goes_on_as_soon_as_a_turn_ends_without_a_claim(work):
    [task] = add_tasks(work, 1)
    bob = idle(work)
    work.room().shifts.start(max_turns=50, patience="1h")
    assert offers(work) == [("bob", task)]
    at_their_panes(work, "ann")
    assert f"foxroom task claim dev {task} --as bob" in bob.hears("stop")
    assert offers(work) == []
    bob.hears("stop")
    assert offers(work) == [("ann", task)]


def test_work_that_is_given_up_goes_to_another_first(work):
    [task] = add_tasks(work, 1)
    at_their_panes(work, "ann", "bob")
    work.room().shifts.start(max_turns=50)
    work.room("ann").tasks.claim(task)
    work.room("ann").tasks.abandon(task)
    assert offers(work) == [("bob", task)]


def test_an_assignment_that_is_never_taken_up_is_freed_for_the_others(work, clock):
    [task] = add_tasks(work, 1)
    at_their_panes(work, "ann", "bob")
    work.room().shifts.start(until="10h")
    work.room("lead").tasks.assign(task, "ann")
    assert offers(work) == []  # the assignment is on its way
    catch_up(work, "ann")
    made = []
    for _ in range(4):
        made += offers(work)
        clock.advance("5m")
    assert made == [("ann", task), ("ann", task), ("bob", task)]


def test_an_agent_that_waits_in_next_is_offered_work_as_it_begins_to_wait_and_as_work_comes(work):
    [first] = add_tasks(work, 1)
    work.room().shifts.start(max_turns=50)
    with delivering(work):
        assert work.json("next", "--as", "bob", "--timeout", "20")["task"] == first
        work.room("bob").tasks.claim(first)
        waiting = work.start("next", "--as", "ann", "--json")
        second = work.room("lead").tasks.add("Second", depends_on=[first]).id
        work.room("bob").tasks.complete(first)
        wait_for(lambda: waiting.poll() is not None, "ann to be woken")
    assert json.loads(waiting.output)["task"] == second
    assert story(work).turns_by == {"bob": 1, "ann": 1}


def test_changes_of_tasks_wake_nobody_but_the_lead_and_that_one_only_for_results(work):
    [task] = add_tasks(work, 1)
    lead, ann = at_their_panes(work, "lead", "ann")
    work.room("lead").patch(digest_delay=0)
    work.room().shifts.start(max_turns=50, patience="1h")
    work.room("bob").tasks.claim(task)
    with delivering(work):
        work.room("bob").tasks.complete(task)
        [digest] = lines_until(lead, "completed task")
        work.room("bob").send("Hello", to="ann")
        assert len(lines_until(ann, "Hello")) == 1
    assert "claimed" in digest  # it has ridden along


def test_two_machines_make_one_offer_of_an_item_and_record_one_end(sandbox, work, other, clock):
    def exchange():
        for clone in (work, other, work):
            clone.project().sync()

    first, second = add_tasks(work, 2)
    work.room().shifts.start(until="1h", lead="lead")
    exchange()
    at_their_panes(work, "ann")
    at_their_panes(other, "bob")
    assert (offers(work), offers(other)) == ([("ann", first)], [("bob", first)])
    exchange()
    assert [task for _, task in offers(work) + offers(other)] == [second]
    clock.advance("1h")
    tick(work), tick(other), exchange()
    for clone in (work, other):
        assert sorted(entry.task for entry in entries(clone, "shift.offered")) == sorted([first, second])
        assert len(entries(clone, "shift.ended")) == 1


def test_an_owner_that_goes_idle_is_prodded_ever_more_slowly_and_at_last_loses_the_work(work, clock):
    [task] = add_tasks(work, 1)
    bob = Agent(work).at_work()
    work.room().shifts.start(until="10h")
    work.room("bob").tasks.claim(task)
    clock.advance("30m")
    assert tick(work) == []  # it is in its turn
    bob.hears("stop")
    said = []
    for wait in ("8s", "20s", "10s", "2m", "8m"):
        clock.advance(wait)
        said.append([entry.type.removeprefix("shift.") for entry in tick(work)][:1])
        catch_up(work, "bob")
    assert said == [["prodded"], [], ["prodded"], ["prodded"], ["released"]]
    [loss] = story(work).losses
    assert (loss.member, loss.why, [one.status for one in loss.work]) == ("bob", "stayed idle", ["pending"])


def test_an_owner_that_answers_its_prods_keeps_its_work(work, clock):
    [task] = add_tasks(work, 1)
    at_their_panes(work, "bob")
    work.room().shifts.start(until="20h")
    work.room("bob").tasks.claim(task)
    for _ in range(16):
        clock.advance("1h")
        if tick(work):
            work.room("bob").tasks.touch(task)
            catch_up(work, "bob")
    assert (work.task(task).owner, len(entries(work, "shift.prodded"))) == ("bob", 6)


def test_the_story_of_an_agent_that_dies_goes_back_and_blocked_work_waits_for_a_person(work):
    _, milestone = epic_with_a_milestone(work)
    taken, [stuck] = work.room("lead").stories.add(milestone, "Cap the backoff").id, add_tasks(work, 1)
    bob = idle(work)
    work.room().shifts.start(max_turns=50, lead="bob")
    for id in (taken, stuck):
        work.room("bob").tasks.claim(id)
    work.room("bob").tasks.block(stuck, "No data")
    at_their_panes(work, "ann")
    bob.crash()
    supervise(work), supervise(work)
    assert (offers(work), work.room().info().coordinator) == ([("ann", taken)], "lead")
    work.room("ann").tasks.claim(taken)
    work.room("ann").tasks.complete(taken)

    told = work.fox("shift", "show").stdout
    assert f"and was not restored by the loop; {taken} Cap the backoff went back, and ann finished it" in told
    assert [(need.kind, need.id) for need in story(work).needs_you] == [("lost", "bob"), ("blocked", stuck)]
    assert [entry.to for entry in entries(work, "shift.lost")] == ["lead"]


def test_a_shift_with_no_work_waits_for_some_and_ends_once_its_lead_has_seen_it_done(work):
    bob = idle(work)
    work.room().shifts.start(max_turns=50, lead="bob")
    bob.hears("prompt")
    assert tick(work) == []
    [task] = add_tasks(work, 1)
    work.room("ann").tasks.claim(task)
    work.room("ann").tasks.complete(task)
    assert "completed task" in bob.hears("stop")
    assert tick(work) == []
    bob.hears("stop")
    assert [entry.fields["why"] for entry in tick(work)] == ["done"]


def test_a_finished_story_ends_the_pause_and_a_stale_claim_of_one_is_released(work, clock):
    _, milestone = epic_with_a_milestone(work)
    done, stale = (work.room("lead").stories.add(milestone, title).id for title in ("Done", "Stale"))
    work.room("lead").patch(loop_guard=1, release_claims_after="1h")
    for id in (done, stale):
        work.room("bob").tasks.claim(id)
    work.room("bob").send("One too many")
    assert work.room().status().paused
    work.room("bob").tasks.complete(done)
    assert not work.room().status().paused
    clock.advance("1h")
    tick(work)
    assert (work.task(stale).status, work.task(stale).assignee) == ("accepted", None)


def test_catchup_reaches_back_to_the_start_of_the_shift_and_says_what_waits(work, clock):
    [first] = add_tasks(work, 1)
    second = work.room("lead").tasks.add("After the merge", depends_on=[first]).id
    work.commit_all()
    work.room().shifts.start(until="1h")
    work.room("ann").send("[DECISION] Five retries")
    work.project().install_hooks()
    work.git("switch", "--quiet", "--create", "retries")
    work.write("retry.py", "")
    work.commit_all(f"Retry\n\nCloses-Task: {first}")
    work.git("switch", "--quiet", "main")
    assert "the shift's offers wait, and no loop" in work.fox("catchup").stdout
    clock.advance("3d")
    brief = work.project().catchup()
    [told] = brief.shifts
    assert (brief.since, len(brief.decisions), [task.id for task in told.left]) == (told.started_at, 1, [second])
    assert [(stall.kind, stall.fix) for stall in brief.stalls] == [
        ("shift", "foxroom send dev 'Carry on.'"),
        ("merge", f"foxroom land dev {first}"),
    ]
    work.room().send("Carry on.")
    assert work.project().catchup().shifts == []
