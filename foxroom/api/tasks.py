"""A room's tasks, as one actor works on them."""

from __future__ import annotations

import builtins
from collections.abc import Sequence
from typing import TYPE_CHECKING

from foxroom.api.client import RoomClient
from foxroom.core.secrets import refuse_secrets
from foxroom.features.entries import entry_of
from foxroom.features.tasks.model import OPEN, PENDING, STATUSES, Task
from foxroom.features.tasks.queries import get_current_task, history, is_ready, list_current_tasks

if TYPE_CHECKING:
    from foxroom.api.results import TaskHistory
    from foxroom.features.rooms.model import Member, Room
    from foxroom.store.session import Session


class Tasks(RoomClient):
    """Get it from `Room.tasks`. An action that the task's state or your standing forbids raises `Refused`."""

    OPEN = OPEN
    STATUSES = STATUSES

    _secrets_allowed = False

    def allowing_secrets(self) -> Tasks:
        """For a text that looks like a key or token, and is none."""
        tasks = self._as(Tasks)
        tasks._secrets_allowed = True
        return tasks

    def add(self, title: str, *, description: str | None = None) -> Task:
        from foxroom.features.filing.files import update_files
        from foxroom.features.tasks.operations import add

        self._refuse_secrets(title, description)
        task = self._write(lambda session, room, member: add(session, room, member, title, description))
        update_files(self._store, [task], create=True)
        return task

    def list(
        self, *, statuses: Sequence[str] = OPEN, ready: bool = False, limit: int | None = None, at: str | None = None
    ) -> builtins.list[Task]:
        """Oldest first. `ready` ones are pending and wait for no other. `at` names a commit."""

        def find(session: Session, room: Room) -> builtins.list[Task]:
            if not ready:
                return list_current_tasks(session, room, statuses, limit)
            pending = list_current_tasks(session, room, [status for status in statuses if status == PENDING], None)
            return [task for task in pending if is_ready(session, task)][:limit]

        return self._read(find, at)

    def show(self, id: str) -> TaskHistory:
        from foxroom.api.results import TaskHistory
        from foxroom.features.tasks.commits import commits_naming
        from foxroom.git.log import CommitLine

        def show(session: Session, room: Room) -> TaskHistory:
            task = get_current_task(session, room, id)
            return TaskHistory(task, [entry_of(session, event) for event in history(session, task)], [])

        shown = self._read(show)
        commits = commits_naming(self._store.checkout, shown.task)
        return shown._replace(commits=[CommitLine(commit.id, commit.subject) for commit in commits])

    def assign(
        self, id: str, to: str, *, notes: str | None = None, provision_pane: bool = False, pane_agent: str | None = None
    ) -> Task:
        """With `provision_pane`, an assignee who has no agent here gets one in a pane, and joins if need be."""
        if provision_pane or pane_agent:
            from foxroom.core.text import checked_text
            from foxroom.features.tasks.operations import require_fit
            from foxroom.runtime.spawning import provide

            def check(session: Session, room: Room, member: Member) -> None:  # so that no agent starts in vain
                checked_text(notes or "", "notes", room.max_message_chars, may_be_empty=True)
                require_fit(room, get_current_task(session, room, id), "assign", member)

            self._refuse_secrets(notes)
            self._write(check)
            provide(self._store, self._room, to, pane_agent, self._actor())
        return self._act("assign", id, to=to, notes=notes)

    def claim(self, id: str, *, notes: str | None = None, sync: bool | None = None) -> Task:
        """With `sync`, the claim counts only once the remote has it, and so cannot be lost later.

        By default, that is up to the room and then to the repository's config.
        """
        from foxroom.features.filing.files import update_files
        from foxroom.features.tasks.claims import claim_with_remote, needs_remote
        from foxroom.git.refs import current_branch

        given = {"notes": notes, "branch": current_branch(self._store.checkout)}
        if not (self._store.run(lambda session: needs_remote(session, self._room)) if sync is None else sync):
            return self._act("claim", id, **given)
        self._refuse_secrets(notes)
        task = claim_with_remote(self._store, self._room, self._actor(), id, given)
        update_files(self._store, [task])
        return task

    def touch(self, id: str, *, notes: str | None = None) -> Task:
        return self._act("touch", id, notes=notes)

    def block(self, id: str, reason: str, *, notes: str | None = None) -> Task:
        return self._act("block", id, reason=reason, notes=notes)

    def unblock(self, id: str, *, notes: str | None = None) -> Task:
        return self._act("unblock", id, notes=notes)

    def complete(self, id: str, *, notes: str | None = None) -> Task:
        return self._act("complete", id, notes=notes)

    def abandon(self, id: str, *, reason: str | None = None, notes: str | None = None) -> Task:
        return self._act("abandon", id, reason=reason, notes=notes)

    def reassign(self, id: str, to: str, *, reason: str | None = None, notes: str | None = None) -> Task:
        return self._act("reassign", id, to=to, reason=reason, notes=notes)

    def reclaim(self, id: str, reason: str, *, notes: str | None = None) -> Task:
        return self._act("reclaim", id, reason=reason, notes=notes)

    def cancel(self, id: str, *, reason: str | None = None, notes: str | None = None) -> Task:
        return self._act("cancel", id, reason=reason, notes=notes)

    def reopen(self, id: str, *, reason: str | None = None, notes: str | None = None) -> Task:
        return self._act("reopen", id, reason=reason, notes=notes)

    def edit(self, id: str, *, title: str | None = None, description: str | None = None) -> Task:
        return self._act("edit", id, title=title, description=description)

    def comment(self, id: str, text: str) -> Task:
        return self._act("comment", id, notes=text)

    def _act(self, action: str, id: str, **given: str | None) -> Task:
        from foxroom.features.filing.files import update_files
        from foxroom.features.tasks.operations import act

        self._refuse_secrets(*(text for name, text in given.items() if name != "branch"))
        task = self._write(lambda session, room, member: act(session, room, member, action, id, given))
        if action != "comment":  # a bystander's comment must not make their branch conflict
            update_files(self._store, [task])
        return task

    def _refuse_secrets(self, *texts: str | None) -> None:
        if not self._secrets_allowed:
            refuse_secrets(*texts)
