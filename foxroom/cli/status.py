"""status."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import click

from foxroom.cli.call import Call, command, listed
from foxroom.cli.conflicts import conflict_text
from foxroom.cli.reminders import reminder_text
from foxroom.cli.render import cost_text, headed, left_out_text, moment, presence_text, reservation_text, section
from foxroom.core.text import counted, first_line, in_brief, one_line

if TYPE_CHECKING:
    from foxroom.api.exports import MemberStatus, Status

_OWED = {"reply": "a reply to", "ack": "an ack of", "assigned": "a claim for"}


@command("status", "status dev --only blocked,stale,reply")
@click.argument("room", required=False)
@click.option(
    "--only",
    multiple=True,
    metavar="LIST",
    help="Just these: ack, reply, interview, assigned, blocked, stale, conflict.",
)
@click.option("--verbose", "-v", is_flag=True, help="List more of each, with more of their text.")
def status(call: Call, room: str | None, only: tuple[str, ...], verbose: bool) -> None:
    """Show members, tasks, what is owed or stuck, and delivery."""
    found = call.project.room(room).status(only=listed(only), verbose=verbose)
    lines = list(_lanes(found, verbose)) or ["Nothing."] if only else _lines(found, verbose)
    call.show(found, lambda _: map(one_line, lines))


def trace_text(trace: Mapping[str, Any]) -> str:
    what = trace["message_id"] or "the unread count"
    return f"{what} to {trace['recipient'] or 'the room'}: {trace['outcome']} ({trace['reason']})"


def tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items() if count)


def _lanes(status: Status, verbose: bool) -> Iterator[str]:
    width, more = (500, "") if verbose else (70, "; see --verbose")
    if status.owed:
        counts = tally(status.owed_counts)
        cut_short = sum(status.owed_counts.values()) > sum(len(entry.needs) for _, entry in status.owed)
        yield f"Owed ({counts}{more}):" if cut_short else "Owed:"
    for member, entry in status.owed:
        what = " and ".join(_OWED[need] for need in entry.needs)
        about = f" ({moment(entry.at)}, priority {entry.priority})" if verbose else ""
        said = headed(entry)
        text = first_line(one_line(said) if verbose else said, width)
        yield f"  {member} owes {what} {entry.id} from {entry.sender}{about}: {text}"
    yield from section(
        "Interviews:",
        (
            f"{due.interview} {first_line(due.topic, width)} is {due.status}: {due.member} is to {due.type} {due.id}"
            for due in status.interviews
        ),
    )
    yield from section("Would conflict (see: foxroom conflicts):", map(conflict_text, status.conflicts))
    yield from section("Cycles:", (f"{cycle.cause} ({cycle.fix})" for cycle in status.cycles))
    yield from section(
        f"Blocked ({blocked} in all{more}):"
        if (blocked := status.tasks["blocked"]) > len(status.blocked)
        else "Blocked:",
        (
            f"{task.id} {first_line(task.title, width)} ({task.owner}): {first_line(task.blocked_reason or '', width)}"
            for task in status.blocked
        ),
    )
    yield from section(
        f"Stale (there are more{more}):" if status.more_stale else "Stale:",
        (f"{one.id} {one.cause}{f' ({one.fix})' if verbose else ''}" for one in status.stale),
    )
    yield from section(
        "Lost races (until the loser runs `foxroom ack ID`):",
        (f"{one.id} {one.sender} {first_line(one.body, width)}, but {one.superseded}" for one in status.lost_races),
    )
    yield from section(
        "Overlapping reservations (until one is released):",
        (
            f"{loser.id} {loser.holder} reserved {in_brief(globs)}, but {winner.holder} was first"
            for winner, loser, globs in status.overlaps
        ),
    )


def _lines(status: Status, verbose: bool) -> Iterator[str]:
    yield status.id + (f": {status.title}" if status.title else "") + (" (closed)" if status.closed else "")
    if status.mode != "open":
        yield f"Mode: {status.mode}" + (f"; {status.speaker} has the floor" if status.speaker else "")
    if status.paused:
        yield "Loop guard: paused. Agents' messages wake no agent until a person posts or a task is completed."
    yield from [status.shift] if status.shift else []
    yield from section("Members:", (_member_text(member, status.coordinator) for member in status.members))
    yield f"Tasks: {tally(status.tasks) or 'none'}"
    yield from [f"Stories: {stories}"] if (stories := tally(status.stories)) else []
    yield from [] if status.owed else ["Owed: nothing"]
    yield from _lanes(status, verbose)
    yield from section("Reserved:", map(reservation_text, status.reservations))
    yield from section("Reminders:", map(reminder_text, status.reminders))
    trace = status.last_delivery_trace
    yield f"Last delivery: {moment(trace['at'])} {trace_text(trace)}" if trace else "Last delivery: none"
    loop = status.loop
    if loop.running:
        yield f"Loop: running (process {loop.pid})" + (
            f", only for {loop.room}" if loop.room not in (None, status.id) else ""
        )
    else:
        yield "Loop: not running" + (
            " (start it: foxroom loop start)"
            if status.reminders or any(m.delivery_binding for m in status.members)
            else ""
        )
    yield from _git_lines(status)


def _git_lines(status: Status) -> Iterator[str]:
    for task, branch_deleted in status.unmerged:
        where = f" on {task.branch}" if task.branch else ""
        fate = ", which was deleted: merge the work, or reopen the task" if branch_deleted else ""
        yield f"Unmerged: {task.id} {first_line(task.title, 50)}, completed{where}{fate}"
    if sync := status.sync:
        worked = f"last worked {moment(sync.last_worked_at)}" if sync.last_worked_at else "has never worked here"
        yield f"Sync: {worked}; " + (
            f"{counted(sync.unpushed, 'event')} not pushed (foxroom sync)" if sync.unpushed else "all is pushed"
        )
        if sync.dropped:
            lost = counted(sync.dropped, "event")
            yield f"  The sync branch was deleted or rewritten, and lacks {lost}. To send them again: foxroom sync"
        if sync.error:
            yield f"  The last try failed: {sync.error}"
    if status.history == "local":
        yield "Git: rooms stay in this clone"
    elif status.history == "code":
        if (in_files := status.uncommitted_events - status.left_out_events) > 0:
            yield f"Git: {counted(in_files, 'event')} in no commit yet (foxroom commit [--all])"
        if status.left_out_events:
            yield left_out_text(status.left_out_events)
    if status.drafts:
        yield f"Drafts: {in_brief(status.drafts, 3)} (to record them, run in their checkout: foxroom commit)"


def _member_text(member: MemberStatus, coordinator: str | None) -> str:
    labels = (
        member.kind,
        "coordinator" if member.id.casefold() == (coordinator or "").casefold() else None,
        member.role,
        "read-only" if member.read_only else None,
        "muted" if member.muted else None,
    )
    text = f"{member.id} ({', '.join(dict.fromkeys(filter(None, labels)))})"
    if binding := member.delivery_binding:
        text += (
            f" pane {binding.mux_pane_id} {binding.health}" if binding.mux_pane_id else f" by {binding.transport_kind}"
        )
    if member.undelivered:
        text += f", {member.undelivered} undelivered" + (
            f": {member.undelivered_why}" if member.undelivered_why else ""
        )
    cost = f"; {cost_text(member.wakes, member.tokens)} in a day" if member.wakes or member.tokens else ""
    return f"{text}; {'exited' if member.exited else presence_text(member)}{cost}"
