"""Sending, reading and acknowledging."""

from collections.abc import Callable, Mapping, Sequence

from foxroom.core import clock
from foxroom.core.errors import BadInput, NotFound, Refused, check_limit, use_one_of
from foxroom.core.event import Event
from foxroom.core.names import SYSTEM, same_name
from foxroom.core.text import WIDE_AT_SIGN, checked_text
from foxroom.features.members.identity import Actor
from foxroom.features.messages.model import (
    KINDS,
    NORMAL,
    REPLY,
    TO_ALL,
    asked_by,
    checked_priority,
    thread_entity,
    thread_of,
)
from foxroom.features.messages.read_marks import mark_read
from foxroom.features.rooms.model import EVERYONE, OPEN_MODE, PERSON, Member, Room
from foxroom.features.rooms.queries import find_member, get_event, get_member, has_left, members
from foxroom.store.session import Session

_LONGEST_SUBJECT, _LONGEST_STREAM = 500, 128


def headers(subject: str | None, priority: int | str | None, kind: str | None, stream: str | None) -> dict[str, object]:
    """Return the fields of the headers that are given."""
    priority = None if priority is None else checked_priority(priority)
    if kind is not None and kind not in KINDS:
        hint = use_one_of(KINDS, kind)
        raise BadInput("bad_kind", f"There is no kind {kind!r}.", hint)
    given = {
        "subject": subject and checked_text(subject, "subject", _LONGEST_SUBJECT),
        "priority": None if priority == NORMAL else priority,
        "kind": kind,
        "stream": stream and checked_text(stream, "stream", _LONGEST_STREAM),
    }
    return {name: value for name, value in given.items() if value}


def send(
    session: Session,
    room: Room,
    sender: Member,
    text: str,
    *,
    to: str | None,
    reply_to: str | None = None,
    reply_expected: bool = False,
    ack_required: bool = False,
    more: Mapping[str, object],
    git_user: Callable[[], Actor | None],
    is_quoted: bool = False,
) -> Event:
    """Store a message. `more` has further fields, such as the `headers`. A text that `is_quoted` mentions nobody."""
    checked_text(text, "message", room.max_message_chars)
    now, takes_turns = clock.now_ms(), room.mode != OPEN_MODE or sender.muted
    parent = None if reply_to is None else get_event(session, room, reply_to)
    recipient, mentions = _addressees(session, room, sender, to, parent)
    fields: dict[str, object] = {"to": recipient, "body": text, **{name: more[name] for name in more if more[name]}}
    if takes_turns:
        from foxroom.features.turns.operations import announce_turn, take_floor, warn_of_the_silent

        fields["role_at_send"] = take_floor(session, room, sender, now)
    if ("@" in text or WIDE_AT_SIGN in text) and not is_quoted:
        from foxroom.features.messages.mentions import resolve

        mentions = list(dict.fromkeys(mentions + resolve(session, room, sender, text, git_user())))
    if mentions or "@" in text:  # even if empty, so that no reader takes a plain @word for a name
        fields["mentions"] = mentions
    if parent and (parent.sender != SYSTEM or parent.type == "message" or thread_of(parent)):
        fields.update(thread=root_of(parent), reply_to=parent.id)
    if flags := {flag: True for flag, on in (("reply_expected", reply_expected), ("ack_required", ack_required)) if on}:
        asked = _asked(session, room, sender, recipient, mentions, parent)
        fields.update(flags, **({} if asked == [recipient] else {"asked": asked}))
    if sender.kind != PERSON:
        from foxroom.features.messages.flood_guards import guard, in_a_shift, is_paused

        guard(session, room, sender, fields, now)
        if is_paused(session, room):
            is_owed = bool(reply_expected or (parent and _pays_a_reply(session, room, sender, parent)))
            fields.update({} if is_owed and in_a_shift(session, room, now) else {"paused": True})
    event = session.add(room.id, sender.id, "message", fields)
    if parent:
        mark_read(session, room.id, sender.id, [parent.seq])
    if takes_turns:
        announce_turn(session, room, clock.now_ms())
        if reply_expected:
            warn_of_the_silent(session, room, asked_by(event), clock.now_ms())
    return event


