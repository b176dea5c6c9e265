"""What a room's coordinator can set. The defaults are those of `Room`."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from foxroom.core import durations
from foxroom.core.errors import BadInput, did_you_mean
from foxroom.core.event import Event
from foxroom.core.text import checked_text
from foxroom.features.rooms.model import Room

TEXT, FLAG, COUNT, DURATION = "text", "flag", "count", "duration"

# A safe part of what git allows, since the name comes from other clones and goes into commands.
_BRANCH_OR_NOTHING = r"(?!HEAD$|refs/|.*\.\.|.*\.(lock)?(/|$))(\w[\w.-]*(/\w[\w.-]*)*)?"


class Setting(NamedTuple):
    kind: str
    help: str
    least: int = 0
    most: int = durations.LONGEST
    of_loop: bool = False


SETTINGS = {
    "title": Setting(TEXT, "A name for people.", most=200),
    "topic": Setting(TEXT, "What the room is for.", most=500),
    # At twelve bytes for an escaped character, a line stays within its limit.
    "max_message_chars": Setting(COUNT, "The longest text that the room takes.", 1, 64_000),
    "confirm_claims": Setting(FLAG, "Whether `task claim` means `task claim --sync`."),
    "unblock_unmerged": Setting(FLAG, "Whether work frees others before it has landed."),
    "base": Setting(TEXT, "Where work lands; empty for the default branch.", most=200),
    "review_required": Setting(FLAG, "Whether work needs an approval to land."),
    "rate_limit": Setting(COUNT, "Messages a minute from one agent; 0 for no limit.", most=1000),
    "repeat_window": Setting(DURATION, "How long an agent may not repeat a message; 0 allows it."),
    "loop_guard": Setting(COUNT, "Agents' messages in a row that wake others; 0 for no limit.", most=1000),
    "digest_delay": Setting(DURATION, "How long other traffic gathers before an idle agent gets it."),
    "lead_time": Setting(DURATION, "The lead's time in a sequential turn.", 1),
    "turn_time": Setting(DURATION, "Each other agent's time in a sequential turn.", 1),
    "turn_grace": Setting(DURATION, "How late a sequential speaker may be."),
    "moderator_time": Setting(DURATION, "The moderator's time.", 1),
    "invoked_time": Setting(DURATION, "How long an invocation is good for.", 1),
    "notify_idle_ttl": Setting(DURATION, "How long `notify-idle` waits.", 1),
    "restore_on_mention": Setting(FLAG, "Whether a mention restores an agent that ended."),
    "dialog_alert_after": Setting(
        DURATION, "When a task's owner has waited too long at a dialog; 0 never.", of_loop=True
    ),
    "reservation_ttl": Setting(DURATION, "How long a reservation lasts without --ttl.", 1),
    "reminder_every": Setting(DURATION, "A reminder's period without --every.", 1, of_loop=True),
    "reminder_max_iterations": Setting(COUNT, "A reminder's count without --max-iterations.", 1, 1000, True),
    "pulse_interval": Setting(DURATION, "How often the coordinator hears of open work; 0 never.", of_loop=True),
    "min_pulse_floor": Setting(DURATION, "The least time between pulses that say the same.", of_loop=True),
    "task_followup_interval": Setting(DURATION, "How often owners are asked how it goes; 0 never.", of_loop=True),
    "reply_stale_after": Setting(DURATION, "When an open request is stale; 0 never.", of_loop=True),
    "task_stale_after": Setting(DURATION, "When a claim with no heartbeat is stale; 0 never.", of_loop=True),
    "interrupt_attempt_limit": Setting(COUNT, "Nudges before the coordinator is told.", most=20, of_loop=True),
    "release_claims_after": Setting(DURATION, "Release a claim whose owner is quiet so long; 0 never.", of_loop=True),
}


def checked_settings(given: Mapping[str, object]) -> dict[str, Any]:
    """Check settings, and return them as an event spells them. None leaves a setting as it is."""
    return {name: _checked(name, value) for name, value in given.items() if value is not None}


def settings_in(event: Event) -> dict[str, Any]:
    """Return an event's settings as `Room` holds them, less those that make no sense."""
    found = {name: _read(SETTINGS[name], value) for name, value in event.fields.items() if name in SETTINGS}
    return {name: value for name, value in found.items() if value is not None}


def settings_of(room: Room) -> dict[str, Any]:
    """Return a room's settings as an event spells them."""
    return {
        name: durations.spelled(getattr(room, name)) if setting.kind == DURATION else getattr(room, name)
        for name, setting in SETTINGS.items()
    }


def _checked(name: str, value: Any) -> object:
    if (setting := SETTINGS.get(name)) is None:
        hint = f"{did_you_mean(name, SETTINGS)}List them: foxroom patch --help"
        raise BadInput("bad_setting", f"There is no setting {name!r}.", hint)
    if setting.kind == DURATION:
        return durations.spelled(durations.to_ms(value, name, may_be_zero=not setting.least))
    if name == "base" and _read(setting, value) is None:
        raise BadInput("bad_setting", f"The base cannot be {value!r}.", "Give a branch's name, such as night.")
    if setting.kind == TEXT and isinstance(value, str):
        return checked_text(value, name, setting.most, may_be_empty=True)
    if _read(setting, value) is None:
        choices = {COUNT: f"Choose from {setting.least} to {setting.most}.", FLAG: "Give true or false."}
        raise BadInput("bad_setting", f"{name} cannot be {value!r}.", choices.get(setting.kind, "Give a text."))
    return value


def _read(setting: Setting, value: object) -> object:
    if setting is SETTINGS["base"] and not (isinstance(value, str) and re.fullmatch(_BRANCH_OR_NOTHING, value)):
        return None
    if setting.kind in (TEXT, FLAG):
        return value if isinstance(value, str if setting.kind == TEXT else bool) else None
    number = durations.read_ms(value) if setting.kind == DURATION else value
    return number if type(number) is int and setting.least <= number <= setting.most else None
