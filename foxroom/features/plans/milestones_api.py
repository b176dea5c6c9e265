"""The milestones of a room's epics."""

import builtins
from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, TypeVar

from foxroom.api.client import RoomClient
from foxroom.core.arguments import one_of
from foxroom.features.plans import editing, milestones
from foxroom.features.plans.finishing import review_milestone
from foxroom.features.plans.model import MILESTONE, Plan
from foxroom.features.plans.queries import epics, get_current_plan, get_epic, get_plan, milestones_of
from foxroom.features.plans.report import Milestone, milestone_of
from foxroom.features.rooms.model import Member, Room
from foxroom.features.task_files.writing import Filed, update_files
from foxroom.store.session import Session

T = TypeVar("T")


class Planner(RoomClient):
    def _change(
        self,
        kind: str,
        id: str,
        change: Callable[[Session, Room, Member, Plan], Sequence[Filed] | None],
        show: Callable[[Session, Plan], T],
    ) -> T:
        """Change one part, and any that `change` returns. It rewrites their files, and shows the first."""

        def run(session: Session, room: Room, member: Member) -> tuple[list[Filed], T]:
            others = change(session, room, member, plan := get_current_plan(session, room, kind, id))
            return [plan, *(others or ())], show(session, get_plan(session, room, kind, plan.id))

        changed, shown = self._write(run)
        update_files(self._store, changed)
        return shown


VERDICTS = ("pass", "block")


class Milestones(Planner):
    """Get it from `Room.milestones`."""

    def start(
        self, epic: str, title: str | None = None, *, proposal: str | None = None, goal: str | None = None
    ) -> Milestone:
        """Start a milestone in a finalized epic: with a title, or from one of the proposals of `Epics.shape`."""

        def run(session: Session, room: Room, member: Member) -> Milestone:
            plan = get_epic(session, room, epic)
            return milestone_of(session, milestones.start(session, room, member, plan, title, proposal, goal))

        update_files(self._store, [milestone := self._write(run)], create=True)
        return milestone

    def criteria(self, id: str, text: Sequence[str] | str, *, remove: bool = False) -> Milestone:
        """Add acceptance criteria, or take them out."""
        return self._change(MILESTONE, id, partial(editing.edit_criteria, items=text, remove=remove), milestone_of)

    def edit(self, id: str, *, title: str | None = None, goal: str | None = None) -> Milestone:
        """Change a milestone's title or goal."""
        return self._change(
            MILESTONE, id, partial(editing.edit_texts, texts={"title": title, "goal": goal}), milestone_of
        )

    def review(self, id: str, verdict: Annotated[str, one_of(VERDICTS)], notes: str | None = None) -> Milestone:
        """Review a milestone. The verdict is pass or block."""
        return self._change(MILESTONE, id, partial(review_milestone, verdict=verdict, notes=notes), milestone_of)

    def show(self, id: str) -> Milestone:
        """Return a milestone with its stories."""

        def show(session: Session, room: Room) -> Milestone:
            shown = milestone_of(session, plan := get_current_plan(session, room, MILESTONE, id))
            return milestone_of(session, plan) if session.look_at([one.file for one in shown.stories]) else shown

        return self._show(show)

    def list(self, epic: str | None = None) -> builtins.list[Milestone]:
        """List the milestones of one epic, or of every open one."""

        def find(session: Session, room: Room) -> builtins.list[Milestone]:
            found = epics(session, room) if epic is None else [get_epic(session, room, epic)]
            return [milestone_of(session, one) for plan in found for one in milestones_of(session, plan)]

        return self._show(find)
