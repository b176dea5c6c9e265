"""What needs you, and a room's agents with their code."""

from typing import NamedTuple

from foxroom.api.exports import Need, Work
from foxroom.web.table import ROOM, Call, route


class Outcome(NamedTuple):
    text: str


@route("GET", "/api/needs")
def list_needs(call: Call) -> list[Need]:
    """Return what needs you in all rooms, each with its remedies."""
    return [_as_the_token_sees(call, need) for need in call.project.needs.list()]


@route("POST", "/api/needs/{id}/settle", again=lambda *_: Outcome("Done."))
def settle_need(call: Call, id: str, remedy: str, text: str | None = None) -> Outcome:
    """Use a remedy of a row that needs you, or that waits to land. It is refused if the row has changed."""
    return Outcome(call.project.needs.settle(id, remedy, text, allow_secret=call.allow_secret))


@route("GET", f"{ROOM}/work")
def show_work(call: Call) -> Work:
    """Return each agent with its task and its code, the landing queue, and the conflicts."""
    work = call.project.needs.work(call.room_name)
    return work._replace(queue=[_as_the_token_sees(call, need) for need in work.queue])


def _as_the_token_sees(call: Call, need: Need) -> Need:
    """A read-only token has no remedies, and does not see what an agent asks to do."""
    if not call.token.read_only:
        return need
    text = f"{need.member} is waiting for approval" if need.kind == "approval" else need.text
    return need._replace(text=text, remedies=[])
