"""`task claim --sync`: the remote decides, and its word stands."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from planning import planned
from refusals import refused
from remotes import configure, host_hook, offline, pushed, stall_next_push, through_daemon
from sandboxes import wait_for


@pytest.fixture
def task(work, other):
    """The id of a pending task that both clones know."""
    id = work.room("lead").tasks.add("Audit").id
    sync(work, other)
    return id


def sync(*checkouts):
    for checkout in checkouts:
        checkout.project().sync()


def claims(sandbox):
    return [(event["sender"], event.get("confirmed")) for event in pushed(sandbox) if event["type"] == "task.claimed"]


def history(checkout):
    return [entry.id for entry in checkout.room().subscribe(limit=None, follow=False)]


def test_of_the_machines_that_race_exactly_one_wins(sandbox, work, task):
    clones = {f"agent{number}": sandbox.clone() for number in range(6)}
    racing = {name: clone.start("task", "claim", "dev", task, "--sync", "--as", name) for name, clone in clones.items()}
    codes = {name: process.wait() for name, process in racing.items()}
    assert sorted(codes.values()) == [0, 3, 3, 3, 3, 3]
    winner = min(codes, key=codes.get)
    assert all(winner in process.output for process in racing.values())
    assert claims(sandbox) == [(winner, True)]
    assert {clone.task(task).owner for clone in clones.values()} == {winner}


def test_two_agents_of_one_clone_race_too(sandbox, work, task):
    with ThreadPoolExecutor() as pool:
        tries = [pool.submit(work.room(name).tasks.claim, task, sync=True) for name in ("ann", "bob")]
    assert [one.exception().code for one in tries if one.exception()] == ["already_claimed"]
    assert len(claims(sandbox)) == 1


def test_claims_of_different_tasks_all_win(work, other, task):
    second = other.room("lead").tasks.add("Not yet pushed").id
    with ThreadPoolExecutor() as pool:
        ours = pool.submit(work.room("ann").tasks.claim, task, sync=True)
        theirs = pool.submit(other.room("bob").tasks.claim, second, sync=True)
    assert (ours.result().owner, theirs.result().owner) == ("ann", "bob")
    sync(work)
    assert work.task(second).owner == "bob"


@pytest.mark.parametrize("when", ["earlier", "later"])
@pytest.mark.parametrize("rival", ["claim", "assignment", "assignment and claim", "claim and block"])
def test_nothing_done_offline_displaces_a_confirmed_claim(work, other, task, rival, when):
    if when == "later":
        work.room("ann").tasks.claim(task, sync=True)
    if "assignment" in rival:
        other.room("lead").tasks.assign(task, "bob")
    if "claim" in rival:
        other.room("bob").tasks.claim(task)
    if "block" in rival:
        other.room("bob").tasks.block(task, "No data")
    if when == "earlier":
        work.room("ann").tasks.claim(task, sync=True)
    sync(other, work)
    for checkout in (work, other):
        found = checkout.task(task)
        assert (found.status, found.owner, found.assignee) == ("in_progress", "ann", None)
    if "claim" in rival:
        assert ("bob", "task.claimed") in [(lost.sender, lost.type) for lost in other.room().status().lost_races]


def test_an_ordinary_claim_that_the_remote_has_is_respected(work, other, task):
    other.room("bob").tasks.claim(task)
    sync(other)
    with refused("already_claimed"):
        work.room("ann").tasks.claim(task, sync=True)
    assert work.task(task).owner == "bob"


def test_a_confirmed_claim_reaches_the_tasks_file_and_the_next_commit(sandbox, work, task):
    work.room("ann").tasks.claim(task, sync=True)
    assert "owner: ann" in work.task_file(task).read_text()
    assert any('"confirmed":true' in segment.read_text() for segment in work.segments())
    assert work.project().sync().sent == 0


def test_with_the_remote_unreachable_nothing_is_claimed(sandbox, work, task):
    before = history(work)
    with offline(work):
        said = work.fox("task", "claim", "dev", task, "--sync", "--as", "newcomer", expect=1).stderr
    assert "Nothing was claimed" in said
    assert "--no-sync" in said
    sync(work)
    assert (history(work), claims(sandbox)) == (before, [])


def test_a_push_that_the_host_refuses_claims_nothing(sandbox, work, task):
    host_hook(sandbox, "pre-receive", "exit 1")
    with refused("push_rejected", 1) as caught:
        work.room("ann").tasks.claim(task, sync=True)
    assert "Nothing was claimed" in caught.value.message
    assert work.task(task).owner is None


def test_with_no_remote_the_way_out_is_named(work):
    configure(work, "claims", "confirmed")
    with refused("no_remote", 1) as caught:
        work.room("ann").tasks.claim(work.room("lead").tasks.add("Audit").id)
    assert "--no-sync" in caught.value.hint


def test_a_mistyped_id_is_no_failure_of_sync(work, task):
    assert work.json("task", "claim", "dev", "zzzzzz", "--sync", "--as", "ann", expect=2)["error"]
    assert work.room().status().sync.error is None


@pytest.mark.parametrize(
    ("config", "room", "confirmed"),
    [("local", None, False), ("confirmed", None, True), ("local", True, True), ("confirmed", False, False)],
)
def test_the_room_and_then_the_config_set_the_default(sandbox, work, task, config, room, confirmed):
    configure(work, "claims", config)
    if room is not None:
        work.room("lead").patch(confirm_claims=room)
    assert work.room("ann").tasks.claim(task).owner == "ann"
    assert claims(sandbox) == [("ann", True)] * confirmed


def test_starting_an_accepted_story_is_a_claim_that_the_remote_confirms(work, other):
    work.room("lead").patch(confirm_claims=True)
    milestone = planned(work).milestone
    story, spare = (work.room("lead").stories.add(milestone, title).id for title in ("Cap", "Jitter"))
    sync(work, other)
    assert work.room("ann").stories.move(story, "in_progress").owner == "ann"
    with refused("already_claimed"):
        other.room("bob").stories.move(story, "in_progress")
    with offline(work):
        assert "--no-sync" in work.fox("story", "state", "dev", spare, "start", "--as", "ann", expect=1).stderr
        assert work.json("story", "state", "dev", spare, "start", "--no-sync", "--as", "ann")["owner"] == "ann"
        work.room("ann").stories.move(story, "in_review")
        assert work.room("lead").stories.move(story, "in_progress").owner == "ann"  # sending it back is no claim


def test_no_sync_claims_offline_whatever_the_default(sandbox, work, task):
    work.fox("patch", "dev", "--confirm-claims", "--as", "lead")
    with offline(work):
        work.fox("task", "claim", "dev", task, "--as", "ann", expect=1)
        work.fox("task", "claim", "dev", task, "--no-sync", "--as", "ann")
    sync(work)
    assert claims(sandbox) == [("ann", None)]


@pytest.mark.parametrize("stays_down", [False, True], ids=["comes back", "stays down"])
@pytest.mark.parametrize("hook", ["pre-receive", "post-receive"], ids=["before the ref moves", "after"])
def test_after_a_push_with_no_answer_it_looks_or_says_that_it_cannot(sandbox, work, task, hook, stays_down):
    landed = hook == "post-receive"
    with through_daemon(work) as daemon:
        reached = stall_next_push(sandbox, hook)
        claiming = work.start("task", "claim", "dev", task, "--sync", "--as", "ann")
        wait_for(reached.exists, "the push to reach the host")
        daemon.up = not stays_down
        daemon.kill()
        known = landed and not stays_down
        assert claiming.wait() == (0 if known else 1), claiming.output
        assert ("may or may not" in claiming.output) == stays_down
        assert work.task(task).owner == ("ann" if known else None)
        daemon.up = True
        sync(work)
    assert work.task(task).owner == ("ann" if landed else None)
    assert claims(sandbox) == [("ann", True)] * landed


def test_a_claim_stands_even_if_what_freed_the_task_for_it_is_lost_or_undone(sandbox, work, other, task):
    work.room("ann").tasks.claim(task, sync=True)
    work.room("ann").tasks.abandon(task)
    work.room("bob").tasks.claim(task, sync=True)
    other.add_segment("claims", *(event for event in pushed(sandbox) if event["type"] == "task.claimed"))
    assert other.task(task).owner == "bob"
    assert other.room().status().lost_races == []
