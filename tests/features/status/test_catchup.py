"""The morning brief, and the lanes of status."""

import shlex

import pytest
from planning import finish
from sandboxes import wait_for
from scenes import HOUR, exchange, foreign, shift_time


def stalls(checkout):
    return checkout.project().catchup().stalls


def fix_all(checkout, *kinds):
    """Each stall's command, run as it is shown, leaves nothing stalled."""
    assert sorted(stall.kind for stall in stalls(checkout)) == sorted(kinds)
    for _ in kinds:
        checkout.run("sh", "-c", stalls(checkout)[0].fix)
    assert stalls(checkout) == []


@pytest.fixture
def stuck(work, monkeypatch):
    """Five hours ago, work stopped in every way that a debt or a task can."""
    with monkeypatch.context() as past:
        shift_time(past, -5 * HOUR)
        lead, ann, bob = (work.room(name) for name in ("lead", "ann", "bob"))
        ann.send("Is it safe?", to="bob", reply_expected=True)
        ann.send("Note the freeze", to="bob", ack_required=True)
        lead.tasks.assign(lead.tasks.add("Unclaimed").id, to="bob")
        ann.tasks.claim(lead.tasks.add("Forgotten").id)
        bob.tasks.block(bob.tasks.claim(lead.tasks.add("Held up").id).id, reason="no access")
    return work


def test_the_brief_spans_rooms_and_marks_nothing_read(work, monkeypatch):
    ann, ops = work.room("ann"), work.project("bob").create_room("ops")
    work.room().join()
    with monkeypatch.context() as past:
        shift_time(past, -13 * HOUR)
        ann.send("[DECISION] Old")
        ann.send("May I deploy?", to="ada@example.com", reply_expected=True)
    ops.send("[DECISION] Use SQLite")
    work.project("ann").mailbox.send("Keys", "I need one", to="human")
    work.project().mailbox.send(None, "My own broadcast", to="*")
    work.git("switch", "--quiet", "--create", "retry")
    ann.tasks.complete(ann.tasks.claim(ann.tasks.add("Cap the retries").id).id)

    brief = work.project().catchup()
    assert [entry.body for entry in brief.for_you] == ["May I deploy?", "I need one"]
    assert ([entry.room for entry in brief.decisions], brief.stalls) == (["ops"], [])
    text = work.fox("catchup").stdout
    for line in (
        "ann asks: May I deploy?",
        "ann (to human): Keys",
        "Use SQLite",
        "retry (1 task):\n    Cap the retries (ann): done with no code to land; nothing checked it; nobody reviewed it",
    ):
        assert line in text
    assert [entry["body"] for entry in work.json("catchup", "dev", "--since", "1 day")["decisions"]] == [
        "[DECISION] Old"
    ]
    assert "'lately'" in work.fox("catchup", "--since", "lately", expect=2).stderr
    assert work.project().catchup().for_you == brief.for_you


