"""A room's history with an event of every type and each of its fields, and every command that reads one."""

import io
from contextlib import redirect_stderr, redirect_stdout

from foxroom.cli.main import run
from foxroom.core import clock

MEMBERS = ("lead", "ann", "bob", "cy")
_TASK = {"description": "text", "priority": 2, "labels": ["ui"], "criteria": ["works"]}
_IMPORT = {"source": "beads", "old_id": "bd-1", "related": ["bd-2"], "also_known_as": ["bd-0"], "reason": "why"}
_ASKED = {"target": "m1", "about": "thread:m1", "thread": "m1"}


def history():
    """As another program would write it. It began a minute ago, so its turn, shift and reservation still run."""
    now = clock.now_ms()
    times = {"soon": clock.to_iso(now + 3_600_000), "before": clock.to_iso(now - 60_000)}
    parts = (*_members(), *_messages(), *_plans(), *_tasks(**times), *_landings(), *_interviews(), *_duties(**times))
    return [
        {"at": times["before"], "id": f"e{place}", "clock": now + place, **event} for place, event in enumerate(parts)
    ]


def _event(sender, type, **fields):
    return {"sender": sender, "type": type, **fields}


def _members():
    yield _event("lead", "room.created", title="Dev", topic="Work")
    yield _event("lead", "room.patched", title="Dev", topic="Work", rate_limit=0, repeat_window=0, turn_time="1h")
    yield _event("lead", "room.patched", base="night", review_required=True)
    yield _event("lead", "room.closed")
    yield _event("lead", "room.reopened")
    for member in (*MEMBERS, "gone"):
        yield _event(member, "member.joined", member=member, role="coder", notify="all", session="s-1", name="Name")
    yield _event("lead", "member.changed", member="cy", role="tester", person=True)
    yield _event("lead", "member.changed", member="bob", clone="ada-7k2")
    yield _event("lead", "member.muted", member="cy")
    yield _event("lead", "member.unmuted", member="cy")
    yield _event("lead", "member.left", member="gone", reason="done")
    yield _event("lead", "coordinator.changed", to="lead", forced=True)
    yield _event("lead", "mode.changed", mode="moderator", lead="lead", reason="order")


def _messages():
    more = {"subject": "Retry", "kind": "question", "stream": "net", "task": "t1", "project": "app", "priority": 1}
    yield _event("ann", "message", id="m1", body="[DECISION] Safe?", to="bob", reply_expected=True, **more)
    yield _event("cy", "message", id="m2", body="[TODO] @bob see", thread="m1", reply_to="m1", role_at_send="lead")
    yield _event("ann", "message", id="m3", body="[RESULT] All", ack_required=True, asked=["bob"], mentions=["@all"])
    yield _event("bob", "message", id="m4", body="[STATUS] Look", to="ann", reply_expected=True, task_id="bd-1")
    remind = {"every": "15m", "max_iterations": 3}
    yield _event("ann", "message", id="m5", body="Soon", to="bob", ack_required=True, remind=remind, story="s1")
    yield _event("cy", "message", id="m6", body="Hello", subject="Greeting", paused=True)
    yield _event("ann", "message", id="m7", body="Run", conversation="nightly", command="test", args={"all": "yes"})
    yield _event("lead", "ack", target="m3", about="thread:m3")
    yield _event("lead", "resolved", body="resolved", target="m2", about="thread:m1", mode="read")
    yield _event("lead", "redaction", target="m6", about="thread:m6", hides={"m6": ["subject"]})
    yield _event("cy", "poll.opened", body="Tabs?", options=["yes", "no"])


def _plans():
    def plan(type, part, **fields):
        return _event("lead", type, **{"title": "Plan", "epic": "p1", type.partition(".")[0]: part, **fields})

    yield plan("epic.started", "p1", id="p1", owner="lead", goal="Goal", scopes=["client"])
    yield plan("epic.asked", "p1", id="q1", to="bob", kind="success", body="When?")
    yield plan("epic.answered", "p1", to="lead", body="Then", question="q1")
    yield plan("epic.asked", "p1", id="q2", to="bob", kind="risk", body="Why?")
    yield plan("epic.proposed", "p1", subject="Next", goal="Goal", criteria=["works"])
    yield plan("epic.closed", "p1", changed=["status"], status="closed", notes="notes")
    yield plan("epic.reopened", "p1", changed=["status"], status="discovery")
    yield plan("epic.finalized", "p1", changed=["status", "brief"], status="finalized", brief="Brief")
    yield plan("epic.edited", "p1", changed=["goal", "scopes"], goal="Aim", scopes=["server"], scopes_was=[])
    for id in ("k1", "k2"):
        yield plan("milestone.started", id, id=id, goal="Goal", criteria=["works"])
    yield plan("milestone.edited", "k1", changed=["title", "criteria"], criteria=["fast"], criteria_was=["works"])
    yield plan("milestone.reviewed", "k2", changed=["status", "review"], status="blocked", review="No")
    for id, status in (("s1", "in_progress"), ("s2", "blocked"), ("s3", "in_review"), ("s4", "accepted")):
        yield plan("story.added", id, id=id, milestone="k1", status="accepted", description="text", priority=2)
        moved = {"status": status, "owner": "bob", "notes": "notes", "branch": "topic", "to": "lead"}
        yield plan("story.moved", id, changed=["status", "owner"], was="accepted", **moved)
    yield plan("story.touched", "s1")
    yield plan("story.commented", "s1", notes="notes")
    yield plan("story.ready", "s4", to="bob")
    yield plan("story.edited", "s1", changed=["description"], description="more")
    lists = {name: ["item"] for name in ("completed", "in_flight", "blockers", "next")}
    yield _event("bob", "log.appended", epic="p1", subject="Day", notes="notes", **lists)


