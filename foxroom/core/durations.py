"""Lengths of time, as people type and read them."""

import re
from datetime import timedelta

from foxroom.core.errors import BadInput

Duration = str | float | timedelta  # a bare number is seconds

_UNITS = {
    "w week weeks wk wks": 604_800_000,
    "d day days": 86_400_000,
    "h hour hours hr hrs": 3_600_000,
    "m minute minutes min mins": 60_000,
    "s second seconds sec secs": 1000,
    "ms millisecond milliseconds": 1,
}
_MS = {spelling: ms for spellings, ms in _UNITS.items() for spelling in spellings.split()}
_SHOWN = ("d", "h", "m", "s", "ms")
_NUMBER = r"(?:[0-9]{1,12}(?:\.[0-9]{1,9})?|\.[0-9]{1,9})"
_PART = rf"({_NUMBER}) ?([a-z]+)(?:,? (?:and )?|,(?=[0-9]))?"
LONGEST = 3650 * _MS["d"]


def to_ms(given: Duration, what: str, *, may_be_zero: bool = False) -> int:
    """Read a duration as milliseconds. `what` names the option or field, for the error."""
    ms = read_ms(given)
    if ms is None:
        hint = "Write it like 90s, 15m, 1h30m or '2 hours', up to ten years."
        raise BadInput("bad_duration", f"{what}: {given!r} is not a duration.", hint)
    if not ms and not may_be_zero:
        raise BadInput("bad_duration", f"{what}: {given!r} is no time at all.", "Give a longer one, such as 15m.")
    return ms


def read_ms(given: object) -> int | None:
    if isinstance(given, timedelta):
        given = given.total_seconds()
    ms: float | None = None
    if isinstance(given, str):
        ms = _sum_of_parts(" ".join(given.lower().split()).removesuffix(" ago"))
    elif isinstance(given, int | float) and not isinstance(given, bool):
        ms = given * 1000
    if ms is None or not 0 <= ms <= LONGEST:
        return None
    return max(round(ms), ms > 0)  # 0 often means off, so nothing is rounded to it


def spelled(ms: int) -> str:
    """Spell a duration exactly, such as 1h30m."""
    parts = []
    for unit in _SHOWN[1:] if ms < 2 * _MS["d"] else _SHOWN:
        count, ms = divmod(ms, _MS[unit])
        parts += [f"{count}{unit}"] if count else []
    return "".join(parts) or "0"


def roughly(ms: int) -> str:
    """Spell a duration in its largest unit, such as 3h."""
    unit = next((unit for unit in _SHOWN[:3] if ms >= 2 * _MS[unit]), "s")
    return f"{max(ms, 0) // _MS[unit]}{unit}"


def _sum_of_parts(text: str) -> float | None:
    if re.fullmatch(_NUMBER, text):
        return float(text) * 1000
    text = re.sub(r"^an? (?=[a-z])", "1", text)
    if text == "off":
        return 0
    parts = re.findall(_PART, text) if re.fullmatch(f"(?:{_PART})+", text) else []
    if not parts or any(unit not in _MS for _, unit in parts):
        return None
    return sum(float(number) * _MS[unit] for number, unit in parts)
