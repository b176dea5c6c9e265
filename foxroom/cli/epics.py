"""epic, and pulse."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Any

import click

from foxroom.cli import plan_text
from foxroom.cli.call import (
    Call,
    Words,
    command,
    labels_option,
    only_one,
    room_and_id_arguments,
    secret_option,
    trusting,
)
from foxroom.cli.plan_arguments import room_and_any_id, room_and_words, texts_of, words_argument
from foxroom.cli.plan_text import epic_line, question_text
from foxroom.core.text import one_line

if TYPE_CHECKING:
    from foxroom.api.exports import EpicPulse


_GOAL = click.option("--goal", metavar="TEXT", help="What it is for.")
_OWNER = click.option("--owner", metavar="NAME", help="Who answers for it.")
_SCOPE = labels_option("An area that it covers. `epic shape` proposes a milestone for each.", "--scope", "scopes")


@command("start", 'epic start dev "Faster retries" --goal "Halve the failures" --scope client')
@click.argument("room")
@click.argument("title", required=False)
@click.option("--title", "title_option", hidden=True)
@_GOAL
@_OWNER
@_SCOPE
@secret_option
def start(call: Call, room: str, title: str | None, title_option: str | None, allow_secret: bool, **given: Any) -> None:
    """Start an epic, in discovery.

    It gets a Chores milestone, for tasks that name no other.
    """
    target = call.project.room(room)
    title = call.text(target, title_option or title)
    call.show(trusting(target.epics, allow_secret).start(title, **texts_of(call, target, given)), epic_line)


@command("ask", 'epic ask dev 7k2q "What is success?" --kind success --to ann')
@words_argument("ROOM EPIC [TEXT]")
@click.option(
    "--kind", default="product", metavar="KIND", help="product (the default), technical, constraint or success."
)
@click.option("--to", metavar="NAME", multiple=True, callback=only_one, help="By default, the epic's owner.")
@secret_option
def ask(call: Call, words: Words, id: str | None, allow_secret: bool, **given: Any) -> None:
    """Ask an intake question."""
    room, (epic,), (text,) = room_and_words(call, words, id, 1)
    call.show(trusting(room.epics, allow_secret).ask(epic, call.text(room, text), **given), question_text)


@command("answer", 'epic answer dev p81m "No retry fails in the soak test"')
@words_argument("ROOM QUESTION [TEXT]")
@secret_option
def answer(call: Call, words: Words, id: str | None, allow_secret: bool) -> None:
    """Answer an intake question."""
    room, (question,), (text,) = room_and_words(call, words, id, 1)
    call.show(trusting(room.epics, allow_secret).answer(question, call.text(room, text)), question_text)


@command("finalize", 'epic finalize dev 7k2q "Cap the backoff first, then add jitter"')
@words_argument("ROOM EPIC [BRIEF]")
@secret_option
def finalize(call: Call, words: Words, id: str | None, allow_secret: bool) -> None:
    """End the intake with a brief, once every question is answered."""
    room, (epic,), (brief,) = room_and_words(call, words, id, 1)
    call.show(trusting(room.epics, allow_secret).finalize(epic, call.text(room, brief)), epic_line)


@command("shape", "epic shape dev 7k2q")
@room_and_id_arguments
def shape(call: Call, words: Words, id: str | None) -> None:
    """Propose milestones from the scopes and the answers on success."""
    room, epic = call.room_and_id(words, id)
    call.show(proposals := room.epics.shape(epic), lambda found: map(plan_text.proposal_line, found))
    if not call.json:
        call.note(f"Start one: foxroom milestone start {room.name} {proposals[0].epic} --proposal ID")


@command("edit", "epic edit dev 7k2q --scope server")
@room_and_id_arguments
@click.option("--title", metavar="TEXT", help="A new title.")
@_GOAL
@click.option("--brief", metavar="TEXT", help="A new brief.")
@_OWNER
@_SCOPE
@labels_option("Take out a scope.", "--remove-scope", "remove_scopes")
@secret_option
def edit(call: Call, words: Words, id: str | None, allow_secret: bool, **given: Any) -> None:
    """Change what an epic says."""
    room, epic = call.room_and_id(words, id)
    call.show(trusting(room.epics, allow_secret).edit(epic, **texts_of(call, room, given)), epic_line)


@command("close", 'epic close dev 7k2q --notes "Shipped in 2.1"')
@words_argument("[ROOM] EPIC")
@click.option("--notes", metavar="TEXT", help="How it ended.")
@click.option("--force", is_flag=True, help="Give it up, whatever is left.")
@secret_option
def close(call: Call, words: Words, id: str | None, notes: str | None, force: bool, allow_secret: bool) -> None:
    """Close an epic whose milestones have passed."""
    if len(words) == 3 and notes is None:  # as `finalize` takes its text
        notes, words = words[2], words[:2]
    room, epic = call.room_and_id(words, id)
    closed = trusting(room.epics, allow_secret).close(epic, notes=notes and call.text(room, notes), force=force)
    call.show(closed, epic_line)


@command("reopen", "epic reopen dev 7k2q")
@room_and_id_arguments
def reopen(call: Call, words: Words, id: str | None) -> None:
    """Take up a closed epic again."""
    room, epic = call.room_and_id(words, id)
    call.show(room.epics.reopen(epic), epic_line)


@command("show", "epic show dev 7k2q --mermaid")
@words_argument("[ROOM] [EPIC]")
@click.option("--mermaid", is_flag=True, help="Draw it, for pasting into a pull request.")
def show(call: Call, words: Words, id: str | None, mermaid: bool) -> None:
    """Show an epic with its intake, milestones and stories."""
    room, epic = room_and_any_id(call, words, id)
    shown = room.epics.show(epic)
    if mermaid:
        call.show({"id": shown.id, "mermaid": room.epics.mermaid(shown.id)}, lambda drawn: drawn["mermaid"])
    else:
        call.show(shown, plan_text.epic_lines)


@command("list", "epic list dev")
@click.argument("room", required=False)
@click.option("--all", "everything", is_flag=True, help="Also the closed ones.")
def list_epics(call: Call, room: str | None, everything: bool) -> None:
    """List the open epics."""
    found = call.project.room(room).epics.list(everything=everything)
    call.show(found, lambda epics: map(epic_line, epics) if epics else "No epics." if everything else "No open epics.")


@command("resume", "epic resume dev 7k2q")
@words_argument("[ROOM] [EPIC]")
def resume(call: Call, words: Words, id: str | None) -> None:
    """Say what a newcomer needs to carry on, in under 4 KB."""
    room, epic = room_and_any_id(call, words, id)
    call.show(room.epics.resume(epic), plan_text.resume_lines)


@command("next", "epic next dev 7k2q")
@words_argument("[ROOM] [EPIC]")
def next_actions(call: Call, words: Words, id: str | None) -> None:
    """List what to do next, each with its command."""
    room, epic = room_and_any_id(call, words, id)
    call.show(room.epics.next(epic), lambda found: map(plan_text.action_text, found) if found else "It is closed.")


@command("pulse", "pulse dev")
@click.argument("room", required=False)
def pulse(call: Call, room: str | None) -> None:
    """Sort the open epics into blocked, intake, review, stale and ready."""
    call.show(call.project.room(room).epics.pulse(), lambda found: _lanes(found) if found else "No open epics.")


def _lanes(found: list[EpicPulse]) -> Iterator[str]:
    for lane, epics in groupby(found, lambda epic: epic.lane):
        yield f"{lane.capitalize()}:"
        for epic in epics:
            yield one_line(f"  {epic.id} {epic.title} ({plan_text.progress_text(epic.progress)})")
            yield one_line(f"    {epic.reason}")
            yield one_line(f"    {epic.next.command_hint}")
