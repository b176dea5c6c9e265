"""`foxroom land`: merging finished work, checking the result, and moving the base to it."""

import threading
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from foxroom.core import secrets
from foxroom.core.errors import suggest
from foxroom.core.ids import derived_id
from foxroom.core.names import SYSTEM
from foxroom.core.text import counted, first_line, in_brief
from foxroom.features.fields.checks import as_items
from foxroom.features.landing import events, moving, record
from foxroom.features.landing.base import Bases, bases_of, note_trouble
from foxroom.features.landing.checking import Checker
from foxroom.features.landing.moving import BaseMoved, Start, Stuck
from foxroom.features.landing.noticing import follow_rewrites
from foxroom.features.landing.queue import Piece, pieces_of, squashed_under_live_work
from foxroom.features.landing.record import Merged
from foxroom.features.rooms.model import PERSON, Member, Room
from foxroom.features.rooms.queries import get_room
from foxroom.features.tasks.commits import CLOSES
from foxroom.features.tasks.model import FINISHED, Task
from foxroom.features.tasks.queries import get_task, reloaded
from foxroom.features.worktrees import branches
from foxroom.features.worktrees.commands import Failure, Runner
from foxroom.features.worktrees.switching import go_back_to
from foxroom.git import merging
from foxroom.git.orphan import commit_files, commit_tree
from foxroom.git.program import GitFailed
from foxroom.git.settings import Settings
from foxroom.store import layout
from foxroom.store.lock import held_for_long
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.sync.history import with_history

LANDED, CONFLICT, FAILED, WAITING = "landed", "conflict", "failed", "waiting"
_MOST_RESTARTS = 10


class Landing(NamedTuple):
    """What became of one piece of work."""

    task: str  # its id
    title: str
    outcome: str  # landed, conflict, failed or waiting
    reason: str


class Wishes(NamedTuple):
    only: Collection[str] = ()  # the ids of the work to land; none for all that waits
    by_a_person: bool = False
    push: bool = False


