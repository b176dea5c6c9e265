"""Results as JSON-ready data: one shape, whichever interface shows it."""

from typing import Any

from foxroom.core.errors import FoxroomError

# These are not nested: their fields are the object's own.
MERGED = {"Entry": "fields", "TaskHistory": "task", "TreeNode": "task", "Heard": "entry", "RoomInfo": "settings"}
# Beside a member's binding, a bare `session` would be taken for the multiplexer's.
RENAMED = {"session": "agent_session"}


def to_data(value: Any) -> Any:
    if isinstance(value, FoxroomError):
        return {"error": value.code, "message": value.message, "hint": value.hint}
    if hasattr(value, "_asdict"):
        data = {
            RENAMED.get(name, name): to_data(item) if isinstance(item, tuple | list) else item
            for name, item in value._asdict().items()
        }
        merged = data.pop(MERGED.get(type(value).__name__), {})
        return data | {name: item for name, item in merged.items() if name not in data}
    return [to_data(item) for item in value] if isinstance(value, tuple | list) else value
