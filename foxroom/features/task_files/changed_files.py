"""Looking through a checkout's files that have changed, for drafts and stand-ins."""

from collections.abc import Collection, Mapping, Sequence

from foxroom.core.files import LARGEST_DOCUMENT
from foxroom.core.names import is_room_name
from foxroom.features.task_files.kinds import key_of
from foxroom.features.task_files.reading import is_plain
from foxroom.store import layout, scan
from foxroom.store.intake import read_changed
from foxroom.store.session import Session
from foxroom.store.stand_ins import NO_CHECKOUT, Source

_AT_ONCE, _BYTES_AT_ONCE = 2000, 1 << 24  # of files in memory


def examine(session: Session, with_changed_views: Sequence[scan.Changes], doubtful: Collection[str]) -> None:
    """Read the changed files, and in every checkout the `doubtful` ones, whose history or events have changed."""
    by_checkout = {changes.checkout: changes for changes in with_changed_views}
    for checkout in (session.checkout, *session.checkout.siblings()) if doubtful else ():
        again = scan.as_if_changed(session.ledger.index, checkout, doubtful)
        by_checkout.setdefault(checkout, again).changed.update(again.changed)
    for changes in by_checkout.values():
        _examine_checkout(session, changes)


def _examine_checkout(session: Session, changes: scan.Changes) -> None:
    contents: dict[str, bytes] = {}
    size = 0
    for path in changes.views:
        if (data := read_changed(session.ledger, changes, path, LARGEST_DOCUMENT)) is not None:
            contents[path], size = data, size + len(data)
        if len(contents) >= _AT_ONCE or size >= _BYTES_AT_ONCE:
            _examine(session, changes, contents)
            contents, size = {}, 0
    _examine(session, changes, contents)


def examine_revision(session: Session, revision: str, contents: Mapping[str, bytes]) -> dict[str, str]:
    """Note the stand-ins of trusted files that are read from a commit. Return the problem of each that has one."""
    doubtful, problems = _sort_out(session, NO_CHECKOUT, contents)
    if doubtful:
        from foxroom.features.task_files.drafts import read_committed

        for path, reading in read_committed(session, revision, doubtful).items():
            session.stand_ins.replace(Source(NO_CHECKOUT, path, *key_of(path)), reading.stand_ins)
            problems |= {path: reading.problem} if reading.problem else {}
    return problems


def _examine(session: Session, changes: scan.Changes, contents: Mapping[str, bytes]) -> None:
    checkout, held = changes.checkout, set()
    doubtful, problems = _sort_out(session, checkout.name, contents)
    if doubtful:
        from foxroom.features.task_files.drafts import read_checked_out

        for path, reading in read_checked_out(session, checkout, doubtful, trusted=changes.trusted).items():
            drafts = [session.screened(event, mask=True) for event in reading.drafts]
            session.stand_ins.replace(Source(checkout.name, path, *key_of(path)), reading.stand_ins, drafts)
            problems |= {path: reading.problem} if reading.problem else {}
            held |= {path} if reading.is_held else set()
    for path in contents:
        status = changes.changed[path]
        scan.record_file(session.ledger.index, checkout, path, status, problems.get(path), held=path in held)


def _sort_out(
    session: Session, checkout: str, contents: Mapping[str, bytes]
) -> tuple[dict[str, bytes], dict[str, str]]:
    """Return the files that need a closer look, and the problems of those that can belong to no room."""
    doubtful, problems = {}, {}
    had_more_to_say = session.stand_ins.paths(checkout) if contents else set()
    for path, content in contents.items():
        if not is_room_name(room := layout.locate(path)[0]):
            problems[path] = f"1: {room!r} cannot name a room"
            continue
        if path in had_more_to_say:
            session.stand_ins.replace(Source(checkout, path, *key_of(path)), ())
        if not is_plain(content, session.timeline.of_entity(*key_of(path))):
            doubtful[path] = content
    return doubtful, problems
