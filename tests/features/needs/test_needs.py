"""One list of what needs you, in which every row can be settled."""

import pytest
from landings import commit, finish, land, start, with_check
from refusals import refused
from scenes import HOUR, exchange, shift_time
from shifts import epic_with_a_milestone
from stand_in_teams import confined, make_exit, states

ADA = "ada@example.com"


@pytest.fixture(autouse=True)
def _a_person_is_there(work):
    work.room().join()


def needs(work):
    return work.project().needs.list()


def settle(work, kind, remedy, text=None):
    [need] = (need for need in needs(work) if need.kind == kind)
    return work.project().needs.settle(need.id, remedy, text)


def test_every_view_has_the_same_rows(work):
    work.room("ann").send("May I deploy?", to=ADA, reply_expected=True)
    id, ann = start(work, "ann")
    ann.room("ann").tasks.block(id, "no access")
    rows = needs(work)
    assert [(need.kind, need.member) for need in rows] == [("reply", "ann"), ("blocked", "ann")]
    for command in ([], ["catchup"]):
        said = work.fox(*command).stdout
        assert [need.command in said for need in rows] == [True, True]


@pytest.mark.parametrize(
    ("how", "kind", "remedy"),
    [
        ({"reply_expected": True}, "reply", "reply"),
        ({"reply_expected": True}, "reply", "ack"),
        ({"ack_required": True}, "ack", "ack"),
        ({}, "unread", "read"),
    ],
)
@pytest.mark.parametrize("room", ["dev", "mail"])
@pytest.mark.parametrize("where", ["in place", "at a shell"])
def test_a_message_for_you(work, how, kind, remedy, room, where):
    work.project("ann").mailbox.send(None, "Hello", to="bob")
    work.project("ann").room(room).send("Look", to=ADA if room == "dev" else "human", **how)
    if where == "in place":
        settle(work, kind, remedy, "Yes")
    else:
        work.run("sh", "-c", needs(work)[0].command)
    assert needs(work) == []


def test_an_assignment_a_question_and_an_interview(work):
    lead = work.room("lead")
    lead.tasks.assign(lead.tasks.add("Yours").id, ADA)
    settle(work, "assigned", "claim")
    epic = work.room().epics.start("Retries").id
    lead.epics.ask(epic, "What is success?")
    settle(work, "reply", "answer", "No lost request")
    interview = lead.interviews.start("Limits", questioner="ann", respondent=ADA, verifier=ADA).id
    work.room("ann").interviews.ask(interview, "How many?")
    settle(work, "interview", "answer_interview", "Five")
    settle(work, "interview", "verify")
    assert (needs(work), lead.interviews.show(interview).status) == ([], "verified")


def test_stale_debts_and_claims(work, monkeypatch):
    with monkeypatch.context() as past:
        shift_time(past, -5 * HOUR)
        work.room("ann").send("Is it safe?", to="bob", reply_expected=True)
        work.room("ann").tasks.claim(work.room("lead").tasks.add("Forgotten").id)
    settle(work, "reply", "resolve")
    settle(work, "claimed", "reclaim", "stale")
    assert needs(work) == []


def test_races_between_clones(work, other):
    first, second = (work.room("lead").tasks.add(title).id for title in ("First", "Second"))
    exchange(work, other)
    work.room("ann").reservations().reserve("src/**")
    other.room("bob").reservations().reserve("src/a.py")
    work.room("lead").tasks.edit(first, depends_on=[second])
    other.room("lead").tasks.edit(second, depends_on=[first])
    exchange(work, other)
    for need in needs(work):
        work.project().needs.settle(need.id, need.remedies[0].name)
    assert (needs(work), len(work.room().status().reservations)) == ([], 1)


