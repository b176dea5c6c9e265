"""Lists, a page at a time. A cursor is the id of the last item that was seen."""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Generic, NamedTuple, TypeVar

from foxroom.api.talk import DEFAULT_LIMIT
from foxroom.core.errors import BadInput
from foxroom.core.names import same_name
from foxroom.web.fields import Between

T = TypeVar("T")

LIMIT = DEFAULT_LIMIT
Limit = Annotated[int, Between(1, 1000)]

_DEEPEST = 10_000  # items, in a list that must be read from its start for each page


class Page(NamedTuple, Generic[T]):
    items: Sequence[T]
    next: Mapping[str, str] | None  # what to change in the query for the next page
    headers: Mapping[str, str] = {}


def first_of(items: Sequence[T], limit: int, id: str = "id") -> Page[T]:
    """Give it one more than the limit, if there are more."""
    return Page(items[:limit], {"after": getattr(items[limit - 1], id)} if items[limit:] else None)


def page_of(items: Sequence[T], limit: int, after: str | None, id: str = "id") -> Page[T]:
    return first_of(items_after(items, after, id), limit, id)


def items_after(items: Sequence[T], after: str | None, id: str = "id") -> Sequence[T]:
    if after is None:
        return items
    if (place := _place(items, after, id)) is None:
        raise BadInput("bad_cursor", f"{after!r} is not in this list, or no longer.", "Start again, without `after`.")
    return items[place + 1 :]


def page_from(fetch: Callable[[int], Sequence[T]], limit: int, after: str | None) -> Page[T]:
    """For a list that can only be asked for its first so many."""
    most = limit + 1
    items = fetch(most)
    while after is not None and len(items) == most:
        if (place := _place(items, after, "id")) is not None and items[place + 1 + limit :]:
            break
        if most > _DEEPEST:
            raise BadInput("bad_cursor", f"This list is paged only to item {_DEEPEST:,}.", "Ask a narrower question.")
        items = fetch(most := 2 * most)
    return page_of(items, limit, after)


def _place(items: Sequence[object], wanted: str, id: str) -> int | None:
    return next((place for place, item in enumerate(items) if same_name(getattr(item, id), wanted)), None)
