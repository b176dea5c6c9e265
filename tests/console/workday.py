"""A morning's work in a room, with something for every view."""

from contextlib import contextmanager
from unittest import mock

from scenes import MINUTE

from foxroom.core import clock

_FINDING = """\
Found it. A timeout **after** the bank accepts is retried with a new key, so the card is charged twice.

```python
key = request.idempotency_key or uuid4()  # made again on each attempt
```"""
_FIGURES = """\
[RESULT] Replayed yesterday's 12,400 charges against `fix/idempotency`:

| build | double charges | p95 |
|---|--:|--:|
| main | 17 | 412 ms |
| with the fix | 0 | 418 ms |"""
_SCREENS = {
    "claude": "> Keep one key across retries\n\n* Edit billing/client.py\n* Run pytest tests/billing\n  41 passed",
    "codex": "Run this command?\n\n  $ alembic upgrade head\n\n> 1. Yes\n  2. No",
    "gemini": "The replay is finished, and its figures are in the room.\n\n> ",
}


@contextmanager
def _ago(minutes):
    now = clock.now_ms
    with mock.patch.object(clock, "now_ms", lambda: now() - minutes * MINUTE):
        yield


def workday(sandbox):
    """The checkout, in whose room payments the person maya coordinates."""
    checkout = sandbox.repository("shop")
    project = checkout.project("maya")
    project.init()
    with _ago(320):
        project.room("payments").join(person=True, topic="No card is charged twice")
        maya, claude, codex, gemini, docs = (
            project.room("payments").acting_as(name) for name in ("maya", *_SCREENS, "docs-bot")
        )
        for name, role in zip((*_SCREENS, "docs-bot"), ("builder", "reviewer", "tester", "writer"), strict=True):
            screen = _SCREENS.get(name, "")
            pane = sandbox.pane("sh", "-c", 'printf "%s\\n" "$0"; exec cat', screen)
            maya.acting_as(name).join(role=role, pane=pane.id)
        sandbox.tmux("kill-pane", "-t", pane.id)
        fix, replay = _plan(maya, claude, codex, gemini, docs)
    _talk(maya, claude, codex, gemini, fix, replay)
    for name, state in (("claude", "busy"), ("codex", "waiting"), ("gemini", "idle")):
        project.acting_as(name).set_activity(state)
    for name, count in (("infra", 3), ("search", 0), ("web/checkout", 7)):
        room = project.create_room(name)
        for number in range(count):
            room.acting_as("ci").send(f"Build {number + 410} passed.")
    return checkout


def _plan(maya, claude, codex, gemini, docs):
    add = maya.tasks.add
    docs.tasks.claim(add("Document the retry policy", labels=["docs"]).id)
    fix = add(
        "Keep one key across retries", description="Make the key **once**, in `charge()`.", priority=1, labels=["bug"]
    )
    replay = add("Replay yesterday's charges")
    add("Refund the double charges", priority=2, depends_on=[fix.id])
    add("Alert on a repeated charge", labels=["monitoring"])
    codex.tasks.block(codex.tasks.claim(add("Index charges by key").id).id, "The migration needs approval")
    epic = maya.epics.start("Safe retries", goal="Any request can be repeated with no harm.")
    maya.epics.finalize(epic.id, "Charges first, then refunds.")
    milestone = maya.milestones.start(epic.id, "Charges")
    gemini.tasks.complete(gemini.tasks.claim(maya.stories.add(milestone.id, "Store each key").id).id)
    maya.stories.add(milestone.id, "Expire keys after a day")
    gemini.tasks.claim(replay.id)
    return fix, replay


def _talk(maya, claude, codex, gemini, fix, replay):
    with _ago(41):
        maya.reminders.add("codex", "Is the migration safe to run on Monday?", every="2h")
        maya.send("@claude support has 17 reports of double charges. Find the cause, and have @codex review the fix.")
    with _ago(39):
        claude.tasks.claim(fix.id)
    with _ago(27):
        finding = claude.send(_FINDING)
    with _ago(22):
        codex.send("Agreed. `refund()` has the same bug, so fix it in the shared client.", reply_to=finding.id)
    with _ago(8):
        gemini.send(_FIGURES)
        gemini.tasks.complete(replay.id)
    with _ago(2):
        claude.send("@maya the fix is ready. Ship today, or with Monday's migration?", reply_expected=True, to="maya")
