"""Joining and leaving, which reach into bindings, deliveries, turns and tasks."""

from collections.abc import Sequence
from typing import NamedTuple

from foxroom.agent_clis import parent_agent
from foxroom.core import clock
from foxroom.core.errors import BadInput, Refused, suggest, use_one_of
from foxroom.core.names import as_member_name, same_name
from foxroom.core.secrets import refuse_secrets
from foxroom.core.text import checked_text
from foxroom.features.delivery import connections
from foxroom.features.members.admission import (
    VISITING,
    add_member,
    admit,
    member_for,
    note_alive,
    require_open,
    start_mail,
)
from foxroom.features.members.directory import directory
from foxroom.features.members.identity import Actor, give_up_seat, take_seat
from foxroom.features.messages.addresses import OVERSEER
from foxroom.features.panes import bindings
from foxroom.features.panes.bindings import Binding, DeliveryBinding
from foxroom.features.rooms.model import NOTIFY, PERSON, Member, Room
from foxroom.features.rooms.operations import checked_role, open_room, patch, set_role
from foxroom.features.rooms.queries import (
    SHORTEST_SESSION,
    answers_to,
    coordinates,
    get_member,
    get_room,
    members,
    membership,
    oversees,
    require_coordinator,
    session_of,
)
from foxroom.features.tasks.model import Task
from foxroom.features.tasks.operations import release_all
from foxroom.features.turns.operations import Turn, give_up_floor, pass_over, turn_for
from foxroom.features.waiting.idle_watches import tell_watchers
from foxroom.store.session import Session

_LONGEST_REASON = 500


class Wishes(NamedTuple):
    """What is asked for on joining. None leaves a thing as it is."""

    role: str | None
    notify: str | None
    read_only: bool | None
    session: str | None
    topic: str | None
    pane: Binding | None
    unbind: bool


class Joined(NamedTuple):
    id: str
    room: str
    kind: str
    role: str | None
    notify: str
    read_only: bool
    session: str | None
    delivery_binding: DeliveryBinding | None
    created_room: bool
    turn: Turn


class Left(NamedTuple):
    id: str
    room: str
    released: list[Task]


def join(session: Session, name: str, actor: Actor, by: Actor | None, wishes: Wishes) -> Joined:
    """Add a member to a room, or change one. `by` is someone else who acts for the member."""
    _check(wishes)
    if wishes.pane:
        connections.refuse_anothers_wrapper(session, wishes.pane, actor.id)
    if Room(name).admits_anyone:
        start_mail(session)
    created = name not in session.timeline.rooms()
    room = open_room(session, name, by or actor, {"topic": wishes.topic}) if created else get_room(session, name)
    require_open(room)
    sponsor = admit(session, room, by) if by and not same_name(by.id, actor.id) else None
    known = membership(session, room, actor.id)
    # An agent that chooses a name is never taken for the person who also answers to it.
    member = member_for(session, room, actor) if actor.person or (known and known.present) else None
    if sponsor and not _is_an_invitation(actor, wishes):
        require_coordinator(room, sponsor, "join or bind someone else")
    if session.provisional and not sponsor and not actor.person:
        wishes = _from_a_sandbox(session, actor, wishes)
    if member is None:
        details = {"role": checked_role(wishes.role), "notify": wishes.notify, "read_only": wishes.read_only}
        member = add_member(session, room, actor, by=(sponsor or actor).id, session_id=wishes.session, **details)
        _warn_of_an_address(session, room, member)
    elif wishes.role is not None:
        set_role(session, room, sponsor or member, member, wishes.role)
    member = _grant(session, room, sponsor or member, member, actor, wishes)
    _set_topic(session, room, sponsor or member, wishes.topic)
    _settle_in(session, room, member, None if sponsor else actor, wishes)
    binding = bindings.binding_of(session.local, room.id, member.id)
    return Joined(
        id=member.id,
        room=room.id,
        kind=member.kind,
        role=member.role,
        notify=member.notify,
        read_only=member.read_only,
        session=member.session,
        delivery_binding=binding.described("ok" if wishes.pane else "unknown") if binding else None,
        created_room=created,
        turn=turn_for(session, get_room(session, name), member, clock.now_ms()),
    )


def owner_of_session(session: Session, id: str) -> Member | None:
    """Return the member of any room whose session's id starts so, with the whole of that id."""
    listed = (member._replace(session=session_of(session, member)) for member, _ in directory(session))
    return next((member for member in listed if answers_to(session, member._replace(name=None), id)), None)


def leave(session: Session, room: Room, member: Member, by: Member, reason: str | None = None) -> Left:
    """Take a member out of a room. Their debts, reminders and reservations end by this entry alone."""
    require_open(room)
    if by != member:
        require_coordinator(room, by, "remove a member")
    why = {"reason": checked_text(reason, "reason", _LONGEST_REASON)} if reason else {}
    released = release_all(session, room, member, by)
    pass_over(session, room, member, by)
    if coordinates(room, member):
        session.add(room.id, by.id, "coordinator.changed", {"to": None})
    session.add(room.id, by.id, "member.left", {"member": member.id, **why})
    give_up_floor(session, get_room(session, room.id), member, by, "left")
    tell_watchers(session, room, clock.now_ms())
    connections.disconnect(session, room.id, member.id)
    connections.let_hooks_bind(session, room.id, member.id)
    give_up_seat(session.local, room.id, member.id)
    return Left(member.id, room.id, released)


