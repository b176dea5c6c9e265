"""What tasks, epics, milestones and stories share: fields that events set, and that a file shows and may change."""

from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from foxroom.core.event import Event
from foxroom.core.ids import derived_id, is_id
from foxroom.core.names import same_name
from foxroom.core.spelling import Value
from foxroom.features.messages.model import NORMAL
from foxroom.store import layout
from foxroom.store.redactions import REDACTED
from foxroom.store.states import PRIORITIES

# What a field holds.
KIND, TITLE, TEXT, STATUS, MEMBER, PRIORITY = "kind", "title", "text", "status", "member", "priority"
TASK, MILESTONE = "task", "milestone"  # the id of one
WORDS, LINES, TASKS = LISTS = ("words", "lines", "tasks")
TEXTS = ("description", "goal", "brief", "review")  # the names of the fields that hold TEXT
STAND_IN = "stand_in"  # ends the type of what a file says of an event that has not arrived; never stored
LONGEST_TITLE, LONGEST_WORD, LONGEST_LINE = 500, 100, 2000

_DEFAULTS: dict[str, Value] = {TITLE: "", TEXT: "", PRIORITY: NORMAL, **dict.fromkeys(LISTS, ())}
CREATING = (".added", ".started")  # how the type of an event that makes an entity ends
_LONGEST_FILE_NAME = 255  # bytes

Sets = dict[str, Value]


class Slot(NamedTuple):
    holds: str
    optional: bool = False  # it is in the file only once it has a value

    @property
    def default(self) -> Value:
        return _DEFAULTS.get(self.holds)

    def value_in(self, event: Event, name: str) -> Value:
        if self.holds in LISTS:
            return tuple(dict.fromkeys(text for text in event.texts(name) if self.holds != TASKS or is_id(text)))
        if self.holds == PRIORITY:
            return value if type(value := event.fields.get(name)) is int and value in PRIORITIES else NORMAL
        return event.ref(name) if self.holds in (TASK, MILESTONE) else event.text(name) or self.default


class Played(Protocol):
    """An entity's events, replayed."""

    @property
    def record(self) -> Any: ...  # it has each field by name, and its `file`

    @property
    def tags(self) -> dict[str, str]: ...  # the id of the event that gave each field its value


class Edit(NamedTuple):
    """One changed line of a file."""

    name: str
    value: Value
    tag: str | None
    status: str  # as the editor saw it
    owner: Value  # as the file has it
    editor: str


class Form(NamedTuple):
    kind: str  # its events' types start with this, and name it in a field of this name
    slots: Mapping[str, Slot]  # in the order of its file, and of edits
    statuses: Mapping[str, str]  # each with other words that people write for it
    created: str  # the type of the event that makes one
    effects: Callable[[Event], Sets]  # what an event sets, which follows from that event alone
    replay: Callable[[list[Event]], Played]
    meaning: Callable[[Any, Edit], tuple[str, dict[str, object]]]  # the type and fields of an edit's event

    def own(self, events: Iterable[Event]) -> list[Event]:
        return [event for event in events if event.type.startswith(f"{self.kind}.")]


def status_named(statuses: Mapping[str, str], text: str) -> str | None:
    word = "".join(filter(str.isalnum, text.lower()))
    return next((one for one, words in statuses.items() if word in (one.replace("_", ""), *words.split())), None)


def values_in(event: Event, slots: Mapping[str, Slot], names: Container[str]) -> Sets:
    return {name: slot.value_in(event, name) for name, slot in slots.items() if name in names}


def plan_effects(
    event: Event, kind: str, slots: Mapping[str, Slot], statuses: Collection[str], *, is_new: bool
) -> Sets:
    """Return what an event of an epic, a milestone or a story sets: every field at first, later those `changed`."""
    sets = values_in(event, slots, slots if is_new else event.texts("changed"))
    if sets.get("status") not in statuses:
        sets.pop("status", None)
    if is_new or (is_stand_in(event) and "kind" in sets):
        sets["kind"] = kind
    else:
        sets.pop("kind", None)
    return {"status": next(iter(statuses)), **sets} if is_new else sets


