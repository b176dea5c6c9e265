"""A room at a glance."""

from collections import Counter
from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any, NamedTuple

from foxroom.core import clock
from foxroom.core.errors import BadInput, did_you_mean
from foxroom.features.conflicts.report import Conflict, open_conflicts
from foxroom.features.delivery import outbox, wake_policy
from foxroom.features.interviews.queries import Obligation, obligations
from foxroom.features.loop.report import LoopStatus, loop_status
from foxroom.features.members.agent_conditions import has_ended
from foxroom.features.members.costs import cost_of
from foxroom.features.members.liveness import is_hidden
from foxroom.features.members.presence import presence_of
from foxroom.features.messages.flood_guards import is_paused
from foxroom.features.messages.model import INTERVIEW, LOST_RACE
from foxroom.features.messages.needs import most_pressing, owed, owes_since
from foxroom.features.panes.bindings import Binding, DeliveryBinding, all_bindings, binding_of
from foxroom.features.reminders.model import Reminder
from foxroom.features.reminders.operations import list_reminders
from foxroom.features.reservations.model import Reservation
from foxroom.features.reservations.queries import Overlap, overlaps, reservations
from foxroom.features.rooms.model import Member, Room
from foxroom.features.rooms.queries import get_room, members, session_of
from foxroom.features.shifts.report import shift_line
from foxroom.features.status import stalls
from foxroom.features.status.stalls import CONFLICT, DEBTS, LANES, STALE, Stall
from foxroom.features.tasks.cycles import Cycle, cycles_in
from foxroom.features.tasks.model import BLOCKED, Task
from foxroom.features.tasks.queries import count_tasks, count_unfinished_stories, list_tasks, unmerged_tasks
from foxroom.features.timeline.entries import Entry, entry_of
from foxroom.features.turns.operations import floor_of
from foxroom.git import trees
from foxroom.git.refs import branch_names
from foxroom.store import layout
from foxroom.store.layout import LOCAL_ONLY
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.sync.history import homeless_events, with_history

MOST_LISTED, MOST_IF_VERBOSE = 5, 100  # for each member and lane

_DAY = 86_400_000
Probe = tuple[DeliveryBinding, str | None]  # with why it is not ok


class MemberStatus(NamedTuple):
    id: str
    kind: str
    role: str | None
    notify: str
    read_only: bool
    muted: bool
    session: str | None
    engagement: str  # listening, cadence or idle
    activity: str | None  # busy, idle or waiting, if they report it
    last_seen_at: str | None
    delivery_binding: DeliveryBinding | None
    undelivered: int
    undelivered_why: str | None
    wakes: int  # in this clone, in the last day
    tokens: int | None  # likewise, if it reports them
    exited: bool  # its agent has ended, though its pane may still be there


class Debt(NamedTuple):
    member: str
    entry: Entry  # its `needs` say what is owed


class SyncStatus(NamedTuple):
    unpushed: int  # events of this room
    last_worked_at: str | None
    error: str | None  # why the last try failed
    dropped: int = 0  # events that the sync branch has lost, and that only `foxroom sync` sends again


class Unmerged(NamedTuple):
    task: Task
    branch_deleted: bool


class Status(NamedTuple):
    id: str
    title: str
    coordinator: str | None
    closed: bool
    mode: str
    speaker: str | None
    paused: bool  # the loop guard keeps agents' messages from waking others
    shift: str | None  # a line on one that runs, or whose end still holds the agents
    members: list[MemberStatus]
    tasks: dict[str, int]
    stories: dict[str, int]  # those that are unfinished
    lanes: list[str]  # those that were asked for; the lists of the others are empty
    owed_counts: dict[str, int]  # the lists may be cut short
    owed: list[Debt]
    blocked: list[Task]
    stale: list[Stall]
    more_stale: bool  # that list is cut short
    lost_races: list[Entry]
    overlaps: list[Overlap]
    cycles: list[Cycle]
    interviews: list[Obligation]  # the steps that they wait for
    reservations: list[Reservation]
    reminders: list[Reminder]
    last_delivery_trace: dict[str, Any] | None
    loop: LoopStatus
    uncommitted_events: int  # that no commit holds, and no remote
    left_out_events: int  # those of them that no checkout's file holds any more
    history: str  # code, sync-branch or local
    sync: SyncStatus | None  # None where sync is not in use
    unmerged: list[Unmerged]
    drafts: list[str]  # the files, in any worktree, whose hand edits are not recorded yet
    conflicts: list[Conflict]  # between worktrees, branches and the base


