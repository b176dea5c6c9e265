"""Getting a checkout's files ready for a commit, so that its pull request reads whole."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from foxroom.core import files
from foxroom.core.event import Event
from foxroom.git import staging
from foxroom.git.objects import Objects
from foxroom.store import layout, scan
from foxroom.store.folding import Known
from foxroom.store.lines import parse_segment
from foxroom.store.segment_map import NOTICED_BY
from foxroom.store.segments import FULL, SegmentWriter, set_ignored
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.sync.history import Homeless, homeless_events, with_history
from foxroom.sync.incoming_files import existing_elsewhere
from foxroom.sync.views import View, ViewRules, write_views

# How far a commit reaches for events that the checkout's files lack.
UNWRITTEN = "unwritten"  # only those that have never been in a file
VANISHED = "vanished"  # also the checkout's own that have vanished, unless a commit once held them
EVERYTHING = "everything"


class _Survey(NamedTuple):
    """What git says of the checkout, asked outside the lock."""

    git_index: str | None
    uncommitted: list[str]  # segments that the commit will add
    unseen: list[str]  # those of them that git has never stored, and that are not full


class Gathered(NamedTuple):
    restored: list[str]  # the ids of the events that had vanished from the checkout's files
    left_out: int  # how many events only the journal still holds


def gather(store: Store, rules: ViewRules, reach: str) -> Gathered:
    set_ignored(store.checkout, False)
    # Even a write of nothing replaces a segment that a copied checkout inherited.
    store.run(lambda session: SegmentWriter(session.ledger, store.checkout).write([]))
    objects = Objects(store.checkout)
    survey = _survey(store, objects)
    return with_history(store, lambda session: _gather(session, objects, survey, rules, reach), thorough=True)


def _survey(store: Store, objects: Objects) -> _Survey:
    git_index = store.checkout.index_stamp()
    changed = staging.changed_paths(store.checkout, layout.ROOMS)
    segments = [path for path in changed if layout.is_segment(path)]
    ours = [path for path in segments if changed[path] == "??" and layout.is_our_segment_name(path)]
    small = [path for path in ours if os.path.getsize(f"{store.checkout.root}/{path}") < FULL]
    return _Survey(git_index, segments, [path for path in small if not objects.has_seen(path)])


def _gather(session: Session, objects: Objects, survey: _Survey, rules: ViewRules, reach: str) -> Gathered:
    placements, checkout, everything = session.ledger.placements, session.checkout, reach == EVERYTHING
    homeless = homeless_events(session)
    missing = _lacking(session, placements.absent(checkout.name)) if everything else _own(session, homeless, reach)
    new = session.timeline.at_positions(missing.union(*map(placements.events_in, survey.uncommitted)))
    ours = set(placements.written_by(checkout.name, (event.seq for event in new)))
    histories = {key: session.timeline.of_entity(*key) for key in _entities(session, new)}
    context = _lacking(session, [event.seq for events in histories.values() for event in events])
    context -= {UNWRITTEN: homeless.all, VANISHED: homeless.removed, EVERYTHING: set()}[reach]
    _join_segments(session, survey, _not_brought_back(session, objects, missing) | (context - missing))
    placements.set_may_have_unwritten(checkout.name, False)
    views = (
        (view, [event.id for event in histories.get(key, ()) if event.seq in ours])
        for key in (session.states.entities() if everything else histories)
        if (view := rules.view_of(session, *key))
    )
    _refresh(session, views, everything)
    restored = homeless.all & (missing | context)
    return Gathered([event.id for event in session.timeline.at_positions(restored)], len(homeless.all - restored))


def _own(session: Session, homeless: Homeless, reach: str) -> set[int]:
    placements, name = session.ledger.placements, session.checkout.name
    writers = (name, NOTICED_BY + name) if reach == VANISHED else ()
    return set(placements.unwritten(name)).union(*(placements.written_by(one, homeless.vanished) for one in writers))


def _lacking(session: Session, seqs: list[int]) -> set[int]:
    placements = session.ledger.placements
    # A sparse checkout's branch has files that are not on disk.
    out_of_sight = placements.committed_among(seqs) if session.leaves_out_rooms else set()
    return set(seqs) - placements.present(session.checkout.name, seqs) - out_of_sight


def _entities(session: Session, events: Iterable[Event]) -> set[tuple[str, str]]:
    return {(event.room, entity) for event in events if (entity := session.timeline.entity_of(event))}


def _not_brought_back(session: Session, objects: Objects, missing: set[int]) -> set[int]:
    """Restore segments, and return the events that are still missing.

    A segment that was committed comes back as it was. Git would take a copy for a rename, and renames conflict.
    """
    checkout, ledger, rest = session.checkout, session.ledger, set(missing)
    for path in sorted(
        {path for seq in ledger.placements.committed_among(missing) for path in ledger.placements.holders(seq)}
    ):
        commits = ledger.placements.commits_adding(path)
        if (
            not commits
            or rest.isdisjoint(ledger.placements.events_in(path))
            or os.path.lexists(f"{checkout.root}/{path}")
        ):
            continue
        data = objects.file(commits[0], path) or b""
        events = parse_segment(path, data).events
        known = Known(ledger.index, {event.id for event in events})
        if events and not known.hidden and not any(map(known.is_news, events)):  # nothing redacted or unvouched
            absolute = layout.writable_path(checkout, path)
            files.replace(absolute, data, layout.state_folder(checkout))
            scan.record_file(ledger.index, checkout, path, os.stat(absolute))
            rest.difference_update(known.rows[event.room, event.id][0] for event in events)
    return rest


def _join_segments(session: Session, survey: _Survey, additions: set[int]) -> None:
    """Write one new file a room, in place of those that git has never seen."""
    ledger, checkout = session.ledger, session.checkout
    damaged = {path for path, _ in session.damage()}  # their other lines must not vanish
    undisturbed = survey.git_index is not None and checkout.index_stamp() == survey.git_index
    joinable = [path for path in survey.unseen if undisturbed and path not in damaged]
    events = session.timeline.at_positions(additions.union(*map(ledger.placements.events_in, joinable)))
    writer = SegmentWriter(ledger, checkout)
    for room in {event.room for event in events}:
        old = [path for path in joinable if layout.locate(path)[0] == room]
        its_events = [event for event in events if event.room == room]
        if len(old) > 1 or any(event.seq in additions for event in its_events):
            writer.write_new(room, its_events)
            for path in old:
                writer.remove(room, path)


def _refresh(session: Session, views: Iterable[tuple[View, list[str]]], everything: bool) -> None:
    """Rewrite files, each given with the ids of our events.

    A bystander leaves a file alone, so that its branch cannot conflict.
    """
    stale, new = [], []
    for view, our_ids in views:
        if os.path.lexists(os.path.join(session.checkout.root, view.path)):
            stale += [view] if any(id in view.set_by for id in our_ids) else []
        elif view.origin in our_ids or (everything and _has_no_other_maker(session, view)):
            new.append(view)
    elsewhere = existing_elsewhere(session, [view.path for view in new])
    write_views(session, stale, create=False)
    write_views(session, [view for view in new if view.path not in elsewhere], create=True)


def _has_no_other_maker(session: Session, view: View) -> bool:
    """Say whether this clone may create a file.

    A task that came by sync has its file untracked in another clone, whose pull ours would block.
    """
    origin = session.timeline.get(layout.locate(view.path)[0], view.origin)
    placements = session.ledger.placements
    return placements.is_committed(view.path) or (origin is not None and placements.is_from_this_clone(origin.seq))
