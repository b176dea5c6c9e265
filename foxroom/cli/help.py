"""The `help` command."""

import click

from foxroom.cli.call import Call, command
from foxroom.cli.commands import LazyGroup
from foxroom.cli.help_text import commands_below, example_of, listing_of, summary_of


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
    found = [{"id": one.command_path, "help": summary_of(one.command), "example": example_of(one)} for one in listed]
    call.show(found, lambda _: listing_of(context, listed) if everything else context.get_help())
