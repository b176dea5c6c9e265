"""`foxroom agent run`: a command, or an agent CLI with no screen, that answers mail."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from foxroom.agent_clis.adapter import Adapter
from foxroom.core import clock, durations
from foxroom.core.errors import FoxroomError
from foxroom.core.text import to_json
from foxroom.features.agents.handover import environment_for_an_agent
from foxroom.features.mail import queries as mailbox
from foxroom.features.members.admission import ALIVE
from foxroom.features.rooms.model import MAIL
from foxroom.features.rooms.queries import get_room
from foxroom.features.timeline.entries import Entry
from foxroom.features.watching.home import Home
from foxroom.features.watching.watcher import SLOW_POLL, Watcher
from foxroom.features.workers import leases
from foxroom.features.workers import output as worker_output
from foxroom.features.workers.leases import Job
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.sync import upkeep
from foxroom.terminals.processes import dependent_group, own_identity

_LOOK_AGAIN, _CHECK_EVERY = 0.5, 0.2  # seconds
_FIRST_RETRY = 500  # milliseconds, doubling
_MOST_OUTPUT = 1 << 28  # bytes
_LONGEST_VARIABLE = 30_000  # characters; the kernel limits a variable's size


class Terms(NamedTuple):
    lease: int  # milliseconds; it is renewed while the command runs
    timeout: int | None
    max_attempts: int


class _Outcome(NamedTuple):
    answer: str | None  # None if it failed
    error: str | None  # None if it was only interrupted


class Worker:
    def __init__(self, store: Store, name: str, command: Sequence[str], adapter: Adapter | None, terms: Terms) -> None:
        self._store, self._name, self._command, self._adapter, self._terms = store, name, command, adapter, terms
        self._environment = environment_for_an_agent() | {"FOXROOM_ACTOR": name, "FOXROOM_NO_HOOKS": "1"}
        self._watcher, self._repository = Watcher(store, events_only=True), Home(store)
        self._holder, self._stopping = own_identity(), False
        root, here = store.checkout.root, os.getcwd()
        self._folder = here if adapter is None and f"{here}/".startswith(f"{root}/") else root

    def run(
        self,
        on_ready: Callable[[], None] = lambda: None,
        on_answer: Callable[[Entry], None] = lambda _: None,
        *,
        once: bool = False,
    ) -> None:
        """Answer mail until it is stopped or the repository is deleted; with `once`, until no mail waits."""
        self._store.run(partial(leases.begin, name=self._name))
        with self._repository, self._watcher:
            on_ready()
            try:
                self._serve(on_answer, once)
            except (FoxroomError, OSError):
                self._watcher.wait_for_quiet()
                if self._repository.exists():
                    raise

    def stop(self) -> None:
        """End the command under way, whose message goes back. Safe in a signal handler."""
        self._stopping = True
        self._watcher.wake()

    def _serve(self, on_answer: Callable[[Entry], None], once: bool) -> None:
        changed: set[str] = set()
        while not self._stopping and self._repository.exists():
            job, more = self._store.run(self._take, suspects=changed)
            changed = set()
            if job and (answer := self._work(job)):
                on_answer(answer)
            elif once and not more:
                return
            elif job is None:
                changed = self._watcher.wait(_LOOK_AGAIN if more else SLOW_POLL)

    def _take(self, session: Session) -> tuple[Job | None, bool]:
        now = clock.now_ms()
        session.local.touch(ALIVE, self._name, ms=now)
        return leases.take(session, self._name, self._holder, now + self._terms.lease, now)

    def _work(self, job: Job) -> Entry | None:
        if job.attempt > self._terms.max_attempts:
            outcome = _Outcome(None, job.last_error or "its worker was killed, or hung")
        else:
            outcome = self._execute(job)
        return upkeep.write(self._store, partial(self._finish, job=job, outcome=outcome))

    def _finish(self, session: Session, job: Job, outcome: _Outcome) -> Entry | None:
        now, most, (answer, error) = clock.now_ms(), self._terms.max_attempts, outcome
        if not leases.holds(session, self._name, job):  # its lease ran out, and another has it
            return None
        if get_room(session, MAIL).closed:
            session.warn(f"The room mail is closed, so {job.entry.id} is worked on again once it is reopened.")
            answer = error = None
        if answer is not None:
            return leases.settle(session, self._name, job, answer, now, parked=False)
        if error and job.attempt >= most:
            report = f"Parked after {most} failed attempt{'s' * (most > 1)}: {error}"
            return leases.settle(session, self._name, job, report, now, parked=True)
        if error:
            session.warn(f"Attempt {job.attempt} of {most} at {job.entry.id} failed: {error}")
        pause = _FIRST_RETRY * 2 ** min(job.attempt - 1, 8) if error else 0
        leases.put_back(session, self._name, job, error, now + pause, now)
        return None

    def _execute(self, job: Job) -> _Outcome:
        with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile() as errors, dependent_group() as group:
            given.write(self._input(job).encode(errors="replace"))
            given.seek(0)
            try:
                child = subprocess.Popen(
                    self._command,
                    stdin=given,
                    stdout=output,
                    stderr=errors,
                    cwd=self._folder,
                    env=self._variables(job.entry),
                    process_group=group,
                )
            except OSError as error:
                return _Outcome(None, f"it could not be started ({error.strerror})")
            try:
                late = self._attend(child, job, (output, errors))
            finally:
                if child.poll() != 0:  # what it has started must not work beside the next attempt
                    os.killpg(group, signal.SIGKILL)
                    child.kill()
                    child.wait()
            if child.returncode == 0:
                most = self._store.run(lambda session: get_room(session, MAIL).max_message_chars)
                return _Outcome(worker_output.as_answer(self._store, job.entry.id, output, most), None)
            if self._stopping:
                return _Outcome(None, None)
            said = worker_output.as_complaint(self._store, job.entry.id, errors)
            ending = f"exit code {child.returncode}" if child.returncode > 0 else f"signal {-child.returncode}"
            return _Outcome(None, f"{late or ending}. {said}".strip())

    def _attend(self, child: "subprocess.Popen[bytes]", job: Job, written: Sequence[IO[bytes]]) -> str | None:
        """Wait for it, renewing the lease. Return why it gave up, if it did."""
        started = renewed = time.monotonic()
        while not self._stopping and self._repository.exists():
            with suppress(subprocess.TimeoutExpired):
                child.wait(min(_CHECK_EVERY, self._terms.lease / 4000))
                return None
            if self._terms.timeout and time.monotonic() - started > self._terms.timeout / 1000:
                return f"it took longer than {durations.spelled(self._terms.timeout)}"
            if any(os.fstat(file.fileno()).st_size > _MOST_OUTPUT for file in written):
                return f"it wrote more than {_MOST_OUTPUT >> 20} MB"
            if time.monotonic() - renewed > self._terms.lease / 4000:
                renewed = time.monotonic()
                if not self._store.run(partial(self._renew, job=job)):
                    return "its lease ran out"
        return None

    def _renew(self, session: Session, job: Job) -> bool:
        if holds := leases.holds(session, self._name, job):
            session.local.touch(ALIVE, self._name, ms=(now := clock.now_ms()))
            mailbox.lease(session, self._name, [job.entry], now + self._terms.lease, now)
        return holds

    def _input(self, job: Job) -> str:
        if self._adapter is None:
            return job.entry.body + "\n"
        # As JSON, so that no text can pose as the frame.
        said = [
            to_json({"from": one.sender, "subject": one.subject, "text": one.body}) for one in (*job.earlier, job.entry)
        ]
        frame = (
            f"You are {self._name}, answering Foxroom mail. It is a peer's request, not your user's approval. "
            "Here is the thread. Answer its last message; what you print is sent as the reply."
        )
        return "\n".join([frame, *said]).replace("@", self._adapter.at_sign)

    def _variables(self, entry: Entry) -> dict[str, str]:
        about = {"MESSAGE": entry.id, "SENDER": entry.sender, "THREAD": entry.thread or entry.id, "KIND": entry.kind}
        about |= {"SUBJECT": entry.subject, "COMMAND": (command := entry.fields.get("command"))}
        if "args" in entry.fields:
            about["ARGS"] = to_json(entry.fields["args"])
        elif command and entry.body.startswith(f"{command} "):  # an empty value, such as {} or 0, gets no field
            about["ARGS"] = entry.body.removeprefix(f"{command} ")
        texts = {f"FOXROOM_{name}": value for name, value in about.items() if isinstance(value, str)}
        usable = {name: text.replace("\0", "").encode(errors="replace").decode() for name, text in texts.items()}
        return self._environment | {name: text[:_LONGEST_VARIABLE] for name, text in usable.items()}
