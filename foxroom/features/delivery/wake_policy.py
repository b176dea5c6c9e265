"""Who is woken by an entry, and when. Panes, hooks, waits and notifications all go by these rules.

1. An entry for a member comes in full, and other traffic in a digest, as far as their `notify` allows.
2. Traffic that an agent need not act on rides along with its next turn, and wakes it for none.
3. A digest waits for the end of the agent's turn, or for the room's delay.
4. The loop guard holds what it has paused, and the end of a shift holds everything, until a person posts.

Whoever then wakes an agent pays for the turn from the shift's budget.
"""

from typing import TYPE_CHECKING, NamedTuple

from foxroom.core.event import Event
from foxroom.core.names import same_name
from foxroom.features.entities import READY_TYPES, task_id_of
from foxroom.features.members.agent_records import agent_record, launch_of
from foxroom.features.members.presence import is_in_a_turn
from foxroom.features.messages.flood_guards import in_a_shift, is_paused
from foxroom.features.messages.model import REPLY, URGENT, is_traffic_for, named_in, priority_of, thread_of
from foxroom.features.messages.needs import needs_of
from foxroom.features.panes.bindings import all_bindings, routes_to
from foxroom.features.rooms.model import (
    HEARS_THE_ROOM,
    NOTIFY_EVERYTHING,
    NOTIFY_NONE,
    PERSON,
    UNREAD,
    Member,
    Room,
)
from foxroom.features.rooms.queries import coordinates, get_room, membership
from foxroom.features.shifts import budget
from foxroom.features.shifts.budget import HELD
from foxroom.features.shifts.queries import governing_shift
from foxroom.store.session import Session

if TYPE_CHECKING:
    from foxroom.features.delivery.outbox import Outbox

_RESULTS = ("task.blocked", "task.abandoned", "task.landed", "story.landed")  # the coordinator must hear of these
IN_FULL, IN_A_DIGEST, RIDING = "in full", "in a digest", "with the next turn"
GUARDED, IN_A_TURN = "the loop guard holds it until a person posts", "the digest comes when their turn ends"
_CUT_SHORT = "the turn that it began was cut short, so it comes with the next one"
MOST_RIDING = 15
MOST_IN_A_DIGEST = 200  # past this, the oldest traffic that is not for the member comes as a count


class Due(NamedTuple):
    positions: list[int]
    later: int | None  # when more will be, if that is a matter of time
    why: str | None  # why the rest is held
    unread: int  # to be mentioned as a count


def how_it_goes(session: Session, event: Event, member: Member) -> str | None:
    """Say how an entry reaches a member. None if it does not: an exchange between others is only there to be read."""
    if needs := needs_of(session, event, member.id):
        wanted = member.notify != NOTIFY_NONE or needs != (UNREAD,) or _is_personal(session, event, member.id)
        return IN_FULL if wanted else None
    if (
        member.notify not in HEARS_THE_ROOM
        or not Room(event.room).has_an_audience
        or not is_traffic_for(member.id, event.type, event.sender)
    ):
        return None
    between_others = event.type == "message" and (event.text("to") or thread_of(event))
    return None if between_others or event.superseded else IN_A_DIGEST


def _is_personal(session: Session, event: Event, member: str) -> bool:
    """Say whether an entry is for the member personally, and not only by way of @all or of a thread
    that they are in.
    """
    if event.type != "message" or priority_of(event) == URGENT:
        return True
    answered = session.timeline.get(event.room, event.ref("reply_to") or "")
    return any(same_name(member, name) for name in (*named_in(event), answered.sender if answered else None))


