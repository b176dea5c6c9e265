"""A room and its members."""

from typing import NamedTuple

from foxroom.core.event import Event
from foxroom.core.names import SYSTEM as SYSTEM
from foxroom.core.names import as_member_name, same_name
from foxroom.store.folding import Notice

ROOM = "room"  # the entity; a member's is `member:<name>`
PRESENT, GONE = "member", "left"  # shelves
AGENT, PERSON = "agent", "person"
EVERYONE = "@all"
MAIL = "mail"  # the room that takes any address
OPEN_MODE, SEQUENTIAL, MODERATOR = MODES = ("open", "sequential", "moderator")
NOTIFY_EVERYTHING, NOTIFY_ALL, NOTIFY_MENTIONS, NOTIFY_NONE = NOTIFY = ("everything", "all", "mentions", "none")
HEARS_THE_ROOM = (NOTIFY_EVERYTHING, NOTIFY_ALL)
# Notices: an entry is addressed to a member, who may since have shown in an event that they have seen it.
UNREAD, SEEN = "unread", "seen"

_SECOND, _MINUTE, _HOUR = 1000, 60_000, 3_600_000


class Room(NamedTuple):
    id: str
    title: str = ""
    topic: str = ""
    coordinator: str | None = None
    created_at: str | None = None
    closed: bool = False
    mode: str = OPEN_MODE
    lead: str | None = None  # or the moderator
    mode_clock: int = -1
    # `settings` describes the rest. Durations are milliseconds.
    max_message_chars: int = 16_000
    confirm_claims: bool | None = None  # None leaves it to the repository's config
    unblock_unmerged: bool = False
    base: str = ""  # empty for the default branch
    review_required: bool = False
    rate_limit: int = 30
    repeat_window: int = _MINUTE
    loop_guard: int = 20
    digest_delay: int = _SECOND
    lead_time: int = 90 * _SECOND
    turn_time: int = 45 * _SECOND
    turn_grace: int = 20 * _SECOND
    moderator_time: int = 45 * _SECOND
    invoked_time: int = 90 * _SECOND
    notify_idle_ttl: int = 24 * _HOUR
    restore_on_mention: bool = False
    dialog_alert_after: int = 5 * _MINUTE
    reservation_ttl: int = 2 * _HOUR
    reminder_every: int = 15 * _MINUTE
    reminder_max_iterations: int = 3
    pulse_interval: int = 30 * _MINUTE
    task_followup_interval: int = 0
    reply_stale_after: int = 2 * _HOUR
    task_stale_after: int = 4 * _HOUR
    min_pulse_floor: int = 24 * _HOUR
    interrupt_attempt_limit: int = 2
    release_claims_after: int = 0

    # The mail is a room too, and differs in these ways. They follow from the id, so `Room(name)` can tell them.

    @property
    def admits_anyone(self) -> bool:
        """Say whether it exists from the start, and any name can read, write and be addressed without joining."""
        return self.id == MAIL

    @property
    def has_an_audience(self) -> bool:
        """Say whether an entry is news also to those whom it does not address."""
        return self.id != MAIL

    @property
    def is_for_a_team(self) -> bool:
        """Say whether members join it to work there, so that it has panes and shifts and counts among their rooms."""
        return self.id != MAIL


class Member(NamedTuple):
    id: str
    kind: str = AGENT
    role: str | None = None
    name: str | None = None  # a person also answers to this
    joined_at: str | None = None
    notify: str = NOTIFY_ALL
    read_only: bool = False
    muted: bool = False
    session: str | None = None  # the id of an agent's session, whose first eight characters also name it
    clone: str | None = None  # the tag of the clone that has last started its agent


class Membership:
    def __init__(self, member: Member, present: bool, left_clock: int, joined_clock: int) -> None:
        self.member = member
        self.present = present
        self.left_clock = left_clock  # what was asked of them before this is no longer owed
        self.joined_clock = joined_clock  # what was said to everyone before this was not said to them


def is_muted(room: Room, member: Member) -> bool:
    """Say whether a member is muted. A coordinator never is, though another clone may have muted them."""
    return member.muted and member.kind != PERSON and not same_name(room.coordinator, member.id)


def member_entity(name: str) -> str:
    return f"member:{name.casefold()}"


def entity_of(event: Event) -> str | None:
    if not event.type.startswith("member."):
        return ROOM
    name = subject_of(event)
    return member_entity(name) if name and as_member_name(name) == name else None


def subject_of(event: Event) -> str:
    return event.text("member") or event.sender


def to_everyone(event: Event) -> list[Notice]:
    return [Notice(EVERYONE, UNREAD, event), Notice(event.sender, SEEN, event)]


def describe(event: Event) -> str | None:
    subject, role = subject_of(event), event.text("role")
    match event.type:
        case "room.created":
            return "created the room"
        case "room.patched":
            changes = {name: value for name, value in event.fields.items() if name in Room._fields[1:]}
            return "set " + ", ".join(f"{name} to {value!r}" for name, value in changes.items())
        case "room.closed" | "room.reopened":
            return f"{event.type.removeprefix('room.')} the room"
        case "mode.changed":
            lead = f", {'moderated' if event.text('mode') == MODERATOR else 'led'} by {event.text('lead')}"
            why = f": {event.text('reason')}" if event.text("reason") else ""
            return f"set the mode to {event.text('mode')}{lead if event.text('lead') else ''}{why}"
        case "coordinator.changed" if event.text("to"):
            return f"made {event.text('to')} the coordinator" + (" by force" if event.flag("forced") else "")
        case "coordinator.changed":
            return "left the room without a coordinator"
        case "member.joined":
            return ("joined" if subject == event.sender else f"added {subject}") + (f" as {role}" if role else "")
        case "member.changed" if "role" in event.fields:
            return f"set the role of {subject} to {role or 'none'}"
        case "member.changed" if event.flag("person"):
            return f"noted that {subject} is a person"
        case "member.changed" if event.text("clone"):
            return f"runs in the clone {event.text('clone')}"
        case "member.changed":
            said = (f"{name} to {event.fields[name]}" for name in Member._fields[1:] if name in event.fields)
            return f"set {', '.join(said)} for {subject}"
        case "member.muted" | "member.unmuted":
            return f"{event.type.removeprefix('member.')} {subject}"
        case "member.left":
            why = f": {event.text('reason')}" if event.text("reason") else ""
            return ("left" if subject == event.sender else f"removed {subject}") + why
    return None
