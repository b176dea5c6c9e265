"""What every command shares: --json, --as and -C, the project that they name, and printing."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import click

from foxroom.cli.parts import CommonOption
from foxroom.core.errors import BadInput
from foxroom.core.text import indented, to_json, visible

if TYPE_CHECKING:
    from foxroom.api.client import RoomClient
    from foxroom.api.project import Project
    from foxroom.cli.progress import Bar
    from foxroom.features.rooms.api import Room

T = TypeVar("T")
W = TypeVar("W", bound="RoomClient")
Function = Callable[..., None]
Words = tuple[str, ...]
Decorator = Callable[[Function], Function]

_MOST_INPUT = 1 << 20  # bytes: far past any limit on a text, so an endless pipe is refused and not swallowed


class Call:
    def __init__(self) -> None:
        self.json = False
        self.actor: str | None = None
        self.workspace = "."
        self.visiting: str | None = None
        self.has_warned = False

    @cached_property
    def project(self) -> Project:
        return self.project_at(None)

    def project_at(self, path: str | None) -> Project:
        from foxroom.api.project import Project

        return Project(
            path or self.workspace,
            actor=self.actor,
            visiting=self.visiting,
            on_warning=self.warn,
            on_progress=lambda done, total: self._bar.show(done, total),  # noqa: PLW0108 it is loaded on first use
        )

    @cached_property
    def _bar(self) -> Bar:
        from foxroom.cli.progress import Bar

        return Bar()

    def room_and_name(self, words: Sequence[str]) -> tuple[Room, str]:
        """Read `[ROOM] NAME`."""
        if len(words) not in (1, 2):
            raise click.UsageError("Give the room and one member.", click.get_current_context())
        return self.project.room(words[0] if words[1:] else None), words[-1]

    def room_and_id(self, words: Sequence[str], id: str | None) -> tuple[Room, str]:
        """Read `[ROOM] ID`, and `[ROOM] --id ID`."""
        named = [*words, *([] if id is None else [id])]
        if len(named) not in (1, 2):
            raise click.UsageError("Give the room and one id.", click.get_current_context())
        if len(named) == 1 and id is None and any(room.id == named[0] for room in self.project.rooms()):
            raise click.UsageError(f"Give an id after the room {named[0]}.", click.get_current_context())
        return self.project.room(named[0] if named[1:] else None, holding=named[-1]), named[-1]

    def text(self, room: Room, given: str | None) -> str:
        """Return the argument, or standard input without its final newline."""
        if given not in (None, "-"):
            return given
        room.info()  # a mistyped room must not cost the text
        return self.standard_input()

    def standard_input(self) -> str:
        if sys.stdin is None:
            raise BadInput("empty_text", "There is no text, and no standard input.", "Give the text as an argument.")
        if sys.stdin.isatty():
            self.note("Type the text, then Ctrl-D on an empty line.")
        text = sys.stdin.buffer.read(_MOST_INPUT).decode("utf-8-sig", errors="surrogateescape")
        return text.removesuffix("\r\n") if text.endswith("\r\n") else text.removesuffix("\n")

    def show(self, value: T, render: Callable[[T], str | Iterable[str]]) -> None:
        text = json_of(value) if self.json else render(value)
        sys.stdout.write("".join(f"{line}\n" for line in ([text] if isinstance(text, str) else text)))
        sys.stdout.flush()

    def note(self, text: str) -> None:
        with suppress(OSError):  # a log on a full disk must not end the loop, or fail a write that is stored
            print(visible(text), file=sys.stderr, flush=True)

    def warn(self, text: str) -> None:
        self.has_warned = True
        self.note(f"warning: {indented(text)}")

    def aside(self, text: str) -> None:
        """Print a part of the text output, which must stay out of the JSON."""
        print(text, file=sys.stderr if self.json else sys.stdout, flush=True)


def json_of(value: object) -> str:
    from foxroom.api.data import to_data

    return to_json(to_data(value))


class Command(click.Command):
    def get_help_option(self, ctx: click.Context) -> click.Option:
        return _help_option()

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from foxroom.cli.help_text import write_help

        write_help(ctx, formatter)


@cache
def _help_option() -> click.Option:
    """Return the --help option.

    Click's own looks for a translation of its text, which imports `locale` at every start.
    """

    def show_help(context: click.Context, _: click.Parameter, wanted: bool) -> None:
        if wanted and not context.resilient_parsing:
            click.echo(context.get_help())
            context.exit()

    text = "Show this message and exit."
    return click.Option(
        ["-h", "--help"], is_flag=True, is_eager=True, expose_value=False, callback=show_help, help=text
    )


@cache
def common_options() -> Sequence[click.Parameter]:
    def remember(context: click.Context, option: click.Parameter, value: object) -> None:
        call = context.find_root().ensure_object(Call)
        if value is not None and value is not False:
            setattr(call, option.name or "", value)

    shared: dict[str, Any] = {"expose_value": False, "callback": remember}
    return [
        CommonOption(["--as", "actor"], metavar="NAME", help="Act as this member.", **shared),
        CommonOption(["--json"], is_flag=True, help="Print JSON.", **shared),
        CommonOption(["-C", "--workspace"], metavar="PATH", help="Use the checkout at this path.", **shared),
        CommonOption(["--project", "visiting"], metavar="PATH", help="Visit another repository's rooms.", **shared),
    ]


def command(name: str, example: str | None = None, cls: type[Command] = Command) -> Callable[[Function], click.Command]:
    """Make a command of a function whose first argument is the `Call`. The example is kept as its epilog."""

    def decorate(function: Function) -> click.Command:
        def callback(**arguments: Any) -> None:
            function(click.get_current_context().find_root().ensure_object(Call), **arguments)

        parameters = [*reversed(getattr(function, "__click_params__", [])), *common_options()]
        return cls(name, callback=callback, params=parameters, help=function.__doc__, epilog=example)

    return decorate


def limit_option(what: str, usual: int = 50) -> Decorator:
    return click.option("--limit", type=count, metavar="N", help=f"Show this many {what} (default {usual}).")


def only_one(context: click.Context, option: click.Parameter, values: Sequence[str]) -> str | None:
    """Refuse an option that is given twice. Click would keep the last, and silently drop a recipient."""
    if len(values) > 1:
        context.fail(f"{option.opts[0]} takes one member. Run the command for each, or address the whole room.")
    return values[0] if values else None


def sync_option(function: Function) -> Function:
    help = "Have the remote confirm it, so that it cannot lose a race later."
    return click.option("--sync/--no-sync", default=None, help=help)(function)


def secret_option(function: Function) -> Function:
    return click.option("--allow-secret", is_flag=True, help="Store it even if it looks like a secret.")(function)


def trusting(writer: W, allow_secret: bool) -> W:
    """Return a client that skips the secret screen, if `secret_option` was given."""
    return writer.allowing_secrets() if allow_secret else writer


def at_option(function: Function) -> Function:
    return click.option("--at", metavar="REV", help="Show the room as this commit had it.")(function)


def room_and_id_arguments(function: Function) -> Function:
    """Declare the arguments that `Call.room_and_id` reads."""
    return click.argument("words", nargs=-1, metavar="[ROOM] ID")(click.option("--id", hidden=True)(function))


def room_and_name_arguments(function: Function) -> Function:
    """Declare the arguments that `Call.room_and_name` reads."""
    return click.argument("words", nargs=-1, metavar="[ROOM] NAME")(function)


def listed(values: Iterable[str]) -> list[str]:
    """Split the values of an option that may be repeated, or given as a,b."""
    return [word for value in values for word in value.replace(",", " ").split() or [value]]


def labels_option(help: str, name: str = "--label", to: str = "labels") -> Decorator:
    """Declare an option for labels. They are split at commas alone, since a label may hold spaces."""

    def parted(_: click.Context, __: click.Parameter, values: Sequence[str]) -> list[str]:
        return [label for value in values for label in value.split(",")]

    return click.option(name, to, metavar="LIST", multiple=True, callback=parted, help=help)


def limit_from(limit: int | None, everything: bool) -> int | None:
    from foxroom.features.messages.api import DEFAULT_LIMIT

    return limit or (None if everything else DEFAULT_LIMIT)


def count(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 10**12:
        raise ValueError(f"{text!r} is not a whole number of 1 or more.")
    return int(text)
