"""The programs, and the one place where an error becomes output and an exit code."""

import gc
import io
import os
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    import click

_INTERRUPTED, _PIPE_CLOSED = 130, 141
# Imports make tens of thousands of objects and no garbage, so a short command ends before the collector first runs.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_OUTPUT_LOST = "Whatever the command changed is stored. Look before you run it again: foxroom read"


def mail() -> NoReturn:
    main("foxroom-mail")


def main(program: str = "foxroom") -> NoReturn:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:  # it was closed, as by >&-
            setattr(sys, name, io.StringIO())
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        code = run(sys.argv[1:], program)
        sys.stdout.flush()
    except BrokenPipeError:
        code = _PIPE_CLOSED
    except OSError as failure:
        code = 1
        with suppress(OSError):
            print(f"error: Could not write the output: {failure}.\n{_OUTPUT_LOST}", file=sys.stderr)
    with suppress(OSError):
        sys.stderr.flush()
    os._exit(code)  # everything is stored and closed; tearing down the interpreter would add a tenth


def run(argv: list[str], program: str = "foxroom") -> int:
    import click

    from foxroom.cli.call import json_of
    from foxroom.core.errors import BadInput, FoxroomError
    from foxroom.core.text import indented

    command = _root_command(program)
    try:
        with command.make_context(program, list(argv)) as context:
            command.invoke(context)
        return 0
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.UsageError as usage:
        path = usage.ctx.command_path if usage.ctx else program
        dashed = isinstance(usage, click.NoSuchOption) and any(word[:1] == "-" and " " in word for word in argv)
        advice = "Text that starts with - goes last, after --. " if dashed else ""
        error: FoxroomError = BadInput("usage", usage.format_message(), f"{advice}See: {path} --help")
    except FoxroomError as failure:
        error = failure
    except BrokenPipeError:
        raise
    except OSError as failure:
        sys.stdout.flush()  # fails again if the output was at fault
        error = FoxroomError("system_error", f"{failure}.", "Fix that, then run the command again.")
    except KeyboardInterrupt:
        return _INTERRUPTED
    options = argv[: argv.index("--")] if "--" in argv else argv
    if "--json" in options:
        print(json_of(error))
    else:
        print(f"error: {indented(error.message)}\n{indented(error.hint)}", file=sys.stderr)
    return error.exit_code


def _root_command(program: str) -> "click.Command":
    if program == "foxroom":
        from foxroom.cli.commands import foxroom

        return foxroom
    from foxroom.cli.mail import foxroom_mail

    return foxroom_mail
