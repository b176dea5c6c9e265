"""Commands whose words may start with a dash."""

from collections.abc import Iterator

import click

from foxroom.cli.call import Command
from foxroom.core.errors import did_you_mean

_TRUTHS = {**dict.fromkeys(("true", "t", "1"), True), **dict.fromkeys(("false", "f", "0"), False)}


class Query(Command):
    """A command that takes whatever is not exactly one of its options as a word.

    Click would read -hash as four options.
    """

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        known, options, words = _options(self, ctx), list[str](), list[str]()
        for word in (rest := iter(args)):
            name, equals, _ = word.partition("=")
            if word == "--":
                words += rest
            elif option := known.get(_normalized(ctx, name)):
                options += [word] if equals or option.is_flag else [word, _value(ctx, word, rest)]
            else:
                words.append(word)
        return super().parse_args(ctx, [*options, "--", *words])


class GoFlags(click.Command):
    """A command that reads flags as Go's programs do: -to x, --to x, -to=x and -ack=false.

    Text with a space is no flag.
    """

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        known = {name.lstrip("-"): option for name, option in _options(self, ctx).items()}
        options, words = list[str](), list[str]()
        for word in (rest := iter(args)):
            name, equals, value = word.partition("=")
            bare = name.lstrip("-")
            if bare[:1] == "p" and bare[1:].isdecimal():
                bare, equals, value = "p", "=", bare[1:]
            if word == "--":
                words += rest
            elif not word.startswith("-") or not bare[:1].isalpha() or len(name.split()) > 1:
                words.append(word)
            elif (option := known.get(bare)) is None:
                near = did_you_mean(f"-{bare}", (f"-{flag}" for flag in known))
                ctx.fail(f"There is no flag {name}. {near}Text that starts with - goes last, after --.")
            elif not option.is_flag:
                options += [option.opts[0], value if equals else _value(ctx, name, rest)]
            elif (on := _TRUTHS.get(value.lower()) if equals else True) is None:
                ctx.fail(f"{name} is true or false, not {value!r}.")
            else:
                if on:
                    options.append(option.opts[0])
        return super().parse_args(ctx, [*options, "--", *words])


def _options(command: click.Command, ctx: click.Context) -> dict[str, click.Option]:
    options = (option for option in command.get_params(ctx) if isinstance(option, click.Option))
    return {name: option for option in options for name in option.opts}


def _normalized(ctx: click.Context, name: str) -> str:
    return f"--{ctx.token_normalize_func(name[2:])}" if name[:2] == "--" and ctx.token_normalize_func else name


def _value(ctx: click.Context, name: str, rest: Iterator[str]) -> str:
    if (value := next(rest, None)) is None:
        ctx.fail(f"{name} needs a value.")
    return value
