"""Seeing and answering agents' requests for permission."""

import builtins

from foxroom.core import clock
from foxroom.core.errors import BadInput, NotFound, Refused
from foxroom.core.names import same_name
from foxroom.features.approvals.queries import Approval, approvals
from foxroom.features.approvals.requests import REQUEST
from foxroom.features.members import presence
from foxroom.features.members.directory import directory
from foxroom.features.members.identity import identify, try_to_identify
from foxroom.features.members.persons import refuse_an_agent_as
from foxroom.features.rooms.model import PERSON
from foxroom.store.store import Store

_SHORTEST_PREFIX = 4


class Approvals:
    """Get it from `Project.approvals`. Only a person answers, and never from a process that an agent has started."""

    def __init__(self, store: Store, actor: str | None) -> None:
        self._store, self._actor = store, actor

    def list(self) -> builtins.list[Approval]:
        """List who waits for an approval, and for exactly what."""
        self._store.require_init()
        return approvals(self._store.local)

    def approve(self, id: str) -> Approval:
        """Allow one request, once."""
        return self._answer(id, approved=True)

    def deny(self, id: str) -> Approval:
        """Refuse one request."""
        return self._answer(id, approved=False)

    def _answer(self, id: str, *, approved: bool) -> Approval:
        self._require_a_person()
        self._store.require_writable()
        local = self._store.local
        with local.lock(REQUEST, wait=True):
            found = self._find(id)
            local.put(REQUEST, found.id, value=local.get(REQUEST, found.id) | {"approved": approved})
            is_its_last = all(other.member != found.member for other in self.list() if other.answerable)
            if is_its_last and presence.activity_of(local, found.member, now := clock.now_ms()) == presence.WAITING:
                presence.set_activity(local, found.member, presence.BUSY, now)
        return found

    def _find(self, id: str) -> Approval:
        waiting = self.list()
        found = [
            one
            for one in waiting
            if one.id == id or (one.answerable and len(id) >= _SHORTEST_PREFIX and one.id.startswith(id))
        ]
        if not found and (theirs := [one for one in waiting if same_name(one.member, id)]):
            raise NotFound("unknown_id", f"{id} is an agent. Name its request.", f"It waits for: {theirs[0].fix}")
        if not found:
            raise NotFound(
                "unknown_id", f"No request {id!r} waits. It may have been answered.", "See: foxroom approvals"
            )
        if found[1:]:
            raise BadInput("ambiguous_id", f"Several requests start with {id}.", "Give more of the id.")
        if not found[0].answerable:
            raise Refused(
                "not_answerable",
                f"{found[0].member} can only be answered in its own dialog.",
                f"See it: {found[0].fix}",
            )
        return found[0]

    def _require_a_person(self) -> None:
        """Both the name that is given, and the one that the environment or the pane implies, must be a person's."""
        store = self._store
        people = {member.id.casefold() for member, _ in store.run(directory) if member.kind == PERSON}
        refuse_an_agent_as(store.local, "who answers it")
        actor = identify(store, self._actor, None)
        for one in filter(None, (actor, try_to_identify(store, None, None))):
            if not (one.person or one.id.casefold() in people):
                message = f"Only a person answers a request for permission, and this runs as {one.id}, by {one.source}."
                raise Refused("not_a_person", message, "Run it as yourself, in a terminal of your own.")
