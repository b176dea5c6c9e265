"""Folding a room, and a member."""

from typing import Any

from foxroom.core.event import Event
from foxroom.core.names import SYSTEM
from foxroom.features.rooms.model import (
    GONE,
    MODES,
    NOTIFY,
    PERSON,
    PRESENT,
    ROOM,
    UNREAD,
    Member,
    Room,
    subject_of,
    to_everyone,
)
from foxroom.features.rooms.settings import settings_in
from foxroom.store.folding import Folded, Notice


def fold_room(events: list[Event]) -> Folded:
    room, superseded, notices = Room(events[0].room), [], []
    for event in events:
        if event.type == "room.created" and room.created_at:
            superseded.append((event, "the room had been created already"))
        elif event.type == "room.created":
            creator = None if event.sender == SYSTEM else event.sender
            room = room._replace(coordinator=creator, created_at=event.at, **settings_in(event))
        elif event.type == "room.patched":
            room = room._replace(**settings_in(event))
        elif event.type in ("room.closed", "room.reopened"):
            room = room._replace(closed=event.type == "room.closed")
        elif event.type == "coordinator.changed":
            room = room._replace(coordinator=event.text("to"))
        elif event.type == "mode.changed" and (mode := event.text("mode")) and mode in MODES:
            room = room._replace(mode=mode, lead=event.text("lead"), mode_clock=event.clock)
            notices = to_everyone(event)
    return Folded(room._asdict(), ROOM, notices, superseded)


def fold_member(events: list[Event]) -> Folded:
    member, present, left_clock, joined_clock = Member(subject_of(events[0])), False, -1, -1
    notices: list[Notice] = []
    for event in events:
        if event.type == "member.left":  # to leave and come back lifts no restriction
            member, present, left_clock, notices = member._replace(role=None), False, event.clock, []
        elif event.type in ("member.muted", "member.unmuted"):
            member, notices = member._replace(muted=event.type == "member.muted"), [Notice(member.id, UNREAD, event)]
        elif event.type in ("member.joined", "member.changed"):
            if event.type == "member.joined" and not present:
                member, present, joined_clock = member._replace(joined_at=event.at), True, event.clock
            member = member._replace(**_details(event))
    state = {"member": member._asdict(), "present": present, "left_clock": left_clock, "joined_clock": joined_clock}
    return Folded(state, PRESENT if present else GONE, notices)


def _details(event: Event) -> dict[str, Any]:
    """Return a member's details, but only what the event says: a clone that has not heard of a member joins them with
    no details.
    """
    said: dict[str, Any] = {key: event.text(key) for key in ("role", "name", "session", "clone") if key in event.fields}
    if event.text("notify") in NOTIFY:
        said["notify"] = event.text("notify")
    if "read_only" in event.fields:
        said["read_only"] = event.flag("read_only")
    return {**said, "kind": PERSON} if event.flag("person") else said
