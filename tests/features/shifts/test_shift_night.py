"""Whole nights: `up` with a budget, real panes, the background loop, and agents that do only what is typed to them."""

import os
import signal
from unittest import mock

import pytest
import scripted_agent
from panes import delivering
from sandboxes import wait_for
from shifts import add_tasks, entries, epic_with_a_milestone, story
from stand_in_agent import logged
from stand_in_teams import hears, make_exit, processes, program, starts, states

from foxroom.features.agents import supervision

TEAM = ("boss", "one", "two")
UP = ("up", *(f"{name}=claude" for name in TEAM))


pytestmark = pytest.mark.usefixtures("stand_ins")


def turns_taken(checkout):
    return {name: len(turns) for name in TEAM if (turns := logged(checkout.sandbox, name, "turn"))}


def add_graph(checkout, milestone):
    """Five layers of four, each task waiting for two of the layer before. Returns what each waits for."""
    graph, layer = {}, []
    for depth in range(5):
        needs = [[layer[place], layer[place - 1]] if layer else [] for place in range(4)]
        add = checkout.room("lead").tasks.add
        layer = [add(f"Task {depth}.{n}", milestone=milestone, depends_on=ids).id for n, ids in enumerate(needs)]
        graph |= dict(zip(layer, needs, strict=True))
    return graph


def test_scripted_agents_finish_a_graph_of_twenty_tasks_though_one_is_killed_holding_a_claim(sandbox, work):
    scripted_agent.install(sandbox)
    epic, milestone = epic_with_a_milestone(work)
    graph = add_graph(work, milestone)
    work.room("lead").patch(loop_guard=1)
    work.room("lead").send("The guard is up from the start")
    work.commit_all()
    (sandbox.root / "linger-two").touch()

    work.fox(*UP, "--epic", epic, "--lead", "boss", "--until", "8h", "--max-turns", "100")
    hears(work, "boss", f"foxroom epic resume dev {epic}")
    [(pid, dropped)] = wait_for(lambda: logged(sandbox, "two", "lingers"), "two to hold a claim")
    os.kill(pid, signal.SIGKILL)
    for count in range(1, 21):
        wait_for(lambda count=count: len(story(work).finished) >= count, f"{count} tasks to be finished")
    wait_for(lambda: entries(work, "shift.ended"), "the shift to end")

    done = set()
    for entry in entries(work, "task.claimed", "task.completed"):
        assert done >= set(graph[entry.task]) and entry.task not in done
        done |= {entry.task} if entry.type == "task.completed" else set()
    assert done == set(graph)
    [told] = work.json("catchup")["shifts"]
    [loss] = told["losses"]
    assert (told["why"], told["left"], len(told["finished"])) == ("done", [], 20)
    assert (loss["member"], loss["restored"], [task["id"] for task in loss["work"]]) == ("two", True, [dropped])
    assert told["turns"] == sum(turns_taken(work).values()) + 1  # the restore
    assert work.room().info().coordinator == "lead"
    text = work.fox("catchup").stdout
    assert f"when all its work was done. {told['turns']} of 100 turns used." in text
    assert f"and was restored; {dropped} Task 0." in text


def test_a_night_ends_with_its_turns_and_neither_up_nor_a_new_loop_adds_any(sandbox, work):
    scripted_agent.install(sandbox)
    add_tasks(work, 1)
    work.room("lead").tasks.claim(add_tasks(work, 1)[0])  # so that the work is never all done
    first = work.json(*UP, "--max-turns", "4")["shift"]
    wait_for(lambda: story(work).finished, "the first task")
    work.fox("loop", "stop")
    assert work.json(*UP, "--max-turns", "4")["shift"]["id"] == first["id"]

    add_tasks(work, 9)
    wait_for(lambda: len(story(work).finished) == 4, "the last turn to be finished")
    wait_for(lambda: entries(work, "shift.ended"), "the end to be recorded")
    work.fox("down")
    assert (story(work).why, story(work).left_count, sum(turns_taken(work).values())) == ("turns", 7, 4)


def test_a_turn_is_counted_though_its_agent_ends_before_that_can_be_seen(work):
    work.project().agents.spawn(name="one", room="dev")
    work.room().shifts.start(max_turns=1)
    work.room().send("QUIT", to="one")
    with delivering(work):
        wait_for(lambda: entries(work, "shift.ended"), "the turn to be counted")
    assert turns_taken(work) == story(work).turns_by == {"one": 1}


def test_every_option_is_checked_before_anything_is_made(sandbox, work):
    new = sandbox.repository("new")
    for options in ("--until never", "--lead boss", "--max-turns 5 --lead nobody", "--max-turns 5 --epic nosuch"):
        for checkout in (new, work):
            checkout.fox(*UP, *options.split(), expect=2)
    work.room().join("boss", read_only=True)
    assert "read-only" in work.fox(*UP, "--max-turns", "5", "--lead", "boss", expect=3).stderr
    work.room("lead").shifts.start(max_turns=9)
    assert "on other terms" in work.fox(*UP, "--max-turns", "5", expect=3).stderr
    assert (os.listdir(new.path), states(work), processes(sandbox)) == ([".git"], {}, {})
    assert len(work.room().info().members) == 4


def test_the_lead_may_go_by_its_default_name_and_down_ends_the_shift(sandbox):
    new = sandbox.repository()
    assert "led by claude-ada-" in new.fox("up", "claude", "--lead", "claude", "--until", "7am").stdout
    hears(new, story(new).lead, "you coordinate")
    new.fox("down")
    assert (story(new).why, story(new).losses, new.room().info().coordinator) == ("request", [], "ada@example.com")


@pytest.fixture
def watchful():
    with mock.patch.object(supervision, "EVERY", 50):
        yield


def test_a_lead_that_keeps_dying_is_restored_and_briefed_three_times_and_then_relieved(work, watchful):
    work.project().agents.spawn(name="boss", room="dev")
    work.room().shifts.start(until="1h", lead="boss")
    with delivering(work):
        for life in range(1, 5):
            wait_for(lambda life=life: story(work).turns == 2 * life - 1, "the lead to be briefed")
            work.sandbox.tmux("kill-pane", "-t", work.project().agents.get("boss").delivery_binding.mux_pane_id)
        wait_for(lambda: work.room().info().coordinator == "lead", "the role to go back")
    assert ["you coordinate" in turn for turn in logged(work.sandbox, "boss", "turn")] == [True] * 4
    assert [loss.restored for loss in story(work).losses] == [True, True, True, False]


def test_no_agent_is_restored_that_was_stopped_or_gone_before_and_one_that_cannot_start_is_tried_once(work, watchful):
    for name in TEAM:
        work.project().agents.spawn(name=name, room="dev")
    make_exit(work, "boss")
    claimed, assigned = add_tasks(work, 2)
    work.room("one").tasks.claim(claimed)
    work.room("lead").tasks.assign(assigned, "two")
    work.room().shifts.start(until="1h")
    work.project().agents.stop("one")
    make_exit(work, "two")
    program(work.sandbox, "claude", "exit 1")
    with delivering(work):
        wait_for(lambda: work.task(assigned).assignee is None, "the assignment to be freed")
    assert work.task(claimed).status == "pending"
    assert [(loss.member, loss.why, loss.restored) for loss in story(work).losses] == [
        ("one", "was stopped", False),
        ("two", "exited", False),
    ]
    assert (story(work).turns_by, [len(starts(work, name)) for name in TEAM]) == ({"two": 1}, [1, 1, 1])
