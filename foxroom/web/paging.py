"""Lists, a page at a time. A cursor is the id of the last item that was seen."""

from collections.abc import Callable, Mapping, Sequence
from typing import Generic, NamedTuple, Protocol, TypeVar

from foxroom.core.errors import BadInput
from foxroom.core.names import same_name
from foxroom.features.messages.api import DEFAULT_LIMIT


class _Named(Protocol):
    @property
    def id(self) -> str: ...


T = TypeVar("T", bound=_Named)

LIMIT = DEFAULT_LIMIT
_DEEPEST = 10_000  # items, in a list that must be read from its start for each page


class Page(NamedTuple, Generic[T]):
    items: Sequence[T]
    next: Mapping[str, str] | None  # what to change in the query for the next page
    headers: Mapping[str, str] = {}


def first_of(items: Sequence[T], limit: int) -> Page[T]:
    """Give it one more than the limit, if there are more."""
    return Page(items[:limit], {"after": items[limit - 1].id} if items[limit:] else None)


def page_of(items: Sequence[T], limit: int, after: str | None) -> Page[T]:
    return first_of(_items_after(items, after), limit)


def page_among(fetch: Callable[[bool], Sequence[T]], everything: bool, limit: int, after: str | None) -> Page[T]:
    """Page a list of what is open, or of `everything`. The last item seen may have been closed since."""
    items = fetch(everything)
    if after is not None and _place(items, after) is None:
        later = {item.id for item in _items_after(fetch(True), after)}
        return first_of([item for item in items if item.id in later], limit)
    return page_of(items, limit, after)


def page_from(fetch: Callable[[int], Sequence[T]], limit: int, after: str | None) -> Page[T]:
    """Page a list that can only be asked for its first so many."""
    items = fetch(most := limit + 1)
    while after is not None and len(items) == most:
        if (place := _place(items, after)) is not None and items[place + 1 + limit :]:
            break
        if most > _DEEPEST:
            raise BadInput("bad_cursor", f"This list is paged only to item {_DEEPEST:,}.", "Ask a narrower question.")
        items = fetch(most := min(2 * most, _DEEPEST + limit))
    return page_of(items, limit, after)


def _items_after(items: Sequence[T], after: str | None) -> Sequence[T]:
    if after is None:
        return items
    if (place := _place(items, after)) is None:
        raise BadInput("bad_cursor", f"{after!r} is not in this list, or no longer.", "Start again, without `after`.")
    return items[place + 1 :]


def _place(items: Sequence[_Named], id: str) -> int | None:
    return next((place for place, item in enumerate(items) if same_name(item.id, id)), None)
