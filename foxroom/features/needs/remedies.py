"""What can be done about a row. Each remedy is one call of the API, so the rules stay where they are."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from foxroom.api.project import Project
    from foxroom.features.needs.rows import Need
    from foxroom.features.rooms.api import Room


class Remedy(NamedTuple):
    name: str
    label: str
    asks: str | None = None  # what its text is, if it needs one


class Case(NamedTuple):
    project: Project
    room: Room
    need: Need
    text: str

    @property
    def id(self) -> str:
        return self.need.target

    @property
    def member(self) -> str:
        return self.need.member or ""


class Rule(NamedTuple):
    remedy: Remedy
    run: Callable[[Case], object]  # a text that it returns is told to the user
    action: str | None = None  # the action on a task that must be allowed
    is_a_verdict: bool = False
    directs: bool = False  # it is for the coordinator and for people
    for_people: bool = False


def _land(case: Case, *ids: str) -> str:
    landings = case.room.tasks.land(ids)
    return "\n".join(f"{one.title}: {one.outcome}; {one.reason}" for one in landings) or "Nothing waits to land."


def _write(case: Case) -> None:
    case.room.send(case.text, to=case.member, task=case.need.task.id if case.need.task else None)


def _break_cycle(case: Case) -> None:
    cycle = next(one for one in case.room.status(only=["conflict"]).cycles if one.id == case.id)
    if cycle.path[1] in case.room.tasks.show(case.id).task.depends_on:
        case.room.tasks.edit(case.id, remove_depends_on=[cycle.path[1]])
    else:
        case.room.tasks.edit(case.id, parent="none")


def _mend_base(case: Case) -> None:
    case.room.tasks.add("Mend the base", description=case.need.text, priority=1)


def _mark_read(case: Case) -> None:
    from foxroom.features.messages.browsing_api import Browser

    case.room._as(Browser).mark_read([case.id])


def _verdict(verdict: str) -> Callable[[Case], object]:
    return lambda case: case.room.interviews.verify(case.id, verdict, case.text or None)


_RULES = (
    Rule(Remedy("reply", "Reply", "Your reply"), lambda case: case.room.send(case.text, reply_to=case.id)),
    Rule(Remedy("answer", "Answer", "Your answer"), lambda case: case.room.epics.answer(case.id, case.text)),
    Rule(Remedy("ack", "Acknowledge"), lambda case: case.room.ack(case.id)),
    Rule(Remedy("read", "Mark read"), _mark_read),
    Rule(Remedy("write", "Write to them", "Your message"), _write),
    Rule(Remedy("carry_on", "Carry on"), lambda case: case.room.send("Carry on."), for_people=True),
    Rule(Remedy("resolve", "Resolve"), lambda case: case.room.resolve(case.id), directs=True),
    Rule(Remedy("release", "Release"), lambda case: case.room.reservations().release(case.id), directs=True),
    # Interviews and plans.
    Rule(Remedy("ask", "Ask", "Your question"), lambda case: case.room.interviews.ask(case.id, case.text)),
    Rule(
        Remedy("answer_interview", "Answer", "Your answer"),
        lambda case: case.room.interviews.answer(case.id, case.text),
    ),
    Rule(Remedy("verify", "Accept"), _verdict("accept")),
    Rule(Remedy("clarify", "Ask for more", "What is unclear"), _verdict("clarify")),
    Rule(Remedy("reject", "Reject", "Why"), _verdict("reject")),
    Rule(Remedy("pass", "Pass"), lambda case: case.room.milestones.review(case.id, "pass"), directs=True),
    Rule(
        Remedy("fail", "Block", "What is missing"),
        lambda case: case.room.milestones.review(case.id, "block", case.text),
        directs=True,
    ),
    # Tasks and their code.
    Rule(Remedy("claim", "Claim"), lambda case: case.room.tasks.claim(case.id), action="claim"),
    Rule(Remedy("abandon", "Give it back"), lambda case: case.room.tasks.abandon(case.id), action="abandon"),
    Rule(Remedy("unblock", "Unblock"), lambda case: case.room.tasks.unblock(case.id), action="unblock"),
    Rule(
        Remedy("reclaim", "Reclaim", "Why"), lambda case: case.room.tasks.reclaim(case.id, case.text), action="reclaim"
    ),
    Rule(Remedy("reopen", "Reopen"), lambda case: case.room.tasks.reopen(case.id), action="reopen"),
    Rule(Remedy("break_cycle", "Cut its first link"), _break_cycle),
    Rule(Remedy("accept", "Approve"), lambda case: case.room.tasks.review(case.id, "approve"), is_a_verdict=True),
    Rule(
        Remedy("send_back", "Block", "What to change"),
        lambda case: case.room.tasks.review(case.id, "block", notes=case.text),
        is_a_verdict=True,
    ),
    Rule(Remedy("land", "Land"), lambda case: _land(case, case.id)),
    Rule(Remedy("retry", "Try again"), _land),
    Rule(Remedy("mend_base", "Add an urgent task"), _mend_base),
    # Agents and the loop.
    Rule(Remedy("approve", "Approve"), lambda case: case.project.approvals.approve(case.id), for_people=True),
    Rule(Remedy("deny", "Deny"), lambda case: case.project.approvals.deny(case.id), for_people=True),
    Rule(
        Remedy("restore", "Restore"),
        lambda case: case.project.agents.restore(case.need.room, case.member),
        for_people=True,
    ),
    Rule(Remedy("stop", "Stop it here"), lambda case: case.project.agents.stop(case.member), for_people=True),
    Rule(
        Remedy("unbind", "Keep them in the inbox"),
        lambda case: case.room.join(case.member, unbind=True),
        for_people=True,
    ),
    Rule(Remedy("start_loop", "Start the loop"), lambda case: case.project.start_loop(), for_people=True),
)
REMEDIES = {rule.remedy.name: rule for rule in _RULES}
