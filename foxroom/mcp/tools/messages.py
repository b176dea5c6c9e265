"""Sending, reading and finding messages."""

from typing import Annotated

from foxroom import Entry, Filter
from foxroom.api.choices import KINDS, MARKERS
from foxroom.api.talk import DEFAULT_LIMIT
from foxroom.mcp.arguments import Limit, Priority, about, one_of
from foxroom.mcp.connection import Call
from foxroom.mcp.results import Data, entry_data, page, turn_data_in
from foxroom.mcp.tool import Tool


def send(
    call: Call,
    text: str,
    to: Annotated[str | None, about("A member, @coordinator or @all")] = None,
    reply_to: Annotated[str | None, about("The id that this answers")] = None,
    reply_expected: bool = False,
    ack_required: bool = False,
    subject: str | None = None,
    priority: Priority = None,
    kind: Annotated[str | None, one_of(KINDS)] = None,
    stream: str | None = None,
    task: str | None = None,
) -> Data:
    entry = call.room.send(
        text,
        to=to,
        reply_to=reply_to,
        reply_expected=reply_expected,
        ack_required=ack_required,
        subject=subject,
        priority=priority,
        kind=kind,
        stream=stream,
        task=task,
        allow_secret=call.allow_secret,
    )
    return {"sent": True, "roleAtSend": "open"} | entry_data(entry)


def list_messages(
    call: Call,
    after: Annotated[str | None, about("An id, such as the last `cursor`")] = None,
    limit: Limit = DEFAULT_LIMIT,
    thread: str | None = None,
    unread: bool = False,
    from_: str | None = None,
    to: str | None = None,
    task: str | None = None,
    marker: Annotated[str | None, one_of(MARKERS)] = None,
    kind: str | None = None,
    subject: str | None = None,
    stream: str | None = None,
) -> Data:
    only = Filter(
        sender=from_, to=to, task=task, marker=marker, kind=kind, subject=subject, stream=stream, unread=unread
    )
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


def ack(call: Call, id: str) -> Entry:
    return call.room.ack(id)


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
    Tool("room_ack", "Acknowledge an entry, which takes it out of your inbox.", ack),
    Tool(
        "room_search",
        "Entries with all the words, newest first; without `room`, in every room.",
        search,
        read_only=True,
        spellings={"text": ("query",)},
    ),
]
