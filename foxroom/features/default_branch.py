"""What the default branch says counts on any machine, with no hook: its hand edits, and its trailers.

Its history is walked once for a clone, and then only what is new. While it stands still, this costs a few `stat` calls.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from foxroom.core.event import Event
from foxroom.features.entities import IMPORTED, plan_entity, task_entity, task_id_of
from foxroom.git.stamps import refs_stamp
from foxroom.store.index import StampCache
from foxroom.store.session import Session

if TYPE_CHECKING:
    from foxroom.features.task_files.branch_moves import Move

# The events that bring something which a file may name.
NAMEABLE = ("member.", "task.added", "task.imported", "story.added", "milestone.started")
_OF_FINISHED_WORK = (
    *("task.completed", "task.committed", "task.landed", "room.patched"),
    *("story.moved", "story.edited", "story.committed", "story.landed"),
)
_LANDINGS = "landings"
_FILES, _TRAILERS = "default branch files", "default branch trailers"  # how far each has been read


def follow_edits(session: Session, arrived: Sequence[Event] | None) -> set[str]:
    """Bring the branch's hand edits up to date. Return the files whose drafts may differ now.

    With no list of what has `arrived`, anything may have.
    """
    keys = _followed_among(session, arrived)
    paths = _files_with_rivals(session, arrived)
    if move := _move_since(session, _FILES):
        from foxroom.features.task_files.branch_moves import read_files

        keys |= read_files(session, move)
        paths |= {source.path for source in session.stand_ins.drafts()}
    if keys:
        from foxroom.features.task_files.history import derive_edits
        from foxroom.features.tasks.unblocking import take_back_tellings

        paths |= derive_edits(session, keys)
        take_back_tellings(session, keys)
    return paths


def follow_trailers(session: Session, arrived: Sequence[Event] | None) -> None:
    """Complete what new commits name, and what old ones named before it arrived."""
    index = session.ledger.index
    if index.recall(_TRAILERS) is None and not _has_work(session):  # spares a long history its search
        return
    prefixes = []
    if move := _move_since(session, _TRAILERS):
        from foxroom.features.task_files.branch_moves import read_trailers

        prefixes = read_trailers(session, move)
    if arrived is None or any(event.type == IMPORTED for event in arrived):  # an old id may be written in any case
        prefixes += index.column("SELECT prefix FROM trailers")
    elif arrived:
        prefixes += [id[:length] for id in _changed_tasks(arrived) for length in range(1, len(id) + 1)]
    if prefixes and (rows := index.among("SELECT * FROM trailers WHERE prefix IN (…)", set(prefixes))):
        from foxroom.features.tasks.trailers import closings_of, complete_from_history

        complete_from_history(session, closings_of(rows), merged=True)


def follow_landings(session: Session, arrived: Sequence[Event] | None) -> None:
    """Notice which finished work the rooms' bases have gained or lost."""
    news = [event for event in arrived or () if event.type.startswith(_OF_FINISHED_WORK)]
    if edits := [event for event in news if event.flag("by_hand")]:
        from foxroom.features.landing.noticing import record_code_of_hand_edits

        record_code_of_hand_edits(session, edits)
    if not session.states.has_any_with_code():
        return
    cache = StampCache(session.ledger.index, _LANDINGS)
    has_moved = not (cache.answer and cache.is_current(refs_stamp(session.checkout, cache.answer["refs"])))
    if has_moved or news or arrived is None:
        from foxroom.features.landing.noticing import notice_landings

        notice_landings(session, cache, arrived)


def _move_since(session: Session, key: str) -> "Move | None":
    cache = StampCache(session.ledger.index, key)
    if cache.answer and cache.is_current(refs_stamp(session.checkout, cache.answer["refs"])):
        return None
    from foxroom.features.task_files.branch_moves import find_move

    return find_move(session.checkout, cache)


def _followed_among(session: Session, arrived: Sequence[Event] | None) -> set[tuple[str, str]]:
    """Return the entities whose edits are to be derived again, because others' events about them have come."""
    index = session.ledger.index
    if arrived == [] or not index.value("SELECT 1 FROM file_versions LIMIT 1"):
        return set()
    if arrived is None:
        return set(index.rows("SELECT DISTINCT room, entity FROM file_versions"))
    own = {event.id for event in session.added}
    keys = {(event.room, session.ledger.rules.entity_of(event)) for event in arrived if event.id not in own}
    sql = "SELECT DISTINCT room, entity FROM file_versions WHERE entity IN (…)"
    followed = keys.intersection(index.among(sql, {entity for _, entity in keys}))
    if any(event.type.startswith(NAMEABLE) for event in arrived):
        followed.update(index.rows("SELECT DISTINCT room, entity FROM file_versions WHERE unresolved"))
    return {(room, entity) for room, entity in followed if entity}


def _files_with_rivals(session: Session, arrived: Sequence[Event] | None) -> set[str]:
    """Return the files whose name another clone may just have turned out to have taken first."""
    if not arrived:
        return set()
    from foxroom.features.fields.forms import is_made_by_hand

    made = filter(is_made_by_hand, arrived)
    states = (session.states.get(event.room, session.ledger.rules.entity_of(event) or "") for event in made)
    return {state["file"] for state in states if state}


def _has_work(session: Session) -> bool:
    rooms = session.timeline.rooms()
    return any(
        session.states.with_prefix(room, family, 1) for room in rooms for family in (task_entity(""), plan_entity(""))
    )


def _changed_tasks(events: Sequence[Event]) -> list[str]:
    from foxroom.features.tasks.replay import WORKFLOWS

    return [task_id_of(event) or "" for event in events if any(one.effects(event) for one in WORKFLOWS.values())]
