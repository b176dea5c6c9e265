"""The tree of commands. A command's module is imported only when it runs."""

from importlib import import_module
from typing import Any

import click

from foxroom import __version__
from foxroom.cli import aliases
from foxroom.cli.call import Call, Command, common_options
from foxroom.cli.parts import SectionedGroup, Sections
from foxroom.core.errors import did_you_mean


class LazyGroup(Command, SectionedGroup):
    def __init__(self, name: str, sections: Sections, everyday: str = "", **settings: Any) -> None:
        super().__init__(
            name, params=[*common_options()], invoke_without_command=True, subcommand_metavar="COMMAND ...", **settings
        )
        self.sections, self.everyday = sections, everyday.split()
        self._modules = {name: module for section in sections.values() for name, module in section.items()}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for heading, section in self.sections.items() for name in section if heading]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return self.command_named(cmd_name) if cmd_name in self._modules else None

    def command_named(self, name: str) -> click.Command:
        commands = vars(import_module(f"foxroom.cli.{self._modules[name]}")).values()
        return next(command for command in commands if isinstance(command, click.Command) and command.name == name)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> tuple[str, click.Command, list[str]]:
        name, *rest = aliases.respelled(self.name or "", args)
        if name not in self._modules:
            meant = aliases.MEANT.get(self.name or "", {}).get(name)
            advice = f"Did you mean {meant}?" if meant else did_you_mean(name, self.list_commands(ctx))
            ctx.fail(f"There is no command {name!r}. {advice}".strip())
        return name, self.command_named(name), rest

    def invoke(self, ctx: click.Context) -> None:
        super().invoke(ctx)
        if ctx.invoked_subcommand is None and ctx.parent is None:
            from foxroom.cli.overview import show_overview

            show_overview(ctx.ensure_object(Call))
        elif ctx.invoked_subcommand is None:
            ctx.fail(f"Which one: {', '.join(self.list_commands(ctx))}?")


def _show_version(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        click.echo(f"foxroom {__version__}")
        context.exit()


def found_in(module: str, names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), module)


task = LazyGroup(
    "task",
    {
        "Look": found_in("tasks", "list show next tree"),
        "Work": found_in("task_actions", "add claim touch block unblock complete abandon edit comment"),
        "Review": found_in("landing", "diff review"),
        "Coordinate": found_in("task_actions", "assign reassign reclaim cancel reopen"),
    },
    help="Add, list and work on shared tasks.",
)
foxroom = LazyGroup(
    "foxroom",
    {
        "Agents": found_in("team", "up down")
        | found_in("setup", "setup prime cadence")
        | found_in("groups", "agent shift")
        | found_in("agents", "restore")
        | found_in("approvals", "approvals approve deny"),
        "Talk": found_in("sending", "send forward")
        | found_in("messages", "read inbox")
        | found_in("waiting", "next notify-idle")
        | found_in("settling", "ack receipt resolve redact")
        | found_in("groups", "remind")
        | found_in("loop", "subscribe"),
        "Look": found_in("top", "top")
        | found_in("status", "status")
        | found_in("catchup", "catchup")
        | found_in("search", "search minutes export"),
        "Work": found_in("commands", "task")
        | found_in("groups", "import")
        | found_in("board", "board")
        | found_in("landing", "land")
        | found_in("conflicts", "conflicts")
        | found_in("reservations", "reserve release"),
        "Plans": found_in("groups", "epic milestone story log interview") | found_in("epics", "pulse"),
        "Rooms": found_in("rooms", "create ls info patch close reopen") | found_in("groups", "coordinator"),
        "Members": found_in("members", "join leave kick whoami peers people presence"),
        "Turns": found_in("turns", "mode invoke skip mute unmute"),
        "Delivery": found_in("groups", "loop")
        | found_in("loop", "relay")
        | found_in("members", "rebind")
        | found_in("groups", "mux pane run"),
        "Interfaces": found_in("servers", "mcp serve") | found_in("groups", "token"),
        "Git": found_in("repository", "commit")
        | found_in("sync", "sync review why trust reconcile")
        | found_in("groups", "hooks"),
        "Set-up": found_in("repository", "init")
        | found_in("demo", "demo")
        | found_in("setup", "doctor")
        | found_in("completion", "completion")
        | found_in("setup", "uninstall")
        | found_in("help", "help"),
        "": found_in("repository", "merge-driver")
        | found_in("setup", "agent-hook")
        | found_in("agents", "acp-host")
        | found_in("completion", "complete-line"),
    },
    everyday="init up down top send read inbox task land board status catchup commit sync doctor",
    help="Rooms and tasks for coding agents and people, kept in git.",
    context_settings={"token_normalize_func": aliases.option_name, "max_content_width": 120},
)
foxroom.params.append(
    click.Option(
        ["--version"], is_flag=True, is_eager=True, expose_value=False, callback=_show_version, help="Show the version."
    )
)
