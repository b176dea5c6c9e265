"""Sending, reading and finding messages."""

from typing import Annotated, Any

from foxroom import Filter, Room
from foxroom.api.operations import Limit, calling, extending
from foxroom.core.arguments import about
from foxroom.features.messages.api import DEFAULT_LIMIT
from foxroom.mcp.connection import Call
from foxroom.mcp.results import Data, entry_data, page, turn_data_in
from foxroom.mcp.tool import Tool


@extending(Room.send)
def send(call: Call, **given: Any) -> Data:
    return {"sent": True, "roleAtSend": "open"} | entry_data(call.room.send(**given))


@extending(Filter, sender="from")
def list_messages(
    call: Call,
    after: Annotated[str | None, about("An id, such as the last `cursor`")] = None,
    limit: Limit = DEFAULT_LIMIT,
    thread: str | None = None,
    **filters: Any,
) -> Data:
    only = Filter(**filters)
    entries = call.room.read(limit=limit, after=after, thread=thread, only=None if only == Filter() else only)
    return {
        "result": [entry_data(entry) for entry in entries],
        "more": len(entries) == limit,  # to look at one more would mark it read
        "cursor": entries[-1].id if entries else after,
        **turn_data_in(call.room),
    }


def inbox(call: Call, limit: Limit = DEFAULT_LIMIT) -> Data:
    found = call.room.inbox(limit=limit)
    counts = {name: value for name, value in found._asdict().items() if name != "entries"}
    return {"result": [entry_data(entry) for entry in found.entries], **counts}


def search(call: Call, query: str, limit: Limit = DEFAULT_LIMIT) -> Data:
    where = call.project if call.room_name is None else call.room
    return page(where.search(query, limit=limit + 1), limit)


TOOLS = [
    Tool(
        "room_send",
        "Post a message; @name addresses a member. [DECISION], [TODO], [STATUS] and [RESULT] mark one.",
        send,
    ),
    Tool(
        "room_list_messages",
        "The newest entries, oldest first, or those after an id. Marks them read.",
        list_messages,
        read_only=True,
    ),
    Tool(
        "room_inbox",
        "What needs you: unread messages to you, replies and acks that you owe, assignments.",
        inbox,
        read_only=True,
    ),
    Tool("room_ack", "Acknowledge an entry, which takes it out of your inbox.", calling(Room.ack)),
    Tool(
        "room_search",
        "Entries with all the words, newest first; without `room`, in every room.",
        search,
        read_only=True,
    ),
]