def _tasks(before, **_):
    def task(sender, action, task, **fields):
        return _event(sender, f"task.{action}", task=task, title="Audit", notes="changed: a\nverified: b", **fields)

    for id in ("t1", "t2", "t3", "t4"):
        yield task("lead", "added", id, id=id, milestone="k1", **_TASK)
    yield task("lead", "added", "t5", id="t5", parent="t1", depends_on=["t2"], file="five.yaml")
    yield task("ann", "claimed", "t1", branch="topic")
    yield task("bob", "claimed", "t1", branch="topic")
    yield task("ann", "touched", "t1")
    yield task("ann", "blocked", "t1", reason="why")
    yield task("ann", "unblocked", "t1")
    yield task("ann", "blocked", "t1", reason="why")
    yield task("bob", "commented", "t1")
    yield task("lead", "edited", "t1", changed=["title", "labels"], labels=["net"], labels_was=["ui"])
    yield task("lead", "assigned", "t2", to="ann")
    yield task("lead", "reassigned", "t2", to="bob", reason="why")
    yield task("bob", "claimed", "t3", confirmed=True)
    yield task("bob", "abandoned", "t3", reason="why")
    yield task("bob", "claimed", "t3")
    yield task("lead", "reclaimed", "t3", reason="why")
    yield task("bob", "completed", "t3", commit="0" * 40, subject="Fix", branch="topic")
    yield task("lead", "canceled", "t4", reason="why")
    yield task("lead", "reopened", "t4", reason="why")
    yield task("@foxroom", "ready", "t4", to="bob")
    dates = dict.fromkeys(("created_at", "updated_at", "closed_at"), before)
    held = {"status": "in_progress", "owner": "bob", "assignee": "bob", **_TASK}
    yield task("ann", "imported", "t6", first=True, changed=["title", *held], **held, **_IMPORT, **dates)
    yield task("ann", "imported_comment", "t6")


def _landings():
    first, second, merge = (digit * 40 for digit in "123")
    code = {"fork": "0" * 40, "diffstat": "1 file, +1 -0"}
    yield _event("lead", "task.added", id="t7", task="t7", title="Land")
    yield _event("lead", "story.added", id="s5", story="s5", title="Land", epic="p1", milestone="k1", status="accepted")
    for type, id, finishing in (("task", "t7", "task.completed"), ("story", "s5", "story.moved")):
        work, moved = {type: id, "title": "Land"}, {"changed": ["status", "owner"], "owner": "bob"}
        starting = "task.claimed" if type == "task" else finishing
        yield _event(
            "bob", starting, branch="topic", **work, **(moved | {"status": "in_progress"} if type == "story" else {})
        )
        for round in ("a", "b"):
            done = moved | {"status": "done"} if type == "story" else {}
            yield _event("bob", finishing, id=id + round, commit=first, branch="topic", **work, **code, **done)
            about = work | {"completion": id + round}
            if round == "a":
                back = {"status": "in_progress", "owner": "bob", "to": "bob", "also_to": "lead", "commit": first}
                yield _event("@foxroom", f"{type}.returned", reason="why", notes="notes", **about, **back)
        yield _event("@foxroom", f"{type}.committed", commit=second, **about, **code)
        yield _event("@foxroom", f"{type}.review_requested", commit=second, to="ann", **about)
        yield _event("ann", f"{type}.reviewed", commit=second, notes="notes", **about)
        landed = {"as": merge, "base": "night", "diffstat": code["diffstat"], "checked": True, "file": "gone.jsonl"}
        yield _event("@foxroom", f"{type}.landed", **about, **landed)


def _interviews():
    roles = {"submitter": "lead", "questioner": "ann", "respondent": "bob", "verifier": "cy"}
    for id in ("i1", "i2"):
        yield _event("lead", "interview.started", id=id, topic="Spec", description="text", **roles)
        yield _event("ann", "interview.asked", id=f"{id}q", interview=id, to="bob", body="How?", follows=id)
    yield _event("bob", "interview.answered", id="i1a", interview="i1", to="cy", body="So", follows="i1q")
    yield _event("cy", "interview.verified", interview="i1", to="ann", verdict="reject", follows="i1a", notes="No")


