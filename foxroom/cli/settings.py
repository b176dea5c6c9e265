"""A room's settings as options, and as text."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import click

from foxroom.api.settings import DEFAULTS, SETTINGS, Setting
from foxroom.cli.call import Decorator, Function

if TYPE_CHECKING:
    from foxroom.api.exports import RoomInfo

_METAVARS = {"text": "TEXT", "count": "N", "duration": "TIME"}


def setting_options(shown: Callable[[Setting], bool]) -> Decorator:
    """Declare the options for a room's settings. Every setting is accepted, whichever command's help lists it."""

    def decorate(function: Function) -> Function:
        for name, setting in reversed(SETTINGS.items()):
            flag = name.replace("_", "-")
            default = f" [{DEFAULTS[name]}]" if setting.kind in ("count", "duration") else ""
            function = click.option(
                f"--{flag}/--no-{flag}" if setting.kind == "flag" else f"--{flag}",
                type=int if setting.kind == "count" else None,
                default=None,
                metavar=_METAVARS.get(setting.kind),
                help=setting.help + default,
                hidden=not shown(setting),
            )(function)
        return function

    return decorate


def changed_settings(room: RoomInfo) -> Iterator[str]:
    for name, value in room.settings.items():
        if value != DEFAULTS[name] and SETTINGS[name].kind != "text":
            yield f"{name}: {value}"


def loop_settings(room: RoomInfo) -> Iterator[str]:
    return (f"{name}: {value}" for name, value in room.settings.items() if SETTINGS[name].of_loop)
