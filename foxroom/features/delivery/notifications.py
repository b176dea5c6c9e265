"""Getting a person's attention: on the desktop, in tmux, and through a command of their own."""

import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from foxroom.core.errors import FoxroomError
from foxroom.core.names import same_name
from foxroom.core.text import first_line, one_line
from foxroom.features.delivery import wake_policy
from foxroom.features.members.directory import Listing, directory
from foxroom.features.members.presence import is_here
from foxroom.features.messages.model import ASSIGNED
from foxroom.features.messages.needs import owed
from foxroom.features.messages.read_marks import MOST_COUNTED, addressed_in, is_unread, unread_spans
from foxroom.features.panes.bindings import all_bindings
from foxroom.features.rooms.model import PERSON, Member, Room
from foxroom.features.rooms.queries import find_member, get_room
from foxroom.features.timeline.entries import Entry, entry_of
from foxroom.git.settings import Settings
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.terminals import desktop
from foxroom.terminals.tmux import Tmux

_MOST_AT_ONCE = 3  # more come as one count


class Notification(NamedTuple):
    title: str
    body: str
    sockets: list[str]  # of the tmux servers where the person may be; with none, the default one


def take_notifications(session: Session, rooms: Sequence[str], git_user: str | None) -> Iterator[Notification]:
    """Yield a notification for each new entry, once, also across restarts. The entry stays in the inbox either way."""
    bindings = [binding for binding in all_bindings(session.local) if binding.socket]
    listings = directory(session)
    if git_user and not any(same_name(git_user, listing.member.id) for listing in listings):
        listings.append(Listing(Member(git_user, PERSON), []))  # mail needs no room
    for person, their_rooms in listings:
        theirs = [binding.socket for binding in bindings if same_name(binding.member, person.id)]
        if person.kind == PERSON and (theirs or same_name(person.id, git_user) or is_here(session.local, person.id)):
            sockets = list(dict.fromkeys(theirs or [binding.socket for binding in bindings]))
            for room in (room for room in rooms if room in their_rooms or Room(room).admits_anyone):
                member = find_member(session, get_room(session, room), person.id) or person
                yield from (Notification(*text, sockets) for text in _texts(_news(session, room, member), member))


def show(notification: Notification) -> None:
    desktop.notify(notification.title, notification.body)
    sockets: Sequence[str | None] = notification.sockets
    for socket in sockets or [None]:
        with suppress(FoxroomError):  # there may be no tmux at all
            Tmux(socket).show_to_everyone(f"foxroom: {notification.title} | {notification.body}")


def _news(session: Session, room: str, person: Member) -> list[Entry]:
    told = session.bookmark("notified", room, person.id).get("up_to", -1)
    spans = [(max(first, told + 1), last) for first, last in unread_spans(session, room, person.id) if last > told]
    assigned = owed(session, get_room(session, room), person.id, [ASSIGNED], MOST_COUNTED)
    seqs = {seq for _, seq in addressed_in(session, room, person.id, spans, MOST_COUNTED)}
    if events := session.timeline.at_positions(seqs | {seq for _, seq in assigned if is_unread(spans, seq)}):
        session.set_bookmark("notified", room, person.id, value={"up_to": session.timeline.last_arrival(room)})
    return [entry_of(session, event) for event in events if wake_policy.how_it_goes(session, event, person)]


def _texts(entries: list[Entry], person: Member) -> Iterator[tuple[str, str]]:
    foremost = sorted(entries, key=lambda entry: -entry.priority)[-1:]  # the latest of the most urgent
    for entry in entries if len(entries) <= _MOST_AT_ONCE else foremost:
        more = f", and {len(entries) - 1} more" if len(entries) > _MOST_AT_ONCE else ""
        text = (entry.type == "message" and entry.subject) or entry.body
        title = first_line(text.strip().partition("\n")[0], 200)
        yield title, one_line(f"From {entry.sender[:128]} to {person.id}{more}. See: foxroom inbox {entry.room}")


_PATIENCE = 20  # seconds


def run(store: Store, room: str, member: str, task: str | None, text: str) -> None:
    """Run the user's own command for an alert. It gets the text as data: on its input, and in its environment."""
    if not (command := Settings(store.checkout).get("foxroom.notifycommand")):
        return
    about = {"ROOM": room, "MEMBER": member, "TASK": task or "", "TEXT": text}
    environment = os.environ | {f"FOXROOM_{name}": value for name, value in about.items()}
    try:
        with subprocess.Popen(
            ["sh", "-c", command],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            env=environment,
            cwd=store.checkout.root,
            start_new_session=True,
        ) as child:
            with suppress(subprocess.TimeoutExpired):
                child.communicate(f"{text}\n".encode(), _PATIENCE)
            if child.returncode is None:
                os.killpg(child.pid, signal.SIGKILL)
                store.warn(f"foxroom.notifyCommand was ended after {_PATIENCE} s.")
            elif child.returncode:
                store.warn(f"foxroom.notifyCommand exited with {child.returncode}.")
    except OSError as error:
        store.warn(f"foxroom.notifyCommand failed: {error}")
