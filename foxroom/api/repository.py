"""The part of a project that is about git."""

from __future__ import annotations

from typing import TYPE_CHECKING

from foxroom.api.client import act
from foxroom.core import clock
from foxroom.features.members.identity import try_to_identify
from foxroom.features.rooms.queries import get_room
from foxroom.store.store import Store

if TYPE_CHECKING:
    from foxroom.features.conflicts.report import Conflict
    from foxroom.features.reservations.queries import ReservedFile
    from foxroom.features.review.why_report import Why
    from foxroom.features.setup.uninstall import Removal
    from foxroom.features.tasks.model import Task
    from foxroom.features.trust import Trusted
    from foxroom.git.hooks import HookChange
    from foxroom.store.session import Session
    from foxroom.sync.commit import Committed
    from foxroom.sync.exchange import Synced
    from foxroom.sync.init import Initialized
    from foxroom.sync.reconcile import Settled


class Repository:
    _store: Store
    _actor: str | None
    _folder: str

    def init(self, *, history: str | None = None, team: bool = False) -> Initialized:
        """Create `.foxroom/` and register the merge driver. Repeated, it brings the set-up up to date.

        `history` is code, sync-branch or local. `team` turns on live sync, confirmed claims and task files on commit.
        """
        from foxroom.features.setup.updating import update
        from foxroom.sync.init import initialize

        made = initialize(self._store, history, team)
        return made._replace(updated=tuple(update(self._store)))

    def uninstall(self, *, dry_run: bool = False) -> list[Removal]:
        """End this clone's agents and loop, and remove all that Foxroom added outside `.foxroom/`.

        Events that only the clone's journal holds are first written there.
        """
        from foxroom.features.setup.uninstall import uninstall

        return uninstall(self._store, dry_run=dry_run)

    def commit(self, message: str | None = None, *, everything: bool = False) -> Committed:
        """Commit `.foxroom/` alone. With `everything`, also all that this clone knows and this branch lacks."""
        from foxroom.features.redaction.following import erase_before_commit
        from foxroom.features.task_files.recording import record_files
        from foxroom.features.task_files.writing import VIEW_RULES
        from foxroom.sync.commit import commit_rooms

        def make_ready(store: Store) -> None:
            erase_before_commit(store)
            record_files(store)

        return commit_rooms(self._store, VIEW_RULES, message, everything, make_ready)

    def sync(self) -> Synced:
        """Exchange all rooms with the remote's sync branch. It touches no file, index or branch of yours."""
        from foxroom.sync.exchange import sync

        return sync(self._store, by_hand=True)

    def trust(self, revision: str | None = None) -> Trusted:
        """Accept the events, task edits and trailers of a commit that no trusted branch holds; by default, HEAD."""
        from foxroom.features.trust import trust

        return trust(self._store, revision)

    def reconcile(self) -> list[Settled]:
        """Settle task files that have conflict markers, and stage those of a merge under way.

        It also gives altered timeline lines their first versions again.
        """
        from foxroom.features.task_files.recording import record_files
        from foxroom.features.task_files.writing import VIEW_RULES
        from foxroom.sync.reconcile import reconcile

        return reconcile(self._store, VIEW_RULES, record_files)

    def conflicts(self, room: str | None = None) -> list[Conflict]:
        """Return the worktrees and branches that would conflict with each other or with the base, as they are now.

        What cannot be compared is skipped with a warning.
        """
        from foxroom.features.conflicts.report import conflicts

        name = room and self._store.run(lambda session: get_room(session, room).id)
        return conflicts(self._store, name, lambda what: self._store.warn(f"Skipped {what}."))

    def why(self, target: str) -> Why:
        """Return the commits, tasks and messages behind a file, a folder, `FILE:LINE` or a commit."""
        from foxroom.features.review.why_report import why

        return why(self._store, target, self._folder)

    def install_hooks(self, *, pre_commit: bool = False, reservations: bool = False) -> list[HookChange]:
        """Install the git hooks.

        `reservations` warns of others' files at each commit. `pre_commit` does too, and adds the rooms to it.
        """
        from foxroom.git.hooks import install

        self._store.require_init()
        return install(self._store.checkout, pre_commit=pre_commit, reservations=reservations)

    def uninstall_hooks(self) -> list[HookChange]:
        """Take our lines out of git's hooks."""
        from foxroom.git.hooks import uninstall

        return uninstall(self._store.checkout)

    def before_commit(self) -> list[str]:
        """Stage what `commit` would commit, and return the paths. The pre-commit hook calls this."""
        from foxroom.features.redaction.following import erase_before_commit
        from foxroom.features.task_files.writing import VIEW_RULES
        from foxroom.sync.commit import stage_rooms

        return stage_rooms(self._store, VIEW_RULES, erase_before_commit)

    def staged_for_others(self) -> list[ReservedFile]:
        """Return the staged files that someone else has reserved. The pre-commit hook calls this."""
        from foxroom.features.members.admission import name_in
        from foxroom.features.reservations.queries import reservations, reserved_by_others
        from foxroom.git.settings import ignores_case
        from foxroom.git.staging import staged_paths

        if not (held := self._store.run(lambda session: reservations(session, clock.now_ms()))):
            return []
        actor = try_to_identify(self._store, self._actor, None)

        def names(session: Session) -> list[str]:
            rooms = (get_room(session, name) for name in {reservation.room for reservation in held})
            return [name_in(session, room, actor) for room in rooms] if actor else []

        checkout = self._store.checkout
        return list(reserved_by_others(held, self._store.run(names), staged_paths(checkout), ignores_case(checkout)))

    def after_commit(self) -> list[Task]:
        """Complete the tasks that HEAD names in `Closes-Task:` trailers. The post-commit hook calls this."""
        from foxroom.features.tasks.commits import closing_at_head
        from foxroom.features.tasks.trailers import complete_from_hook

        if (closing := closing_at_head(self._store.checkout)) is None:
            return []
        actor = try_to_identify(self._store, self._actor, None)
        return act(self._store, lambda session: complete_from_hook(session, closing, actor))

    def merge_file(self, base: str, ours: str, theirs: str, path: str) -> None:
        """Merge three versions of the task file `path` into the file `ours`. The merge driver calls this."""
        from foxroom.features.task_files.writing import VIEW_RULES
        from foxroom.sync.merge_driver import merge_files

        merge_files(self._store, VIEW_RULES, base, ours, theirs, path)
