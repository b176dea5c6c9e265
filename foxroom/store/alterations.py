"""Timeline lines that were changed after they were written, as by a search and replace.

The first version of a line stands. A clone that read the altered one before it finds the first in git's history.
"""

from collections.abc import Collection, Mapping, Sequence

from foxroom.core import files
from foxroom.core.event import Event
from foxroom.core.files import LARGEST_SEGMENT
from foxroom.git import refs, trees
from foxroom.git.checkout import Checkout
from foxroom.git.file_history import versions_in
from foxroom.store import layout, scan
from foxroom.store.folding import RESTORED, Known
from foxroom.store.ledger import Ledger
from foxroom.store.lines import parse_segment
from foxroom.store.redactions import same_but_for_redactions
from foxroom.store.timeline import event_of


def committed_lines(checkout: Checkout, paths: Collection[str], revisions: Sequence[str]) -> list[tuple[str, Event]]:
    """Return every event in every version of these segments, with its path, oldest version first."""
    versions = versions_in(checkout, revisions, *trees.literal(sorted(paths), layout.ROOMS)) if paths else []
    wanted = dict.fromkeys((one.path, one.blob) for one in versions if one.blob and one.path in paths)
    contents = zip(wanted, trees.read_blobs(checkout, [blob for _, blob in wanted]), strict=True)
    return [(path, event) for (path, _), data in contents for event in parse_segment(path, data).events]


def look_for_alterations(ledger: Ledger, checkout: Checkout, suspects: Collection[str]) -> None:
    """Give the events of these segments their first versions, and note the files that say otherwise as damaged."""
    contents = {path: layout.read_file(checkout, path, LARGEST_SEGMENT) or b"" for path in suspects}
    on_disk = [(path, event) for path, data in contents.items() for event in parse_segment(path, data).events]
    committed = committed_lines(checkout, suspects, _branches(checkout))
    in_git = {event.id for _, event in committed}  # of two lines that git never had, the one that was read first stands
    _restore_first_versions(ledger, [*committed, *(pair for pair in on_disk if pair[1].id in in_git)])
    firsts = first_versions(committed)
    for path, data in contents.items():
        if altered := _originals_in(ledger, path, data, firsts.get(path, {})):
            line, original = next(iter(altered.items()))
            number = data.count(b"\n", 0, data.index(line)) + 1
            more = f" (and {len(altered) - 1} more)" if len(altered) > 1 else ""
            scan.record_damage(ledger.index, checkout, path, f"{number}: entry {original.id}{more} {layout.ALTERED}")
            ledger.placements.add(path, ())  # forgets its digest, so that every checkout reads it


def as_first_committed(
    checkout: Checkout, commit: str, contents: Mapping[str, bytes], suspects: Collection[str]
) -> dict[str, bytes]:
    """Return a commit's files, with the first version of each line in the segments that may have been altered."""
    restored = dict(contents)
    for path, firsts in first_versions(committed_lines(checkout, contents.keys() & suspects, [commit])).items():
        for event in parse_segment(path, contents[path]).events:
            restored[path] = restored[path].replace(event.line, firsts.get(event.id, event).line)
    return restored


def altered_events(ledger: Ledger, checkout: Checkout, path: str) -> list[Event]:
    return list(_originals_in(ledger, path, layout.read_file(checkout, path, LARGEST_SEGMENT) or b"", {}).values())


def restore_segment(ledger: Ledger, checkout: Checkout, path: str) -> None:
    """Give the altered lines of a segment their first versions again.

    Where git never had those, the file gets a new name, since other clones would take the change for an alteration.
    """
    data = layout.read_file(checkout, path, LARGEST_SEGMENT) or b""
    committed = first_versions(committed_lines(checkout, [path], _branches(checkout))).get(path, {})
    originals = _originals_in(ledger, path, data, committed)
    for line, original in originals.items():
        data = data.replace(line, original.line)
    is_news_to_git = any(not same_but_for_redactions(one, committed.get(one.id, one)) for one in originals.values())
    new_path = layout.new_segment_path(layout.locate(path)[0]) if is_news_to_git else path
    files.replace(layout.writable_path(checkout, new_path), data, layout.state_folder(checkout))
    if is_news_to_git:
        files.remove(layout.writable_path(checkout, path))


def _branches(checkout: Checkout) -> list[str]:
    return [*refs.default_branch(checkout).values(), "HEAD"]


def first_versions(lines: list[tuple[str, Event]]) -> dict[str, dict[str, Event]]:
    """Return the first line that each segment had under each id."""
    firsts: dict[str, dict[str, Event]] = {}
    for path, event in lines:
        firsts.setdefault(path, {}).setdefault(event.id, event)
    return firsts


def _originals_in(ledger: Ledger, path: str, data: bytes, committed: Mapping[str, Event]) -> dict[bytes, Event]:
    """Return the altered lines of a segment, each with the event that belongs in its place."""
    events = parse_segment(path, data).events
    known = Known(ledger.index, {event.id for event in events})
    found = {}
    for event in events:
        if (row := known.rows.get((event.room, event.id))) and row[1] != event.line:
            standing = event_of((row[1], event.room, row[0], None))
            if not ledger.rules.are_twins(known.as_shown(event), standing):
                found[event.line] = standing
            elif not same_but_for_redactions(event, first := committed.get(event.id, event)):
                found[event.line] = known.as_shown(first)
    return found


def _restore_first_versions(ledger: Ledger, lines: list[tuple[str, Event]]) -> None:
    """Take events with the paths of their segments, oldest version first. What was written here is older still."""
    known = Known(ledger.index, {event.id for _, event in lines})
    firsts: dict[tuple[str, str], tuple[str, Event]] = {}
    restored: dict[int, Event] = {}
    for path, event in lines:
        first_path, first = firsts.setdefault(key := (event.room, event.id), (path, event))
        if key not in known.rows or same_but_for_redactions(first, event):
            continue
        seq, standing, _ = known.rows[key]
        is_alteration = path == first_path or not ledger.rules.are_twins(first, event)
        if is_alteration and standing == known.as_shown(event).line and not ledger.placements.is_from_this_clone(seq):
            restored[seq] = first
    ledger.accept(restored.values(), RESTORED)