def list_change(name: str, old: Iterable[str], new: Iterable[str]) -> dict[str, object]:
    """Return the fields by which an event changes a list."""
    return {name: list(new), f"{name}_was": list(old)}


def changes_in(event: Event, slots: Mapping[str, Slot]) -> str:
    """Describe an edit in brief: a long text is only named."""
    if event.texts("reverts"):
        return "an earlier edit is undone"
    changed = [name for name in slots if name in event.texts("changed")]
    return ", ".join(
        name if slots[name].holds in (TITLE, TEXT) else f"{name}: {value_text(event.fields, name)}" for name in changed
    )


def value_text(fields: Mapping[str, object], name: str) -> str:
    """Describe a value. Of a list that changes, say what it gains and loses."""
    value, was = fields.get(name), fields.get(f"{name}_was")
    if isinstance(value, list) and isinstance(was, list):
        new, old = (dict.fromkeys(map(str, items)) for items in (value, was))
        changes = [*(f"+{item}" for item in new if item not in old), *(f"-{item}" for item in old if item not in new)]
        return ", ".join(changes) or "no change"
    return (", ".join(map(str, value)) if isinstance(value, list) else str(value or "")) or "none"


def combined(present: Value, was: Value, new: Value) -> Value:
    """Apply an event's value to a field. A list takes only the difference, so that two clones may each add to it."""
    if not (isinstance(present, tuple) and isinstance(was, tuple) and isinstance(new, tuple)):
        return new
    had, seen, known = set(present), set(was), {*was, *new}
    return (*(item for item in new if item in had or item not in seen), *(one for one in present if one not in known))


def text_bases(record: Any, names: Container[str]) -> dict[str, str]:
    """Return the fields by which an edit says what these texts were, so that it can be merged with an edit made
    meanwhile.
    """
    return {f"{name}_base": fingerprint(getattr(record, name)) for name in TEXTS if name in names}


def fingerprint(text: str) -> str:
    """Tell apart the few versions of one text. It is too short to give away a text that is redacted later."""
    from zlib import crc32

    trimmed = "\n".join(line.rstrip() for line in text.strip().splitlines())
    return f"{crc32(trimmed.encode()) & 0xFFFF:04x}"


class Values:
    """Applies an entity's events to its fields, in order, and merges edits that did not know of each other."""

    def __init__(self) -> None:
        self.tags: dict[str, str] = {}  # the id of the event that gave each field its value
        self.overwritten: list[tuple[Event, str]] = []  # edits of a text that could not be merged, and why
        self._versions: list[tuple[str, str]] = []  # every value that a text has had, with the name of its field
        self._last_edit: dict[str, Event] = {}

    def after(self, event: Event, record: Any, sets: Sets) -> Sets:
        """Return the values that the record has after the event."""
        values = dict(sets)
        for name, value in sets.items():
            present = getattr(record, name)
            if f"{name}_was" in event.fields:
                values[name] = combined(present, tuple(event.texts(f"{name}_was")), value)
            elif name in TEXTS:
                values[name] = self._merged_text(event, name, present, str(value))
            if name not in self.tags or values[name] != present:
                self.tags[name] = event.id
        return values

    def _merged_text(self, event: Event, name: str, present: str, new: str) -> str:
        self._versions += [(name, present), (name, new)]
        base, earlier = event.text(f"{name}_base"), self._last_edit.get(name)
        if base is None:
            return new
        self._last_edit[name] = event
        if base == fingerprint(present) or REDACTED in (present, new):
            return new
        from foxroom.core.line_merge import merge_lines

        known = (text for field, text in reversed(self._versions) if field == name and fingerprint(text) == base)
        if (old := next(known, None)) is not None and (merged := merge_lines(old, present, new)) is not None:
            return merged
        if earlier and present != new:
            self.overwritten.append((earlier, f"{event.sender} changed the same lines of its {name}"))
        return new


