"""A room's epics, and their delivery logs."""

import builtins
from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, TypeVar

from foxroom.core import clock
from foxroom.core.arguments import Words, one_of
from foxroom.core.errors import check_limit
from foxroom.features.plans import epics
from foxroom.features.plans.editing import edit_epic
from foxroom.features.plans.finishing import close_epic
from foxroom.features.plans.log import LISTS, LogEntry, latest_log
from foxroom.features.plans.mermaid_report import mermaid
from foxroom.features.plans.milestones_api import Planner
from foxroom.features.plans.model import EPIC, QUESTION_KINDS, Plan, Proposal, Question
from foxroom.features.plans.next_report import EpicPulse, NextAction, next_actions, pulse
from foxroom.features.plans.queries import epics as list_epics
from foxroom.features.plans.queries import get_epic, milestones_of
from foxroom.features.plans.report import Epic, epic_of
from foxroom.features.plans.resume_report import Resume, resume
from foxroom.features.plans.survey_report import Survey, survey_of
from foxroom.features.rooms.model import Member, Room
from foxroom.features.task_files.writing import update_files
from foxroom.store.session import Session

T = TypeVar("T")


class Epics(Planner):
    """Get it from `Room.epics`. A step out of order raises `Refused`. To read, the only open epic needs no id."""

    def start(self, title: str, *, goal: str | None = None, owner: str | None = None, scopes: Words = ()) -> Epic:
        """Start an epic, in discovery and with a milestone for chores. By default you own it."""

        def run(session: Session, room: Room, member: Member) -> Epic:
            return epic_of(session, epics.start(session, room, member, title, goal, owner, scopes))

        epic = self._write(run)
        update_files(self._store, [epic, *epic.milestones], create=True)
        return epic

    def ask(
        self, epic: str, text: str, *, kind: Annotated[str, one_of(QUESTION_KINDS)] = "product", to: str | None = None
    ) -> Question:
        """Ask a question of an epic's intake.

        `kind` is product, technical, constraint or success. By default it goes to the epic's author.
        """
        return self._write(
            lambda session, room, by: epics.ask(session, room, by, get_epic(session, room, epic), text, kind, to)
        )

    def answer(self, question: str, text: str) -> Question:
        """Answer a question of an epic's intake."""
        return self._write(lambda session, room, by: epics.answer(session, room, by, question, text))

    def answerable(self, epic: str) -> builtins.list[str]:
        """Return the ids of the questions that you could answer now."""
        return self._possible(
            lambda session, room, by: epics.answerable(session, room, by, get_epic(session, room, epic))
        )

    def finalize(self, epic: str, brief: str) -> Epic:
        """End the intake, once every question has an answer."""
        return self._change(EPIC, epic, partial(epics.finalize, brief=brief), epic_of)

    def shape(self, epic: str) -> builtins.list[Proposal]:
        """Propose milestones from the scopes and the answers on success."""

        def run(session: Session, room: Room, member: Member) -> builtins.list[Proposal]:
            epics.shape(session, room, member, get_epic(session, room, epic))
            return epic_of(session, get_epic(session, room, epic)).proposals

        return self._write(run)

    def edit(
        self,
        epic: str,
        *,
        title: str | None = None,
        goal: str | None = None,
        brief: str | None = None,
        owner: str | None = None,
        scopes: Words = (),
        remove_scopes: Words = (),
    ) -> Epic:
        """Change an epic. Its `scopes` are added to."""
        texts = {"title": title, "goal": goal, "brief": brief}
        return self._change(
            EPIC, epic, partial(edit_epic, texts=texts, owner=owner, added=scopes, removed=remove_scopes), epic_of
        )

    def close(self, epic: str, *, notes: str | None = None, force: bool = False) -> Epic:
        """Close an epic once every milestone has passed, or by `force`."""
        return self._change(EPIC, epic, partial(close_epic, notes=notes, force=force), epic_of)

    def reopen(self, epic: str) -> Epic:
        """Reopen a closed epic."""
        return self._change(EPIC, epic, epics.reopen, epic_of)

    def show(self, epic: str | None = None) -> Epic:
        """Return an epic, with its milestones and their stories."""

        def show(session: Session, _: Room, plan: Plan) -> Epic:
            shown = epic_of(session, plan)
            files = [story.file for milestone in shown.milestones for story in milestone.stories]
            return epic_of(session, plan) if session.look_at(files) else shown

        return self._about(epic, show)

    def list(self, *, everything: bool = False) -> builtins.list[Epic]:
        """List the open epics, or all, oldest first."""

        def find(session: Session, room: Room) -> builtins.list[Epic]:
            session.look_at([one.file for one in list_epics(session, room, everything=True)])
            return [epic_of(session, one) for one in list_epics(session, room, everything=everything)]

        return self._show(find)

    def resume(self, epic: str | None = None) -> Resume:
        """Return what an agent with no memory needs to carry on, in under 4 KB."""
        return self._surveyed(epic, resume)

    def next(self, epic: str | None = None) -> builtins.list[NextAction]:
        """Return what to do, the most pressing first, each with its command."""
        return self._surveyed(epic, lambda _, survey: next_actions(survey))

    def mermaid(self, epic: str | None = None) -> str:
        """Return the plan as a flowchart, in a Markdown fence."""
        return self._about(epic, mermaid)

    def pulse(self) -> builtins.list[EpicPulse]:
        """Return the open epics by lane: blocked, intake, review, stale and ready."""
        actor = self._actor_if_any()
        return self._read(lambda session, room: pulse(session, room, actor, clock.now_ms()))

    def _surveyed(self, epic: str | None, report: Callable[[Session, Survey], T]) -> T:
        actor = self._actor_if_any()
        return self._about(epic, lambda session, room, plan: report(session, survey_of(session, room, plan, actor)))

    def _about(self, epic: str | None, query: Callable[[Session, Room, Plan], T]) -> T:
        def run(session: Session, room: Room) -> T:
            plan = get_epic(session, room, epic)
            session.look_at([one.file for one in milestones_of(session, plan)])
            return query(session, room, plan)

        return self._show(run)


class DeliveryLog(Planner):
    """Get it from `Room.log`."""

    def append(
        self,
        epic: str,
        title: str,
        *,
        completed: Sequence[str] = (),
        in_flight: Sequence[str] = (),
        blockers: Sequence[str] = (),
        next: Sequence[str] = (),
        notes: str | None = None,
    ) -> LogEntry:
        """Add an entry to an epic's log."""

        def run(session: Session, room: Room, member: Member) -> LogEntry:
            lists = dict(zip(LISTS, (completed, in_flight, blockers, next), strict=True))
            return epics.append_log(session, room, member, get_epic(session, room, epic), title, lists, notes)

        return self._write(run)

    def show(self, epic: str | None = None, *, limit: int | None = None) -> list[LogEntry]:
        """Return the latest entries, oldest first."""
        check_limit(limit)
        return self._show(lambda session, room: latest_log(session, room.id, get_epic(session, room, epic).id, limit))
