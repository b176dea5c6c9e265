"""Who is around, and what they are doing. It belongs to one clone, but for the time of a member's last event."""

from contextlib import suppress
from typing import NamedTuple

from foxroom.core import clock
from foxroom.core.errors import BadInput, use_one_of
from foxroom.features.members.admission import ALIVE
from foxroom.store.local import LocalState
from foxroom.store.session import Session

BUSY, IDLE, WAITING = ACTIVITIES = ("busy", "idle", "waiting")  # the last is for the user's approval
LISTENING, CADENCE = "listening", "cadence"  # or IDLE
ACTIVITY = "activity"  # local state, by member

_CADENCE = 600_000  # two missed check-ins of an agent that looks every five minutes
_LONGEST_SILENT_TURN = 3_600_000  # an agent that is killed never says that its turn has ended
_LISTENER_RENEWS_WITHIN = 15_000
_FIRST_TURN_BEGINS_WITHIN = 20_000  # of its start, or of its last report, such as that a dialog has closed


class Presence(NamedTuple):
    engagement: str  # listening, cadence or idle
    activity: str | None  # busy, idle or waiting; None if the member reports no turns here
    last_seen_at: str | None


def presence_of(session: Session, member: str, now: int) -> Presence:
    seen, listening = last_seen(session, member), session.local.touched_ms(LISTENING, member)
    at = None if seen is None else clock.to_iso(seen)
    return Presence(engagement(seen, listening, now), activity_of(session.local, member, now), at)


def engagement(last_seen: int | None, last_listened: int | None, now: int) -> str:
    if last_listened is not None and abs(now - last_listened) < _LISTENER_RENEWS_WITHIN:
        return LISTENING
    return CADENCE if last_seen is not None and now - last_seen < _CADENCE else IDLE


def last_seen(session: Session, member: str) -> int | None:
    """Return the time of a member's last command in this clone, or of their last event from anywhere."""
    words = (session.timeline.last_word(room, member) for room in session.timeline.rooms())
    signs = [session.local.touched_ms(ALIVE, member), *(event.ms for event in words if event)]
    return max((ms for ms in signs if ms and _is_sane(ms)), default=None)


def is_here(local: LocalState, member: str) -> bool:
    """Say whether the member has ever acted in this clone."""
    return local.touched_ms(ALIVE, member) is not None


def silent_for(local: LocalState, member: str, now: int) -> int:
    """Return the milliseconds since their last sign of life here.

    One from before the clock went back is long ago too.
    """
    since = local.touched_ms(ALIVE, member) or 0
    return since - now if clock.is_far_ahead(since, now) else now - since


def activity_of(local: LocalState, member: str, now: int) -> str | None:
    state = local.get(ACTIVITY, member).get("state")
    if state in (BUSY, WAITING) and silent_for(local, member, now) > _LONGEST_SILENT_TURN:
        from foxroom.features.members.liveness import is_running_here

        return WAITING if state == WAITING and is_running_here(local, member) else None  # a dialog can last all night
    return state if state in ACTIVITIES else None


def is_in_a_turn(local: LocalState, member: str, now: int) -> bool:
    return activity_of(local, member, now) in (BUSY, WAITING)


def expect_first_turn(local: LocalState, member: str) -> None:
    """Note that an agent was started with a prompt. It reports that it is idle before it takes that up."""
    local.put(ACTIVITY, member, value={"starting": True})


def is_starting(local: LocalState, member: str, now: int) -> bool:
    since = local.touched_ms(ACTIVITY, member) or 0
    return bool(local.get(ACTIVITY, member).get("starting")) and abs(now - since) < _FIRST_TURN_BEGINS_WITHIN


def set_activity(local: LocalState, member: str, state: str, now: int) -> None:
    if state not in ACTIVITIES:
        raise BadInput("bad_activity", f"An agent cannot be {state!r}.", use_one_of(ACTIVITIES, state))
    local.touch(ALIVE, member, ms=now)
    is_still_starting = state != BUSY and local.get(ACTIVITY, member).get("starting")
    local.put(ACTIVITY, member, value={"state": state, **({"starting": True} if is_still_starting else {})})


def set_listening(local: LocalState, member: str, now: int | None) -> None:
    if now is None:
        with suppress(OSError):  # the git folder may be read-only
            local.drop(LISTENING, member)
    else:
        local.touch(LISTENING, member, ms=now)


def _is_sane(ms: int) -> bool:
    """Say whether an event's date is believable. A date far ahead would keep its sender looking alive until then."""
    return ms > 0 and not clock.is_far_ahead(ms, clock.now_ms())
