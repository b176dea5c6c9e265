"""Asking for an approval, and waiting for its answer. A request lasts as long as the process that asks."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from foxroom.core import clock, secrets
from foxroom.core.errors import Refused
from foxroom.core.ids import random_id
from foxroom.core.text import first_line, to_json
from foxroom.features.delivery import notifications
from foxroom.features.members.agent_records import launch_of
from foxroom.features.members.identity import try_to_identify
from foxroom.features.members.persons import agent_behind
from foxroom.features.panes.bindings import routes_to
from foxroom.features.rooms.model import MAIL
from foxroom.store.store import Store
from foxroom.terminals.processes import own_identity

REQUEST = "approval"  # local state, by id: the `member`, `summary`, `process`, `at`, and then whether it is `approved`
POLL = 0.1  # seconds


@contextmanager
def asking(store: Store, member: str, summary: str) -> Iterator[Callable[[], bool | None]]:
    """Put a request up, and yield a function that returns its answer once there is one."""
    id, local = random_id(), store.local
    local.put(
        REQUEST, id, value={"member": member, "summary": summary, "process": own_identity(), "at": clock.now_ms()}
    )
    threading.Thread(target=_notify, args=(store, id, member, summary), daemon=True).start()
    try:
        yield lambda: local.get(REQUEST, id).get("approved")
    finally:
        with local.lock(REQUEST, wait=True):
            local.drop(REQUEST, id)


def wait_for_answer(store: Store, member: str, summary: str, gives_way: Callable[[], bool]) -> bool | None:
    """Return the person's answer, or None if the request has given way to the agent's own dialog."""
    with asking(store, member, summary) as answer:
        while (approved := answer()) is None and not gives_way():
            time.sleep(POLL)
    return approved


def summary_of(tool: str, given: object) -> str:
    """Spell out all of a tool's call, but for the agent's own description of a command."""
    if isinstance(given, dict) and isinstance(command := given.get("command"), str):
        rest = {name: value for name, value in given.items() if name not in ("command", "description")}
        return (command if tool == command else f"{tool}: {command}") + (f"\n{to_json(rest)}" if rest else "")
    return f"{tool}: {to_json(given)}" if given else tool


def require_approval(store: Store, summary: str) -> None:
    """Have an agent wait for a person's approval of something that its own CLI has not asked about."""
    if agent_behind(store.local) is None:
        return
    actor = try_to_identify(store, None, None)
    member = actor.id if actor else "an agent"
    if (launch := launch_of(store.local, member)) and launch.skipped_permissions:
        return
    store.require_writable()
    store.warn("This waits for a person's approval. They see it with: foxroom approvals")
    if not wait_for_answer(store, member, summary, lambda: not os.path.isdir(store.folder)):
        raise Refused("denied", "A person has denied it.", "Go on without it, or ask them in the room.")


def _notify(store: Store, id: str, member: str, summary: str) -> None:
    room = next((route.room for route in routes_to(store.local, member) if route.room != MAIL), MAIL)
    what = first_line(secrets.mask(summary), 300)
    notifications.run(store, room, member, None, f"{member} asks: {what}. To allow it: foxroom approve {id}")
    sockets = list({route.socket for route in routes_to(store.local, member) if route.socket})
    notifications.show(notifications.Notification(f"{member} waits for your approval", what, sockets))