def kick(session: Session, room: Room, by: Member, name: str, reason: str | None) -> Left:
    require_coordinator(room, by, "remove a member")
    if (member := get_member(session, room, name)) == by:
        hint = f"Hand the role on (foxroom coordinator set {room.id} NAME), then: " + suggest("leave", room.id)
        raise Refused("own_removal", f"That would leave {room.id} without a coordinator.", hint)
    return leave(session, room, member, by, reason)


def replace_members(session: Session, room: Room, coordinator: Member, wanted: Sequence[Actor]) -> list[Task]:
    """Return the tasks that those who were removed had held."""
    if not wanted:
        raise BadInput("no_members", "The list of members is empty.", "Name them: --members ann,bob")
    kept = [coordinator] + [
        member_for(session, room, actor) or add_member(session, room, actor, by=coordinator.id) for actor in wanted
    ]
    removed = [member for member in members(session, room) if member not in kept]
    return [task for member in removed for task in leave(session, room, member, coordinator).released]


def _check(wishes: Wishes) -> None:
    if wishes.notify not in (None, *NOTIFY):
        raise BadInput("bad_notify", f"--notify cannot be {wishes.notify!r}.", use_one_of(NOTIFY, wishes.notify))
    if (id := wishes.session) is not None and not _is_a_session(id):
        raise BadInput(
            "bad_session", f"{id!r} is no session id.", f"Give at least {SHORTEST_SESSION} of its characters."
        )


def _is_a_session(id: str) -> bool:
    return len(id) >= SHORTEST_SESSION and as_member_name(id) == id


def _warn_of_an_address(session: Session, room: Room, member: Member) -> None:
    if member.id.casefold() in ("all", "coordinator", OVERSEER) and not coordinates(room, member):
        how = suggest("send", room.id, "TEXT", to=member.id)
        session.warn(f"{member.id} is also an address, so a mention or mail may go to others. Use: " + how)


def _from_a_sandbox(session: Session, actor: Actor, wishes: Wishes) -> Wishes:
    """Put the session in the entry of an agent that joins from a sandbox, where no local state can tell its hooks."""
    if wishes.pane:
        session.warn(f"No pane can be bound from a sandbox. Outside it, run: foxroom rebind ROOM {actor.id}")
    session.warn(f"Your name cannot be remembered here. Unless `foxroom whoami` knows it, add --as {actor.id}.")
    id = agent.id if (agent := parent_agent()) else None
    return wishes._replace(pane=None, session=wishes.session or (id if id and _is_a_session(id) else None))


def _is_an_invitation(actor: Actor, wishes: Wishes) -> bool:
    """Say whether one member only invites another.

    Any member may bring in a person or a session, as a mention would.
    """
    bare = wishes._replace(session=None, topic=None, unbind=False)
    return bool(actor.person or wishes.session) and not wishes.unbind and all(wish in (None, False) for wish in bare)


def _grant(session: Session, room: Room, by: Member, member: Member, actor: Actor, wishes: Wishes) -> Member:
    if wishes.read_only and coordinates(room, member):
        raise Refused("read_only", f"{member.id} coordinates {room.id}, and so must write.", "Hand the role on first.")
    wanted = {"notify": wishes.notify, "read_only": wishes.read_only, "session": wishes.session}
    changes = {name: value for name, value in wanted.items() if value not in (None, getattr(member, name))}
    if member.session and member.session.startswith(wishes.session or ""):
        changes.pop("session", None)
    if actor.person and member.kind != PERSON:
        changes["person"] = True
    lifts_a_restriction = changes.get("read_only") is False or (member.muted and "person" in changes)
    if lifts_a_restriction or (changes and by != member):
        require_coordinator(room, by, f"change that for {member.id}")
    if changes.get("read_only"):
        pass_over(session, room, member, by)
    if changes:
        session.add(room.id, by.id, "member.changed", {"member": member.id, **changes})
    if changes.get("read_only"):
        give_up_floor(session, room, member, by, "is read-only")
    return get_member(session, room, member.id)


def _set_topic(session: Session, room: Room, by: Member, topic: str | None) -> None:
    if topic not in (None, room.topic) and oversees(room, by):
        patch(session, room, by, {"topic": topic})
    elif topic is not None and topic != room.topic:
        if not session.allows_secrets:  # the advice below must not lead anyone to pass a key on to the coordinator
            refuse_secrets(topic, "topic")
        session.warn(f"The topic stays as it is: only the coordinator ({room.coordinator or 'none'}) may change it.")


def _settle_in(session: Session, room: Room, member: Member, themselves: Actor | None, wishes: Wishes) -> None:
    """Store what this clone keeps about a member."""
    if themselves:
        session.local.drop(VISITING, member.id)
        note_alive(session, member, themselves)
    if member.kind == PERSON:
        give_up_seat(session.local, room.id, member.id)
    elif themselves or wishes.session:
        worktree = session.checkout.name if themselves and not themselves.project else ""
        take_seat(session.local, worktree, room.id, member.id, wishes.session and member.session)
    if wishes.unbind:
        connections.disconnect(session, room.id, member.id)
    else:
        connections.let_hooks_bind(session, room.id, member.id)
    if binding := wishes.pane or bindings.binding_of(session.local, room.id, member.id):
        connections.connect(session, binding._replace(member=member.id, person=member.kind == PERSON))
