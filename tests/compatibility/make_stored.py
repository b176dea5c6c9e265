"""Stores one more repository, as today's Foxroom writes it: `make stored-repository NAME=format-1-polls`.

The room dev has every type of event, from tests/helpers/every_event.py. The rooms team/api and mail come from real use.
"""

import itertools
import json
import os
import shutil
import sys
from unittest import mock

from every_event import history
from hook_runner import Agent
from sandboxes import scratch_sandbox
from stored import DIGESTS, RETRIED, SYNC_BRANCH, Stored, date_local_state, own_state_of, rooms_of

from foxroom.api.serving import Serving
from foxroom.core import clock

_BEGAN = "2026-01-05T09:00:00Z"  # past, so that no reader takes it for a clock that is ahead
_KEPT = ("journal", "tokens/*", "local/*.json")
_OF_THIS_MACHINE = ("git user=*", "agent=*")  # they hold paths, and the ids of processes
_ISSUE = {"id": "bd-a1b2", "title": "Log each retry", "status": "open", "created_at": "2025-12-01T10:00:00Z"}


def main(name):
    stored = Stored(name)
    if stored.folder.exists():
        sys.exit(f"{name} is stored already, and must never change. Choose another name.")
    seconds = itertools.count(clock.from_iso(_BEGAN), 10)
    with scratch_sandbox() as sandbox, mock.patch.object(clock, "now_ms", lambda: next(seconds)):
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), _BEGAN)
        sandbox.environment |= dates
        os.environ |= dates
        checkout = sandbox.repository()
        _write_what_is_shared(checkout)
        secrets = _write_what_stays_here(checkout)
        date_local_state(checkout, now := clock.now_ms())
        with mock.patch.object(clock, "now_ms", lambda: now):
            recorded = {"now": now, "tokens": secrets, "rooms": rooms_of(checkout), "own": own_state_of(checkout)}
        _store(checkout, stored.folder, recorded)
    with DIGESTS.open("a") as digests:
        print(name, stored.digest(), file=digests)


def _write_what_is_shared(checkout):
    checkout.write("app.py", "print('hello')\n")
    project = checkout.project("lead")
    project.init()
    checkout.add_segment("every-event", *history())
    project.commit("Talk and plan", everything=True)
    checkout.commit_all("Start")
    checkout.sandbox.publish(checkout)

    lead = project.create_room("team/api", title="Retries", topic="Fewer failures 🦊")
    for name in ("ann", "bob"):
        lead.acting_as(name).join(role="coder")
    checkout.project().room("team/api").join()
    lead.patch(turn_time="1m30s", unblock_unmerged=True)
    _talk(lead)
    _plan(lead)
    _work(checkout, lead)
    project.init(team=True)
    project.commit("Set up for a team")
    checkout.git("push", "--quiet")

    project.sync()
    elsewhere = checkout.sandbox.clone().project("cy")
    elsewhere.room("team/api").send("@ann this came by the sync branch alone.")
    elsewhere.sync()
    project.sync()


def _talk(lead):
    ann, bob = lead.acting_as("ann"), lead.acting_as("bob")
    question = ann.send("Is the retry path safe?\n\n重试 \u2028 \u202e `retry()`", to="bob", reply_expected=True)
    bob.send("[DECISION] Cap it at five.", reply_to=question.id)
    lead.send("Deploys are frozen.", to="bob", ack_required=True, priority=1)
    lead.reminders.add("ann", "Is the build green?", every="15m", reply_expected=True)
    bob.reservations().reserve("src/retry/**", ttl="30m", reason="the cap")


def _plan(lead):
    epic = lead.epics.start("Faster retries", goal="Halve the failures", scopes=["client"])
    asked = lead.epics.ask(epic.id, "What is success?", kind="success", to="bob")
    lead.acting_as("bob").epics.answer(asked.id, "No retry fails")
    lead.epics.finalize(epic.id, "Cap the backoff first.\nThen add jitter.")
    milestone = lead.milestones.start(epic.id, proposal=lead.epics.shape(epic.id)[0].id)
    lead.milestones.criteria(milestone.id, "No wait is over 30 s")
    story = lead.stories.add(milestone.id, "Cap the backoff", "At most 30 s", owner="bob")
    lead.acting_as("bob").stories.move(story.id, "in_progress")
    lead.log.append(epic.id, "Day one", in_flight=["The cap"], next=["Add jitter"])


def _work(checkout, lead):
    project = checkout.project("lead")
    cap = lead.tasks.add("Cap the retries", description="Five: no more.", labels=["client"], criteria=["It stops"])
    jitter = lead.tasks.add("Add jitter", priority=2, depends_on=[cap.id])
    lead.acting_as("ann").tasks.claim(cap.id)
    lead.imports.beads(checkout.sandbox.outside.write("issues.jsonl", json.dumps(_ISSUE) + "\n"))
    mistake = lead.send("The door's code is 1234.")
    project.commit("Plan the retries")
    lead.redact(mistake.id)

    tasks = checkout.path / ".foxroom/rooms/team/api/tasks"
    edited = tasks / f"{jitter.id}.yaml"
    edited.write_text(
        "# A comment of the editor's own.\n" + edited.read_text().replace("Add jitter", "Add some jitter")
    )
    (tasks / "fix-login.yaml").write_text("title: Fix the login\n")
    checkout.write("app.py", "print('five attempts')\n")
    checkout.commit_all(f"Give up after five attempts\n\nCloses-Task: {cap.id}")
    lead.tasks.comment("fix-login", "Seen.")  # only a task that someone acts on is written to a segment
    project.commit("Record the work")


def _write_what_stays_here(checkout):
    """It is all mail, so that the other rooms are the same in a new clone. Returns the secrets of the tokens."""
    project = checkout.project("lead")
    Agent(checkout, name="bob").at_work()
    Serving(project).once(**RETRIED, do=lambda once: once.mailbox.send(None, "Deployed.", to="bob"), again=list)
    for text in ("First job", "Second job"):
        project.mailbox.send("Work", text, to="worker")
    project.acting_as("worker").mailbox.inbox(limit=1, lease="1h")
    project.room("team/api").acting_as("ann").read(limit=None)
    project.room("dev").acting_as("ann").read(limit=5)
    gone = checkout.worktree("gone")
    gone.project("lead").mailbox.send(None, "Only the journal has this.", to="ann")
    checkout.git("worktree", "remove", "--force", gone.path)
    project.room("mail").status()
    tokens = [project.tokens.add("bob"), project.tokens.add("ann", read_only=True, label="Wall screen")]
    return [token.token for token in (*tokens, project.tokens.for_server())]


def _store(checkout, folder, recorded):
    def copy(file, to):
        to.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, to)

    folder.mkdir(parents=True)
    (folder / "history.txt").write_text(checkout.git("-C", checkout.sandbox.remote, "fast-export", "main", SYNC_BRANCH))
    for path in checkout.git("ls-files", "--others", "--modified").splitlines():
        copy(checkout.path / path, folder / "uncommitted" / path.removeprefix(".foxroom/"))
    for file in (file for pattern in _KEPT for file in checkout.state_folder.glob(pattern)):
        if not any(map(file.match, _OF_THIS_MACHINE)):
            copy(file, folder / "clone" / file.relative_to(checkout.state_folder))
    (folder / "recorded.json").write_text(json.dumps(recorded, indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
