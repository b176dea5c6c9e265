"""What the default branch says counts on any machine, with no hook: its hand edits, and its trailers.

Its history is walked once for a clone, and then only what is new. While it stands still, this costs a few `stat` calls.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from foxroom.core.event import Event
from foxroom.features.entities import IMPORTED, plan_entity, task_entity, task_id_of
from foxroom.git.stamps import refs_stamp
from foxroom.store import layout
from foxroom.store.session import Session
from foxroom.store.stamp_cache import StampCache

NAMEABLE = (
    "member.",
    "task.added",
    "task.imported",
    "story.added",
    "milestone.started",
)  # they bring what a file may name
_FILES, _TRAILERS = "default branch files", "default branch trailers"  # how far each has been read


class Move(NamedTuple):
    """How the branch has changed since the last look."""

    tips: list[str]
    old_tips: list[str]  # none if all is to be read anew
    dropped: list[str]  # the commits that it no longer holds

    @property
    def new_commits(self) -> list[str]:
        """Return the new commits as revisions for git. Empty if there are none."""
        return [*self.tips, *(f"^{tip}" for tip in self.old_tips)] if set(self.tips) - set(self.old_tips) else []


def follow_edits(session: Session, arrived: Sequence[Event] | None) -> set[str]:
    """Bring the branch's hand edits up to date. Return the files whose drafts may differ now.

    With no list of what has `arrived`, anything may have.
    """
    keys = _followed_among(session, arrived)
    paths = _files_with_rivals(session, arrived)
    if move := _move_since(session, _FILES):
        keys |= _read_files(session, move)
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
    prefixes = _read_trailers(session, move) if (move := _move_since(session, _TRAILERS)) else []
    if arrived is None or any(event.type == IMPORTED for event in arrived):  # an old id may be written in any case
        prefixes += index.column("SELECT prefix FROM trailers")
    elif arrived:
        prefixes += [id[:length] for id in _changed_tasks(arrived) for length in range(1, len(id) + 1)]
    if prefixes and (rows := index.among("SELECT * FROM trailers WHERE prefix IN (…)", set(prefixes))):
        from foxroom.features.tasks.trailers import closings_of, complete_from_history

        complete_from_history(session, closings_of(rows), merged=True)


def _move_since(session: Session, key: str) -> Move | None:
    checkout, cache = session.checkout, StampCache(session.ledger.index, key)
    seen = cache.answer
    if seen and cache.is_current(refs_stamp(checkout, seen["refs"])):
        return None
    from foxroom.git import refs, trees
    from foxroom.git.history import dropped_commits

    candidates = refs.default_branch_candidates(checkout)
    watched = [*candidates, "shallow"]
    stamp = refs_stamp(checkout, watched)  # before the refs are read, so that no move is missed
    tips, ends = sorted(set(refs.default_branch(checkout, candidates).values())), trees.shallow_ends(checkout)
    cache.keep(stamp, {"refs": watched, "tips": tips, "ends": ends})
    if not seen or seen["ends"] != ends:
        return Move(tips, [], [])
    if seen["tips"] == tips:
        return None
    dropped = dropped_commits(checkout, seen["tips"], tips)
    return Move(tips, [], []) if dropped is None else Move(tips, seen["tips"], dropped)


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


def _read_files(session: Session, move: Move) -> set[tuple[str, str]]:
    """Return the entities whose files the move changes."""
    from foxroom.git.file_history import modified_by, versions_in
    from foxroom.store.commit_order import from_the_first_of, rank_commits

    checkout, index = session.checkout, session.ledger.index
    if move.old_tips:
        keys = set(index.among("SELECT room, entity FROM file_versions WHERE commit_id IN (…)", move.dropped))
        index.among("DELETE FROM file_versions WHERE commit_id IN (…)", move.dropped)
    else:
        keys = set(session.timeline.entities_with_pending())
        index.run("DELETE FROM file_versions")
    versions = versions_in(checkout, move.new_commits, layout.ROOMS) if move.new_commits else []
    session.ledger.placements.note_once_committed(one.path for one in versions if layout.is_segment(one.path))
    if modified := set(filter(layout.is_segment, modified_by(versions))):
        from foxroom.store.alterations import look_for_alterations

        look_for_alterations(session.ledger, checkout, modified)
    unranked = move.new_commits if move.old_tips else from_the_first_of(versions, move.tips)
    ranks = rank_commits(index, checkout, unranked) if unranked else {}
    if views := [one for one in versions if layout.is_view(one.path)]:
        from foxroom.features.task_files.history import note_versions

        keys |= note_versions(session, views, ranks)
    return keys


def _read_trailers(session: Session, move: Move) -> list[str]:
    """Return the prefixes that are to be looked at."""
    from foxroom.features.tasks.commits import closings_in
    from foxroom.git.log import commits_with_trailers

    index = session.ledger.index
    new = commits_with_trailers(session.checkout, move.new_commits) if move.new_commits else []
    rows = [(prefix, *commit._replace(message=commit.subject)) for prefix, commit in closings_in(new)]
    dropped: Collection[str] = move.dropped
    if not move.old_tips:
        dropped = set(index.column("SELECT id FROM trailers")).difference(commit.id for commit in new)
    gone = index.among("SELECT * FROM trailers WHERE id IN (…)", dropped)
    index.among("DELETE FROM trailers WHERE id IN (…)", dropped)
    index.run_each("INSERT OR IGNORE INTO trailers VALUES (?, ?, ?, ?, ?, ?)", rows)
    if gone:
        from foxroom.features.tasks.trailers import closings_of, take_back_closings

        take_back_closings(session, closings_of(gone))
        return index.column("SELECT prefix FROM trailers")  # another commit may name the same work
    return [row[0] for row in rows]


def _has_work(session: Session) -> bool:
    rooms = session.timeline.rooms()
    return any(
        session.states.with_prefix(room, family, 1) for room in rooms for family in (task_entity(""), plan_entity(""))
    )


def _changed_tasks(events: Sequence[Event]) -> list[str]:
    from foxroom.features.tasks.replay import WORKFLOWS

    return [task_id_of(event) or "" for event in events if any(one.effects(event) for one in WORKFLOWS.values())]
