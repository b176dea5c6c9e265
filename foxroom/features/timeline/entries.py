"""An event as readers see it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from foxroom.core.event import Event
from foxroom.core.text import first_line
from foxroom.features import entities
from foxroom.features.messages.model import markers_of, mentioned_in, priority_of, thread_of
from foxroom.features.rooms import model as rooms
from foxroom.store.redactions import REDACTION
from foxroom.store.session import Session

_SELF_DESCRIBING = (
    "resolved",
    "nudge",
    "escalation",
    "followup",
    "pulse",
    "reminder",
    "reservation",
    "turn",
    "idle",
    "shift",
)
_LONGEST_QUOTE = 200


class Entry(NamedTuple):
    id: str
    room: str
    type: str
    at: str
    sender: str
    body: str  # a message's text, or a line that describes any other event
    to: str | None
    thread: str | None  # the id of the thread's root; None for a root
    task: str | None
    subject: str | None
    priority: int  # from 1, which is urgent, to 5
    kind: str | None
    stream: str | None
    mentions: tuple[str, ...]
    paused: bool  # the loop guard kept it from waking agents
    markers: tuple[str, ...]  # such as DECISION
    reply_expected: bool
    ack_required: bool
    superseded: str | None  # why it has no effect, if it lost a race
    needs: tuple[str, ...]  # in an inbox: why it is there
    provisional: bool
    fields: Mapping[str, Any]  # the whole event, with what this version does not know


def entry_of(session: Session, event: Event, needs: tuple[str, ...] = ()) -> Entry:
    message = event.type == "message"
    return Entry(
        id=event.id,
        room=event.room,
        type=event.type,
        at=event.at,
        sender=event.sender,
        body=event.fields["body"] if message else _describe(session, event),
        to=event.text("to"),
        thread=thread_of(event),
        task=entities.task_id_of(event),
        subject=event.text("subject"),
        priority=priority_of(event),
        kind=event.text("kind"),
        stream=event.text("stream"),
        mentions=tuple(mentioned_in(event)) if message else (),
        paused=event.flag("paused"),
        markers=markers_of(event),
        reply_expected=event.flag("reply_expected"),
        ack_required=event.flag("ack_required"),
        superseded=event.superseded,
        needs=needs,
        provisional=session.provisional and event.seq >= session.ledger.journal.size,
        fields=event.fields,
    )


def _describe(session: Session, event: Event) -> str:
    if verb := {"ack": "acknowledged", REDACTION: "redacted"}.get(event.type):
        return f"{verb} {event.ref('target')}"
    if event.type.partition(".")[0] in _SELF_DESCRIBING and (body := event.text("body")):
        said = (body, _quote(session, event), event.text("notes") or event.text("reason"))
        line = ": ".join(filter(None, said))
    else:
        line = (
            _describe_work(event) or rooms.describe(event) or ": ".join(filter(None, (event.type, event.text("body"))))
        )
    return line.strip().replace("\r\n", "\n").replace("\n", " ↵ ")


def _describe_work(event: Event) -> str | None:
    match event.type.partition(".")[0]:
        case "task" | "story":
            from foxroom.features.tasks.wording import describe
        case "epic" | "milestone" | "log":
            from foxroom.features.plans.wording import describe
        case "interview":
            from foxroom.features.interviews.model import describe
        case _:
            return None
    return describe(event)


def _quote(session: Session, event: Event) -> str | None:
    """Quote the text that an entry is about.

    The loop's entries never copy the text that they are about, so redacting that text hides it here too.
    """
    target = session.timeline.get(event.room, event.ref("target") or "") if event.sender == rooms.SYSTEM else None
    if target is None or target.sender == rooms.SYSTEM:
        return None
    quoted = entry_of(session, target)
    text = quoted.body if target.type == "message" else quoted.fields.get("title")
    if not isinstance(text, str):
        return None
    return text if event.type == "reminder.fired" else first_line(text, _LONGEST_QUOTE)
