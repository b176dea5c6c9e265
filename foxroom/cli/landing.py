"""land, task review and task diff."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from foxroom.cli.call import Call, Words, command, room_and_id_arguments, secret_option, trusting
from foxroom.cli.plan_arguments import texts_of
from foxroom.cli.render import task_line
from foxroom.core.errors import Refused
from foxroom.core.text import indented, one_line, visible

if TYPE_CHECKING:
    from foxroom.api.exports import Landing


@command("land", "land dev")
@click.argument("words", nargs=-1, metavar="[ROOM] [ID]...")
@click.option("--push", is_flag=True, help="Move the remote's base too.")
@click.option("--already", is_flag=True, help="Merge nothing, and take your word that these have landed.")
def land(call: Call, words: Words, push: bool, already: bool) -> None:
    """Merge finished work into the base, if the check passes.

    It takes these tasks, or all that waits. What conflicts or fails goes back to its owner. Set the check with:
    git config foxroom.check COMMAND. It exits with 3 unless all has landed.
    """
    has_a_room = bool(words) and words[0] in call.project.room_names()
    ids = words[1:] if has_a_room else words
    tasks = call.project.room(words[0] if has_a_room else None, holding=ids[0] if ids else None).tasks
    if already:
        if not ids:
            raise click.UsageError("--already needs the ids of the work.", click.get_current_context())
        return call.show([tasks.mark_landed(id) for id in ids], lambda marked: map(task_line, marked))
    landings = tasks.land(ids, push=push, on_progress=call.note)
    call.show(landings, lambda _: map(_line, landings) if landings else "Nothing waits to land.")
    if any(one.outcome != "landed" for one in landings):
        raise click.exceptions.Exit(Refused.exit_code)
    return None


@command("review", 'task review dev 7k2q block --notes "The cap has no test"')
@click.argument("words", nargs=-1, metavar="[ROOM] ID VERDICT")
@click.option("--id", hidden=True)
@click.option("--notes", metavar="TEXT", help="Why, or what to change.")
@secret_option
def review(call: Call, words: Words, id: str | None, notes: str | None, allow_secret: bool) -> None:
    """Approve the commit of finished work, or block it.

    VERDICT is approve or block. A block sends the work back to its owner, and new code needs a new verdict.
    """
    if not words:
        raise click.UsageError("Give the room, one id, and approve or block.", click.get_current_context())
    room, id = call.room_and_id(words[:-1], id)
    call.show(
        trusting(room.tasks, allow_secret).review(id, words[-1], **texts_of(call, room, {"notes": notes})), task_line
    )


@command("diff", "task diff dev 7k2q")
@room_and_id_arguments
def diff(call: Call, words: Words, id: str | None) -> None:
    """Show the change that would land for a task."""
    room, id = call.room_and_id(words, id)
    call.show(
        room.tasks.diff(id),
        lambda found: [
            f"Commit {found.commit[:12]}: {found.diffstat}",
            *map(visible, found.patch.rstrip("\n").split("\n")),
        ],
    )


def _line(landing: Landing) -> str:
    return f"{landing.task} {landing.outcome}: {one_line(landing.title)}\n    {indented(landing.reason)}"