def test_a_row_that_has_changed_is_not_acted_on(work):
    id, ann = start(work, "ann")
    ann.room("ann").tasks.block(id, "no access")
    [seen] = needs(work)
    work.room("lead").tasks.reassign(id, "bob")
    work.room("bob").tasks.block(work.room("bob").tasks.claim(id).id, "nor have I")
    with refused("changed", 3):
        work.project().needs.settle(seen.id, "reclaim", "stuck")
    assert work.task(id).owner == "bob"


def test_only_what_you_may_do_is_offered(work):
    id, ann = start(work, "ann")
    ann.room("ann").tasks.block(id, "no access")

    def offered(who):
        return [remedy.name for remedy in work.project(who).needs.list()[-1].remedies]

    assert [offered(who) for who in (ADA, "ann", "bob")] == [["write", "reclaim"], ["write", "unblock"], ["write"]]
    with refused("no_remedy", 3):
        work.project("bob").needs.settle(needs(work)[0].id, "reclaim", "mine")
    with refused("empty_text", 2):
        settle(work, "blocked", "reclaim", " ")


def test_returned_work_shows_until_it_is_finished_again(work):
    with_check(work)
    id, ann = finish(work, "ann", {"ann.txt": "broken\n"})
    land(work)
    assert [(need.kind, "the check" in need.text) for need in needs(work)] == [("returned", True)]
    commit(ann, {"ann.txt": "fine\n"})
    ann.room("ann").tasks.complete(id)
    assert needs(work) == []


def test_a_broken_base_shows_until_it_is_mended(work):
    with_check(work)
    commit(work, {"main.txt": "broken\n"})
    finish(work, "ann")
    land(work)
    settle(work, "base", "mend_base")
    assert [task.priority for task in work.room().tasks.list()] == [1]
    commit(work, {"main.txt": "fine\n"})
    assert "landed" in settle(work, "base", "retry")
    assert needs(work) == []


def test_a_verdict_is_given_on_the_commit_that_was_seen(work):
    work.room("lead").patch(review_required=True)
    id, ann = finish(work, "ann")
    [seen] = needs(work)
    commit(ann, {"ann.txt": "other\n"}, "Work", "--amend")
    with refused("code_changed", 3):
        work.project().needs.settle(seen.id, "accept")
    work.room().tasks.diff(id)
    settle(work, "review", "accept")
    [ready] = work.project().needs.work("dev").queue
    assert "landed" in work.project().needs.settle(ready.id, "land")


def test_a_finished_milestone_waits_for_its_review(work):
    _, milestone = epic_with_a_milestone(work)
    id, ann = start(work, "ann", milestone=milestone)
    ann.room("ann").tasks.complete(id, no_code=True)
    settle(work, "milestone", "pass")
    assert (needs(work), work.room().milestones.show(milestone).status) == ([], "passed")


def test_an_owner_that_has_gone(sandbox, work):
    with confined(sandbox):
        work.project().agents.up("api=claude", "ui=claude")
        work.room("api").tasks.claim(work.room("lead").tasks.add("Cap the retries").id)
        make_exit(work, "api")
        assert [one.state for one in work.project().needs.work("dev").agents if one.id == "api"] == ["exited"]
        settle(work, "gone", "restore")
        assert states(work)["api"] == "running"
        assert "gone" not in [need.kind for need in needs(work)]


def test_each_agent_has_a_row_with_its_code(work):
    (id, ann), (_, bob) = start(work, "ann"), start(work, "bob")
    for tree, who in ((ann, "ann"), (bob, "bob")):
        tree.room(who).join(who)
    commit(ann, {"app.py": "ann\n"})
    commit(work, {"one.txt": ""})
    commit(work, {"two.txt": ""})
    bob.write("app.py", "bob\n")
    rows = {one.id: one for one in work.project().needs.work("dev").agents}
    assert rows["ann"].task.id == id
    facts = {name: (one.branch, one.ahead, one.behind, one.uncommitted, one.conflicts) for name, one in rows.items()}
    assert (facts["ann"], facts["bob"]) == (("ann", 1, 2, 0, ["bob"]), ("bob", 0, 2, 1, ["ann"]))
