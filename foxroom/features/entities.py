"""Which task, story, epic or milestone an event is about. Every command needs this, so it loads nothing else."""

from foxroom.core.event import Event

ADDED, IMPORTED, IMPORTED_COMMENT = "task.added", "task.imported", "task.imported_comment"
CHORES = "chores-"  # with an epic's id after it, the id of its milestone for chores
READY_TYPES = ("task.ready", "story.ready")  # they tell someone that their work waits for nothing more


def task_entity(id: str) -> str:
    return f"task:{id}"


def plan_entity(id: str) -> str:
    """Name the entity of an epic, a milestone or a story. Stored events hold these names, in `about`."""
    return f"plan:{id}"


def task_id_of(event: Event) -> str | None:
    """Return the id of the task or story that the event is about."""
    if event.type.startswith("story."):
        return event.ref("story")
    return event.ref("task") or (event.id if event.type == ADDED else None)


def task_entity_of(event: Event) -> str | None:
    id = task_id_of(event)
    return task_entity(id) if id else None
