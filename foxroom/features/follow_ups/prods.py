"""Getting an agent going again that has gone idle on unfinished work, or else freeing the work."""

from collections.abc import Iterator, Sequence
from functools import partial

from foxroom.core.event import Event
from foxroom.features.follow_ups.backoff import Backoff, FollowUp
from foxroom.features.rooms.model import Room
from foxroom.features.shifts import wording, work
from foxroom.features.shifts.model import PRODDED, RELEASED, Hand, Shift
from foxroom.features.shifts.operations import say
from foxroom.features.shifts.queries import series
from foxroom.features.tasks.model import Task
from foxroom.features.tasks.operations import take_back
from foxroom.store.session import Session

_MOST_UNANSWERED = 3
_SLOWER = 4  # each wait is so many times the last, and the second is the shift's patience
_SILENCE = 20  # times the patience: after that, one that reports no turns is taken for idle
_LIMIT_LASTS = 10  # times the patience: a usage limit that has not passed by then will take hours


def prod_the_idle(session: Session, room: Room, shift: Shift, hand: Hand, now: int) -> Iterator[int]:
    """Yield when more is due."""
    held = [] if hand.in_a_turn else work.under_way(session, room, hand.id)
    if task := next((task for task in held if work.covers(session, shift, task)), None):
        prods, id = series(session, shift, PRODDED, task.id, hand.id.casefold())
        follow_up = FollowUp(_backoff(shift, hand), hand.quiet_since, [] if hand.is_out else prods)
        why = "could not work" if hand.is_out else "stayed idle"
        yield from follow_up._replace(answered=_answered(session, room, hand, follow_up.reminders)).run(
            now,
            remind=partial(_prod, session, room, shift, hand.id, task, id),
            give_up=partial(_release, session, room, shift, hand.id, task, why),
        )


def _prod(session: Session, room: Room, shift: Shift, member: str, task: Task, id: str) -> None:
    body = wording.prod(room.id, task.type, task.id, member)
    fields = {"to": member, "body": body, "task": task.id, "target": work.naming_event(session, task)}
    say(session, shift, PRODDED, fields, id)


def _release(session: Session, room: Room, shift: Shift, member: str, task: Task, why: str) -> None:
    take_back(session, room, task, f"{member} {why}")
    body = f"{task.type} {task.id} is on offer again, since {member} {why}"
    say(session, shift, RELEASED, {"body": body, "member": member, "task": task.id, "why": why})


def _backoff(shift: Shift, hand: Hand) -> Backoff:
    patience = shift.terms.patience
    if hand.is_out:  # it cannot hear a prod
        return Backoff(patience * _LIMIT_LASTS, 1, most_reminders=0)
    is_surely_idle = hand.rests and not hand.has_letters
    return Backoff(patience // _SLOWER, _SLOWER, _MOST_UNANSWERED, 0 if is_surely_idle else patience * _SILENCE)


def _answered(session: Session, room: Room, hand: Hand, prods: Sequence[Event]) -> int:
    """Count the prods after which the agent has written anything."""
    last = session.timeline.last_word(room.id, hand.id)
    return sum(last is not None and prod.clock <= last.clock for prod in prods)
