"""The YAML files of imported tasks."""

import os
import time
from collections import deque
from collections.abc import Collection

from foxroom.features.entities import task_entity
from foxroom.features.task_files.writing import VIEW_RULES, left_to_the_hook
from foxroom.features.tasks.queries import find_task
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.sync.history import with_history
from foxroom.sync.incoming_files import existing_elsewhere
from foxroom.sync.upkeep import after_storing
from foxroom.sync.views import View, write_views

_LONGEST_HOLD = 0.2  # seconds of rewriting files, after which others get the lock


def write_files(store: Store, room: str, tasks: Collection[str], changed: Collection[str]) -> int:
    """Return how many it wrote. It also makes those that an interrupted import left out."""
    outdated: dict[str, str] = {}  # each task's file
    stale: deque[str] = deque()
    missing: list[str] = []
    written: list[View] = []

    def look(session: Session) -> None:
        if session.writes_files and session.config.task_files == "immediate":
            files = {task.id: task.file for id in tasks if (task := find_task(session, room, id))}
            missing[:] = [id for id, file in files.items() if not os.path.lexists(f"{session.checkout.root}/{file}")]
            outdated.update((id, files[id]) for id in sorted(files.keys() - missing & set(changed)))

    def create(session: Session) -> None:
        views = [view for id in missing if (view := _view(session, room, id)) and _is_ours(session, room, view)]
        elsewhere = existing_elsewhere(session, [view.path for view in views])
        write_views(session, new := [view for view in views if view.path not in elsewhere], create=True)
        written.extend(new)

    def rewrite(session: Session) -> None:
        end = time.monotonic() + _LONGEST_HOLD
        while stale and time.monotonic() < end:
            if view := _view(session, room, stale.popleft()):
                write_views(session, [view], create=False)
                written.append(view)

    def write() -> None:
        store.run(look)
        left_alone = left_to_the_hook(store.checkout, list(outdated.values()))
        stale.extend(id for id, file in outdated.items() if file not in left_alone)
        if missing:
            with_history(store, create)
        while stale:
            store.run(rewrite)

    after_storing(store, "write the tasks' files", write)
    return len(written)


def _view(session: Session, room: str, id: str) -> View | None:
    return VIEW_RULES.view_of(session, room, task_entity(id))


def _is_ours(session: Session, room: str, view: View) -> bool:
    """Say whether an imported task's file is ours to write.

    A task that came from another checkout has its file there, perhaps still untracked.
    """
    origin = session.timeline.get(room, view.origin)
    return origin is not None and bool(session.ledger.placements.written_by(session.checkout.name, [origin.seq]))