def test_it_keeps_to_one_screen_however_much_there_is(stuck):
    stuck.room().join()
    asked = {"to": "ada@example.com", "reply_expected": True, "sender": "x" * 5000}
    stuck.add_segment("many", *(foreign(f"m{n}", body="[DECISION] " + "long " * 99, **asked) for n in range(40)))
    lines = stuck.fox("catchup", env={"COLUMNS": "80", "LINES": "24"}).stdout.splitlines()
    assert sum(-(-len(line) // 80) for line in lines) < 24
    assert sum("see --all" in line for line in lines) == 3
    assert len(stuck.fox("catchup", "--all").stdout.splitlines()) == 4 + 2 * 40 + 40 + 2 * 6  # the loop guard too


@pytest.mark.parametrize("change", ["none", "no coordinator", "read-only", "both"])
def test_the_fixes_for_debts_and_tasks(stuck, change):
    if change in ("read-only", "both"):
        for name in ("ann", "bob"):
            stuck.room("lead").join(name, read_only=True)
        stuck.room().join("cy")
    if change in ("no coordinator", "both"):
        stuck.room("lead").leave()
    fix_all(stuck, "reply", "ack", "assigned", "claimed", "blocked")


def test_the_fix_for_mail_that_nobody_took(work, monkeypatch):
    with monkeypatch.context() as past:
        shift_time(past, -3 * HOUR)
        work.project().mailbox.send("Review", "the API", to="luna", ack_required=True)
    fix_all(work, "ack")


def test_the_fix_for_the_loop_guard(work):
    work.room("lead").patch(loop_guard=2)
    for name in ("ann", "bob"):
        work.room(name).send("Thanks")
    fix_all(work, "paused")


def test_the_fixes_for_races_between_clones(work, task, other):
    work.room("ann").reservations().reserve("src/**", "lib")
    other.room("bob").reservations().reserve("src/a b.py", "notes.md")
    other.room("lead").reservations().reserve("lib/x.py")
    work.room("ann").tasks.claim(task)
    other.room("bob").tasks.claim(task)
    other.git("restore", ".foxroom/rooms/dev/tasks")
    exchange(work, other)
    fix_all(work, "conflict", "conflict", "conflict")
    exchange(work, other)
    assert stalls(other) == []
    assert [held.globs for held in other.room().status().reservations] == [["src/**", "lib/"], ["notes.md"]]


def test_the_fix_for_a_branch_that_was_deleted_unmerged(work, task):
    work.fox("hooks", "install")
    work.git("switch", "--quiet", "--create", "gone")
    work.write("fix.py", "")
    work.commit_all(f"Fix\n\nCloses-Task: {task}")
    assert "gone (1 task, unmerged)" in work.fox("catchup").stdout
    work.git("switch", "--quiet", "--force", "main")
    work.git("branch", "--quiet", "-D", "gone")
    fix_all(work, "unmerged")


def test_the_fix_for_messages_that_no_loop_delivers(sandbox, work):
    work.room().join("bob", pane=sandbox.keylogger().id, type_into=True)
    work.room("ann").send("Wake up", to="bob")
    (stall,) = stalls(work)
    try:
        work.run("sh", "-c", stall.fix)
        wait_for(lambda: not work.room().status().members[-1].undelivered, "the delivery")
        assert stalls(work) == []
    finally:
        work.fox("loop", "stop", expect=None)


def test_the_fix_for_a_pane_that_is_gone(sandbox, work):
    pane, _ = sandbox.keylogger(), sandbox.keylogger()
    work.room().join("bob", pane=pane.id)
    sandbox.tmux("kill-pane", "-t", pane.id)
    work.room("ann").send("Wake up", to="bob")
    (stall,) = (stall for stall in stalls(work) if stall.kind == "delivery")
    work.run("sh", "-c", stall.fix)
    assert stalls(work) == []


def test_the_fix_for_an_agent_that_waits_for_approval_shows_its_pane(sandbox, work):
    pane = sandbox.keylogger()
    work.room().join("bob", pane=pane.id)
    work.project("bob").create_room("ops")
    work.project("bob").set_activity("waiting")
    (stall,) = stalls(work)
    sandbox.pane("env", "-u", "TMUX", "-u", "TMUX_TMPDIR", *shlex.split(stall.fix))
    wait_for(lambda: sandbox.tmux("list-clients", "-F", "#{pane_id}") == pane.id, "a client to show the pane")


def test_odd_fields_from_another_program(work):
    odd = [None, 7, "", "$(touch made)\x1b[2J", [1, "bob"], {"a": 1}]
    names = ("to", "asked", "subject", "priority", "task", "title", "branch", "reason", "notes", "member", "thread")
    kinds = ("message", "task.added", "task.claimed", "task.blocked", "task.completed", "member.joined")
    events = [
        foreign(
            f"{kind[-4:]}{name}{place}", kind, "[DECISION] x", to="bob", reply_expected=True, task=f"t{name}{place}"
        )
        | {name: value, "at": ["0001-01-01", "9999-12-31T23:59:59-23:00", "never", "1969-01-01"][place % 4]}
        for kind in kinds
        for name in names
        for place, value in enumerate(odd)
    ]
    work.add_segment("odd", *events)
    for command in (["catchup", "--all"], ["status", "--verbose"], ["minutes"], ["export"]):
        assert "\x1b" not in work.fox(*command, "--as", "bob").stdout


def test_status_shows_only_the_lanes_that_are_asked_for(stuck):
    signs = {"reply": "owes a reply", "ack": "owes an ack", "assigned": "owes a claim", "blocked": "no access"}
    signs["stale"] = "no heartbeat"
    for only in ("reply", "ack,assigned", "blocked, stale"):
        text = stuck.fox("status", "dev", "--only", only).stdout
        assert [lane for lane, sign in signs.items() if sign in text] == only.replace(",", " ").split()
        assert "Members" not in text
    assert stuck.fox("status", "dev", "--only", "interview", "--only", "conflict").stdout == "Nothing.\n"
    assert "Did you mean blocked" in stuck.fox("status", "dev", "--only", "block", expect=2).stderr


def test_status_says_when_it_cuts_a_list_short_and_verbose_does_not_cut(work):
    work.add_segment("asks", *(foreign(f"q{n}", body="Why?\nIn full", to="bob", reply_expected=True) for n in range(8)))
    brief, verbose = (work.fox("status", "dev", *more).stdout for more in ([], ["--verbose"]))
    assert (brief.count("bob owes"), "8 reply; see --verbose" in brief, "In full" in brief) == (5, True, False)
    assert (verbose.count("bob owes"), verbose.count("In full")) == (8, 8)


def test_a_task_that_became_ready_is_for_whoever_holds_it_and_crowds_out_nothing(work):
    lead = work.room("lead")
    first = lead.tasks.add("First").id
    *_, last = (lead.tasks.add(f"Part {number}", depends_on=[first]).id for number in range(55))
    lead.tasks.assign(last, to="bob")
    finish(work, first)
    work.room("ann").send("Shall I go on?", to="lead")
    assert [entry.body for entry in work.project("lead").catchup().for_you] == ["Shall I go on?"]
    assert [entry.type for entry in work.project("bob").catchup().for_you] == ["task.assigned", "task.ready"]
