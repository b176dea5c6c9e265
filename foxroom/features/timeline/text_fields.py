"""Which fields of an event hold users' text. The others hold ids, names, times and statuses."""

from foxroom.core.event import Event
from foxroom.store.redactions import REDACTED

PROSE = ("body", "title", "description", "notes", "reason", "subject", "topic", "goal", "brief", "review")
PROSE_LISTS = ("criteria", "completed", "in_flight", "blockers", "next")
_SHORT_TEXTS = ("role", "name", "branch", "held_since")
_SHORT_LISTS = ("labels", "scopes", "globs")
EDITED_LISTS = ("labels", "scopes", "criteria")  # an edit of one also says what it was, in `<name>_was`
LISTS = (*PROSE_LISTS, *_SHORT_LISTS, *(f"{name}_was" for name in EDITED_LISTS))

# No redaction may touch these. They say what an event is, what it belongs to and whom it concerns.
_STRUCTURE = frozenset(
    """
    at sender type id clock about target hides to member thread reply_to asked mentions kind remind outcome role_at_send
    task epic milestone story interview reservation shift turn changed status owner assignee parent depends_on
    forwards saw base completion also_to
    """.split()  # noqa: SIM905
)


def can_be_hidden(name: object) -> bool:
    """Say whether a redaction may name this field, or this item of a list, such as `labels.2`."""
    return isinstance(name, str) and name.partition(".")[0] not in _STRUCTURE


def has_text(event: Event, name: str) -> bool:
    """Say whether the event has anything left to hide in this field. The name of a list's item counts as given."""
    if name not in event.fields:
        return name.rpartition(".")[0] in event.fields
    value = event.fields[name]
    return isinstance(value, str | list | dict) and bool(value) and value != REDACTED


def text_fields(event: Event, *, is_of_known_type: bool) -> list[str]:
    """Return the names of its fields that may hold text.

    Other programs add fields to messages and write types of their own, so there all but the structure counts.
    """
    if event.type == "message" or not is_of_known_type:
        return [name for name in event.fields if can_be_hidden(name)]
    return [name for name in event.fields if name in (*PROSE, *_SHORT_TEXTS, *LISTS)]


COPYING = ("task:", "plan:", "reservation:")  # the entities whose events repeat texts