class Queue:
    """One run. Each round reads the base and the queue afresh, and lands some work or sends some back."""

    def __init__(self, store: Store, room: str, wishes: Wishes, checker: Checker) -> None:
        self._store, self._checkout, self._wishes, self._checker = store, store.checkout, wishes, checker
        self._name, self._settings = room, Settings(store.checkout)
        self._outcomes: dict[str, Landing] = {}
        self._pieces: list[Piece] = []
        self._squashed: list[str] = []
        self._trouble: str | None = None  # why the base cannot move
        self.is_stuck = False  # something outside the room holds it up, such as a dirty checkout or the remote

    def run(self, stopping: threading.Event | None = None) -> list[Landing]:
        with held_for_long(f"{self._store.folder}/{layout.LAND_LOCK}", self._store.warn, stopping):
            try:
                self._rounds()
            except Stuck as why:
                self.is_stuck = True
                self._all_wait(str(why))
            note_trouble(self._store.local, self._name, self._trouble)
        return list(self._outcomes.values())

    def _rounds(self) -> None:
        for _ in range(_MOST_RESTARTS):
            with suppress(BaseMoved):
                while self._round():
                    pass
                return
        raise Stuck("the base keeps moving. Try again: foxroom land")

    def _round(self) -> bool:
        """Return whether another round is needed."""
        bases = self._read_the_queue()
        if self._wishes.push:
            moving.fetch(self._checkout, self._settings, bases)
            bases = self._read_the_queue()
        if faulty := [piece for piece in self._pieces if piece.fault]:
            for piece in faulty:
                self._send_back(piece.task, FAILED, *(piece.fault or ("", "")))
            return True
        if not (self._pieces or bases.tips):
            return False
        start = moving.start_of(self._checkout, self._settings, bases, self._squashed, push=self._wishes.push)
        chain, clashes = self._merge_all(start, self._pieces)
        if chain:
            return self._check_and_land(start, chain)
        for task, reason in clashes:  # with no other work before it, each has clashed with the base itself
            self._send_back(task, CONFLICT, reason, f"Merge it, and settle that: git merge {start.base.name}")
        if not clashes:
            self._keep_up(start, bases)
        return bool(clashes)

    def _read_the_queue(self) -> Bases:
        def read(session: Session) -> Bases:
            room = get_room(session, self._name)
            bases = bases_of(self._checkout, room)
            record.store_interrupted(session, bases.tips)
            # A check runs the work's code, outside any sandbox.
            named = self._wishes.only if self._wishes.by_a_person else ()
            pieces = pieces_of(session, room, bases, may_be_anyones=named if self._has_a_check else None)
            self._pieces = [piece for piece in pieces if self._is_wanted(piece.task.id)]
            self._squashed = squashed_under_live_work(session, room, bases)
            return bases

        return self._store.run(read)

    @property
    def _has_a_check(self) -> bool:
        return bool(self._settings.get("foxroom.check"))

    def _is_wanted(self, id: str) -> bool:
        """Work that has had its outcome in this run, and has been finished again since, is for the next run."""
        is_settled = id in self._outcomes and self._outcomes[id].outcome != WAITING
        return not is_settled and (not self._wishes.only or id in self._wishes.only)

    def _merge_all(self, start: Start, pieces: list[Piece]) -> tuple[list[Merged], list[tuple[Task, str]]]:
        """Merge each piece that can be onto those before it. Return the merges, and the work that clashed."""
        chain, clashes, tip = list[Merged](), [], start.commit
        for piece in pieces:
            task, merged_ids = piece.task, {one.task.id for one in chain}
            first = [id for id in piece.after if id not in merged_ids]
            if piece.obstacle or first:
                self._note(task, WAITING, piece.obstacle or f"{in_brief(first)} must land first")
                continue
            try:
                tree, conflicts = merging.merge(self._checkout, tip, piece.commit)
            except GitFailed as error:  # as for a history that is unrelated
                clashes.append((task, error.message))
                continue
            if conflicts:
                clashes.append((task, f"it conflicts with {start.base.name} in {in_brief(conflicts, 20)}"))
                continue
            source = f"branch '{task.branch}'" if task.branch else f"commit '{piece.commit[:12]}'"
            message = f"{first_line(f'Merge {source}: {task.title}', 200)}\n\n{CLOSES}: {task.id}"
            stat = merging.diffstat(self._checkout, tip, tree, layout.FOLDER)
            tip = commit_tree(self._checkout, self._settings, tree, list(dict.fromkeys([tip, piece.commit])), message)
            chain.append(Merged(task, tip, stat))
        return chain, clashes

    def _check_and_land(self, start: Start, chain: list[Merged]) -> bool:
        """Check all at once. After a failure, find the first culprit by halving, and land what is before it."""
        if (failure := self._failure_of(chain)) is None:
            self._land(start, chain)
            return True
        good, bad = 0, len(chain)
        while bad - good > 1:
            middle = (good + bad) // 2
            if its_failure := self._failure_of(chain[:middle]):
                bad, failure = middle, its_failure
            else:
                good = middle
        if good:
            self._land(start, chain[:good])
        elif broken := self._checker.failure_of(self._settings, start.commit, f"{start.base.name} alone"):
            return self._look_for_a_cure(start, broken)
        culprit = chain[good]
        self._checker.forget(self._settings, culprit.commit)
        mend = f"Merge what has landed (git merge {start.base.name}), and mend it. The output ends:\n{failure.tail}"
        self._send_back(culprit.task, FAILED, f"with it merged, the check {failure.how}", mend, failure.log)
        return True

    def _failure_of(self, chain: list[Merged]) -> Failure | None:
        what = chain[0].task.id if len(chain) == 1 else counted(len(chain), "change")
        return self._checker.failure_of(self._settings, chain[-1].commit, what)

    def _look_for_a_cure(self, start: Start, broken: Failure) -> bool:
        """The base fails alone, so nobody is blamed. Each piece is tried alone, in case it mends the base."""
        for piece in self._pieces:
            alone, _ = self._merge_all(start, [piece])
            if alone and self._failure_of(alone) is None:
                self._land(start, alone)
                return True
        self._all_wait(
            f"on {start.base.name} alone, the check {broken.how}", broken, cause=start.base.local or start.base.name
        )
        return False

    def _keep_up(self, start: Start, bases: Bases) -> None:
        """With nothing to land, a base of its own still follows the default branch, and a push still takes place."""
        base, push = start.base, self._wishes.push
        is_behind = start.commit != (base.remote if push else base.local)
        if is_behind and (base.local or base.remote or self._squashed) and (push or base != bases.default):
            if failure := self._checker.failure_of(self._settings, start.commit, base.name):
                self._trouble = f"{base.name} has not moved, since the check {failure.how}. See: {failure.log}"
                self._store.warn(self._trouble)
            else:
                self._move(start, start.commit, [])

    def _land(self, start: Start, chain: list[Merged]) -> None:
        def prepare(session: Session) -> record.Record:
            followed = (follow_rewrites(session, one.task, [start.commit]) for one in chain)
            if any(
                task != one.task or not _stands(session, one.task) for task, one in zip(followed, chain, strict=True)
            ):
                raise BaseMoved  # the work has changed during the check, which also calls for a fresh start
            return record.record_of(session, self._name, chain, start.base.name, checked=self._has_a_check)

        its_record, commit = with_history(self._store, prepare), chain[-1].commit
        if its_record.files:
            commit = commit_files(
                self._checkout, self._settings, commit, its_record.files, f"chore: update Foxroom ({self._name})"
            )
        record.note_under_way(self._store, commit, its_record)
        self._move(start, commit, list(its_record.files))
        self._store.run(partial(record.store_record, record=its_record))
        record.note_stored(self._store)
        branches.remove_landed(self._store, self._name, [commit])
        check = "its check passed" if self._has_a_check else "nothing checked it"
        for task, _, stat in chain:
            self._note(task, LANDED, f"on {start.base.name}; {stat}; {check}")

    def _move(self, start: Start, commit: str, new_files: list[str]) -> None:
        if self._wishes.push:
            moving.push_base(self._checkout, self._settings, start.base, commit)
        try:
            moving.move_here(self._store, start.base, commit, new_files)
        except (Stuck, BaseMoved) as why:
            if not self._wishes.push:
                raise
            self._store.warn(f"The remote's {start.base.name} has moved, and this clone's has not. {why}".strip())

    def _send_back(self, task: Task, outcome: str, reason: str, mend: str, log: str | None = None) -> None:
        def send(session: Session) -> None:
            if _stands(session, task):
                notes = f"{mend}\nThen commit, and finish it again: " + suggest("task complete", task.room, task.id)
                events.send_back(session, get_room(session, task.room), task, SYSTEM, reason, notes)

        go_back_to(self._store, task)  # before its owner is woken
        self._store.run(send)
        self._note(
            task,
            outcome,
            f"{reason}. It is back with {task.owner or task.completed_by}." + (f" See: {log}" if log else ""),
        )

    def _all_wait(self, why: str, failure: Failure | None = None, cause: str = "") -> None:
        """Have all that is left wait. The coordinator is told once of each cause."""

        def tell(session: Session) -> None:
            room, id = get_room(session, self._name), derived_id("nothing lands", cause or why)
            if room.coordinator and session.timeline.get(room.id, id) is None:
                body = f"Nothing can land: {why}" + (f". Its output ends:\n{failure.tail}" if failure else "")
                session.add(room.id, SYSTEM, "message", {"to": room.coordinator, "body": body}, id=id)

        why = secrets.mask(why)  # git may quote a remote's address, with its password
        self._trouble = why + (f". See: {failure.log}" if failure else "")
        left = [piece for piece in self._pieces if self._is_wanted(piece.task.id)]
        for piece in left:
            self._note(piece.task, WAITING, piece.obstacle or self._trouble)
        if any(piece.obstacle is None for piece in left):
            self._store.run(tell)
        elif not left:
            self._store.warn(f"Nothing can land: {why}")

    def _note(self, task: Task, outcome: str, reason: str) -> None:
        self._outcomes[task.id] = Landing(task.id, task.title, outcome, reason)


def wishes_of(session: Session, room: Room, by: Member, ids: Sequence[str], push: bool) -> tuple[Wishes, list[Landing]]:
    """Look up the work that is named. Return what is to land, and the outcomes of what has nothing to land."""
    named = [get_task(session, room, id) for id in as_items(ids)]
    settled = [
        Landing(task.id, task.title, LANDED, "before now")
        if task.status in FINISHED
        else Landing(task.id, task.title, WAITING, f"it is {task.status}")
        for task in named
        if not task.unmerged
    ]
    return Wishes([task.id for task in named if task.unmerged], by.kind == PERSON, push), settled


def land(store: Store, room: str, wishes: Wishes, on_progress: Callable[[str], None]) -> list[Landing]:
    return Queue(store, room, wishes, Checker(store, Runner(on_progress))).run()


def _stands(session: Session, task: Task) -> bool:
    """Say whether the work still waits to land, just as it did when it was read."""
    now = reloaded(session, task)
    return now.unmerged and (now.completion, now.commit, now.reviewer) == (task.completion, task.commit, task.reviewer)