def read(session: Session, room: Room, *, limit: int | None, after: str | None, thread: str | None) -> list[Event]:
    check_limit(limit)
    after_seq = None if after is None else get_event(session, room, after).seq
    if thread is not None:
        events = thread_events(session, room, root_of(get_event(session, room, thread)))
        return [event for event in events if after_seq is None or event.seq > after_seq][-(limit or 0) :]
    if after_seq is not None:
        # In order of arrival: a pulled message can be older than the last one shown.
        return session.timeline.arrived_after(room.id, after_seq, limit)
    return session.timeline.newest(room.id, limit)


def acknowledge(session: Session, room: Room, member: Member, id: str) -> Event:
    target = get_event(session, room, id)
    mark_read(session, room.id, member.id, [target.seq])
    for earlier in session.timeline.remarks_on(target, "ack"):
        if same_name(earlier.sender, member.id):
            return earlier
    return session.add(room.id, member.id, "ack", {"target": target.id, "about": session.timeline.entity_of(target)})


def root_of(event: Event) -> str:
    return thread_of(event) or event.id


def thread_events(session: Session, room: Room, root: str) -> list[Event]:
    messages = [event for event in session.timeline.of_entity(room.id, thread_entity(root)) if event.type == "message"]
    first = session.timeline.get(room.id, root)
    return [first, *messages] if first and first.type != "message" else messages


def _pays_a_reply(session: Session, room: Room, sender: Member, parent: Event) -> bool:
    requests = (event for event in thread_events(session, room, root_of(parent)) if event.flag("reply_expected"))
    return any(session.states.has_notice(room.id, sender.id, REPLY, request.seq) for request in requests)


def _addressees(
    session: Session, room: Room, sender: Member, to: str | None, parent: Event | None
) -> tuple[str | None, list[str]]:
    """Return the recipient, and who else it is for before its text is read."""
    if to is None:
        # Only messages make participants of a thread.
        author = find_member(session, room, parent.sender) if parent and parent.type != "message" else None
        return author.id if author and author.id != sender.id else None, []
    if to.lower() in TO_ALL:
        return None, [EVERYONE]
    if room.admits_anyone:
        from foxroom.features.messages.addresses import mail_address

        return mail_address(session, room, sender, to)
    try:
        return get_member(session, room, to).id, []
    except NotFound:  # a person's short name serves here as it does in a mention
        from foxroom.features.members.directory import find_among

        if named := find_among(session, members(session, room), to.removeprefix("@")):
            return named.id, []
        raise


def _asked(
    session: Session, room: Room, sender: Member, recipient: str | None, mentions: Sequence[str], parent: Event | None
) -> list[str]:
    """List who owes for a flagged message. They are named now, so that later members owe nothing."""
    if room.admits_anyone:
        from foxroom.features.messages.addresses import asked_by_mail

        if asked := asked_by_mail(session, sender, recipient, mentions):
            return asked
    able = [member.id for member in members(session, room) if not member.read_only]
    named = [recipient] if recipient else mentions
    if named and EVERYONE not in named and not any(name in able for name in named):
        raise Refused("read_only", f"{named[0]} is read-only, and cannot answer.", "Send it without the flag.")
    if recipient:
        return [recipient]
    others = [name for name in able if name != sender.id]
    if mentions:
        return [name for name in others if EVERYONE in mentions or name in mentions]
    partners = (parent.sender, parent.text("to")) if parent else ()
    if partner := [name for partner in partners for name in others if same_name(name, partner)][:1]:
        return partner
    for name in filter(None, partners if parent and parent.type == "message" else ()):
        if has_left(session, room, name):
            hint = "Ask someone else with --to NAME, or everyone with --to @all."
            raise Refused("has_left", f"{name} has left {room.id}, and cannot answer.", hint)
    return others
