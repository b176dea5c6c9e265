"""Listing, canceling and firing reminders."""

from foxroom.core import clock, durations
from foxroom.core.errors import BadInput, Refused, suggest
from foxroom.core.ids import derived_id, is_id
from foxroom.core.names import SYSTEM, same_name
from foxroom.features.messages.flood_guards import is_paused
from foxroom.features.messages.model import ACK, thread_entity
from foxroom.features.plans.model import ENDED
from foxroom.features.plans.queries import find_plan
from foxroom.features.reminders.model import ACTIVE, CANCELED, CANCELED_EVENT, FIRED, RUNNING, STOPPED, Reminder
from foxroom.features.rooms.model import Member, Room
from foxroom.features.rooms.queries import MOST_CANDIDATES, membership, oversees, the_one
from foxroom.features.rooms.settings import SETTINGS
from foxroom.features.tasks.queries import find_story, find_task
from foxroom.store.session import Session


def schedule(room: Room, every: durations.Duration | None, max_iterations: int | None) -> dict[str, object]:
    """Return the fields that make a message a reminder."""
    period = room.reminder_every if every is None else durations.to_ms(every, "--every")
    times = room.reminder_max_iterations if max_iterations is None else max_iterations
    most = SETTINGS["reminder_max_iterations"].most
    if type(times) is not int or not 1 <= times <= most:
        raise BadInput("bad_count", f"--max-iterations cannot be {times!r}.", f"Choose from 1 to {most}.")
    return {"every": durations.spelled(period), "max_iterations": times}


def get_reminder(session: Session, room: Room, prefix: str) -> Reminder:
    """Find a reminder. The id of a firing will do too."""
    if is_id(prefix) and len(found := session.timeline.with_prefix(room.id, prefix, 2)) == 1:
        prefix = found[0].ref("reminder") or prefix

    def find(start: str) -> list[tuple[str, Reminder]]:
        states = session.states.with_prefix(room.id, thread_entity(start), MOST_CANDIDATES) if is_id(start) else []
        return [(state["id"], _current(session, room, Reminder(**state))) for state in states]

    return the_one(find, prefix, f"reminder in {room.id}", suggest("remind list", room.id, all=True))


def list_reminders(session: Session, room: Room, *, everything: bool) -> list[Reminder]:
    states = session.states.on_shelves(room.id, (RUNNING, STOPPED) if everything else (RUNNING,))
    reminders = [_current(session, room, Reminder(**state)) for state in states]
    return [reminder for reminder in reminders if everything or reminder.status == ACTIVE]


def cancel(session: Session, room: Room, by: Member, id: str) -> Reminder:
    reminder = get_reminder(session, room, id)
    if not _may_cancel(room, by, reminder):
        raise Refused(
            "not_yours",
            f"Reminder {reminder.id} is from {reminder.sender} to {reminder.to}.",
            "They can cancel it, as can the coordinator and any person.",
        )
    if reminder.status == ACTIVE:
        _record_end(session, reminder, by.id, None, None)
    return get_reminder(session, room, reminder.id)


def cancelable(session: Session, room: Room, by: Member) -> list[str]:
    """Return the ids of the running reminders that the member could cancel."""
    return [one.id for one in list_reminders(session, room, everything=False) if _may_cancel(room, by, one)]


def _may_cancel(room: Room, by: Member, reminder: Reminder) -> bool:
    return same_name(by.id, reminder.sender) or same_name(by.id, reminder.to) or oversees(room, by)


def fire_due(session: Session, room: Room, now: int) -> list[int]:
    """Return when those that go on are due."""
    for state in session.states.on_shelves(room.id, [RUNNING]):
        reminder = _current(session, room, Reminder(**state))
        if reminder.status != ACTIVE:
            _record_end(session, reminder, SYSTEM, reminder.reason, derived_id(CANCELED_EVENT, reminder.id))
        elif due_at(reminder, now) <= now and not (
            _is_held(session, room, reminder) or _has_just_fired(session, reminder, now)
        ):
            _fire(session, reminder)
    running = (Reminder(**state) for state in session.states.on_shelves(room.id, [RUNNING]))
    return [due for reminder in running if (due := due_at(reminder, now)) > now]


def why_ended(session: Session, room: Room, task: str | None, story: str | None, milestone: str | None) -> str | None:
    """Say why the work that a reminder is about is over, if it is."""
    work = [find_task(session, room.id, task) if task else None, find_story(session, room.id, story) if story else None]
    plans = [milestone]
    for one in filter(None, work):
        if not one.is_open:
            return f"{one.type} {one.id} is {one.status}"
        plans.append(one.epic)
    for plan in filter(None, (find_plan(session, room.id, id) for id in plans if id)):
        for part in filter(None, (plan, find_plan(session, room.id, plan.epic))):
            if part.status in ENDED:
                return f"{part.kind} {part.id} is {part.status}"
    return None


def due_at(reminder: Reminder, now: int) -> int:
    period = durations.read_ms(reminder.every) or 0
    return clock.due_after((clock.from_iso(reminder.next_at or "") or 0) - period, period, now)


def _is_held(session: Session, room: Room, reminder: Reminder) -> bool:
    """Say whether the loop guard holds a reminder.

    A firing quotes its request, and so must not get that past the loop guard.
    """
    request = session.timeline.get(room.id, reminder.id)
    return request is not None and request.flag("paused") and is_paused(session, room)


def _has_just_fired(session: Session, reminder: Reminder, now: int) -> bool:
    """Say whether a reminder has just fired, by our clock.

    Another machine's loop, with its own far ahead, may have fired it again since.
    """
    period, thread = durations.read_ms(reminder.every) or 0, thread_entity(reminder.id)
    events = session.timeline.of_entity(reminder.room, thread)
    return any(0 <= now - event.ms < period for event in events if event.type == FIRED)


def _fire(session: Session, reminder: Reminder) -> None:
    """Repeat a request. Its id comes from its number, so two machines' loops make one firing."""
    number, id = session.timeline.first_unused(reminder.room, FIRED, reminder.id)
    body = f"reminder {number} of {reminder.max_iterations} from {reminder.sender} to {reminder.to}"
    fields = {"to": reminder.to, "body": body, "iteration": number, **_links(reminder), "thread": reminder.id}
    if (request := session.timeline.get(reminder.room, reminder.id)) and request.flag("ack_required"):
        fields["owed"] = ACK
    session.add(reminder.room, SYSTEM, FIRED, fields, id=id)


def _record_end(session: Session, reminder: Reminder, sender: str, reason: str | None, id: str | None) -> None:
    fields = {"body": f"canceled reminder {reminder.id}", **({"reason": reason} if reason else {}), **_links(reminder)}
    session.add(reminder.room, sender, CANCELED_EVENT, fields, id=id)


def _links(reminder: Reminder) -> dict[str, str]:
    return {"reminder": reminder.id, "target": reminder.id, "about": thread_entity(reminder.id)}


def _current(session: Session, room: Room, reminder: Reminder) -> Reminder:
    """Complete a reminder with what its own thread cannot know."""
    why = _why_over(session, room, reminder) if reminder.status == ACTIVE else None
    return reminder._replace(status=CANCELED, next_at=None, reason=why) if why else reminder


def _why_over(session: Session, room: Room, reminder: Reminder) -> str | None:
    if why := why_ended(session, room, reminder.task, reminder.story, reminder.milestone):
        return why
    request = session.timeline.get(room.id, reminder.id)
    for name in (reminder.to, reminder.sender):
        if request and (known := membership(session, room, name)) and known.left_clock > request.clock:
            return f"{name} left the room"
    return None
