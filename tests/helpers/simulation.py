"""A team of clones that work at random on real git, and what must hold when they have all caught up.

The seed fixes everything, ids and time included, so a run can be replayed down to its commits' ids.
"""

import os
import random
import re
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest import mock

from seeded.fate import MOMENT, NOW_MS, Fate

from foxroom import FoxroomError

START_MS = 1_767_225_600_000  # in the past, so that no file seems to have been saved before the present moment
_SEEDED = Path(__file__).with_name("seeded")
TASKS = ".foxroom/rooms/dev/tasks"
SKEWS = (0, -86_400, 90, 3_600, -7)  # seconds, one for each clone
_EXPECTED = ("Recorded the hand edit", "This hides the first text")  # warnings
_ACTIONS = ("touch", "block", "unblock", "complete", "abandon")


class Machine:
    def __init__(self, checkout, name, skew):
        self.checkout, self.name, self.skew = checkout, name, skew
        self.room, self.git = checkout.room(name), checkout.git
        self.online, self.branch = True, None


class Simulation:
    def __init__(self, sandbox, seed):
        self.sandbox, self.seed, self.random = sandbox, seed, random.Random(seed)
        self.now_ms, self.skew, self.moments = START_MS, 0, 0
        self.story = []  # what was tried, for reading after a failure
        self.done = Counter()  # what worked, by kind
        self.acknowledged = set()  # messages' texts, tasks' ids and actions' notes, each of which is unique
        self.confirmed = set()  # the notes of the confirmed claims
        self.secrets = {}  # words that may be redacted, each with the id of the entry that brought it
        self.broken = []  # the promises that a step has seen broken
        self._pass_time()
        first = sandbox.team("clone-0")
        for name in self._names():
            first.room().join(name)
        first.allow_floods()
        first.commit_all()
        sandbox.publish(first)
        checkouts = [first, *(sandbox.clone(f"clone-{number}") for number in range(1, len(SKEWS)))]
        self.machines = [Machine(*each) for each in zip(checkouts, self._names(), SKEWS, strict=True)]
        self.host = sandbox.clone("host")  # Foxroom never runs here, so it has no merge driver
        for machine in self.machines[::2]:
            machine.checkout.project().install_hooks(pre_commit=machine is self.machines[-1])

    def run(self, steps):
        weights = {
            self.chat: 16,
            self.add_task: 7,
            self.claim: 8,
            self.confirmed_claim: 7,
            self.work_on_task: 9,
            self.coordinate: 5,
            self.hand_edit: 5,
            self.undo_hand_edits: 2,
            self.edit_on_host: 2,
            self.revert_on_host: 2,
            self.look_around: 3,
            self.let_a_secret_slip: 3,
            self.redact: 2,
            self.delete_branch: 1,
            self.commit: 9,
            self.close_by_trailer: 3,
            self.rebase: 5,
            self.pull_request: 7,
            self.sync: 14,
            self.outage: 3,
            self.clean: 2,
        }
        for step in self.random.choices(list(weights), list(weights.values()), k=steps):
            machine = self.random.choice(self.machines)
            self.story.append(f"{machine.name} {step.__name__}")
            self._go_to(machine)
            try:
                self.done[step.__name__] += step(machine) is not False
            except FoxroomError as error:
                self.story.append(f"  {error.message}")
                if error.exit_code != 3 and (machine.online or error.code != "unreachable"):
                    raise

    def settle(self):
        """Everyone comes back, merges their work and catches up."""
        for machine in self.machines:
            self._go_to(machine)
            self._connect(machine, True)
            self.commit(machine, tidy=True)
            self.pull_request(machine)
            self.commit(machine, tidy=True, everything=True)  # what its deleted branches held
            self.pull_request(machine)
        for step in (self.rebase, self.sync, self.sync):
            for machine in self.machines:
                self._go_to(machine)
                step(machine)

    def faults(self):
        """Empty if the promises were kept."""
        fresh = self.sandbox.clone("fresh")
        faults = self.broken + [f"by commits alone, {fault}" for fault in self._losses(*_shown(fresh))]
        fresh.project().sync()
        entries, _ = expected = _shown(fresh)
        faults += self._losses(*expected)
        for machine in self.machines:
            for ours, theirs in zip(_shown(machine.checkout), expected, strict=True):
                if ours != theirs:
                    odd = [each for each in ours if each not in theirs], [each for each in theirs if each not in ours]
                    faults.append(f"{machine.name} shows {odd[0]} where a fresh clone shows {odd[1]}")
            faults += [
                f"{machine.name} was warned: {warning}"
                for warning in machine.checkout.warnings
                if not warning.startswith(_EXPECTED)
            ]
        faults += [
            f"a confirmed claim was displaced: {entry}"
            for entry in entries
            if entry.fields.get("notes") in self.confirmed and not _stands_or_came_too_late(entry)
        ]
        changed = self.host.git("log", "--no-renames", "--diff-filter=MD", "--format=", "--name-only", "main")
        return faults + [f"{path} was changed after its commit" for path in changed.split() if "/timeline/" in path]

    def _losses(self, entries, tasks):
        found = Counter(task.id for task in tasks)
        found.update(entry.body if entry.type == "message" else entry.fields.get("notes") for entry in entries)
        return [f"{what} is there {found[what]} times" for what in sorted(self.acknowledged) if found[what] != 1]

    # The steps. One that finds nothing to do returns False.

    def chat(self, machine):
        parent = self.random.choice([None, *(e.id for e in machine.room.read(limit=6) if e.type == "message")])
        self.acknowledged.add(machine.room.send(self._unique("message"), reply_to=parent).body)

    def add_task(self, machine):
        self.acknowledged.add(machine.room.tasks.add(self._unique("task")).id)

    def claim(self, machine):
        return self._act(machine.room, "claim", self._task(machine, "pending"), sync=False)

    def confirmed_claim(self, machine):
        note = self._act(machine.room, "claim", self._task(machine, "pending"), sync=True)
        self.confirmed.update([note] if note else [])
        return note

    def work_on_task(self, machine):
        task = self._task(machine, "in_progress", "blocked", owner=machine.name)
        action = self.random.choice(_ACTIONS)
        return self._act(machine.room, action, task, **({"reason": "stuck"} if action == "block" else {}))

    def coordinate(self, machine):
        lead, to = machine.room.acting_as("lead"), self.random.choice(self._names())
        action, statuses, given = self.random.choice(
            [
                ("assign", ["pending"], {"to": to}),
                ("reassign", ["in_progress"], {"to": to}),
                ("reclaim", ["in_progress", "blocked"], {"reason": "too slow"}),
                ("cancel", ["pending"], {}),
                ("reopen", ["completed", "canceled"], {}),
            ]
        )
        return self._act(lead, action, self._task(machine, *statuses), **given)

    def hand_edit(self, machine):
        if path := self._type_over(machine.checkout):
            machine.room.tasks.show(path.stem)
        return bool(path)

    def undo_hand_edits(self, machine):
        return bool(machine.checkout.tracked_changes()) and self._git(machine, "restore", "--", TASKS)

    def edit_on_host(self, _):
        if self._type_over(self.host) is None or not self.host.tracked_changes():
            return False
        self.host.git("commit", "--quiet", "--all", "--message", "Edit on the host")
        return self.host.git("push", "--quiet")

    def revert_on_host(self, _):
        edits = self.host.git("log", "-3", "--format=%H", "--grep=^Edit on the host").split()
        if not edits or self.host.run("git", "revert", "--no-edit", self.random.choice(edits), expect=None).returncode:
            self.host.git("reset", "--quiet", "--hard")
            return False
        return self.host.git("push", "--quiet")

    def look_around(self, machine):
        """Reads with an edit that is then undone, and at an older commit. No event may come of it."""
        checkout = machine.checkout
        if checkout.tracked_changes():
            return False
        before = _shown(checkout)[0]
        files = {file: file.read_bytes() for file in checkout.path.glob(f"{TASKS}/*.yaml")}
        if path := self._type_over(checkout):
            _shown(checkout)
            path.write_bytes(files[path])
        older = f"HEAD~{self.random.randint(1, 4)}"
        if not self._git(machine, "switch", "--quiet", "--detach", older, expect=None).returncode:
            _shown(checkout)
            self._git(machine, "switch", "--quiet", "--force", "-")
        if (after := _shown(checkout)[0]) != before:
            self.broken.append(f"{machine.name} looked, and got {[one for one in after if one not in before]}")
        return True

    def let_a_secret_slip(self, machine):
        word = self._unique("swordfish")
        say = self.random.choice([machine.room.send, machine.room.tasks.add])
        self.secrets[word] = say(f"Use {word}.").id

    def redact(self, machine):
        entries = _shown(machine.checkout)[0]
        if not (ids := [one.id for one in entries if one.id in self.secrets.values() and "swordfish" in one.body]):
            return False
        return machine.room.acting_as("lead").redact(self.random.choice(ids))

    def delete_branch(self, machine):
        if machine.branch is None:
            return False
        machine.git("switch", "--quiet", "--force", "main")
        machine.git("branch", "--quiet", "-D", machine.branch)
        machine.branch = None
        return True

    def commit(self, machine, *trailers, tidy=False, everything=False):
        if machine.branch is None:
            machine.branch = self._unique(machine.name)
            machine.git("switch", "--quiet", "--create", machine.branch)
        machine.checkout.write(f"{machine.name}/{self._unique('code')}", "code\n")
        with self._without_redacted_words(machine, "HEAD"):
            if tidy or (not trailers and self.random.random() < 0.5):
                self._pass_time()
                machine.checkout.project().commit(everything=everything)
            self._git(machine, "add", "--all")
            self._git(machine, "commit", "--quiet", "--message", "\n\n".join(["Work", *trailers]))

    def close_by_trailer(self, machine):
        task = self._task(machine, "pending", "in_progress")
        return bool(task) and self.commit(machine, f"Closes-Task: {task.id}")

    def rebase(self, machine):
        if not machine.online:
            return False
        if machine.checkout.tracked_changes():
            self.commit(machine)
        machine.git("fetch", "--quiet")
        done = self._git(machine, "rebase", "--quiet", "origin/main", expect=None)
        while done.returncode:
            self._settle_conflicts(machine.checkout, done)
            done = self._git(machine, "rebase", "--continue", expect=None)
        return True

    def pull_request(self, machine):
        """Merged or squashed by the host. Where task files conflict, its author merges main in first."""
        if not machine.online:
            return False
        self.commit(machine)
        squash = self.random.random() < 0.6
        if not self._merge_on_host(machine, squash):
            machine.git("fetch", "--quiet")
            if (done := self._git(machine, "merge", "--no-edit", "origin/main", expect=None)).returncode:
                self._settle_conflicts(machine.checkout, done)
                self._git(machine, "commit", "--quiet", "--no-edit")
            assert self._merge_on_host(machine, squash)
        self.done["squash"] += squash
        machine.git("switch", "--quiet", "main")
        self._git(machine, "pull", "--quiet", "--ff-only")
        machine.git("branch", "--quiet", "-D", machine.branch)
        machine.branch = None
        return True

    def sync(self, machine):
        with self._without_redacted_words(machine, "refs/foxroom/sync", f"--author={machine.name}"):
            machine.checkout.project().sync()

    def outage(self, machine):
        self._connect(machine, not machine.online)

    def clean(self, machine):
        machine.git("reset", "--quiet", "--hard")
        machine.git("clean", "--quiet", "-fdx")

    def _merge_on_host(self, machine, squash):
        host = self.host
        host.git("fetch", "--quiet", machine.checkout.path, machine.branch)
        how = "--squash" if squash else "--no-ff"
        if (done := host.run("git", "merge", "--no-commit", how, "FETCH_HEAD", expect=None)).returncode:
            self._conflicts(host, done)
            host.git("reset", "--quiet", "--hard")
            return False
        host.git(
            "commit", "--quiet", "--message", host.git("log", "--format=%B", "HEAD..FETCH_HEAD") if squash else "Merge"
        )
        host.git("push", "--quiet")
        return True

    def _settle_conflicts(self, checkout, done):
        self._conflicts(checkout, done)
        while True:
            try:
                return checkout.project().reconcile()
            except FoxroomError as error:
                if error.code != "merge_conflict":
                    raise
                path, side = re.search(rf"{TASKS}/\S+yaml", error.message)[0], self.random.choice(["ours", "theirs"])
                checkout.git("checkout", f"--{side}", path)
                checkout.git("add", path)

    def _type_over(self, checkout):
        if not (paths := sorted(checkout.path.glob(f"{TASKS}/*.yaml"))):
            return None
        path = self.random.choice(paths)
        name, value = self.random.choice([("title", self._unique("title")), ("status", "completed")])
        path.write_text(re.sub(rf"(?m)^{name}: [^#\n]*?( +#|$)", rf"{name}: {value}\1", path.read_text()))
        return path

    @contextmanager
    def _without_redacted_words(self, machine, ref, *only):
        """The commits that the machine makes meanwhile must add no word that it knows to be redacted."""
        hidden = {one.fields["target"] for one in _shown(machine.checkout)[0] if one.type == "redaction"}
        old = machine.checkout.run("git", "rev-parse", "--verify", "--quiet", ref, expect=None).stdout.split()
        yield
        patches = machine.git("log", "--patch", "--ignore-missing", *only, ref, *(f"^{commit}" for commit in old))
        added = "\n".join(line for line in patches.splitlines() if line.startswith("+"))
        leaked = (word for word, id in self.secrets.items() if id in hidden and word in added)
        self.broken += [f"{machine.name} committed {word} after its redaction" for word in leaked]

    def _conflicts(self, checkout, done):
        paths = checkout.git("diff", "--name-only", "--diff-filter=U").split()
        assert paths, f"git refused: {done.stdout}{done.stderr}"
        assert all("/tasks/" in path for path in paths), f"more than task files conflict: {paths}"
        self.done["task file conflict"] += 1

    def _act(self, room, action, task, **given):
        if task is None:
            return False
        note = self._unique(action)
        getattr(room.tasks, action)(task.id, notes=note, **given)
        self.acknowledged.add(note)
        return note

    def _task(self, machine, *statuses, owner=None):
        """One of the oldest, so that machines often want the same."""
        tasks = [task for task in machine.room.tasks.list(statuses=statuses) if owner in (None, task.owner)]
        return self.random.choice(tasks[:3] or [None])

    def _connect(self, machine, online):
        machine.online = online
        machine.git(
            "remote", "set-url", "origin", (self.sandbox.remote if online else self.sandbox.root / "gone").as_uri()
        )

    def _git(self, machine, *arguments, **how):
        self._pass_time()
        return machine.checkout.run("git", *arguments, **how)

    def _go_to(self, machine):
        self.skew = machine.skew
        self._pass_time()
        self._environment(GIT_AUTHOR_NAME=machine.name)

    def _pass_time(self):
        """Time stands still between two calls, so it does not matter how often a program looks at the clock."""
        self.moments += 1
        self.now_ms += self.random.randint(200, 2000)
        now_ms = self.now_ms + self.skew * 1000
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{now_ms // 1000} +0000")
        seeded = {MOMENT: f"{self.seed} {self.moments}", NOW_MS: str(now_ms), "PYTHONPATH": str(_SEEDED)}
        self._environment(**dates, **seeded)

    def _environment(self, **variables):
        for environment in (os.environ, self.sandbox.environment):
            environment.update(variables)

    def _unique(self, word):
        return f"{word}-{len(self.story)}-{self.random.randrange(10**6)}"

    @staticmethod
    def _names():
        return [f"agent{number}" for number in range(len(SKEWS))]


def _shown(checkout):
    room = checkout.room()
    return list(room.subscribe(limit=None, follow=False)), room.tasks.list(statuses=room.tasks.STATUSES)


def _stands_or_came_too_late(claim):
    """Only an end to the task, of which the remote had not heard, comes before a confirmed claim."""
    return claim.superseded in (None, "it is completed", "it is canceled")


def simulate(sandbox, seed, steps):
    """Returns the simulation, and its faults."""
    with ExitStack() as stack:
        for patch in (mock.patch.dict(os.environ), *Fate("the simulation").patches()):
            stack.enter_context(patch)
        simulation = Simulation(sandbox, seed)
        try:
            simulation.run(steps)
            simulation.settle()
            return simulation, simulation.faults()
        except Exception as error:
            error.add_note("\n".join([f"Seed {seed} ended with:", *simulation.story[-30:]]))
            raise