def _duties(soon, **_):
    def duty(type, sender="@foxroom", **fields):
        return _event(sender, type, body="What happened", **fields)

    yield duty("turn.started", to="lead", turn="m2", target="m2")
    yield duty("turn.skipped", "lead", to="ann", notes="notes")
    yield duty("turn.invoked", "lead", to="bob", notes="notes")
    yield duty("idle.watched", "ann", member="bob")
    yield duty("reminder.fired", to="bob", iteration=1, about="thread:m5", reminder="m5", target="m5", thread="m5")
    yield duty("reminder.canceled", "ann", reminder="m3", target="m3", about="thread:m3", reason="why")
    for type in ("nudge", "escalation"):
        yield duty(type, to="bob", member="bob", owed="reply", **_ASKED)
    yield duty("followup", to="bob", member="bob", owed="claimed", target="t6", about="task:t6", task="t6")
    yield duty("pulse", to="bob", fingerprint="f1")
    for id, holder in (("r1", "ann"), ("r2", "bob")):
        held = {"globs": ["src/**", "app.py"], "held_since": {"app.py": 1}, "task": "t1", "reason": "why"}
        yield duty("reservation.made", holder, id=id, expires_at=soon, **held)
    yield duty("reservation.overlapped", to="bob", reservation="r2", globs=["app.py"], winner="ann")
    yield duty("reservation.released", "ann", reservation="r1", globs=["src/**"])
    terms = {"until": soon, "until_given": "1h", "max_turns": 50, "patience": 30_000, "epic": "p1"}
    yield duty("shift.started", "cy", id="h0", **terms)
    yield duty("shift.ended", shift="h0", why="request", to="cy")
    yield duty("shift.started", "cy", id="h1", to="lead", relieved="cy", absent=["ann"], **terms)
    yield duty("shift.offered", id="o1", shift="h1", to="bob", member="bob", task="t4", unchanged_since="t4")
    for step in ("turn", "passed", "prodded", "lost", "released", "restored"):
        yield duty(f"shift.{step}", shift="h1", to="bob", member="bob", task="t6", offer="o1", reason="why", by="hook")


def _commands(text):
    return [line.split() for line in text.replace("\n", ";").split(";") if line.strip()]


MARKDOWN = _commands("minutes dev; export dev --format md; review HEAD~1..HEAD")
MERMAID = _commands("epic show dev p1 --mermaid")
READERS = _commands("""
    inbox dev --all; status dev --verbose; catchup dev --all; prime; read dev --all; read dev --thread m1
    subscribe dev --limit 500; receipt dev m1; receipt dev m3; search dev audit; search dev safe; export dev
    ls; info dev; whoami dev; peers; people; mode dev; agent list; loop status; remind list dev --all; shift show dev
    task list dev --all; task next dev; task tree dev --all; board dev --all; pulse dev; why HEAD
    task show dev t1; task show dev t2; task show dev t3; task show dev t5; task show dev t6; task show dev s1
    task show dev t7; task show dev s5; task diff dev t7
    epic list dev --all; epic show dev p1; epic resume dev p1; epic next dev p1; log show dev p1
    milestone list dev; milestone show dev k1; milestone show dev k2; story list dev --all; story show dev s2
    interview list dev --all; interview show dev i1; interview show dev i2; interview next dev; doctor
""")
# Most are refused, with words that quote the room.
WRITERS = _commands("""
    send dev Well --reply-to m1; send dev Hello --to an; send dev @an; ack dev m3; resolve dev m1; next dev --timeout 0
    task claim dev t1; task complete dev t6; task touch dev t1; task assign dev t2 --to ann; task claim dev t5
    task edit dev t1 --label new; task claim dev t; task add dev --title More; task next dev --claim
    story state dev s1 done; epic finalize dev p1 Again; epic shape dev p1; epic answer dev q2 So; epic close dev p1
    milestone review dev k1 pass; interview answer dev i2q So; interview ask dev i2 Again; remind cancel dev m5
    reserve dev app.py; release dev; skip dev; invoke dev ann; kick dev cy; coordinator set dev bob; join dev
    land dev; task review dev t7 approve; task review dev s5 block
    shift start dev --until 1h; shift end dev; redact dev m1; commit --all; leave dev
""")


def said_by(checkout, *command, actor="bob"):
    """A command's output and errors. It runs in this process, so whatever would be a traceback is raised."""
    output, errors = io.StringIO(), io.StringIO()
    with redirect_stdout(output), redirect_stderr(errors):
        run([*command, "--as", actor, "-C", str(checkout.path)])
    return output.getvalue(), errors.getvalue()


def without_rooms(sandbox, name="work"):
    """A repository in which `history` is yet to make the room."""
    checkout = sandbox.repository(name)
    checkout.project("lead").init()
    checkout.commit_all()
    return checkout
