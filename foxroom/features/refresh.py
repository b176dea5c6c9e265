"""What the store has the features look at before each operation: task files, the default branch, and news."""

import os
from collections.abc import Collection, Sequence

from foxroom.core import clock
from foxroom.core.event import Event
from foxroom.features.default_branch import NAMEABLE, follow_edits, follow_landings, follow_trailers
from foxroom.git.stamps import trust_stamp
from foxroom.store import layout
from foxroom.store.index import StampCache
from foxroom.store.redactions import has_redactions
from foxroom.store.scan import Changes, doubt_damage
from foxroom.store.session import Observer, Session


def _look(session: Session, with_changed_views: Sequence[Changes]) -> None:
    if session.leaves_out_rooms:
        _read_rooms_from_head(session)
    if not os.path.isdir(session.checkout.root):  # a loop may outlive the worktree that it was started in
        return _examine(session, with_changed_views, ())
    arrivals = session.ledger.take_arrivals()
    # A draft is what a file says beyond the default branch, so that is read first.
    _examine(session, with_changed_views, follow_edits(session, arrivals))
    derived = session.ledger.take_arrivals()
    arrivals = None if arrivals is None or derived is None else arrivals + derived
    follow_trailers(session, arrivals)
    follow_landings(session, arrivals)
    if (arrivals != [] or session.ledger.admitted) and has_redactions(session.ledger.index):
        from foxroom.features.redaction.following import hide_copies, hide_forwards

        hide_copies(session, arrivals)
        hide_forwards(session)
    arrivals = _that_may_be_news(session) if arrivals is None else arrivals
    if any(event.type.startswith(NAMEABLE) for event in arrivals):  # a file may have named them before
        doubt_damage(session.ledger.index)
        session.look_at([path for path, _ in session.damage() if layout.is_view(path)])
    return _follow_up(session, arrivals)


def _erase(session: Session, found: Sequence[Changes]) -> None:
    if has_redactions(session.ledger.index):
        from foxroom.features.redaction.following import erase_if_due

        erase_if_due(session, found)


def _examine(session: Session, with_changed_views: Sequence[Changes], doubtful: Collection[str]) -> None:
    if with_changed_views or doubtful:
        from foxroom.features.task_files.changed_files import examine

        examine(session, with_changed_views, doubtful)


def _that_may_be_news(session: Session) -> list[Event]:
    """Stand in for the arrivals when there were too many to list, with one event of each type that matters."""
    wanted, rooms = (("member.joined", -1), ("reservation.made", 1), ("task.added", 1)), session.timeline.rooms()
    found = (session.timeline.of_type(room, type, limit=most) for room in rooms for type, most in wanted)
    return sorted((event for events in found for event in events), key=lambda event: event.seq)


def _follow_up(session: Session, arrivals: Sequence[Event]) -> None:
    if invitations := [event for event in arrivals if event.type == "member.joined" and event.flag("invited")]:
        from foxroom.features.delivery.connections import follow_invitations

        follow_invitations(session, invitations)
    if any(event.type == "reservation.made" for event in arrivals):
        from foxroom.features.reservations.operations import tell_of_overlaps

        tell_of_overlaps(session, clock.now_ms())
    if freed := session.states.take_freed():
        from foxroom.features.tasks.unblocking import tell_the_unblocked

        tell_the_unblocked(session, freed)


def _read_rooms_from_head(session: Session) -> None:
    """Take in the rooms from HEAD.

    A sparse checkout may have no `.foxroom` on disk, and still has it in its commits.
    """
    checkout = session.checkout
    cache, stamp = StampCache(session.ledger.index, f"sparse {checkout.name}"), trust_stamp(checkout)
    if cache.is_current(stamp):
        return
    seen = cache.answer  # the last commit whose files were all taken in
    from foxroom.features.revisions import files_at, take_in_files
    from foxroom.git import trees
    from foxroom.git.program import object_named
    from foxroom.git.provenance import provenance

    if head := object_named(checkout, "HEAD"):
        contents = files_at(checkout, head, seen if seen and trees.exists(checkout, seen) else None)
        origins = provenance(checkout, layout.ROOMS, contents) if contents else {}
        trusted = {path: data for path, data in contents.items() if origins[path].unvouched is None}
        take_in_files(session, head, trusted)
        seen = head if len(trusted) == len(contents) else seen
    cache.keep(stamp, seen)


OBSERVER = Observer(_look, _erase)
