"""Members: joining, leaving, and who is around."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from foxroom.cli.call import Call, command, room_and_name_arguments, secret_option
from foxroom.cli.panes import BACKENDS, place_options
from foxroom.cli.render import presence_text, task_line, turn_text
from foxroom.core.text import one_line

if TYPE_CHECKING:
    from foxroom.api.exports import Joined, Left, Peer

_DELIVERS = {
    "type": "types into pane {}",
    "auto": "types into pane {} only while it runs an agent CLI that is idle",
    "display": "shows messages in, and never types into, pane {}",
}


@command("join", "join dev bob --role reviewer --current")
@click.argument("room", required=False)
@click.argument("name", required=False)
@click.option("--role", metavar="LABEL", help="Such as lead, reviewer or observer.")
@click.option("--person", is_flag=True, help="Join as a person, not an agent.")
@click.option(
    "--session",
    metavar="ID",
    help="An agent's session id; with no NAME or --as, it adds that session. With --backend, the pane's session.",
)
@click.option("--notify", metavar="WHAT", help="What reaches you: everything, all (the default), mentions or none.")
@click.option("--read-only/--no-read-only", default=None, help="Never write. Only the coordinator lifts it.")
@click.option("--topic", metavar="TEXT", help="What the room is for, if you create or coordinate it.")
@click.option("--current", "current_pane", is_flag=True, help="Get messages in this pane.")
@click.option("--backend", type=BACKENDS, metavar="MUX", help="What the pane belongs to: tmux (the default) or zellij.")
@click.option("--pane-id", "pane", metavar="PANE", help="Get messages in that pane.")
@click.option("--type-into", is_flag=True, help="Type them into the program that runs there now, whatever it is doing.")
@click.option("--unbind", is_flag=True, help="Stop getting messages in a pane.")
@secret_option
def join(call: Call, room: str | None, name: str | None, backend: str | None, **wishes: Any) -> None:
    """Join a room, or change how its messages reach you.

    A room that is missing is created.
    """
    panes = [wishes["current_pane"], wishes["pane"] is not None].count(True)
    if panes + wishes["unbind"] > 1:
        raise click.UsageError("Give only one of --current, --pane-id and --unbind.", click.get_current_context())
    if (backend or wishes["type_into"]) and not panes:
        raise click.UsageError("Say which pane, with --pane-id or --current.", click.get_current_context())
    if backend or (wishes["pane"] or "").startswith("terminal_"):
        wishes["mux_session"] = wishes.pop("session")
    call.show(call.project.room(room).join(name, backend=backend, **wishes), _joined_lines)


@command("rebind", "rebind dev bob --backend tmux --pane-id %7")
@room_and_name_arguments
@place_options
@click.option("--pane-id", "pane", metavar="PANE", help="The pane. By default, this one.")
@click.option("--type-into", is_flag=True, help="Type into the program that runs there now, whatever it is doing.")
def rebind(call: Call, words: tuple[str, ...], **place: Any) -> None:
    """Move a member's binding to another pane."""
    room, name = call.room_and_name(words)
    call.show(room.rebind(name, **place), _joined_lines)


@command("leave", "leave dev --as bob")
@click.argument("room", required=False)
@click.argument("name", required=False)
def leave(call: Call, room: str | None, name: str | None) -> None:
    """Leave a room, releasing your tasks, your files and what you owe."""
    call.show(call.project.room(room).leave(name), _left_lines)


@command("kick", "kick dev bob")
@room_and_name_arguments
@click.option("--reason", metavar="TEXT", help="Why.")
@secret_option
def kick(call: Call, words: tuple[str, ...], **details: Any) -> None:
    """Remove a member, as the coordinator."""
    room, name = call.room_and_name(words)
    call.show(room.kick(name, **details), lambda left: _left_lines(left, "was removed from"))


@command("whoami", "whoami")
@click.argument("room", required=False)
def whoami(call: Call, room: str | None) -> None:
    """Show who you act as, and why."""
    identity = call.project.whoami(room)
    call.show(
        identity, lambda me: one_line(f"{me.id} ({me.kind}, from {me.source}); rooms: {', '.join(me.rooms) or 'none'}")
    )


@command("peers", "peers")
@click.argument("room", required=False)
def peers(call: Call, room: str | None) -> None:
    """List whom you can mention, and what they are doing."""
    within = room and call.project.room(room).info().id
    call.show([peer for peer in call.project.peers() if not within or within in peer.rooms], _peer_lines)


@command("people", "people ada")
@click.argument("query", default="")
def people(call: Call, query: str) -> None:
    """List the people whom you can mention."""
    call.show(call.project.people(query), _peer_lines)


@command("presence", "presence busy")
@click.argument("state")
def presence(call: Call, state: str) -> None:
    """Say that you are busy, idle or waiting (for approval).

    Digests wait while you are not idle.
    """
    call.show(call.project.set_activity(state), lambda me: f"{me.id} is {me.activity}.")


def _peer_lines(found: list[Peer]) -> Iterator[str]:
    for peer in found:
        about = filter(None, (peer.kind, peer.name, peer.session and f"session {peer.session[:8]}"))
        rooms = f"; in {', '.join(peer.rooms)}" if peer.rooms else ""
        yield one_line(f"@{peer.id} ({', '.join(about)}) {presence_text(peer)}{rooms}")
    if not found:
        yield "Nobody."


def _joined_lines(joined: Joined) -> Iterator[str]:
    if joined.created_room:
        yield f"Created the room {joined.room}, which did not exist."
    labels = (joined.kind, joined.role, "read-only" if joined.read_only else None)
    yield one_line(f"{joined.id} is in {joined.room} ({', '.join(filter(None, labels))}).")
    if (binding := joined.delivery_binding) and binding.mux_pane_id:
        yield f"`foxroom loop` {_DELIVERS[binding.submit_mode].format(binding.mux_pane_id)}."
    elif binding and binding.transport_kind == "socket":
        yield "`foxroom loop` delivers through the wrapper's socket."
    if joined.turn.mode != "open" or joined.turn.muted:
        yield turn_text(joined.turn)


def _left_lines(left: Left, how: str = "left") -> Iterator[str]:
    yield f"{left.id} {how} {left.room}."
    yield from (f"Released {task_line(task)}" for task in left.released)
