"""A thread, folded into what it needs of whom."""

import re
from collections import defaultdict

from foxroom.core.errors import BadInput
from foxroom.core.event import Event
from foxroom.core.names import same_name
from foxroom.core.text import prose_of
from foxroom.features.entities import IMPORTED, IMPORTED_COMMENT, READY_TYPES
from foxroom.features.rooms.model import EVERYONE, SEEN, UNREAD
from foxroom.store.folding import Folded, Notice
from foxroom.store.states import PRIORITIES

# Why an event is in a member's inbox, besides being UNREAD.
REPLY, ACK = "reply", "ack"  # debts
ASSIGNED = "assigned"
LOST_RACE = "lost_race"
INTERVIEW = "interview"  # it is the member's turn in one
OWED = (REPLY, ACK, ASSIGNED, LOST_RACE, INTERVIEW)  # these stay until something settles them
# Notices that no inbox shows.
CLAIMED = "claimed"  # the last heartbeat of a task that the member is working on
CHASED = "chased"  # the loop has nothing more to do about this debt or claim
NOBODY = ""  # has the labels

DECISION, TODO, STATUS, RESULT = MARKERS = ("DECISION", "TODO", "STATUS", "RESULT")
KINDS = ("instruction", "info", "alert", "review_request", "status", "question", "ask", "cmd", "console_ask")
URGENT, NORMAL = 1, 3
_LABELLED = frozenset(("kind", "stream", "priority", "conversation"))
_OF_WORK = ("task.", "story.", "milestone.reviewed", "epic.finalized", "epic.closed")
_QUIET = (
    *(f"{type}.{verb}" for type in ("task", "story") for verb in ("touched", "committed", "review_requested")),
    *(*READY_TYPES, IMPORTED, IMPORTED_COMMENT),
)
TO_ALL = (EVERYONE, "*")  # as a recipient

_BRACKETED = r"(?<![A-Z0-9_)])\[([A-Z]+)\](?!\([^ )]{0,200}[./#])"  # neither rows[status] nor the link [result](url)


def thread_of(event: Event) -> str | None:
    """Return the id of the root, or None for a root."""
    return event.ref("thread") or event.ref("reply_to")


def priority_of(event: Event) -> int:
    priority = event.fields.get("priority")
    return priority if type(priority) is int and priority in PRIORITIES else NORMAL


def markers_of(event: Event) -> tuple[str, ...]:
    """Return a text's markers, such as [DECISION], but not within `code`."""
    text = event.text("body" if event.type == "message" else "notes") or ""
    if subject := event.type == "message" and event.text("subject"):
        text = f"{subject}\n{text}"
    if "[" not in text or not any(f"[{marker}]" in text.upper() for marker in MARKERS):
        return ()
    words = re.findall(_BRACKETED, prose_of(text).upper())
    return tuple(marker for marker in MARKERS if marker in words)


def label(name: str, value: object) -> str:
    return f"{name}:{value}".casefold()


def labels_of(event: Event) -> list[Notice]:
    """Return an entry's labels, which make a rare entry quick to find among many."""
    labels = [label("marker", marker) for marker in markers_of(event)] if _may_have_a_bracket(event) else []
    if event.type == "message" and not _LABELLED.isdisjoint(event.fields):
        labels += [label(name, event.fields[name]) for name in _LABELLED if name in event.fields]
    return [Notice(NOBODY, text, event) for text in labels] if labels else []


def _may_have_a_bracket(event: Event) -> bool:
    return event.line.find(b"[") >= 0 or event.line.find(b"\\u") >= 0  # `in` first tries to read bytes as a number


def mentioned_in(message: Event) -> list[str]:
    """List whom a message mentions.

    A writer works out whom its @words mean. Where another program has not, each stands for that name.
    """
    if "mentions" in message.fields or "@" not in message.fields["body"]:
        return message.texts("mentions")
    from foxroom.features.messages.mentions import at_words

    names = [word.likeliest for word in at_words(message.fields["body"])]
    return [EVERYONE if same_name(name, "all") else name for name in names]


def named_in(message: Event) -> list[str]:
    """Return those whom a message is addressed to, or mentions, by name."""
    return _by_name(message.text("to"), mentioned_in(message))


def is_for_everyone(message: Event) -> bool:
    return _reaches_all(message, message.text("to"), mentioned_in(message))


def _by_name(to: str | None, mentioned: list[str]) -> list[str]:
    return [name for name in (to, *mentioned) if name and name not in TO_ALL]


def _reaches_all(message: Event, to: str | None, mentioned: list[str]) -> bool:
    return to in TO_ALL or EVERYONE in mentioned or (to is None and priority_of(message) == URGENT)


def asked_by(message: Event) -> list[str]:
    """List who owes an answer to a message, if it is flagged."""
    return message.texts("asked") or [to for to in [message.text("to")] if to and to not in TO_ALL]


def thread_entity(root: str) -> str:
    return f"thread:{root}"


def forward_link(original: str) -> str:
    """Return the link by which the forwarded copies of a message are found."""
    return f"forwards:{original}"


def entity_of(message: Event) -> str:
    return thread_entity(thread_of(message) or message.id)


def fold_thread(events: list[Event]) -> Folded:
    participants: set[str] = set()
    addressed: dict[str | None, tuple[Event, set[str]]] = {}
    replies_owed: dict[str, list[Event]] = defaultdict(list)
    notices = []
    for message in events:
        sender, to, mentioned = message.sender.casefold(), message.text("to"), mentioned_in(message)
        named = set(map(str.casefold, _by_name(to, mentioned))) if to or mentioned else set()
        replies_owed.pop(sender, None)
        if answered := addressed.get(message.text("reply_to")):
            answered[1].discard(sender)
            notices.append(Notice(sender, SEEN, answered[0]))
        recipients = participants | named
        if to is None or to.casefold() != sender:
            recipients.discard(sender)
        if _reaches_all(message, to, mentioned):
            recipients.add(EVERYONE)
            notices.append(Notice(sender, SEEN, message))
        addressed[message.id] = message, recipients
        if message.flag("reply_expected"):
            for member in asked_by(message):
                replies_owed[member.casefold()].append(message)
        if message.flag("ack_required"):
            notices += [Notice(member, ACK, message) for member in asked_by(message)]
        participants.update(named, (sender,))
    notices += [Notice(member, UNREAD, message) for message, members in addressed.values() for member in members]
    notices += [Notice(member, REPLY, message) for member, owed in replies_owed.items() for message in owed]
    return Folded(notices=notices)


def is_traffic_for(member: str, type: str, sender: str) -> bool:
    """Say whether an entry is worth a member's notice: comings, settings and heartbeats are not."""
    worthwhile = type in ("message", "member.left", "coordinator.changed", "room.closed") or type.startswith(_OF_WORK)
    return worthwhile and type not in _QUIET and not same_name(sender, member)


PRIORITY_WORDS = {1: ("urgent", "critical"), 2: ("high",), 3: ("normal", "medium"), 4: ("low",), 5: ("lowest",)}


def priority_named(given: object) -> int | None:
    word = str(given).strip().lower()
    return next((number for number, words in PRIORITY_WORDS.items() if word in (str(number), *words)), None)


def checked_priority(given: int | str) -> int:
    if priority := priority_named(given):
        return priority
    hint = "Choose from 1 (urgent) to 5, or say high, normal or low."
    raise BadInput("bad_priority", f"The priority cannot be {given!r}.", hint)
