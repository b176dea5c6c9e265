"""The rows that a live view shows and settles: what needs you, and what waits to land."""

from collections.abc import Iterator
from typing import NamedTuple

from foxroom.core.ids import derived_id
from foxroom.core.text import in_brief
from foxroom.features.landing.base import bases_of
from foxroom.features.landing.queue import needs_a_verdict, pieces_of
from foxroom.features.landing.reviews import may_review
from foxroom.features.members.admission import member_or_newcomer
from foxroom.features.members.identity import Actor
from foxroom.features.needs.remedies import REMEDIES, Remedy
from foxroom.features.needs.report import what_waits
from foxroom.features.needs.requests import Request
from foxroom.features.rooms.model import PERSON, Member, Room
from foxroom.features.rooms.queries import get_room, oversees
from foxroom.features.status.stalls import Stall
from foxroom.features.tasks.model import Task
from foxroom.features.tasks.operations import obstacle_to
from foxroom.features.tasks.queries import find_task
from foxroom.features.timeline.entries import Entry
from foxroom.git.settings import Settings
from foxroom.store.session import Session
from foxroom.store.store import Store

_MOST_STALE = 5  # a live view reads its list again and again, and shows the next ones as these are settled
_ABOUT_A_TASK = ("assigned", "claimed", "blocked", "gone", "returned", "review", "unmerged", "merge")


class Need(NamedTuple):
    id: str  # it changes with the row, so that an action names the state that it saw
    room: str
    kind: str
    target: str  # the entry, task, request or member that it is about
    member: str | None
    since: str | None
    text: str
    command: str  # what settles it at a shell
    remedies: list[Remedy]  # those that you may use
    entry: Entry | None = None
    task: Task | None = None
    reader: str | None = None  # whom an entry is for


def needs(store: Store, actor: Actor, only_room: str | None) -> list[Need]:
    """List the approvals first, since an agent stands still for each. Then come your entries, and the rest."""
    waiting = what_waits(store, actor, only_room, _MOST_STALE)

    def rows(session: Session) -> list[Need]:
        found = [
            *(_of_request(session, one) for one in waiting.for_you),
            *(_of_stall(session, one) for one in waiting.stalls),
        ]
        known = session.timeline.rooms()  # an agent in no room asks under the mail, which may not exist yet
        rooms = {name: get_room(session, name) if name in known else Room(name) for name in {one.room for one in found}}
        members = {name: member_or_newcomer(session, room, actor) for name, room in rooms.items()}
        offered = (_for(session, rooms[need.room], members[need.room], need) for need in found)
        return sorted(offered, key=lambda need: need.kind != "approval")

    return store.run(rows)


def queue(session: Session, room: Room, actor: Actor) -> Iterator[Need]:
    """Yield the finished work in the order in which it would land."""
    if not session.states.unmerged(room.id):  # which spares a live view the calls of git below
        return
    member = member_or_newcomer(session, room, actor)
    has_a_check = bool(Settings(session.checkout).get("foxroom.check"))
    for piece in pieces_of(session, room, bases_of(session.checkout, room), may_be_anyones=() if has_a_check else None):
        task, first = piece.task, f"{in_brief(piece.after)} must land first" if piece.after else None
        why = (piece.fault[0] if piece.fault else None) or piece.obstacle or first or "it is ready to land"
        if is_held := needs_a_verdict(room, task):
            why = why.partition(": foxroom ")[0]  # its remedies take the command's place
        text = f"{task.title}\n{why}\n{task.outcome}"
        names = [*([] if is_held else ["land"]), *([] if task.reviewer else ["accept"]), "send_back"]
        remedies, command = [REMEDIES[name].remedy for name in names], f"foxroom land {room.id} {task.id}"
        need = Need(
            "",
            room.id,
            "queue",
            task.id,
            task.owner or task.completed_by,
            task.closed_at,
            text,
            command,
            remedies,
            task=task,
        )
        yield _for(session, room, member, need)


def _of_request(session: Session, request: Request) -> Need:
    entry = request.entry
    heading = f"{entry.subject}\n" if entry.type == "message" and entry.subject else ""
    text = heading + entry.body + (f", but {entry.superseded}" if entry.superseded else "")
    remedies = [REMEDIES[name].remedy for name in request.remedies]
    task = find_task(session, entry.room, entry.task) if entry.task else None
    about = (entry.room, request.kind, request.target, entry.sender, entry.at)
    return Need("", *about, text, request.command, remedies, entry, task, request.reader)


def _of_stall(session: Session, stall: Stall) -> Need:
    task = find_task(session, stall.room, stall.id) if stall.kind in _ABOUT_A_TASK else None
    about = (stall.room, stall.kind, stall.id, stall.member, stall.since)
    return Need("", *about, stall.cause, stall.fix, [REMEDIES[name].remedy for name in stall.remedies], task=task)


def _for(session: Session, room: Room, member: Member, need: Need) -> Need:
    """Give a row its id, and keep only the remedies that this member would not be refused."""
    task = need.task

    def may_use(remedy: Remedy) -> bool:
        rule = REMEDIES[remedy.name]
        if rule.action and task:
            return obstacle_to(session, room, member, rule.action, task) is None
        if rule.is_a_verdict and task:
            return may_review(member, task)
        return member.kind == PERSON if rule.for_people else not rule.directs or oversees(room, member)

    state = (task.status, task.owner, task.commit) if task else ()
    id = derived_id(*map(str, (need.room, need.kind, need.target, need.member, need.since, *state)))
    return need._replace(id=id, remedies=[] if member.read_only else list(filter(may_use, need.remedies)))
