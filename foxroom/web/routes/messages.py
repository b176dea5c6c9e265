"""The timeline, the inbox and the stream."""

from typing import Annotated, Any, NamedTuple

from pydantic import Field

from foxroom import Room
from foxroom.api.exports import Entry, Filter
from foxroom.api.operations import LONGEST_PAGE, Limit, calling, extending
from foxroom.core.arguments import Words
from foxroom.core.errors import BadInput
from foxroom.features.messages.browsing_api import Browser, Unread
from foxroom.web.console.markdown import tree_of
from foxroom.web.paging import LIMIT, Page
from foxroom.web.routes.common import of_type
from foxroom.web.streams import Stream
from foxroom.web.table import ROOM, Call, expose, route

_ENTRY = f"{ROOM}/messages/{{id}}"
_Count = Annotated[int, Field(ge=0, le=LONGEST_PAGE)]


class ShownStretch(NamedTuple):
    entries: list[Entry]
    has_older: bool
    has_newer: bool
    last_entry: str | None  # where to start the stream so that it misses nothing
    trees: list[Any]  # of each entry's Markdown, or null


@route("GET", f"{ROOM}/messages", command="read")
@extending(Filter)
def list_messages(
    call: Call,
    limit: Limit = LIMIT,
    before: str | None = None,
    after: str | None = None,
    thread: str | None = None,
    all: bool = False,
    **filters: Any,
) -> Page[Entry]:
    """Return the newest entries, oldest first; those `before` one; or those that arrived `after` one.

    `all` asks for the longest page. Nothing is marked read. The header Last-Event-ID says where to start the stream so
    that it misses nothing.
    """
    only = Filter(**filters)
    limit = LONGEST_PAGE if all else limit
    entries, more, last = call.browser.page(
        limit=limit, before=before, after=after, thread=thread, only=None if only == Filter() else only
    )
    following = None
    if more:
        following = {"after": entries[-1].id} if after is not None or only.unread else {"before": entries[0].id}
    return Page(entries, following, {"Last-Event-ID": last or ""})


@route("GET", f"{ROOM}/timeline")
def show_stretch(call: Call, around: str | None = None, older: _Count = LIMIT, newer: _Count = LIMIT) -> ShownStretch:
    """Return the entries `around` one, or else the newest, with their Markdown parsed for the console."""
    stretch = call.browser.stretch(around, older=older, newer=newer)
    trees = [tree_of(entry.body) if entry.type == "message" else None for entry in stretch.entries]
    return ShownStretch(*stretch, trees)


expose(
    "send",
    "POST",
    f"{ROOM}/messages",
    calling(Room.send),
    status=201,
    again=lambda _, stored: of_type(stored, "message"),
    command="send",
)


def _resolved(call: Call, stored: list[Entry]) -> Entry | list[Entry]:
    resolutions = [entry for entry in stored if entry.type == "resolved"]
    return resolutions if call.arguments.get("all") else of_type(stored, "resolved")


@route("POST", f"{ROOM}/messages/resolve", again=_resolved)
def resolve(
    call: Call, id: str | None = None, all: bool = False, only: Words = (), mode: str = "acked"
) -> Entry | list[Entry]:
    """Clear one request, or `all` of `only` some kinds, as the coordinator."""
    if all == (id is not None) or (only and not all):
        raise BadInput("usage", "Give either `id`, or `all` with any `only`.", 'For example: {"all": true}')
    return call.room.resolve_all(only=only or ["all"], mode=mode) if id is None else call.room.resolve(id, mode=mode)


@route("POST", f"{ROOM}/messages/read")
def mark_read(call: Call, ids: list[str] | None = None, all: bool = False, keep_inbox: bool = False) -> Unread:
    """Mark some entries read, or `all`. With `keep_inbox`, those of the `ids` that are in your inbox stay unread."""
    if all == (ids is not None) or (all and keep_inbox):
        raise BadInput("usage", "Give either `all`, or `ids` with any `keep_inbox`.", 'For example: {"all": true}')
    return call.browser.mark_read(ids, keep_inbox=keep_inbox)


expose("list_settled", "GET", f"{ROOM}/messages/settled", calling(Room.settled))
expose("show_message", "GET", _ENTRY, calling(Browser.entry))
expose("show_receipt", "GET", f"{_ENTRY}/receipt", calling(Room.receipt))
expose("acknowledge", "POST", f"{_ENTRY}/ack", calling(Room.ack), again=lambda _, stored: of_type(stored, "ack"))


@route("GET", f"{ROOM}/inbox")
def show_inbox(call: Call, limit: Limit = LIMIT, after: str | None = None) -> Page[Entry]:
    """Return what needs you, by priority and then oldest first."""
    entries, last = call.browser.inbox(limit=limit, after=after)
    return Page(entries, {"after": last} if last else None)


@route("GET", f"{ROOM}/events")
def follow(call: Call, after: str | None = None) -> Stream:
    """Stream each entry as it arrives: from now on, or `after` one. The header Last-Event-ID overrides that."""
    return Stream(call.room_name, call.browser.entry(after).id if after else call.browser.last_entry())
