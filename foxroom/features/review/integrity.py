"""Whether a range of commits only adds valid lines to timelines."""

from collections.abc import Iterator

from foxroom.core.event import Event
from foxroom.git import trees
from foxroom.git.checkout import Checkout
from foxroom.git.objects import Objects
from foxroom.store import layout
from foxroom.store.alterations import committed_lines, first_versions
from foxroom.store.folding import Rules
from foxroom.store.lines import parse_segment, split_lines
from foxroom.store.redactions import count_blanks


def timeline_faults(checkout: Checkout, fork: str | None, head: str) -> Iterator[str]:
    changes = Objects(checkout).changes_between(fork, head, layout.FOLDER)
    for change in changes:
        if change.is_link:
            yield f"{change.path}: it is a link, not a file"
    segments = [change for change in changes if layout.is_segment(change.path)]
    blobs = trees.read_blobs(checkout, [blob for change in segments for blob in (change.old, change.new) if blob])
    for change in segments:
        old, new = (next(blobs) if blob else b"" for blob in (change.old, change.new))
        earlier = parse_segment(change.path, old).events
        gone = {event.line for event in earlier}.difference(split_lines(new)) if earlier else set()
        if lost := [event for event in earlier if event.line in gone]:
            restored = _restored(checkout, fork, change.path, new)
            lost = [event for event in lost if event.id not in restored]
        if lost:
            what = "is altered or deleted" if len(lost) == 1 else f"and {len(lost) - 1} more are altered or deleted"
            yield f"{change.path}: event {lost[0].id} {what}"
        if damage := parse_segment(change.path, new, forgiven=set(split_lines(old))).damage:
            yield f"{change.path}:{damage}"


def _restored(checkout: Checkout, fork: str | None, path: str, content: bytes) -> set[str]:
    """Return the ids of the events whose lines in this content are their first versions."""
    firsts = first_versions(committed_lines(checkout, [path], [fork or "HEAD"])).get(path, {})
    lines = {event.line for event in parse_segment(path, content).events}
    return {id for id, first in firsts.items() if first.line in lines}


def impostors(added: list[Event], earlier: list[Event], rules: Rules) -> Iterator[str]:
    """Find second lines under old ids. No clone would take them, but a reader of the diff might."""
    standing = {(event.room, event.id): event for event in earlier}
    redacted = {(event.room, id) for event in (*earlier, *added) for id in rules.hides(event)}
    for event in added:
        if (first := standing.get(key := (event.room, event.id))) is None:
            continue
        is_blanked = count_blanks(event.line) > count_blanks(first.line)
        if not rules.are_twins(event, first) or (is_blanked and key not in redacted):
            yield f"{layout.ROOMS}/{event.room}: event {event.id} is given again with other content"
