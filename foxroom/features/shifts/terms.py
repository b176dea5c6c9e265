"""A shift's limits, as people write them."""

import re
from datetime import datetime, time, timedelta

from foxroom.core import durations
from foxroom.core.durations import Duration
from foxroom.core.errors import BadInput
from foxroom.features.shifts.model import PATIENCE, Terms

Until = Duration | datetime | time

_TIME_OF_DAY = r"(\d{1,2})(?::(\d\d)(?::(\d\d))?)? ?(?:([ap])\.?m\.?)?"
_NAMED_TIMES = {"noon": "12:00", "midnight": "00:00", "24:00": "00:00"}
_MOST_TURNS = 100_000
_UNTIL_HINT = "Write a time (07:00, 7am), a date and time ('2030-01-31 07:00') or a duration (8h)."


def checked_terms(
    until: Until | None, max_turns: int | None, epic: str | None, lead: str | None, patience: Duration | None, now: int
) -> Terms:
    """Check all that can be checked without a room."""
    if until is None and max_turns is None:
        hint = "Add --until 07:00, --max-turns 200, or both."
        raise BadInput("no_budget", "A shift needs a limit, and none was given.", hint)
    if max_turns is not None and (type(max_turns) is not int or not 0 < max_turns <= _MOST_TURNS):
        raise BadInput("bad_count", f"--max-turns cannot be {max_turns!r}.", f"Choose from 1 to {_MOST_TURNS:,}.")
    waits = PATIENCE if patience is None else durations.to_ms(patience, "--patience")
    if until is None:
        return Terms(None, max_turns, epic, lead, waits)
    return Terms(deadline(until, now), max_turns, epic, lead, waits, str(until))


def deadline(given: Until, now: int) -> int:
    """Work out when a shift ends. A time of day is the next such, on this machine's clock."""
    moment = _read(given) if isinstance(given, str) else given
    if isinstance(moment, time):
        today = datetime.combine(datetime.fromtimestamp(now / 1000, moment.tzinfo).date(), moment)
        # A day on the wall, which is not 24 hours when the clocks change.
        moment = today if today.timestamp() * 1000 > now else today + timedelta(days=1)
    try:
        length = round(moment.timestamp() * 1000) - now if isinstance(moment, datetime) else durations.read_ms(moment)
    except (OverflowError, ValueError):
        length = None
    if length is None or length > durations.LONGEST:
        raise BadInput("bad_time", f"--until: {given!r} is no time within ten years.", _UNTIL_HINT)
    if length <= 0:
        raise BadInput("bad_time", f"--until: {given!r} is not in the future.", _UNTIL_HINT)
    return now + length


def _read(given: str) -> datetime | time | str:
    """Read a date and time, or a time of day. Anything else is left to be read as a duration."""
    text = " ".join(given.lower().split())
    if re.fullmatch(r"[\d.]+|.* ago", text):  # 7 could be seven o'clock, hours or seconds
        raise BadInput("bad_time", f"--until: it is not clear when {given!r} is.", _UNTIL_HINT)
    day, rest = (text[:10], text[11:]) if re.match(r"\d{4}-\d\d-\d\d[ t]", text) else (None, text)
    try:
        if (of_day := _time_of_day(_NAMED_TIMES.get(rest, rest))) is None:
            return datetime.fromisoformat(text.upper()) if day else text
        return datetime.combine(datetime.fromisoformat(day), of_day) if day else of_day
    except ValueError:
        raise BadInput("bad_time", f"--until: there is no such time as {given!r}.", _UNTIL_HINT) from None


def _time_of_day(text: str) -> time | None:
    if (found := re.fullmatch(_TIME_OF_DAY, text)) is None:
        return None
    hour, minute, second = (int(part or 0) for part in found.groups()[:3])
    if half := found[4]:
        if not 1 <= hour <= 12:
            raise ValueError(text)
        hour = hour % 12 + (12 if half == "p" else 0)
    return time(hour, minute, second)