def status(store: Store, name: str, only: Collection[str], verbose: bool) -> Status:
    lanes, most = _lanes(only), MOST_IF_VERBOSE if verbose else MOST_LISTED
    bound = probe_bindings(store, name)

    if synced := store.local.get(layout.SYNC_STATE):
        from foxroom.sync.exchange import catch_up_with_last_fetch

        catch_up_with_last_fetch(store)

    clashes = open_conflicts(store, name) if CONFLICT in lanes else []

    def report(session: Session) -> Status:
        room, now = get_room(session, name), clock.now_ms()
        syncing = session.config.history != LOCAL_ONLY and (bool(synced) or session.config.syncs_live)
        unpushed = session.outgoing.unsynced() if syncing else None
        present, floor, held = members(session, room), floor_of(session, room, now), reservations(session, now)
        debts, owing = [lane for lane in DEBTS if lane in lanes], stalls.debtors(session, room, present)
        in_conflict = (present, held) if CONFLICT in lanes else ([], [])
        stale, more_stale = _stale(session, room, present, most, now) if STALE in lanes else ([], False)
        return Status(
            id=room.id,
            title=room.title,
            coordinator=room.coordinator,
            closed=room.closed,
            mode=floor.mode,
            speaker=floor.speaker,
            paused=is_paused(session, room),
            shift=shift_line(session, room, now),
            members=[member_status(session, room, member, bound.get(member.id.casefold()), now) for member in present],
            tasks=count_tasks(session, room),
            stories=count_unfinished_stories(session, room),
            lanes=lanes,
            owed_counts={lane: _count_owed(session, room, owing, lane) for lane in debts},
            owed=debts_of(session, room, owing, debts, most),
            blocked=list_tasks(session, room, [BLOCKED], most * (len(present) or 1)) if BLOCKED in lanes else [],
            stale=stale,
            more_stale=more_stale,
            lost_races=[
                entry for _, entry in debts_of(session, room, in_conflict[0], [LOST_RACE], most) if entry.superseded
            ],
            overlaps=[found for found in overlaps(in_conflict[1]) if room.id in (found.winner.room, found.loser.room)],
            cycles=cycles_in(session, room) if CONFLICT in lanes else [],
            interviews=list(islice(obligations(session, room), MOST_IF_VERBOSE)) if INTERVIEW in lanes else [],
            reservations=[] if only else held,
            reminders=[] if only else list_reminders(session, room, everything=False),
            last_delivery_trace=session.local.get(outbox.TRACE, room.id) or None,
            loop=loop_status(store),
            uncommitted_events=session.timeline.count_in(room.id, _held_by_nothing(session, unpushed)),
            left_out_events=session.timeline.count_in(room.id, homeless_events(session).all),
            history=session.config.history,
            sync=None
            if unpushed is None
            else SyncStatus(
                session.timeline.count_in(room.id, unpushed),
                synced.get("last_worked_at"),
                synced.get("error"),
                session.timeline.count_in(room.id, session.outgoing.dropped()),
            ),
            unmerged=unmerged(session, room),
            drafts=sorted({source.path for source in session.stand_ins.drafted(room.id, "")}),
            conflicts=clashes,
        )

    return with_history(store, report)


def debts_of(session: Session, room: Room, present: list[Member], reasons: list[str], most: int) -> list[Debt]:
    return [
        Debt(member.id, entry_of(session, event, needs))
        for member in present
        for event, needs in most_pressing(session, owed(session, room, member.id, reasons, most), None)
    ]


def probe_bindings(store: Store, room: str) -> dict[str, Probe]:
    """Probe each binding, and return the results by folded name. It asks tmux, so call it outside the lock."""
    return {
        binding.member.casefold(): _probe(store, binding)
        for binding in all_bindings(store.local)
        if binding.room == room
    }


def member_status(session: Session, room: Room, member: Member, probed: Probe | None, now: int) -> MemberStatus:
    undelivered, why, cost = 0, None, cost_of(session.local, member.id, now - _DAY)
    binding = binding_of(session.local, room.id, member.id)
    if probed and (queue := outbox.collect(session, room.id, member.id)).waiting:
        held = wake_policy.due(session, room.id, member.id, queue, now).why
        undelivered, why = len(queue.waiting), probed[1] or queue.why or held
    return MemberStatus(
        id=member.id,
        kind=member.kind,
        role=member.role,
        notify=member.notify,
        read_only=member.read_only,
        muted=member.muted,
        session=session_of(session, member),
        **presence_of(session, member.id, now)._asdict(),
        delivery_binding=probed[0] if probed else None,
        undelivered=undelivered,
        undelivered_why=why,
        wakes=cost.wakes,
        tokens=cost.tokens,
        exited=bool(binding and has_ended(session.local, binding) and not is_hidden(session.local, member.id)),
    )


def unmerged(session: Session, room: Room) -> list[Unmerged]:
    tasks = unmerged_tasks(session, room)
    branches = branch_names(session.checkout) if tasks else set()
    # Another machine's branch may not have been pushed yet, so only one whose commit has been here counts as deleted.
    return [
        Unmerged(
            task,
            bool(task.branch) and task.branch not in branches and trees.exists(session.checkout, task.commit or ""),
        )
        for task in tasks
    ]


def _stale(session: Session, room: Room, present: list[Member], most: int, now: int) -> tuple[list[Stall], bool]:
    """Return the stale debts, at most `most` of a kind for each member, and whether there are more."""
    seen: Counter[tuple[str | None, str]] = Counter()
    listed = []
    for stall in stalls.stale(session, room, present, most + 1, now):
        seen[stall.member, stall.kind] += 1
        listed += [stall] if seen[stall.member, stall.kind] <= most else []
    return listed, len(listed) < seen.total()


def _probe(store: Store, binding: Binding) -> Probe:
    from foxroom.features.panes.probing import look_unless_hidden

    sighting = look_unless_hidden(store.local, binding)
    return binding.described(sighting.health), sighting.reason


def _held_by_nothing(session: Session, unpushed: list[int] | None) -> Iterable[int]:
    placements = session.ledger.placements
    if unpushed is None:
        return placements.uncommitted()
    off_the_branch = {*unpushed, *session.outgoing.withheld()}
    return off_the_branch - placements.committed_among(off_the_branch)


def _lanes(only: Collection[str]) -> list[str]:
    for lane in only:
        if lane not in LANES:
            hint = f"{did_you_mean(lane, LANES)}Use any of: {', '.join(LANES)}."
            raise BadInput("bad_lane", f"There is no lane {lane!r}.", hint)
    return [lane for lane in LANES if lane in only or not only]


def _count_owed(session: Session, room: Room, present: list[Member], reason: str) -> int:
    count = session.states.count_noticed
    return sum(count(room.id, member.id, reason, owes_since(session, room, member.id)) for member in present)
