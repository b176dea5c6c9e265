"""What each agent of this clone has cost: how often it was woken, and the tokens that it has reported."""

from typing import NamedTuple

from foxroom.core import clock
from foxroom.store.local import LocalState

_COSTS = "costs"  # local state, by member: for each hour, its wakes and tokens
_HOUR = 3_600_000
_HOURS_KEPT = 14 * 24


class Cost(NamedTuple):
    member: str
    wakes: int
    tokens: int | None  # None if it reports none


def note_cost(local: LocalState, member: str, *, wakes: int = 0, tokens: int = 0) -> None:
    now = clock.now_ms() // _HOUR
    hours = {hour: sums for hour, sums in local.get(_COSTS, member).items() if int(hour) > now - _HOURS_KEPT}
    earlier_wakes, earlier_tokens = hours.get(str(now), (0, 0))
    local.put(_COSTS, member, value=hours | {str(now): [earlier_wakes + wakes, earlier_tokens + tokens]})


def cost_of(local: LocalState, member: str, since: int) -> Cost:
    """Add up the hours from the one that `since` is in."""
    hours = [sums for hour, sums in local.get(_COSTS, member).items() if int(hour) >= since // _HOUR]
    return Cost(member, sum(wakes for wakes, _ in hours), sum(tokens for _, tokens in hours) or None)
