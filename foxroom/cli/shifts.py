"""shift, and how its story reads."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from foxroom.cli.call import Call, Function, command
from foxroom.cli.render import local_time, task_line
from foxroom.core.text import counted, first_line, one_line

if TYPE_CHECKING:
    from foxroom.api.exports import FinishedWork, LostAgent, ShiftReport, Stall

_MOST_SHOWN, _LONGEST_TITLE, _LONGEST_CAUSE = 3, 40, 240


def shift_options(function: Function) -> Function:
    options = (
        click.option("--until", metavar="TIME", help="Wake no agent after this: 07:00, 7am, a date and time, or 8h."),
        click.option("--max-turns", type=int, metavar="N", help="Wake agents at most this often, in all."),
        click.option("--epic", metavar="ID", help="Offer only this epic's work."),
        click.option("--lead", metavar="NAME", help="The agent that coordinates meanwhile."),
        click.option("--patience", metavar="TIME", help="How long an offer of work stands (default 30s)."),
    )
    for option in reversed(options):
        function = option(function)
    return function


@command("start", "shift start dev --epic 7k2q --lead ann --until 07:00 --max-turns 200")
@click.argument("room", required=False)
@shift_options
def start(call: Call, room: str | None, **terms: Any) -> None:
    """Have the loop give ready work to the agents that are running.

    It needs --until, --max-turns or both. `foxroom up` takes the same options, and also starts the agents.
    """
    story = call.project.room(room).shifts.start(**terms)
    call.show(story, lambda _: headline(story))
    if not call.project.loop_status().looks_after(story.room):
        call.note("Work is offered only while the loop runs: foxroom loop start")


@command("show", "shift show dev")
@click.argument("room", required=False)
def show(call: Call, room: str | None) -> None:
    """Tell the story of the shift that runs, or of the last one."""
    call.show(call.project.room(room).shifts.show(), _whole_story)


@command("end", "shift end dev")
@click.argument("room", required=False)
def end(call: Call, room: str | None) -> None:
    """End the shift. No agent is then woken until a person posts."""
    call.show(call.project.room(room).shifts.end(), _whole_story)


def headline(story: ShiftReport) -> str:
    about = f" on epic {story.epic}" if story.epic else ""
    if story.lead:
        about += f", led by {story.lead},"
    if story.ended_at:
        course = f"ran from {local_time(story.started_at)} to {local_time(story.ended_at)}, when {story.reason}"
    else:
        course = f"runs from {local_time(story.started_at)}" + (
            f" until {local_time(story.until)}" if story.until else ""
        )
    turns = f"{story.turns} of {counted(story.max_turns, 'turn')}" if story.max_turns else counted(story.turns, "turn")
    return one_line(f"Shift in {story.room}{about} {course}. {turns} used.")


def story_lines(story: ShiftReport, everything: bool) -> Iterator[str]:
    """Yield the lines of a shift's report, but for its headline and what needs a person."""
    most = None if everything else _MOST_SHOWN
    by_member: dict[str, list[FinishedWork]] = {}
    for work in story.finished:
        by_member.setdefault(work.member, []).append(work)
    for member, works in by_member.items():
        titles = [f"{work.id} {first_line(work.title, _LONGEST_TITLE)}" for work in works]
        if everything:
            yield f"  {one_line(member)} finished {len(works)}:"
            yield from (f"    {work.id} {one_line(work.title)} ({one_line(work.outcome)})" for work in works)
        else:
            more = "; …" if titles[most:] else ""
            yield f"  {one_line(member)} finished {len(works)}: {'; '.join(titles[:most])}{more}"
    yield from () if by_member else ["  Nothing was finished."]
    finishers = {work.id: work.member for work in story.finished}
    if earlier := 0 if everything else len(story.losses[:-_MOST_SHOWN]):
        yield f"  Agents were lost {earlier} more times before these:"
    yield from (_loss_text(loss, finishers) for loss in story.losses[earlier:])
    left = story.left[:most]
    more = f", of which {len(left)} shown" if story.left_count > len(left) else ""
    yield f"  {story.left_count} left{more}:" if left else "  Nothing is left."
    yield from (f"    {task_line(task)}" for task in left)


def stall_text(stall: Stall) -> str:
    return f"  [{stall.room}] {first_line(stall.cause, _LONGEST_CAUSE)}\n    {one_line(stall.fix)}"


def _whole_story(story: ShiftReport) -> Iterator[str]:
    yield headline(story)
    if story.turns_by:
        yield one_line("  Turns: " + ", ".join(f"{name} {count}" for name, count in story.turns_by.items()))
    yield from story_lines(story, True)
    yield f"Needs you:{'' if story.needs_you else ' nothing'}"
    yield from map(stall_text, story.needs_you)


def _loss_text(loss: LostAgent, finishers: dict[str, str]) -> str:
    fates = [
        f"{task.id} {first_line(task.title, _LONGEST_TITLE)} went back, and "
        + (f"{finishers[task.id]} finished it" if task.id in finishers else f"is {task.status}")
        for task in loss.work
    ]
    restored = (
        "" if loss.restored is None else ", and was restored" if loss.restored else ", and was not restored by the loop"
    )
    return "  " + one_line("; ".join([f"{loss.member} {loss.why} at {local_time(loss.at)}{restored}", *fates]))
