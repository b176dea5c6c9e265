"""Rooms and their settings."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from foxroom.cli.call import Call, command, room_and_name_arguments, secret_option
from foxroom.cli.settings import changed_settings, setting_options
from foxroom.core.text import counted, one_line

if TYPE_CHECKING:
    from foxroom.api.exports import RoomInfo


@command("create", 'create dev --title "Retry work"')
@click.argument("room")
@click.option("--title", metavar="TEXT", help="A name for people.")
@click.option("--topic", metavar="TEXT", help="What the room is for.")
@secret_option
def create(call: Call, room: str, title: str | None, topic: str | None, allow_secret: bool) -> None:
    """Create a room, which you then coordinate."""
    info = call.project.create_room(room, title=title, topic=topic, allow_secret=allow_secret).info()
    call.show(info, lambda made: f"Created {made.id}; {made.coordinator} coordinates.")


@command("ls", "ls --mine")
@click.option("--mine", is_flag=True, help="Only those of which you are a member.")
def ls(call: Call, mine: bool) -> None:
    """List the rooms."""
    none = "You are in no room. See them all: foxroom ls" if mine else "No rooms. Make one: foxroom create ROOM"
    call.show(call.project.rooms(mine=mine), lambda rooms: map(_summary, rooms) if rooms else none)


@command("info", "info dev")
@click.argument("room", required=False)
def info(call: Call, room: str | None) -> None:
    """Show a room's members, and the settings that were changed."""
    call.show(call.project.room(room).info(), _info_lines)


@command("patch", 'patch dev --topic "Retries and backoff" --role bob=reviewer')
@click.argument("room", required=False)
@click.option(
    "--role", "roles", multiple=True, metavar="NAME=ROLE", help="Set a member's role; nothing after = clears it."
)
@click.option("--members", metavar="LIST", help="Replace all members but the coordinator with these.")
@setting_options(lambda setting: not setting.of_loop)
@secret_option
def patch(
    call: Call, room: str | None, roles: tuple[str, ...], members: str | None, allow_secret: bool, **settings: object
) -> None:
    """Change a room's settings, roles or members, as its coordinator.

    Defaults are in brackets. `loop patch` has the settings of reminders and nudges.
    """
    if not roles and members is None and all(value is None for value in settings.values()):
        raise click.UsageError("Say what to change.", click.get_current_context())
    if any("=" not in role for role in roles):
        raise click.UsageError("--role takes NAME=ROLE.", click.get_current_context())
    patched = call.project.room(room).patch(
        members=None if members is None else members.replace(",", " ").split(),
        roles={name: role for name, _, role in (pair.partition("=") for pair in roles)},
        allow_secret=allow_secret,
        **settings,
    )
    call.show(patched, _info_lines)


@command("close", "close dev")
@click.argument("room", required=False)
def close(call: Call, room: str | None) -> None:
    """Close a room, as its coordinator. It can still be read."""
    call.show(call.project.room(room).close(), lambda closed: f"{closed.id} is closed.")


@command("reopen", "reopen dev")
@click.argument("room", required=False)
def reopen(call: Call, room: str | None) -> None:
    """Let a closed room take writes again."""
    call.show(call.project.room(room).reopen(), lambda opened: f"{opened.id} is open.")


@command("set", "coordinator set dev ann")
@room_and_name_arguments
@click.option("--force", is_flag=True, hidden=True)
def set_coordinator(call: Call, words: tuple[str, ...], force: bool) -> None:
    """Make a member the coordinator."""
    room, name = call.room_and_name(words)
    call.show(
        room.set_coordinator(name, force=force), lambda changed: f"{changed.coordinator} coordinates {changed.id}."
    )


def _summary(room: RoomInfo) -> str:
    facts = [counted(len(room.members), "member"), f"coordinator {room.coordinator or 'none'}"]
    facts += ["closed"] if room.closed else [] if room.mode == "open" else [f"{room.mode} mode"]
    return one_line(f"{room.id} ({', '.join(facts)}){f': {room.title}' if room.title else ''}")


def _info_lines(room: RoomInfo) -> Iterator[str]:
    yield _summary(room)
    if room.topic:
        yield f"Topic: {one_line(room.topic)}"
    yield from changed_settings(room)
    for member in room.members:
        labels = (member.kind, member.role, member.name, member.read_only and "read-only", member.muted and "muted")
        yield one_line(f"  {member.id} ({', '.join(label for label in labels if label)})")
