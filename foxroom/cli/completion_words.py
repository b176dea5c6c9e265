"""Where in a command the cursor is, and what may stand there."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

import click

from foxroom.api import choices
from foxroom.api.completion import Named, names_of
from foxroom.cli import aliases
from foxroom.cli.call import Call
from foxroom.cli.commands import LazyGroup
from foxroom.core.errors import FoxroomError

_PATH = "path"
# What a place holds: by an option's name, by its placeholder, or for a bare ID or NAME by the command's group.
_KINDS = {
    "room": "ROOM",
    "member": "NAME TARGET",
    "task": "--task --parent --depends-on --remove-depends-on task",
    "epic": "--epic EPIC epic",
    "milestone": "--milestone MILESTONE milestone",
    "story": "--story STORY story",
    "interview": "INTERVIEW",
    "reminder": "remind",
    "token": "token",
    "entry": "ID QUESTION ANSWER",
    _PATH: "PATH FILE FOLDER GLOB GLOB|ID FILE:LINE|COMMIT COMMAND",
    "": "--name --stream --session --conversation-id --agent-session-id",
}
_KIND_OF = {word: kind for kind, words in _KINDS.items() for word in words.split()}
_WORDS = {
    **dict.fromkeys(("AGENT", "CLI", "NAME=AGENT"), choices.AGENTS),
    "--notify": choices.NOTIFY,
    "--marker": [marker.lower() for marker in choices.MARKERS],
    "mode MODE": choices.MODES,
    "presence STATE": choices.ACTIVITIES,
    "status --only": choices.LANES,
    "send --kind": choices.KINDS,
    "read --kind": choices.KINDS,
    "epic ask --kind": choices.QUESTION_KINDS,
    "task list --status": choices.TASK_STATUSES,
    "story list --status": choices.STORY_STATES,
    "story state STATE": choices.STORY_STATES,
    "milestone review VERDICT": choices.MILESTONE_VERDICTS,
    "interview verify VERDICT": choices.INTERVIEW_VERDICTS,
}


class Cursor:
    def __init__(self, call: Call, root: click.Context, words: list[str]) -> None:
        self._call, self._context, self._arguments = call, root, list[str]()
        self._waiting: click.Option | None = None  # for its value
        self._given: dict[str, str] = {}  # by the option's own name
        self.wants_a_path = False
        while words:
            word, *words = words
            if self._waiting:
                self._take_value(self._waiting, word)
            elif word.startswith("-"):
                self._waiting = self._option_with_a_value(word)
            elif isinstance(group := self._context.command, LazyGroup) and word not in aliases.PREFIXES:
                with suppress(click.UsageError):
                    name, child, words = group.resolve_command(self._context, [word, *words])
                    if name != "help":  # whose words are those of the command that it explains
                        self._context = click.Context(child, self._context, name)
            elif not isinstance(self._context.command, LazyGroup):
                self._arguments.append(word)

    def candidates(self, typed: str) -> Iterator[Named]:
        name, equals, value = typed.partition("=")
        if self._waiting:
            yield from self._values(self._waiting, typed)
        elif equals and (option := self._option_with_a_value(name)):
            yield from ((f"{name}={word}", about) for word, about in self._values(option, value))
        elif typed.startswith("-"):
            shown = (option for option in self._options() if not option.hidden)
            yield from ((flag, one.help or "") for one in shown for flag in one.opts if flag[1] == "-" or flag == "-C")
        elif isinstance(group := self._context.command, LazyGroup):
            names = [name for name in group.list_commands(self._context) if name.startswith(typed)]
            yield from ((name, group.command_named(name).get_short_help_str(60)) for name in names)
        else:
            yield from (named for slot in self._slots() for named in self._for_slot(slot, slot, typed))

    def _options(self) -> list[click.Option]:
        return [option for option in self._context.command.params if isinstance(option, click.Option)]

    def _option_with_a_value(self, word: str) -> click.Option | None:
        flag = f"--{aliases.option_name(word[2:])}" if word.startswith("--") else word
        return next((option for option in self._options() if flag in option.opts and not option.is_flag), None)

    def _take_value(self, option: click.Option, word: str) -> None:
        self._waiting = None
        if option.name == "workspace":
            self._call.workspace = word
        self._given[option.name or ""] = word

    def _values(self, option: click.Option, typed: str) -> Iterator[Named]:
        if isinstance(option.type, click.Choice):
            return ((choice, "") for choice in option.type.choices)
        return self._for_slot(max(option.opts, key=len), option.metavar or "ID", typed)

    def _slots(self) -> Sequence[str]:
        """Return what the next argument may be, by the usage line. A ROOM in brackets may have been left out."""
        usage = " ".join(self._context.command.collect_usage_pieces(self._context)[1:]).replace("-- ", "")
        slots, given = [re.sub(r"[\[\]{}]|\.\.\.", "", slot) for slot in usage.split()], self._arguments
        if usage.startswith("[ROOM] ") and not given:
            return slots[:1] if len(self._names("room", "")) > 1 else slots[:2]
        if usage.startswith("[ROOM] ") and given[0] not in dict(self._names("room", "")):
            slots = slots[1:]
        return slots[len(given) : len(given) + 1] or (slots[-1:] if "..." in usage else [])

    def _for_slot(self, name: str, placeholder: str, typed: str) -> Iterator[Named]:
        path = self._context.command_path.split()[1:] or [""]
        for key in (" ".join([*path, name]), name, placeholder):
            if key in _WORDS:
                return ((word, "") for word in _WORDS[key])
        if name.islower() and "|" in name:
            return ((choice, "") for choice in name.split("|"))
        if (name, path[0]) == ("NAME", "agent"):
            return iter(self._names("agent", typed))
        keys = (path[0], "ID") if name in ("ID", "--id") else (name, placeholder)
        kind = next((_KIND_OF[key] for key in keys if key in _KIND_OF), "")
        self.wants_a_path = kind == _PATH
        return iter(self._names(kind, typed) if kind and kind != _PATH else ())

    def _names(self, kind: str, typed: str) -> list[Named]:
        try:
            return names_of(self._call.project, kind, None if kind == "room" else self._room_of(kind), typed)
        except FoxroomError:
            return []

    def _room_of(self, kind: str) -> str | None:
        """Return the room whose names to offer: the command's source room for an entry, else the room that
        it acts in.
        """
        source = next((option for option in self._options() if option.name == "source"), None)
        if source and kind == "entry":
            return self._given.get("source", str(source.default))
        flags = (option.name or "" for option in self._options() if "--room" in option.opts)
        return next(filter(None, map(self._given.get, flags)), None) or next(iter(self._arguments), None)
