"""A person may do what the coordinator may, and one agent's name runs in one clone."""

import pytest
from scenes import exchange
from stand_in_teams import states


def test_a_person_may_do_what_the_coordinator_may(work, task):
    for command in (
        f"task assign dev {task} --to ann",
        f"task reassign dev {task} --to bob",
        f"task reclaim dev {task} --reason Tidying",
        "patch dev --topic Retries --role bob=reviewer",
        "mode dev sequential",
        "mute dev bob",
        "resolve dev --all",
        "join dev cy --read-only",
        "kick dev cy",
        "coordinator set dev bob",
        "close dev",
    ):
        work.fox(*command.split())


def test_an_agents_process_cannot_act_as_any_person(work):
    work.room("cy").join(person=True)
    for name in ("ada@example.com", "cy"):
        assert (
            "cannot act as"
            in work.fox("send", "dev", "Approved", "--as", name, env={"CLAUDECODE": "1"}, expect=3).stderr
        )
    assert work.messages() == []


def test_an_epics_question_goes_to_its_author_and_never_back(work):
    epic = work.room().epics.start("Faster retries", owner="lead").id
    assert work.room("lead").epics.ask(epic, "Which client?").to == "ada@example.com"
    assert work.room().epics.ask(epic, "How long?").to == "lead"


@pytest.mark.usefixtures("stand_ins")
def test_a_name_that_another_clone_runs_is_refused_unless_it_is_taken_over(work, other):
    work.project().agents.spawn(name="api", room="dev")
    exchange(work, other)
    assert "api is an agent of the clone ada-" in other.fox("up", "api=claude", expect=3).stderr
    assert states(other) == {}
    other.fox("up", "api=claude", "--take-over")
    exchange(other, work)
    assert [stall.fix for stall in work.project().catchup().stalls if stall.kind == "twice"] == [
        "foxroom agent stop api"
    ]


@pytest.mark.usefixtures("stand_ins")
def test_two_clones_that_start_one_name_at_once_find_out(work, other):
    for clone in (work, other):
        clone.project().agents.spawn(name="api", room="dev")
    exchange(work, other)
    assert ["also been started" in clone.fox().stdout for clone in (work, other)] == [True, False]
