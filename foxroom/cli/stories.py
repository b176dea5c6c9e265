"""story."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from foxroom.cli.call import (
    Call,
    Words,
    command,
    count,
    listed,
    room_and_id_arguments,
    secret_option,
    sync_option,
    trusting,
)
from foxroom.cli.plan_arguments import room_and_any_id, room_and_words, texts_of, words_argument
from foxroom.cli.plan_text import story_line
from foxroom.cli.render import briefing_lines, details
from foxroom.cli.task_actions import CRITERION, DEPENDS_ON, LABEL, NO_CODE, PRIORITY
from foxroom.core.text import indented

_OWNER = click.option("--owner", metavar="NAME", help="Who is to do it.")

if TYPE_CHECKING:
    from foxroom.api.exports import Story


@command("add", 'story add dev 4ab3 "Cap the backoff" "At most 30 s" --owner bob')
@words_argument("ROOM MILESTONE TITLE [DESCRIPTION]")
@click.option("--description", hidden=True)
@_OWNER
@PRIORITY
@LABEL
@DEPENDS_ON
@CRITERION
@click.option("--propose", is_flag=True, help="Do not accept it yet.")
@secret_option
def add(call: Call, words: Words, id: str | None, description: str | None, allow_secret: bool, **given: Any) -> None:
    """Add a story to a milestone.

    It is accepted if you lead the epic, and else proposed.
    """
    room, (milestone, title), (said,) = room_and_words(call, words, id, 2)
    texts = texts_of(call, room, {"title": title, "description": description or said, **given})
    call.show(trusting(room.stories, allow_secret).add(milestone, **texts), story_line)


@command("state", 'story state dev c5hd in_review "The tests pass"')
@words_argument("ROOM STORY STATE [NOTES]")
@click.option("--notes", hidden=True)
@sync_option
@NO_CODE
@secret_option
def state(call: Call, words: Words, id: str | None, notes: str | None, allow_secret: bool, **how: Any) -> None:
    """Move a story to another state.

    Its usual way is proposed, accepted, in_progress, in_review, validated, done. It may also be blocked, deferred or
    waived. --sync is for starting an accepted one.
    """
    room, (story, wanted), (said,) = room_and_words(call, words, id, 2)
    texts = texts_of(call, room, {"notes": notes or said})
    moved = trusting(room.stories, allow_secret).move(story, wanted, **how, **texts)
    call.show(moved, lambda _: [story_line(moved), *briefing_lines(moved.briefing)])


@command("edit", "story edit dev c5hd --owner ann")
@room_and_id_arguments
@click.option("--title", metavar="TEXT", help="A new title.")
@click.option("--description", metavar="TEXT", help="A new description.")
@_OWNER
@PRIORITY
@click.option("--milestone", metavar="ID", help="Move it to this milestone of its epic.")
@secret_option
def edit(call: Call, words: Words, id: str | None, allow_secret: bool, **given: Any) -> None:
    """Change what a story says, or who has it."""
    room, story = call.room_and_id(words, id)
    call.show(trusting(room.stories, allow_secret).edit(story, **texts_of(call, room, given)), story_line)


@command("show", "story show dev c5hd")
@words_argument("[ROOM] [STORY]")
def show(call: Call, words: Words, id: str | None) -> None:
    """Show a story. `task show` has its history too."""
    room, id = room_and_any_id(call, words, id)
    if id is None:
        return call.show(room.stories.list(), lambda found: map(story_line, found) if found else "No open stories.")
    story = room.stories.show(id)
    return call.show(story, _lines)


def _lines(story: "Story") -> Iterator[str]:
    yield story_line(story)
    yield from details({"description": story.description, "priority": str(story.priority)})
    yield from (f"  criterion: {indented(criterion)}" for criterion in story.criteria)
    lists = {"labels": story.labels, "depends on": story.depends_on, "waits for": story.waiting_for}
    yield from details({name: " ".join(items) for name, items in lists.items()})
    yield from details(
        {name: getattr(story, name) for name in ("notes", "milestone", "epic", "author", "branch", "outcome")}
    )


@command("list", "story list dev --status in_review")
@click.argument("room", required=False)
@click.option("--limit", type=count, metavar="N", help="Show only this many.")
@click.option("--all", "everything", is_flag=True, help="Also those that are finished or deferred.")
@click.option("--status", multiple=True, metavar="LIST", help="Only those in these states.")
@click.option("--milestone", metavar="ID", help="Only those of this milestone.")
@click.option("--epic", metavar="ID", help="Only those of this epic.")
@click.option("--owner", metavar="NAME", help="Only this member's.")
def list_stories(call: Call, room: str | None, everything: bool, status: Words, **wanted: Any) -> None:
    """List the open stories."""
    stories = call.project.room(room).stories
    wanted |= {"states": listed(status) or stories.STATES} if status or everything else {}
    call.show(stories.list(**wanted), lambda found: map(story_line, found) if found else "No such stories.")
