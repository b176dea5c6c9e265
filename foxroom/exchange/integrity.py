"""Whether a range of commits only adds valid lines to timelines."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from foxroom.core.event import Event
from foxroom.git import trees
from foxroom.git.checkout import Checkout
from foxroom.store import layout
from foxroom.store.lines import parse_segment, split_lines
from foxroom.store.redactions import Hides, scrubbed

_OF_A_DUTY = ("type", "target", "task", "about", "thread", "quiet_since")  # its words depend on when it was done


def timeline_faults(checkout: Checkout, fork: str | None, head: str) -> Iterator[str]:
    changes = trees.changes_between(checkout, fork, head, layout.FOLDER)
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
            what = "is altered or deleted" if len(lost) == 1 else f"and {len(lost) - 1} more are altered or deleted"
            yield f"{change.path}: event {lost[0].id} {what}"
        if damage := parse_segment(change.path, new, forgiven=set(split_lines(old))).damage:
            yield f"{change.path}:{damage}"


def impostors(added: list[Event], earlier: list[Event], hides: Hides) -> Iterator[str]:
    """A second line under an old id would replace the first, if it sorts before it."""
    standing = {(event.room, event.id): event for event in sorted(earlier, key=lambda event: event.line, reverse=True)}
    hidden: dict[tuple[str, str], set[str]] = defaultdict(set)
    for event in (*earlier, *added):
        for id, names in hides(event).items():
            hidden[event.room, id].update(names)
    for event in added:
        first = standing.get((event.room, event.id))
        if first and event.line < first.line and not _are_twins(event, first, hidden[event.room, event.id]):
            yield f"{layout.ROOMS}/{event.room}: event {event.id} is given again with other content"


def _are_twins(one: Event, other: Event, hidden: Collection[str]) -> bool:
    """Two machines may each record one commit or hand edit, and a redaction leaves a blanked copy."""
    if one.sender == other.sender and one.sender.startswith("@"):  # no member: two loops did the same duty
        return all(one.fields.get(name) == other.fields.get(name) for name in _OF_A_DUTY)
    derived = all(event.flag("by_hand") or event.text("commit") for event in (one, other))
    if derived and (one.type, one.ref("task")) == (other.type, other.ref("task")):
        edited = other.texts("changed")[:1]  # an edit's id comes from its value
        return all(one.fields.get(name) == other.fields.get(name) for name in edited if name not in hidden)
    return scrubbed(one, hidden).fields == scrubbed(other, hidden).fields
