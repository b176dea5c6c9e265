"""Who waits for an approval."""

from typing import Any, NamedTuple

from foxroom.core import clock
from foxroom.features.approvals.requests import REQUEST
from foxroom.features.members import presence
from foxroom.features.members.liveness import in_a_sandbox
from foxroom.features.panes.bindings import command_to_show, routes_to
from foxroom.features.rooms.model import Room
from foxroom.store.local import LocalState
from foxroom.terminals.processes import is_running


class Approval(NamedTuple):
    id: str  # the member's name, if it is not `answerable`
    member: str
    summary: str  # all that it asks to do
    at: str
    rooms: list[str]
    answerable: bool  # else only in the agent's own dialog
    fix: str  # the command that approves it, or shows that dialog


def open_requests(local: LocalState) -> dict[str, dict[str, Any]]:
    found = {id: request for id in local.keys_under(REQUEST) if (request := local.get(REQUEST, id))}
    return {
        id: one
        for id, one in found.items()
        if "approved" not in one and (is_running(one["process"]) or in_a_sandbox(local))
    }


def approvals(local: LocalState) -> list[Approval]:
    """List the requests, oldest first, and the agents that wait at a dialog which Foxroom cannot answer."""
    found, now = [], clock.now_ms()
    for id, request in open_requests(local).items():
        member, at = request["member"], clock.to_iso(request["at"])
        found.append(
            Approval(id, member, request["summary"], at, _rooms_of(local, member), True, f"foxroom approve {id}")
        )
    asking = {one.member.casefold() for one in found}
    for name in local.keys_under(presence.ACTIVITY):
        if name not in asking and presence.activity_of(local, name, now) == presence.WAITING:
            routes = routes_to(local, name)
            member, pane = (routes[-1].member, routes[-1].described("ok")) if routes else (name, None)
            has_a_pane = pane and (pane.mux_pane_id or pane.transport_endpoint)
            fix = command_to_show(member, pane) if pane and has_a_pane else "foxroom agent list"
            at = clock.to_iso(local.touched_ms(presence.ACTIVITY, name) or now)
            found.append(
                Approval(
                    member,
                    member,
                    "It waits at a dialog in its own terminal.",
                    at,
                    _rooms_of(local, member),
                    False,
                    fix,
                )
            )
    return sorted(found, key=lambda one: one.at)


def _rooms_of(local: LocalState, member: str) -> list[str]:
    return [route.room for route in routes_to(local, member) if Room(route.room).is_for_a_team]
