"""What the clients for the parts of a plan share."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from foxroom.api.client import RoomClient
from foxroom.features.filing.files import Filed, update_files
from foxroom.features.plans.model import Plan
from foxroom.features.plans.queries import get_current_plan, get_plan
from foxroom.features.rooms.model import Member, Room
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
        """Changes one part, and any that `change` returns. It rewrites their files, and shows the first."""

        def run(session: Session, room: Room, member: Member) -> tuple[list[Filed], T]:
            others = change(session, room, member, plan := get_current_plan(session, room, kind, id))
            return [plan, *(others or ())], show(session, get_plan(session, room, kind, plan.id))

        changed, shown = self._write(run)
        update_files(self._store, changed)
        return shown