def due(
    session: Session,
    room_name: str,
    name: str,
    outbox: "Outbox",
    now: int,
    *,
    turn_ends: bool = False,
    wakes: bool = True,
) -> Due:
    """Return what may go now, without what only rides along.

    A delivery that `wakes` an agent costs a turn, so other traffic waits and comes together.
    """
    if not (outbox.waiting or outbox.unread) or member_of(session, room_name, name).kind == PERSON:
        return Due(outbox.waiting, None, None, outbox.unread)
    if wakes and (shift := governing_shift(session, room_name, name, now)):
        if shift.is_over:
            return Due([], None, HELD, 0)
        outbox = outbox._replace(unread=0)  # a count is not worth one of its turns
    room = get_room(session, room_name)
    held = _guarded(session, room, name, outbox, now)
    why = GUARDED if held else None
    if wakes and (resting := set(outbox.with_next_turn).intersection(outbox.waiting)):
        held, why = held | resting, why or _CUT_SHORT
    addressed, others = ([seq for seq in queue if seq not in held] for queue in (outbox.addressed, outbox.others))
    # Once the digest is full, each further entry adds to the count, which must then wait with it.
    unread = outbox.unread if len(outbox.others) < MOST_IN_A_DIGEST else 0
    if others and not turn_ends and is_in_a_turn(session.local, name, now):
        return Due(addressed, None, why or IN_A_TURN, unread)
    if others and not turn_ends and outbox.gathering_since and 0 <= now - outbox.gathering_since < room.digest_delay:
        return Due(addressed, outbox.gathering_since + room.digest_delay, why, unread)
    return Due(addressed + others, None, why, outbox.unread if others else unread)


def _guarded(session: Session, room: Room, name: str, outbox: "Outbox", now: int) -> set[int]:
    """Return the positions that the loop guard holds back.

    A shift also lets through a request that was paused before it began.
    """
    if not (outbox.paused and is_paused(session, room)):
        return set()
    lets_pass = in_a_shift(session, room, now)
    return {seq for seq in outbox.paused if not (lets_pass and session.states.has_notice(room.id, name, REPLY, seq))}


def member_of(session: Session, room: str, name: str) -> Member:
    """Return a room's member, or a stand-in for one. Mail also goes to those who never joined."""
    if known := membership(session, get_room(session, room), name):
        return known.member
    is_a_person = any(binding.person and same_name(binding.member, name) for binding in all_bindings(session.local))
    return Member(name, PERSON) if is_a_person else Member(name)


def how_it_is_queued(session: Session, event: Event, member: Member, *, shift_runs: bool) -> str | None:
    """Return how a new entry is to reach a member, or None if it stays unread until they look."""
    how = how_it_goes(session, event, member)
    if how is None or member.kind == PERSON:
        return how
    if how == IN_FULL:
        return None if shift_runs and _is_on_offer(session, event) else how
    spares_turns = shift_runs or not _is_a_plain_program(session, member.id)
    if member.notify == NOTIFY_EVERYTHING or not spares_turns or _calls_for_action(session, event, member):
        return how
    return RIDING


def _is_on_offer(session: Session, event: Event) -> bool:
    """Say whether an entry only tells that work is ready, as a shift's offer will."""
    from foxroom.features.tasks.model import CLAIMABLE
    from foxroom.features.tasks.queries import find_task

    task = find_task(session, event.room, task_id_of(event) or "") if event.type in READY_TYPES else None
    return task is not None and task.status in CLAIMABLE


def _is_a_plain_program(session: Session, name: str) -> bool:
    launch = launch_of(session.local, name)
    is_an_agent = agent_record(session.local, name) or (launch and launch.kind)
    return not is_an_agent and any(route.type_into for route in routes_to(session.local, name))


def _calls_for_action(session: Session, event: Event, member: Member) -> bool:
    """Say whether the room's traffic is worth an agent's turn: a message for nobody in particular, or a result."""
    from foxroom.git.settings import loop_lands

    if event.type == "message":
        return not named_in(event)
    if not coordinates(get_room(session, event.room), member):
        return False
    status = event.text("status") if event.type == "story.moved" else None
    if event.type == "task.completed" or status == "done":  # where the loop lands it, that is the news
        return not (event.ref("commit") and loop_lands(session.checkout))
    return event.type in _RESULTS or (
        status == "accepted" and bool(event.text("owner_was")) and not event.text("owner")
    )


def may_end_a_wait(session: Session, member: Member, event: Event, waking: bool, now: int) -> bool:
    """Say whether an entry may end a member's wait, and pay for that.

    A wait that ends is a turn, also if it ends at once. Catching up on what is older than the shift is none.
    """
    shift = None if member.kind == PERSON else governing_shift(session, event.room, member.id, now)
    if shift is None or (not waking and not shift.is_over and event.clock < shift.clock):
        return True
    return budget.take_turn(session, [event.room], member.id, "the end of a wait")
