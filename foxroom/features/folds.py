"""The rules that the store is handed: which entity an event belongs to, and how each kind of entity folds."""

from foxroom.core.event import Event
from foxroom.features import entities
from foxroom.features.messages import model as messages
from foxroom.features.rooms import model as rooms
from foxroom.store.folding import Folded, Notice, Rules
from foxroom.store.redactions import REDACTION

# These name the entity that they are about, and mean the same whichever kind it is.
_REMARKS = ("ack", REDACTION, "resolved", "nudge", "escalation", "followup", "reminder.fired", "reminder.canceled")


def entity_of(event: Event) -> str | None:
    """Name the entity that an event belongs to. An unknown type has none: it is kept and shown, and changes nothing."""
    if event.type == "message":
        return messages.entity_of(event)
    if event.type in _REMARKS:
        return event.text("about")
    match event.type.partition(".")[0]:
        case "task" if "." in event.type:
            return entities.task_entity_of(event)
        case "epic" | "milestone" | "story" as kind if "." in event.type:
            return entities.plan_entity(event.ref(kind) or event.id)
        case "log" if event.type == "log.appended":
            return f"log:{event.id}"
        case "interview" if "." in event.type:
            return f"interview:{event.ref('interview') or event.id}"
        case "room" | "coordinator" | "mode" | "member":
            return rooms.entity_of(event)
        case "reservation":
            return f"reservation:{event.ref('reservation') or event.id}"
        case "shift":
            return f"shift:{event.ref('shift') or event.id}"
        case "turn":
            return f"call:{event.ref('turn') or event.id}"
        case "pulse":
            return f"call:pulse {event.at[:10]}"
    return None


def fold(entity: str, events: list[Event]) -> Folded:
    """Fold an entity's events.

    Some things hold for every entity: the loser of a race is told, and a notice can be settled or chased.
    """
    own = [event for event in events if event.type not in _REMARKS]
    folded = _fold_own(entity, own)
    if folded.superseded:
        folded = _with_notices(folded, [Notice(lost.sender, messages.LOST_RACE, lost) for lost, _ in folded.superseded])
    if len(own) < len(events) or (own and "remind" in own[0].fields):
        folded = _with_remarks(folded, own, events)
    labels = [label for event in own for label in messages.labels_of(event)]
    return _with_notices(folded, labels) if labels else folded


def link_of(event: Event) -> str | None:
    if event.type != "message":
        return None
    return messages.forward_link(original) if (original := event.ref("forwards")) else entities.task_entity_of(event)


def hides(event: Event) -> dict[str, list[str]]:
    named = event.fields.get("hides") if event.type == REDACTION else None
    if not isinstance(named, dict):
        return {}
    from foxroom.features.timeline.text_fields import can_be_hidden

    return {id: list(filter(can_be_hidden, names)) for id, names in named.items() if isinstance(names, list)}


def _fold_own(entity: str, events: list[Event]) -> Folded:
    match entity.partition(":")[0] if events else None:
        case "thread":
            return messages.fold_thread(events)
        case "task" | "plan" if events[0].type.startswith(("task.", "story.")):
            from foxroom.features.tasks.replay import Replay

            return Replay(events).folded()
        case "plan":
            from foxroom.features.plans.replay import fold_plan

            return fold_plan(events)
        case "log":
            from foxroom.features.plans.log import fold_log_entry

            return fold_log_entry(events)
        case "interview":
            from foxroom.features.interviews.model import fold_interview

            return fold_interview(events)
        case "member" | "room":
            from foxroom.features.rooms.replay import fold_member, fold_room

            return fold_room(events) if entity == rooms.ROOM else fold_member(events)
        case "reservation":
            from foxroom.features.reservations.model import fold_reservation

            return fold_reservation(events)
        case "shift":
            from foxroom.features.shifts.model import fold_shift

            return fold_shift(events)
        case "call" if to := events[-1].text("to"):  # a turn or a pulse: the latest makes the others pointless
            return Folded(notices=[Notice(to, rooms.UNREAD, events[-1])])
    return Folded()


def _with_notices(folded: Folded, more: list[Notice]) -> Folded:
    return folded._replace(notices=[*folded.notices, *more])


def _with_remarks(folded: Folded, own: list[Event], events: list[Event]) -> Folded:
    from foxroom.features.reminders.model import with_reminder
    from foxroom.features.timeline.notices import standing_prompts, unsettled

    notices = unsettled(folded.notices, events)
    folded = folded._replace(notices=notices + standing_prompts(notices, events))
    if own and own[0].type == "message" and "remind" in own[0].fields:
        folded = with_reminder(folded, own[0], events)
    return folded._replace(notices=unsettled(folded.notices, events))


def references(event: Event) -> list[str]:
    """Return the entities that an event names. Where it names a task, it may mean a story."""
    work = [id for id in (event.ref("task"), event.ref("parent"), *event.texts("depends_on")) if id]
    plans = [id for id in (event.ref("milestone"), event.ref("epic")) if id]
    named = [*map(entities.task_entity, work), *map(entities.plan_entity, plans + work)]
    return [*filter(None, [entity_of(event)]), *named]


def _are_twins(one: Event, other: Event) -> bool:
    from foxroom.features.timeline.twins import are_twins

    return are_twins(one, other)


RULES = Rules(entity_of, fold, link_of, hides, messages.priority_of, _are_twins, references)
