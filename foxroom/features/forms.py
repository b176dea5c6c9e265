"""What tasks, epics, milestones and stories share: fields that events set, and that a file shows and may change."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from typing import Any, Protocol

from foxroom.core.event import Event
from foxroom.core.ids import derived_id, is_id
from foxroom.core.names import same_name
from foxroom.core.records import QuickTuple
from foxroom.core.spelling import Value
from foxroom.features.messages.model import NORMAL
from foxroom.store import layout
from foxroom.store.states import PRIORITIES

# What a field holds.
KIND, TITLE, TEXT, STATUS, MEMBER, PRIORITY = "kind", "title", "text", "status", "member", "priority"
TASK, MILESTONE = "task", "milestone"  # the id of one
WORDS, LINES, TASKS = LISTS = ("words", "lines", "tasks")
STAND_IN = "stand_in"  # ends the type of what a file says of an event that has not arrived; never stored
PRIORITY_WORDS = {1: ("urgent", "critical"), 2: ("high",), 3: ("normal", "medium"), 4: ("low",), 5: ("lowest",)}
LONGEST_TITLE, LONGEST_WORD, LONGEST_LINE = 500, 100, 2000

_DEFAULTS: dict[str, Value] = {TITLE: "", TEXT: "", PRIORITY: NORMAL, **dict.fromkeys(LISTS, ())}
_LONGEST_FILE_NAME = 255  # bytes

Sets = dict[str, Value]


class Slot(QuickTuple):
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


class Edit(QuickTuple):
    """One changed line of a file."""

    name: str
    value: Value
    tag: str | None
    status: str  # as the editor saw it
    owner: Value  # as the file has it
    editor: str


class Form(QuickTuple):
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


def priority_named(given: object) -> int | None:
    word = str(given).strip().lower()
    return next((number for number, words in PRIORITY_WORDS.items() if word in (str(number), *words)), None)


def values_in(event: Event, slots: Mapping[str, Slot], names: Container[str]) -> Sets:
    return {name: slot.value_in(event, name) for name, slot in slots.items() if name in names}


def list_change(name: str, old: Iterable[str], new: Iterable[str]) -> dict[str, object]:
    """The fields by which an event changes a list."""
    return {name: list(new), f"{name}_was": list(old)}


def changes_in(event: Event, slots: Mapping[str, Slot]) -> str:
    """An edit in brief: a long text is only named."""
    changed = [name for name in slots if name in event.texts("changed")]
    return ", ".join(
        name if slots[name].holds in (TITLE, TEXT) else f"{name}: {value_text(event.fields, name)}" for name in changed
    )


def value_text(fields: Mapping[str, object], name: str) -> str:
    """Of a list that changes, what it gains and loses."""
    value, was = fields.get(name), fields.get(f"{name}_was")
    if isinstance(value, list) and isinstance(was, list):
        new, old = (dict.fromkeys(map(str, items)) for items in (value, was))
        changes = [*(f"+{item}" for item in new if item not in old), *(f"-{item}" for item in old if item not in new)]
        return ", ".join(changes) or "no change"
    return (", ".join(map(str, value)) if isinstance(value, list) else str(value or "")) or "none"


def combined(present: Value, was: Value, new: Value) -> Value:
    """A list takes only the difference, so that two clones may each add to it."""
    if not (isinstance(present, tuple) and isinstance(was, tuple) and isinstance(new, tuple)):
        return new
    had, seen, known = set(present), set(was), {*was, *new}
    return (*(item for item in new if item in had or item not in seen), *(one for one in present if one not in known))


def applied(record: Any, tags: dict[str, str], event: Event, sets: Sets) -> Sets:
    """The values that a record has after an event. It tags those that change."""
    values = {
        name: combined(getattr(record, name), tuple(event.texts(f"{name}_was")), value)
        if f"{name}_was" in event.fields
        else value
        for name, value in sets.items()
    }
    tags.update((name, event.id) for name in values if name not in tags or values[name] != getattr(record, name))
    return values


def is_stand_in(event: Event) -> bool:
    return event.type.endswith(f".{STAND_IN}")


def after_stand_ins(events: Iterable[Event]) -> dict[str, list[str]]:
    """The field by which a new event says that it builds on what only a file has told of."""
    awaited = [event.id for event in events if is_stand_in(event)]
    return {"after": awaited} if awaited else {}


def with_stand_ins(known: Iterable[Event], stand_ins: Iterable[Event], id: str) -> Iterator[Event]:
    """Each comes before the first event that builds on it, or else last; but first, if it made the entity."""
    awaited = {event.id: event for event in stand_ins}
    yield from [awaited.pop(id)] if id in awaited else []
    for event in known:
        yield from (awaited.pop(earlier) for earlier in event.texts("after") if earlier in awaited)
        yield event
    yield from awaited.values()


def is_outrun(stand_in: Event, sets: Sets, played: Played, *, reopens: bool) -> bool:
    """Whether a file tells of a claim that has lost, or of work that has since been finished."""
    unaware_of = {name for name, tag in played.tags.items() if tag not in stand_in.texts("follows")}
    owner, claimant = played.record.owner, sets.get("owner")
    has_lost = "owner" in unaware_of and owner and claimant and not same_name(str(claimant), owner)
    return bool(has_lost or ("status" in unaware_of and reopens))


def id_in(path: str) -> str:
    """A file that was made by hand names its entity: `Fix login.yaml` is the task Fix-login."""
    stem = path.rpartition("/")[2].rpartition(".")[0]
    dashed = "-".join(stem.replace(".", " ").split())
    return dashed if is_id(dashed) else derived_id("task file name", stem)


def file_of(first: Event, folder: str, id: str) -> str:
    """An event's word for it counts only if that is a file of this entity, in its folder below the room's."""
    folder = f"{layout.ROOMS}/{first.room}/{folder}"
    name = first.text("file") or ""
    possible = name.isprintable() and "/" not in name and len(name.encode()) <= _LONGEST_FILE_NAME
    return f"{folder}/{name if possible and layout.is_view(f'{folder}/{name}') and id_in(name) == id else f'{id}.yaml'}"
