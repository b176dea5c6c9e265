"""The one place that reads the time of day."""

import time
from datetime import UTC, datetime

_MOST_SKEW = 86_400_000


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def to_iso(ms: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(ms // 1000)) + f".{ms % 1000:03d}Z"


def from_iso(text: str) -> int | None:
    try:
        moment = datetime.fromisoformat(text)
        return round((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() * 1000)
    except (ValueError, OverflowError):
        return None


def is_overdue(since: int, allowed: int, now: int) -> bool:
    """Say whether more than the allowed time has passed. An allowance of 0 is no limit."""
    return 0 < allowed <= now - since


def is_far_ahead(ms: int, now: int) -> bool:
    """Say whether a time is far in the future.

    A clock has then jumped or is wrong, and nobody can tell how long ago it was.
    """
    return ms - now > _MOST_SKEW


def due_after(since: int, wait: int, now: int) -> int:
    """Return when a wait ends: at once, rather than in years, if it began far ahead."""
    return now if is_far_ahead(since, now) else since + wait


def next_clock(wall_ms: int, highest_seen: int) -> int:
    """Return a clock value later than all that the writer has seen, so an answer follows its question whatever the time
    of day.
    """
    return max(wall_ms, highest_seen + 1)


def absurd_clock() -> int:
    """Return the clock from which on a writer follows no event, lest it use up the numbers that JSON carries exactly.

    The bound rises faster than events are made, so those that follow a clock just below it stay below it too.
    """
    return (1 << 52) + 100 * now_ms()
