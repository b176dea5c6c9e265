"""milestone."""

from typing import Any

import click

from foxroom.cli.call import Call, Words, command, room_and_id_arguments, secret_option, trusting
from foxroom.cli.plan_arguments import room_and_any_id, room_and_words, texts_of, words_argument
from foxroom.cli.plan_text import milestone_line, milestone_lines

_GOAL = click.option("--goal", metavar="TEXT", help="What it is to bring about.")


@command("start", "milestone start dev 7k2q --proposal p81m")
@words_argument("ROOM EPIC [TITLE]")
@click.option("--proposal", metavar="ID", help="Start from a proposal of `epic shape`.")
@click.option("--title", hidden=True)
@_GOAL
@secret_option
def start(call: Call, words: Words, id: str | None, title: str | None, allow_secret: bool, **given: Any) -> None:
    """Start a milestone of a finalized epic."""
    room, (epic,), (named,) = room_and_words(call, words, id, 1)
    texts = texts_of(call, room, {"title": title or named, **given})
    call.show(trusting(room.milestones, allow_secret).start(epic, **texts), milestone_line)


@command("criteria", 'milestone criteria dev 4ab3 "The soak test passes"')
@words_argument("ROOM MILESTONE [TEXT]")
@click.option("--remove", is_flag=True, help="Take this one out.")
@secret_option
def criteria(call: Call, words: Words, id: str | None, remove: bool, allow_secret: bool) -> None:
    """Add an acceptance criterion."""
    room, (milestone,), (text,) = room_and_words(call, words, id, 1)
    changed = trusting(room.milestones, allow_secret).criteria(milestone, call.text(room, text), remove=remove)
    call.show(changed, milestone_line)


@command("review", 'milestone review dev 4ab3 pass "The soak test passed twice"')
@words_argument("ROOM MILESTONE VERDICT [NOTES]")
@click.option("--notes", hidden=True)
@secret_option
def review(call: Call, words: Words, id: str | None, notes: str | None, allow_secret: bool) -> None:
    """Give a milestone the verdict pass or block."""
    room, (milestone, verdict), (said,) = room_and_words(call, words, id, 2)
    texts = texts_of(call, room, {"notes": notes or said})
    call.show(trusting(room.milestones, allow_secret).review(milestone, verdict, **texts), milestone_line)


@command("edit", 'milestone edit dev 4ab3 --title "Client first"')
@room_and_id_arguments
@click.option("--title", metavar="TEXT", help="A new title.")
@_GOAL
@secret_option
def edit(call: Call, words: Words, id: str | None, allow_secret: bool, **given: Any) -> None:
    """Change a milestone's title or goal."""
    room, milestone = call.room_and_id(words, id)
    call.show(trusting(room.milestones, allow_secret).edit(milestone, **texts_of(call, room, given)), milestone_line)


@command("show", "milestone show dev 4ab3")
@words_argument("[ROOM] [MILESTONE]")
def show(call: Call, words: Words, id: str | None) -> None:
    """Show a milestone, or those of all open epics, with criteria and stories."""
    room, milestone = room_and_any_id(call, words, id)
    if milestone is not None:
        return call.show(room.milestones.show(milestone), milestone_lines)
    found = room.milestones.list()
    return call.show(found, lambda _: [line for one in found for line in milestone_lines(one)] or "No milestones.")


@command("list", "milestone list dev")
@words_argument("[ROOM] [EPIC]")
def list_milestones(call: Call, words: Words, id: str | None) -> None:
    """List the milestones of an epic, or of all open ones."""
    room, epic = room_and_any_id(call, words, id)
    call.show(room.milestones.list(epic), lambda found: map(milestone_line, found) if found else "No milestones.")
