"""Trailers count on any machine, with no hook, once their commit is on the default branch."""

from collections.abc import Sequence

from foxroom.core.event import Event
from foxroom.features.tasks.links import IMPORTED, plan_entity, task_entity, task_id_of
from foxroom.git.stamps import refs_stamp
from foxroom.store.session import Session

_SEEN = "default branch"


def follow_default_branch(session: Session, arrived: Sequence[Event] | None) -> None:
    """Costs a few `stat` calls unless the branch has moved, or a task has changed that a trailer there names.

    With no list of what has `arrived`, any task may have.
    """
    index = session.ledger.index
    seen = index.recall(_SEEN)
    if seen is None and not _has_work(session):
        return
    prefixes = []
    if seen is None or seen["stamp"] != refs_stamp(session.checkout, seen["refs"]):
        prefixes = _read_new_commits(session, seen["tips"] if seen else [])
    if arrived is None or any(event.type == IMPORTED for event in arrived):  # an old id may be written in any case
        prefixes += index.column("SELECT prefix FROM trailers")
    elif arrived:
        prefixes += [id[:length] for id in _changed_tasks(arrived) for length in range(1, len(id) + 1)]
    if prefixes and (rows := index.among("SELECT * FROM trailers WHERE prefix IN (…)", set(prefixes))):
        from foxroom.features.work.trailers import complete_from_history
        from foxroom.git.log import Commit

        closings = sorted(((prefix, Commit(*commit)) for prefix, *commit in rows), key=lambda pair: pair[1].authored_ms)
        complete_from_history(session, closings, merged=True)


def _has_work(session: Session) -> bool:
    rooms = session.timeline.rooms()
    return any(
        session.states.with_prefix(room, family, 1) for room in rooms for family in (task_entity(""), plan_entity(""))
    )


def _changed_tasks(events: Sequence[Event]) -> list[str]:
    from foxroom.features.tasks.events import effects

    return [task_id_of(event) or "" for event in events if effects(event) or event.type == "story.added"]


def _read_new_commits(session: Session, old_tips: list[str]) -> list[str]:
    from foxroom.features.tasks.commits import closings_in
    from foxroom.git import refs
    from foxroom.git.log import commits_with_trailers

    checkout, index = session.checkout, session.ledger.index
    candidates = refs.default_branch_candidates(checkout)
    stamp = refs_stamp(checkout, candidates)  # before the refs are read, so that no move is missed
    tips = sorted(set(refs.default_branch(checkout, candidates).values()))
    new = (
        commits_with_trailers(checkout, [*tips, *(f"^{tip}" for tip in old_tips)]) if set(tips) - set(old_tips) else []
    )
    rows = [(prefix, *commit._replace(message=commit.subject)) for prefix, commit in closings_in(new)]
    index.run_each("INSERT OR IGNORE INTO trailers VALUES (?, ?, ?, ?, ?, ?)", rows)
    index.remember(_SEEN, {"refs": candidates, "stamp": stamp, "tips": tips})
    return [row[0] for row in rows]
