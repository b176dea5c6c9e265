"""Help that fits a screen: one spelling of each option, and an example."""

from collections.abc import Iterable, Iterator

import click

from foxroom.cli.call import Call, command, common_options
from foxroom.cli.commands import LazyGroup

_MOST_DESCRIBED = 12  # a group with more commands only names them
_COMMON = "Any command takes --as NAME, --json, -C PATH and --project PATH."


@command("help", "help task claim")
@click.argument("words", nargs=-1, metavar="[COMMAND]...")
@click.option("--all", "everything", is_flag=True, help="List every command below it, with what it does.")
def show_help(call: Call, words: tuple[str, ...], everything: bool) -> None:
    """Explain a command, or list them all."""
    context, rest = click.get_current_context().find_root(), list(words)
    while rest and isinstance(group := context.command, LazyGroup):
        name, child, rest = group.resolve_command(context, rest)
        context = click.Context(child, context, name)
    listed = list(commands_below(context)) if everything or call.json else []  # it loads each of them
    found = [{"id": one.command_path, "help": _summary(one.command), "example": example_of(one)} for one in listed]
    call.show(found, lambda _: _listing(context, listed) if everything else context.get_help())


def write_help(context: click.Context, formatter: click.HelpFormatter) -> None:
    command = context.command
    command.format_usage(context, formatter)
    command.format_help_text(context, formatter)
    if isinstance(command, LazyGroup):
        _write_commands(context, command, formatter)
    elif records := option_records(context, own_options(command)):
        with formatter.section("Options"):
            formatter.write_dl(records, col_max=24)
    formatter.write_paragraph()
    formatter.write_text(_COMMON)
    if context.parent is None and isinstance(command, LazyGroup):
        formatter.write_text("More: foxroom help COMMAND, foxroom help --all, foxroom --version")
    if example := example_of(context):
        formatter.write(f"Example: {example}\n")


def commands_below(context: click.Context) -> Iterator[click.Context]:
    """Each command that help lists, or the command itself if it is no group."""
    if not isinstance(group := context.command, LazyGroup):
        yield context
        return
    for name in group.list_commands(context):
        yield from commands_below(click.Context(group.command_named(name), context, name))


def example_of(context: click.Context) -> str | None:
    """A group has that of its first command."""
    example = next(commands_below(context)).command.epilog
    return example and f"foxroom {example}"


def own_options(command: click.Command) -> list[click.Parameter]:
    return [option for option in command.params if option not in common_options()]


def option_records(context: click.Context, parameters: Iterable[click.Parameter]) -> list[tuple[str, str]]:
    records = (option.get_help_record(context) for option in parameters if isinstance(option, click.Option))
    return [(_one_spelling(names), text) for names, text in filter(None, records)]


def _one_spelling(names: str) -> str:
    if " / --no-" in names:
        return f"--[no-]{names.partition(' / --no-')[2]}"
    return names.replace(", --workspace", "").replace(", --owner", "")


def _write_commands(context: click.Context, group: LazyGroup, formatter: click.HelpFormatter) -> None:
    sections = {heading: list(names) for heading, names in group.sections.items() if heading}
    if len(group.list_commands(context)) > _MOST_DESCRIBED:
        formatter.write_paragraph()
        formatter.write_dl([(f"{heading}:", " ".join(names)) for heading, names in sections.items()])
        return
    for heading, names in sections.items():
        with formatter.section(heading):
            formatter.write_dl([(name, _summary(group.command_named(name))) for name in names])


def _listing(context: click.Context, listed: Iterable[click.Context]) -> str:
    formatter = context.make_formatter()
    formatter.write_dl([(one.command_path.partition(" ")[2], _summary(one.command)) for one in listed])
    return formatter.getvalue().rstrip()


def _summary(command: click.Command) -> str:
    return command.get_short_help_str(200)
