"""Telling the reader of what is in the checkout's files and not in the room."""

from foxroom.store import layout
from foxroom.store.session import Session

_MOST_NAMED = 3


def warn_of_unread_files(session: Session, room: str) -> None:
    rooms = session.timeline.rooms()

    def matters(path: str) -> bool:  # a room that has no readable event would otherwise never be mentioned
        return (its_room := layout.locate(path)[0]) == room or its_room not in rooms

    damaged = [(path, what) for path, what in session.damage() if matters(path)]
    for path, what in damaged[:_MOST_NAMED]:
        session.warn(layout.problem_with(path, what) if layout.is_view(path) else layout.problem_with_lines(path, what))
    if others := damaged[_MOST_NAMED:]:
        session.warn(f"{len(others)} more files have damaged lines.")
    if held := list(filter(matters, session.held())):
        which = held[0] if len(held) == 1 else f"{held[0]} and {len(held) - 1} more"
        session.warn(
            f"Kept out of the room, since no trusted branch holds it: {which}. "
            "See it with `foxroom review`. A merge or `foxroom trust` lets it in; so does a commit, if it is your own."
        )
