"""The milestones of a room's epics, and their stories."""

import builtins
from collections.abc import Sequence
from functools import partial

from foxroom.api.planner import Planner
from foxroom.core.errors import check_limit
from foxroom.core.names import same_name
from foxroom.features.filing.files import update_files
from foxroom.features.plans import editing, milestones, model, stories
from foxroom.features.plans.model import MILESTONE, STORY, Plan
from foxroom.features.plans.queries import epics, get_current_plan, get_epic, milestones_of
from foxroom.features.plans.queries import stories as list_stories
from foxroom.features.rooms.enlisting import name_in
from foxroom.features.rooms.model import Member, Room
from foxroom.features.rooms.queries import get_room
from foxroom.features.tasks.checks import as_items, checked_texts
from foxroom.features.tasks.claims import needs_remote
from foxroom.features.tasks.model import IN_PROGRESS
from foxroom.features.work.selection import Selection, facets_of
from foxroom.reports.plans import Milestone, Story, milestone_of, story_of
from foxroom.store.session import Session


class Milestones(Planner):
    """Get it from `Room.milestones`."""

    def start(
        self, epic: str, title: str | None = None, *, proposal: str | None = None, goal: str | None = None
    ) -> Milestone:
        """In a finalized epic: with a title, or from one of the proposals of `Epics.shape`."""

        def run(session: Session, room: Room, member: Member) -> Milestone:
            plan = get_epic(session, room, epic)
            return milestone_of(session, milestones.start(session, room, member, plan, title, proposal, goal))

        update_files(self._store, [milestone := self._write(run)], create=True)
        return milestone

    def criteria(self, id: str, text: str | Sequence[str], *, remove: bool = False) -> Milestone:
        """Adds acceptance criteria, or takes them out."""
        return self._change(MILESTONE, id, partial(editing.edit_criteria, items=text, remove=remove), milestone_of)

    def edit(self, id: str, *, title: str | None = None, goal: str | None = None) -> Milestone:
        return self._change(
            MILESTONE, id, partial(editing.edit_texts, texts={"title": title, "goal": goal}), milestone_of
        )

    def review(self, id: str, verdict: str, notes: str | None = None) -> Milestone:
        """The verdict is pass or block."""
        return self._change(MILESTONE, id, partial(milestones.review, verdict=verdict, notes=notes), milestone_of)

    def show(self, id: str) -> Milestone:
        def show(session: Session, room: Room) -> Milestone:
            shown = milestone_of(session, plan := get_current_plan(session, room, MILESTONE, id))
            return milestone_of(session, plan) if session.look_at([one.file for one in shown.stories]) else shown

        return self._show(show)

    def list(self, epic: str | None = None) -> builtins.list[Milestone]:
        """Those of one epic, or of every open one."""

        def find(session: Session, room: Room) -> builtins.list[Milestone]:
            found = epics(session, room) if epic is None else [get_epic(session, room, epic)]
            return [milestone_of(session, one) for plan in found for one in milestones_of(session, plan)]

        return self._show(find)


class Stories(Planner):
    """Get it from `Room.stories`."""

    STATES = tuple(model.STATUSES[STORY])

    def add(
        self,
        milestone: str,
        title: str,
        description: str | None = None,
        *,
        owner: str | None = None,
        priority: int | str | None = None,
        propose: bool = False,
    ) -> Story:
        """It is accepted at once if you lead the epic, unless you only `propose` it."""

        def run(session: Session, room: Room, member: Member) -> Story:
            fields = editing.story_fields(session, room, {"title": title, "description": description}, owner, priority)
            home = milestones.get_open_milestone(session, room, milestone)
            return story_of(stories.add(session, room, member, home, fields, propose=propose))

        update_files(self._store, [story := self._write(run)], create=True)
        return story

    def move(self, id: str, state: str, *, notes: str | None = None, sync: bool | None = None) -> Story:
        """To start an accepted story is to claim it, so `sync` is as for `Tasks.claim`."""
        status = stories.state_named(state)
        if status == IN_PROGRESS and (story := self._to_be_confirmed(id, sync)):
            from foxroom.api.tasks import Tasks

            self._as(Tasks).claim(story, notes=notes, sync=True)
            return self.show(story)
        branch = self._store.checkout.branch() if status == IN_PROGRESS else None

        def move(session: Session, room: Room, member: Member, story: Plan) -> None:
            stories.move(session, room, member, story, status, checked_texts(room, {"notes": notes, "branch": branch}))

        return self._change(STORY, id, move, lambda _, story: story_of(story))

    def edit(
        self,
        id: str,
        *,
        title: str | None = None,
        description: str | None = None,
        owner: str | None = None,
        priority: int | str | None = None,
        milestone: str | None = None,
    ) -> Story:
        """An `owner` of "none" removes it."""
        texts = {"title": title, "description": description}
        change = partial(editing.edit_story, texts=texts, owner=owner, priority=priority, milestone=milestone)
        return self._change(STORY, id, change, lambda _, story: story_of(story))

    def show(self, id: str) -> Story:
        return self._show(lambda session, room: story_of(get_current_plan(session, room, STORY, id)))

    def list(
        self,
        *,
        states: Sequence[str] = model.UNFINISHED,
        milestone: str | None = None,
        epic: str | None = None,
        owner: str | None = None,
        limit: int | None = None,
    ) -> builtins.list[Story]:
        """Oldest first."""

        def find(session: Session, room: Room) -> builtins.list[Story]:
            having = facets_of(session, room, Selection(holder=owner, milestone=milestone, epic=epic))
            wanted = set(map(stories.state_named, as_items(states)))
            session.look_at([one.file for one in list_stories(session, room.id, wanted, having, limit)])
            return list(map(story_of, list_stories(session, room.id, wanted, having, limit)))

        check_limit(limit)
        return self._show(find)

    def _to_be_confirmed(self, id: str, sync: bool | None) -> str | None:
        """The whole id, if the remote has to confirm that you start it."""

        def find(session: Session) -> str | None:
            room = get_room(session, self._room)
            with session.stand_ins.showing_drafts(session.checkout.name):
                story, me = get_current_plan(session, room, STORY, id), name_in(session, room, actor)
            is_a_claim = story.status == model.ACCEPTED and same_name(story.owner or me, me)
            return story.id if is_a_claim and (needs_remote(session, room.id) if sync is None else sync) else None

        actor = self._actor()
        return self._store.run(find)
