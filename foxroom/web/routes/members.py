"""Members, and their panes."""

from typing import Annotated, Any

from pydantic import Field

from foxroom import Room
from foxroom.api.exports import DeliveryBinding, Entry, Joined, Left, MemberStatus, PaneText
from foxroom.api.operations import Limit, extending
from foxroom.core.errors import BadInput
from foxroom.core.names import same_name
from foxroom.web.answers import HttpError
from foxroom.web.paging import LIMIT, Page, page_of
from foxroom.web.routes.common import of_type
from foxroom.web.table import ROOM, Call, route

_MEMBER = f"{ROOM}/members/{{actor}}"
_SOCKETS = ("mux_socket", "transport_endpoint")
_BY_COMMAND = "On this machine, run: foxroom rebind ROOM NAME --pane-id PANE"


def _joined_now(call: Call, stored: list[Entry]) -> MemberStatus:
    return call.browser.member(of_type(stored, "member.").fields.get("member", call.token.member))


@route("GET", f"{ROOM}/members")
def list_members(call: Call, limit: Limit = LIMIT, after: str | None = None) -> Page[MemberStatus]:
    """Return the members as `status` shows them, in the order in which they joined."""
    return page_of(call.browser.members(), limit, after)


@route("POST", f"{ROOM}/members", again=_joined_now, command="join")
@extending(Room.join, only="name role notify read_only person")
def join(call: Call, **given: Any) -> Joined:
    """Join, or as the coordinator add the member `name`."""
    if given.get("person"):
        _require_standing_to_add_a_person(call, given.get("name"))
    return call.room.join(**given)


@route("GET", _MEMBER)
def show_member(call: Call, actor: str) -> MemberStatus:
    """Return one member."""
    return call.browser.member(actor)


@route("DELETE", _MEMBER)
def remove_member(call: Call, actor: str) -> Left:
    """Leave, or as the coordinator remove a member."""
    return call.room.leave(actor)


@route("PUT", f"{_MEMBER}/binding")
def bind(call: Call, actor: str, delivery_binding: dict[str, str | None] | None, role: str | None = None) -> Joined:
    """Move a member to the pane `mux_pane_id` of `mux_backend` and `mux_session`; with null, to none.

    Only the coordinator binds someone else or changes a role. A binding that was read may be sent back, but it
    cannot name another socket, or the `submit_mode` type.
    """
    panes = call.serving.panes(call.room_name)
    if delivery_binding is None:
        return panes.unbind(actor, role=role)
    _refuse_what_needs_a_shell(delivery_binding, call.browser.member(actor).delivery_binding)
    if (pane := delivery_binding.get("mux_pane_id")) is None:
        raise BadInput(
            "missing_field", "The binding has no `mux_pane_id`.", "Give one such as %7, or unbind with null."
        )
    backend, session = delivery_binding.get("mux_backend"), delivery_binding.get("mux_session")
    return panes.bind(actor, pane, backend=backend, session=session, role=role)


@route("GET", f"{_MEMBER}/screen")
def show_screen(call: Call, actor: str, lines: Annotated[int, Field(ge=1, le=1000)] = 50) -> PaneText:
    """Return the last lines of the pane that a member is bound to."""
    return call.serving.panes(call.room_name).screen(actor, lines, to_an_onlooker=call.token.read_only)


def _require_standing_to_add_a_person(call: Call, name: str | None) -> None:
    """Refuse to let an agent add a person.

    A person may take a room over, so an agent's token must not make itself one.
    """
    me = call.project.whoami(call.room_name)
    adds_another = name is not None and not same_name(name, me.id)
    if me.kind != "person" and not (adds_another and same_name(call.room.info().coordinator, me.id)):
        hint = "On this machine, run: foxroom join ROOM NAME --person"
        raise HttpError(403, "not_a_person", "Only a person or the coordinator may add a person.", hint)


def _refuse_what_needs_a_shell(wanted: dict[str, str | None], present: DeliveryBinding | None) -> None:
    for name, value in wanted.items():
        if name not in DeliveryBinding._fields:
            hint = f"It has: {', '.join(DeliveryBinding._fields)}."
            raise BadInput("unknown_field", f"A binding has no field {name!r}.", hint)
        if name in _SOCKETS and value and value != getattr(present, name, None):
            raise HttpError(403, "needs_a_shell", f"A request cannot choose a socket, as `{name}` does.", _BY_COMMAND)
    if wanted.get("submit_mode") == "type":
        why = "A request cannot have messages typed into any program, as the `submit_mode` type does."
        raise HttpError(403, "needs_a_shell", why, f"{_BY_COMMAND} --type-into")