def in_force(events: list[Event], created: str) -> tuple[list[Event], list[tuple[Event, str]]]:
    """Return the events that are to be played, and those that lost a race for the entity's name.

    Hand edits that were reverted are in neither list. Where two people made different files of one name, the first
    has the name, and what was done to the other does not touch it.
    """
    by_hand = [event for event in events if "by_hand" in event.fields]
    if not by_hand:
        return events, []
    reverted = {id for event in by_hand for id in event.texts("reverts")} & {event.id for event in by_hand}
    creations = [event for event in by_hand if event.type == created]
    rivals = {event.id for event in creations if _content(event) != _content(creations[0])}
    lost = [event for event in events if event.id in rivals or event.text("made") in rivals]
    why = "someone else made a file of that name first; rename yours"
    out = reverted.union(event.id for event in lost)
    return [event for event in events if event.id not in out], [(event, why) for event in lost]


def _content(creation: Event) -> dict[str, object]:
    return {name: value for name, value in creation.fields.items() if name not in ("at", "sender", "id", "clock")}


def is_made_by_hand(event: Event) -> bool:
    """Say whether the event adds a task, or a part of a plan, for a file that somebody wrote."""
    return event.flag("by_hand") and event.type.endswith(CREATING)


def is_stand_in(event: Event) -> bool:
    return event.type.endswith(f".{STAND_IN}")


def builds_on(events: Sequence[Event]) -> dict[str, object]:
    """Return the fields by which a new event names the stand-ins that it follows, and the hand-made file that it is
    about.
    """
    fields: dict[str, object] = {}
    if awaited := [event.id for event in events if is_stand_in(event)]:
        fields["after"] = awaited
    if made := next(filter(is_made_by_hand, events), None):
        fields["made"] = made.id
    return fields


def with_stand_ins(known: Iterable[Event], stand_ins: Iterable[Event], id: str) -> Iterator[Event]:
    """Yield events with their stand-ins.

    Each comes before the first event that builds on it, or else last; but first, if it made the entity.
    """
    awaited = {event.id: event for event in stand_ins}
    yield from [awaited.pop(id)] if id in awaited else []
    for event in known:
        yield from (awaited.pop(earlier) for earlier in event.texts("after") if earlier in awaited)
        yield event
    yield from awaited.values()


def is_outrun(stand_in: Event, sets: Sets, played: Played, *, reopens: bool) -> bool:
    """Say whether a file tells of a claim that has lost, or of work that has since been finished."""
    unaware_of = {name for name, tag in played.tags.items() if tag not in stand_in.texts("follows")}
    owner, claimant = played.record.owner, sets.get("owner")
    has_lost = "owner" in unaware_of and owner and claimant and not same_name(str(claimant), owner)
    return bool(has_lost or ("status" in unaware_of and reopens))


def id_in(path: str) -> str:
    """Return the id that a hand-made file's name gives: `Fix login.yaml` is the task Fix-login."""
    stem = path.rpartition("/")[2].rpartition(".")[0]
    dashed = "-".join(stem.replace(".", " ").split())
    return dashed if is_id(dashed) else derived_id("task file name", stem)


def file_of(first: Event, folder: str, id: str) -> str:
    """Return the path of an entity's file.

    An event's word for it counts only if that is a file of this entity, in its folder below the room's.
    """
    folder = f"{layout.ROOMS}/{first.room}/{folder}"
    name = first.text("file") or ""
    possible = name.isprintable() and "/" not in name and len(name.encode()) <= _LONGEST_FILE_NAME
    return f"{folder}/{name if possible and layout.is_view(f'{folder}/{name}') and id_in(name) == id else f'{id}.yaml'}"
