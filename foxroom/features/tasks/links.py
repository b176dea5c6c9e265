"""Which task or story an event is about. Every command asks, so this is apart from the slower models."""

from foxroom.core.event import Event

ADDED, READY = "task.added", "task.ready"
IMPORTED, IMPORTED_COMMENT = "task.imported", "task.imported_comment"


def task_entity(id: str) -> str:
    return f"task:{id}"


def plan_entity(id: str) -> str:
    return f"plan:{id}"


def task_id_of(event: Event) -> str | None:
    """Or the story's, which the same commands work on."""
    if event.type.startswith("story."):
        return event.ref("story")
    return event.ref("task") or (event.id if event.type == ADDED else None)


def entity_of(event: Event) -> str | None:
    id = task_id_of(event)
    return task_entity(id) if id else None
