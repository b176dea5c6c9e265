"""Which entity a file shows, and of what kind that is."""

from collections.abc import Iterable

from foxroom.core.event import Event
from foxroom.features.entities import plan_entity, task_entity
from foxroom.features.fields.forms import Form, Sets, id_in
from foxroom.features.tasks.replay import WORK_FORMS
from foxroom.store import layout


def form_named(kind: str) -> Form | None:
    if kind in WORK_FORMS:  # spares the commands for tasks loading the code for plans
        return WORK_FORMS[kind]
    from foxroom.features.plans.replay import PLAN_FORMS

    return PLAN_FORMS.get(kind)


def entity_at(path: str) -> str:
    return (task_entity if layout.locate(path)[1] == "tasks" else plan_entity)(id_in(path))


def key_of(path: str) -> tuple[str, str]:
    """Return the room and the entity that a file shows."""
    return layout.locate(path)[0], entity_at(path)


def form_of(events: Iterable[Event]) -> Form | None:
    """Return the form of the first event that is about a task or a part of a plan."""
    families = (event.type.partition(".") for event in events)
    return next(filter(None, (form_named(family) for family, dot, _ in families if dot)), None)


def effects_of(event: Event) -> Sets:
    return form.effects(event) if (form := form_of([event])) else {}


def epic_at(path: str) -> str | None:
    """Return the epic in whose folder a file is."""
    room, folder = layout.locate(path)
    place = path.removeprefix(f"{layout.ROOMS}/{room}/{folder}/").rpartition("/")[0]
    return id_in(f"{place}.yaml") if place else None
