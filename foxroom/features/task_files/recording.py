"""Recording drafts: a hand edit becomes an event when someone, in its checkout, commits the rooms or acts on it."""

from collections.abc import Collection

from foxroom.core.errors import Refused
from foxroom.core.event import Event
from foxroom.core.files import LARGEST_DOCUMENT
from foxroom.core.text import in_brief
from foxroom.features.task_files.drafts import read_checked_out
from foxroom.features.task_files.writing import view_of
from foxroom.git import staging
from foxroom.store import layout
from foxroom.store.session import Session
from foxroom.store.stand_ins import Source
from foxroom.store.store import Store
from foxroom.sync.upkeep import after_storing
from foxroom.sync.views import write_views


def record_drafts(session: Session, sources: list[Source]) -> list[Source]:
    """Record the drafts of these files of the checkout, and of new files that they name."""
    waiting = {(source.room, source.entity): source for source in session.stand_ins.drafts(session.checkout.name)}
    while sources:
        contents = {one.path: layout.read_file(session.checkout, one.path, LARGEST_DOCUMENT) or b"" for one in sources}
        with session.only_looking():
            readings = read_checked_out(session, session.checkout, contents)
        named: set[tuple[str, str]] = set()
        for source in sources:
            waiting.pop((source.room, source.entity), None)
            session.stand_ins.replace(source, readings[source.path].stand_ins)
            for event in readings[source.path].drafts:
                _add(session, source.path, event)
                named.update((event.room, entity) for entity in session.ledger.rules.references(event))
        session.recorded += [source for source in sources if readings[source.path].drafts]
        sources = [waiting[key] for key in sorted(named) if key in waiting and not session.states.get(*key)]
    return session.recorded


def after_recording(store: Store, recorded: list[Source]) -> None:
    """Tell the user, and tags the edited lines with their events, so that typing over them is an edit again."""
    paths = [source.path for source in recorded]
    store.warn(f"Recorded the hand {'edit' if len(paths) == 1 else 'edits'} of {in_brief(paths, 3)}.")

    def retag() -> None:
        uncommitted = staging.changed_paths(store.checkout, layout.ROOMS)  # git minds no further change to these
        sources = [source for source in recorded if source.path in uncommitted]
        store.run(lambda session: _rewrite(session, sources))

    after_storing(store, f"write {paths[0]}", retag)


def record_files(store: Store, paths: Collection[str] | None = None) -> None:
    """Record the drafts of these files of the checkout, or of all."""

    def record(session: Session) -> list[Source]:
        sources = session.stand_ins.drafts(session.checkout.name)
        return record_drafts(session, [one for one in sources if paths is None or one.path in paths])

    if paths != [] and (recorded := store.run(record, thorough=True)):
        after_recording(store, recorded)


def _add(session: Session, path: str, event: Event) -> None:
    try:
        session.add_event(event)
    except Refused as error:
        error.message = f"The hand edit of {path} cannot be recorded. {error.message}"
        error.hint = f"Take it out of the file, or discard the edit: git restore {path}"
        raise


def _rewrite(session: Session, sources: list[Source]) -> None:
    write_views(session, filter(None, (view_of(session, one.room, one.entity) for one in sources)), create=False)
