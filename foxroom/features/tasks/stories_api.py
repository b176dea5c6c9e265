"""A room's stories."""

import builtins
from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated

from foxroom.api.client import RoomClient
from foxroom.core.arguments import Priority, Words, one_of
from foxroom.core.errors import check_limit
from foxroom.core.names import same_name
from foxroom.features.fields.checks import as_items
from foxroom.features.members.admission import name_in
from foxroom.features.rooms.model import Member, Room
from foxroom.features.rooms.queries import get_room
from foxroom.features.task_files.writing import update_files
from foxroom.features.tasks import stories
from foxroom.features.tasks.api import Tasks
from foxroom.features.tasks.confirmed_claims import needs_remote
from foxroom.features.tasks.details import Details
from foxroom.features.tasks.model import ACCEPTED, DONE, IN_PROGRESS, IN_REVIEW, STORY_STAGES, UNFINISHED, Task
from foxroom.features.tasks.queries import current, get_current_task, get_task, list_stories
from foxroom.features.tasks.selection import Selection, facets_of
from foxroom.features.tasks.stories import Move, Story, story_of
from foxroom.git.head import branch_of
from foxroom.store.session import Session

STATES = tuple(STORY_STAGES)


class Stories(RoomClient):
    """Get it from `Room.stories`. Every method of `Tasks` takes a story too."""

    STATES = STATES

    def add(
        self,
        milestone: str,
        title: str,
        description: str | None = None,
        *,
        owner: str | None = None,
        priority: Priority = None,
        labels: Words = (),
        depends_on: Words = (),
        criteria: Sequence[str] = (),
        propose: bool = False,
    ) -> Story:
        """Add a story. It is accepted at once if you lead the epic, unless you only `propose` it."""
        details = Details(title, description, priority, None, milestone, labels, depends_on, criteria)
        story = self._write(partial(stories.add_story, details=details, owner=owner, propose=propose))
        update_files(self._store, [story], create=True)
        return story_of(story)

    def move(
        self,
        id: str,
        state: Annotated[str, one_of(STATES)],
        *,
        notes: str | None = None,
        sync: bool | None = None,
        no_code: bool = False,
    ) -> Story:
        """Move a story to another state. To start an accepted one is to claim it, so `sync` is as for `Tasks.claim`."""
        status = stories.state_named(state)
        if status == IN_PROGRESS and (whole_id := self._claim_to_confirm(id, sync)):
            return story_of(self._as(Tasks).claim(whole_id, notes=notes, sync=True))
        given = {"notes": notes, "branch": branch_of(self._store.checkout) if status == IN_PROGRESS else None}
        code = self._as(Tasks)._code_of(id, None) if status in (IN_REVIEW, DONE) and not no_code else {}
        was = self._read(lambda session, room: get_task(session, room, id, only_stories=True)).status
        story = self._change(id, partial(stories.move_story, status=status, given=given, code=code))
        if (was, status) == (ACCEPTED, IN_PROGRESS) and same_name(story.owner, self._actor().id):
            task = self._read(lambda session, room: get_task(session, room, story.id, only_stories=True))
            return story_of(self._as(Tasks)._begin(task, is_resumed=False))
        return story

    def moves(self, id: str) -> builtins.list[Move]:
        """List the states to which you could move a story now."""

        def find(session: Session, room: Room, member: Member) -> builtins.list[Move]:
            return stories.possible_moves(session, room, member, get_current_task(session, room, id, only_stories=True))

        return self._possible(find)

    def edit(
        self,
        id: str,
        *,
        title: str | None = None,
        description: str | None = None,
        owner: str | None = None,
        priority: Priority = None,
        milestone: str | None = None,
    ) -> Story:
        """Change a story. An `owner` of "none" removes it. `Tasks.edit` changes its lists, such as its labels."""
        details = Details(title, description, priority, milestone=milestone)
        return self._change(id, partial(stories.edit_story, details=details, owner=owner))

    def show(self, id: str) -> Story:
        """Return a story. `Tasks.show` has its history too."""
        return self._show(lambda session, room: story_of(get_current_task(session, room, id, only_stories=True)))

    def list(
        self,
        *,
        states: Sequence[str] = UNFINISHED,
        milestone: str | None = None,
        epic: str | None = None,
        owner: str | None = None,
        limit: int | None = None,
    ) -> builtins.list[Story]:
        """List stories, oldest first."""

        def find(session: Session, room: Room) -> builtins.list[Story]:
            having = facets_of(session, room, Selection(holder=owner, milestone=milestone, epic=epic))
            wanted = set(map(stories.state_named, as_items(states)))
            found = current(session, room, lambda: list_stories(session, room.id, wanted, having, limit))
            return list(map(story_of, found))

        check_limit(limit)
        return self._show(find)

    def _change(self, id: str, change: Callable[[Session, Room, Member, Task], Task]) -> Story:
        def run(session: Session, room: Room, member: Member) -> Task:
            return change(session, room, member, get_current_task(session, room, id, only_stories=True))

        story = self._write(run)
        update_files(self._store, [story])
        return story_of(story)

    def _claim_to_confirm(self, id: str, sync: bool | None) -> str | None:
        """Return the story's whole id if starting it is a claim that the remote has to confirm."""

        def find(session: Session) -> str | None:
            room = get_room(session, self._room)
            with session.stand_ins.showing_drafts(session.checkout.name):
                story, me = get_current_task(session, room, id, only_stories=True), name_in(session, room, actor)
            is_a_claim = story.status == ACCEPTED and same_name(story.holder or me, me)
            return story.id if is_a_claim and (needs_remote(session, room.id) if sync is None else sync) else None

        actor = self._actor()
        return self._store.run(find)
