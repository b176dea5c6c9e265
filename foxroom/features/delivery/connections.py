"""A binding and its outbox, which begin and end together."""

from collections.abc import Iterable

from foxroom.core.errors import Refused
from foxroom.core.event import Event
from foxroom.core.names import same_name
from foxroom.features.delivery import outbox
from foxroom.features.members.agent_records import agent_record, keep_record
from foxroom.features.panes import bindings
from foxroom.features.panes.bindings import Binding
from foxroom.features.rooms.model import MAIL, Room, subject_of
from foxroom.store.session import Session

# Local state, by room and member: their last invitation, and whether their binding there came from one.
_INVITED, _LENT = "invited", "lent"


def connect(session: Session, binding: Binding) -> None:
    existing, mail_route = bindings.all_bindings(session.local), _mail_route(session, binding.member)
    if binding in existing:
        return
    for other in existing:
        if (other.room, other.pane) == (binding.room, binding.pane) and not same_name(other.member, binding.member):
            bindings.unbind(session.local, binding.room, other.member)  # its outbox stays, for its next pane
            session.warn(f"Pane {binding.pane_id} was bound to {other.member}, who now has no pane.")
    outbox.start(session, binding.room, binding.member)
    session.local.drop(_LENT, binding.room, binding.member)
    for other in _theirs(session, binding.member):  # nobody would think of binding again what a mention bound
        if session.local.get(_LENT, other.room, other.member):
            _lend(session, binding, other.room)
    bindings.bind(session.local, binding)
    if (
        Room(binding.room).is_for_a_team and _mail_route(session, binding.member) != mail_route
    ):  # any pane also gets the mail
        outbox.start(session, MAIL, binding.member)


def refuse_anothers_wrapper(session: Session, binding: Binding, member: str) -> None:
    """Refuse to bind a pane that another member's wrapper runs in.

    Its program runs under that member's name, and would get nothing any more.
    """
    for other in bindings.all_bindings(session.local) if binding.wrapper else ():
        if (other.room, other.wrapper) == (binding.room, binding.wrapper) and not same_name(other.member, member):
            hint = f"Name another pane, or first: foxroom join {other.room} {other.member} --unbind"
            raise Refused("pane_taken", f"That pane runs {other.member}.", hint)


def disconnect(session: Session, room: str, member: str) -> None:
    bindings.unbind(session.local, room, member)
    outbox.close(session, room, member)
    if not _theirs(session, member):
        outbox.close(session, MAIL, member)


def let_hooks_bind(session: Session, room: str, member: str) -> None:
    """Let an agent's hooks bind its session again. They do so only once in each room, so that `join --unbind` holds."""
    if agent := agent_record(session.local, member):
        keep_record(session.local, member, agent._replace(rooms=[other for other in agent.rooms if other != room]))


def follow_invitations(session: Session, invitations: Iterable[Event]) -> None:
    """Bind each member whom a mention has brought into a room to the pane that they have in another."""
    for event in invitations:
        name = subject_of(event)
        # A rebuilt index sees every event arrive again.
        if Room(event.room).is_for_a_team and event.seq > session.bookmark(_INVITED, event.room, name).get("at", -1):
            session.set_bookmark(_INVITED, event.room, name, value={"at": event.seq})
            theirs = _theirs(session, name)
            if theirs and all(binding.room != event.room for binding in theirs):
                _lend(session, theirs[-1], event.room, after=event.seq)


def _lend(session: Session, binding: Binding, room: str, after: int | None = None) -> None:
    """Let a binding serve another room too, unless its pane is someone else's there."""
    there = (other for other in bindings.all_bindings(session.local) if other.room == room)
    if all(other.pane != binding.pane or same_name(other.member, binding.member) for other in there):
        outbox.start(session, room, binding.member, after=after)
        bindings.bind(session.local, binding._replace(room=room))
        session.local.put(_LENT, room, binding.member, value={"lent": True})


def _theirs(session: Session, member: str) -> list[Binding]:
    return [binding for binding in bindings.all_bindings(session.local) if same_name(binding.member, member)]


def _mail_route(session: Session, member: str) -> Binding | None:
    routes = (route for route in bindings.routes(session.local) if Room(route.room).admits_anyone)
    return next((route for route in routes if same_name(route.member, member)), None)
