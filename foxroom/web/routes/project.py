"""What concerns all rooms."""

import os
from functools import cache
from typing import Any, NamedTuple

from foxroom import Approval
from foxroom.api.exports import Entry, Peer
from foxroom.api.operations import Limit
from foxroom.features.messages.browsing_api import Unread
from foxroom.web.console.markdown import tree_of
from foxroom.web.openapi import document
from foxroom.web.paging import LIMIT, Page, page_from, page_of
from foxroom.web.table import ROUTES, Call, route


class Me(NamedTuple):
    id: str
    kind: str
    read_only: bool
    project: str
    rooms: list[str]
    clone: str  # tells this clone from another that is served at the same address


@route("GET", "/api/me")
def me(call: Call) -> Me:
    """Say whom the token acts as."""
    who = call.project.whoami()
    project = os.path.basename(call.project.root)
    return Me(who.id, who.kind, call.token.read_only, project, who.rooms, call.serving.clone_id())


@route("GET", "/api/peers")
def list_peers(call: Call, limit: Limit = LIMIT, after: str | None = None) -> Page[Peer]:
    """Return everyone whom a mention can reach."""
    return page_of(call.project.peers(), limit, after)


@route("GET", "/api/unread")
def count_unread(call: Call) -> list[Unread]:
    """Count for every room how much is unread and how much needs you, and name its latest arrival."""
    return call.serving.unread()


@route("GET", "/api/approvals", command="approvals")
def list_approvals(call: Call) -> list[Approval]:
    """Return who waits for a person's permission. A read-only token does not see for what."""
    found = call.project.approvals.list()
    return [one._replace(summary="") for one in found] if call.token.read_only else found


@route("POST", "/api/approvals/{id}/approve", command="approve")
def approve(call: Call, id: str) -> Approval:
    """Allow one request, once. It takes a person's token."""
    return call.project.approvals.approve(id)


@route("POST", "/api/approvals/{id}/deny", command="deny")
def deny(call: Call, id: str) -> Approval:
    """Refuse one request. It takes a person's token."""
    return call.project.approvals.deny(id)


@route("GET", "/api/search")
def search(call: Call, q: str, room: str | None = None, limit: Limit = LIMIT, after: str | None = None) -> Page[Entry]:
    """Return the entries that have all the words, newest first."""
    if room is not None:
        call.serving.require_room(room)
    where = call.project if room is None else call.project.room(room)
    return page_from(lambda most: where.search(q, limit=most), limit, after)


@route("POST", "/api/markdown", only_reads=True)
def parse_markdown(call: Call, texts: list[str]) -> list[Any]:
    """Return each text as a tree of the elements that the console shows."""
    return [tree_of(text) for text in texts]


@route("GET", "/openapi.json")
@route("GET", "/api/openapi.json")
def describe_api(call: Call) -> dict[str, Any]:
    """Return this document."""
    return _document()


@cache
def _document() -> dict[str, Any]:
    return document(ROUTES)
