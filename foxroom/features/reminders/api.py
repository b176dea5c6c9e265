"""A room's reminders."""

import builtins
from typing import Annotated

from foxroom.core.arguments import about
from foxroom.core.durations import Duration
from foxroom.core.errors import BadInput, Refused
from foxroom.core.names import same_name
from foxroom.features.messages.addresses import OVERSEER
from foxroom.features.messages.api import Sender
from foxroom.features.messages.model import TO_ALL
from foxroom.features.plans.model import MILESTONE
from foxroom.features.plans.queries import get_plan
from foxroom.features.reminders import operations as reminders
from foxroom.features.reminders.model import Reminder
from foxroom.features.rooms.model import Room
from foxroom.features.tasks.model import STORY
from foxroom.features.tasks.queries import get_task
from foxroom.store.session import Session


class Reminders(Sender):
    """Get it from `Room.reminders`. The loop fires them."""

    def add(
        self,
        to: str,
        text: str,
        *,
        every: Annotated[Duration | None, about("Such as 15m")] = None,
        max_iterations: int | None = None,
        reply_expected: bool = False,
        ack_required: bool = False,
        task: str | None = None,
        story: str | None = None,
        milestone: str | None = None,
        allow_secret: bool = False,
    ) -> Reminder:
        """Send a request now, and repeats it until it is answered, its count is reached or its work is done."""
        if to.lower() in TO_ALL or (Room(self._room).admits_anyone and same_name(to.removeprefix("@"), OVERSEER)):
            raise BadInput("bad_recipient", "A reminder is for one member.", "Add one for each.")

        def schedule(session: Session, room: Room) -> dict[str, object]:
            task_id = None if task is None else get_task(session, room, task).id
            links = {}
            if story is not None:
                links[STORY] = get_task(session, room, story, only_stories=True).id
            if milestone is not None:
                links[MILESTONE] = get_plan(session, room, MILESTONE, milestone).id
            if why := reminders.why_ended(session, room, task_id, links.get(STORY), links.get(MILESTONE)):
                raise Refused("wrong_state", f"{why[0].upper()}{why[1:]}.", "Name work that is open, or none.")
            return {"remind": reminders.schedule(room, every, max_iterations), **links}

        request = self._send(
            text,
            self._read(schedule),
            to=to,
            reply_expected=reply_expected,
            ack_required=ack_required,
            task=task,
            allow_secret=allow_secret,
        )
        return self._read(lambda session, room: reminders.get_reminder(session, room, request.id))

    def list(self, *, everything: bool = False) -> builtins.list[Reminder]:
        """List the reminders that still run, oldest first; with `everything`, also those that have stopped."""
        return self._read(lambda session, room: reminders.list_reminders(session, room, everything=everything))

    def cancelable(self) -> builtins.list[str]:
        """Return the ids of the reminders that you could cancel now."""
        return self._possible(reminders.cancelable)

    def cancel(self, id: str) -> Reminder:
        """Stop a reminder. What its request asks for is still owed."""
        return self._write(lambda session, room, member: reminders.cancel(session, room, member, id))
