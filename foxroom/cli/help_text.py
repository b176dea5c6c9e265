"""Help that fits a screen: one spelling of each option, and an example."""

from collections.abc import Iterable, Iterator

import click

from foxroom.cli.parts import CommonOption, SectionedGroup

_MOST_DESCRIBED = 12  # a group with more commands only names them


_COMMON = "Any command takes --as NAME, --json, -C PATH and --project PATH."


def write_help(context: click.Context, formatter: click.HelpFormatter) -> None:
    command = context.command
    command.format_usage(context, formatter)
    command.format_help_text(context, formatter)
    if isinstance(command, SectionedGroup):
        _write_commands(context, command, formatter)
    elif records := option_records(context, own_options(command)):
        with formatter.section("Options"):
            formatter.write_dl(records, col_max=24)
    formatter.write_paragraph()
    formatter.write_text(_COMMON)
    if context.parent is None and isinstance(command, SectionedGroup):
        formatter.write_text("All commands: foxroom help --all. One of them: foxroom help COMMAND.")
    if example := example_of(context):
        formatter.write(f"Example: {example}\n")


def commands_below(context: click.Context) -> Iterator[click.Context]:
    """Yield each command that help lists, or the command itself if it is no group."""
    if not isinstance(group := context.command, SectionedGroup):
        yield context
        return
    for name in group.list_commands(context):
        yield from commands_below(click.Context(group.command_named(name), context, name))


def example_of(context: click.Context) -> str | None:
    """Return a command's example. A group has that of its first command."""
    example = next(commands_below(context)).command.epilog
    return example and f"foxroom {example}"


def own_options(command: click.Command) -> list[click.Parameter]:
    return [option for option in command.params if not isinstance(option, CommonOption)]


def option_records(context: click.Context, parameters: Iterable[click.Parameter]) -> list[tuple[str, str]]:
    records = (option.get_help_record(context) for option in parameters if isinstance(option, click.Option))
    return [(_one_spelling(names), text) for names, text in filter(None, records)]


def _one_spelling(names: str) -> str:
    if " / --no-" in names:
        return f"--[no-]{names.partition(' / --no-')[2]}"
    return names.replace(", --workspace", "").replace(", --owner", "")


def _write_commands(context: click.Context, group: SectionedGroup, formatter: click.HelpFormatter) -> None:
    sections = {heading: list(names) for heading, names in group.sections.items() if heading}
    if group.everyday:
        formatter.write_paragraph()
        formatter.write_dl([(name, summary_of(group.command_named(name))) for name in group.everyday])
        return
    if len(group.list_commands(context)) > _MOST_DESCRIBED:
        formatter.write_paragraph()
        formatter.write_dl([(f"{heading}:", " ".join(names)) for heading, names in sections.items()])
        return
    for heading, names in sections.items():
        with formatter.section(heading):
            formatter.write_dl([(name, summary_of(group.command_named(name))) for name in names])


def listing_of(context: click.Context, listed: Iterable[click.Context]) -> str:
    formatter = context.make_formatter()
    formatter.write_dl([(one.command_path.partition(" ")[2], summary_of(one.command)) for one in listed])
    return formatter.getvalue().rstrip()


def summary_of(command: click.Command) -> str:
    return command.get_short_help_str(200)
