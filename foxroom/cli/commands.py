"""The tree of commands. A command's module is imported only when it runs."""

from importlib import import_module
from typing import Any

import click

from foxroom import __version__
from foxroom.cli import aliases
from foxroom.cli.call import Command, common_options
from foxroom.core.errors import did_you_mean

Sections = dict[str, dict[str, str]]  # heading, then command, then its module in this package
_TAKE_A_VALUE = ("--as", "--sender", "--actor", "-C", "--workspace", "--project")


class LazyGroup(Command, click.Group):
    def __init__(self, name: str, sections: Sections, **settings: Any) -> None:
        super().__init__(
            name, params=[*common_options()], invoke_without_command=True, subcommand_metavar="COMMAND ...", **settings
        )
        self.sections = sections
        self._modules = {name: module for section in sections.values() for name, module in section.items()}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for heading, section in self.sections.items() for name in section if heading]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if (module := self._modules.get(cmd_name)) is None:
            return None
        commands = vars(import_module(f"foxroom.cli.{module}")).values()
        return next(command for command in commands if isinstance(command, click.Command) and command.name == cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if ctx.parent is None and args[0] in aliases.PREFIXES:
            args = args[1:] if args[1:] and not args[1].startswith("-") else ["ls", *args[1:]]
        name = aliases.COMMANDS.get(self.name or "", {}).get(args[0], args[0])
        if (command := self.get_command(ctx, name)) is None:
            meant = aliases.MEANT.get(self.name or "", {}).get(name)
            advice = f"Did you mean {meant}?" if meant else did_you_mean(name, self.list_commands(ctx))
            ctx.fail(f"There is no command {name!r}. {advice}".strip())
        return name, command, args[1:]

    def invoke(self, ctx: click.Context) -> None:
        super().invoke(ctx)
        if ctx.invoked_subcommand is None and ctx.parent is None:
            click.echo(ctx.get_help())
        elif ctx.invoked_subcommand is None:
            ctx.fail(f"Which one: {', '.join(self.list_commands(ctx))}?")

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, section in self.sections.items():
            if heading:
                commands = [self.get_command(ctx, name) for name in section]
                with formatter.section(heading):
                    formatter.write_dl(
                        [(f"{command.name:<11}", command.get_short_help_str(70)) for command in commands if command]
                    )


class LoopGroup(LazyGroup):
    """`loop` and `loop ROOM` mean `loop run`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # The first word that is neither an option nor an option's value.
        words = (word for before, word in zip(["", *args], args, strict=False) if before not in _TAKE_A_VALUE)
        named = next((word for word in words if not word.startswith("-")), None) in self._modules
        return super().parse_args(ctx, args if named or args in (["-h"], ["--help"]) else ["run", *args])


def _show_version(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        click.echo(f"foxroom {__version__}")
        context.exit()


def _in(module: str, names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), module)


task = LazyGroup(
    "task",
    {
        "Look": _in("task_list", "list") | _in("task_show", "show") | _in("task_graph", "next tree"),
        "Work": _in("task_actions", "add claim touch block unblock complete abandon edit comment"),
        "Coordinate": _in("task_actions", "assign reassign reclaim cancel reopen"),
    },
    help="Add, list and work on shared tasks.",
)
epic = LazyGroup(
    "epic",
    {
        "Look": _in("epics", "list show resume next"),
        "Lead": _in("epics", "start ask answer finalize shape edit close reopen"),
    },
    help="Plan a long piece of work, and pick it up again.",
)
milestone = LazyGroup(
    "milestone", {"Commands": _in("milestones", "start criteria review edit show list")}, help="Divide an epic."
)
story = LazyGroup("story", {"Commands": _in("stories", "add state edit show list")}, help="Fill a milestone with work.")
log = LazyGroup("log", {"Commands": _in("delivery_log", "append show")}, help="Keep an epic's delivery log.")
interview = LazyGroup(
    "interview",
    {"Commands": _in("interviews", "start ask answer verify next show list")},
    help="Check what a spec means, one question at a time.",
)
coordinator = LazyGroup("coordinator", {"Commands": _in("rooms", "set")}, help="Hand on the coordinator's role.")
remind = LazyGroup(
    "remind", {"Commands": _in("reminders", "add list cancel")}, help="Repeat a request until it is answered."
)
loop = LoopGroup(
    "loop",
    {"Commands": _in("loop", "run start stop status patch")},
    help="Deliver to panes, remind and nudge. Alone, it means `loop run`.",
)
agent = LazyGroup(
    "agent",
    {"Agents": _in("agents", "spawn list watch stop"), "Workers": _in("workers", "run ask cmd")},
    help="Start, watch and end agents, and put workers to work.",
)
mux = LazyGroup(
    "mux",
    {
        "Panes": _in("mux", "list create read send type keys observe"),
        "A whole room": _in("mux", "submit-all interrupt-all"),
    },
    help="Read and type into panes by hand.",
)
pane = LazyGroup("pane", {"Commands": _in("serving", "serve")}, help="Run a program so that messages can reach it.")
run = LazyGroup("run", {"Commands": _in("mail", "mailbox")}, help="Use the mailbox with a JSON request.")
imports = LazyGroup(
    "import", {"Commands": _in("imports", "beads backlog github")}, help="Bring in the tasks of another tracker."
)
shift = LazyGroup(
    "shift", {"Commands": _in("shifts", "start show end")}, help="Let agents work on their own, within a budget."
)
token = LazyGroup("token", {"Commands": _in("tokens", "add list revoke")}, help="Say who may use `foxroom serve`.")
hooks = LazyGroup(
    "hooks",
    {"Commands": _in("repository", "install uninstall"), "": _in("repository", "run")},
    help="Let commits complete tasks, with a Closes-Task: ID line.",
)
foxroom = LazyGroup(
    "foxroom",
    {
        "Agents": _in("team", "up down")
        | _in("agent_setup", "setup prime")
        | _in("commands", "agent shift")
        | _in("agents", "restore"),
        "Talk": _in("sending", "send")
        | _in("messages", "read inbox")
        | _in("waiting", "next notify-idle")
        | _in("debts", "ack receipt resolve redact")
        | _in("commands", "remind")
        | _in("running", "subscribe"),
        "Look": _in("status", "status") | _in("catchup", "catchup") | _in("finding", "search minutes export"),
        "Work": _in("commands", "task import") | _in("board", "board") | _in("reservations", "reserve release"),
        "Plans": _in("commands", "epic milestone story log interview") | _in("epics", "pulse"),
        "Rooms": _in("rooms", "create ls info patch close reopen") | _in("commands", "coordinator"),
        "Members": _in("members", "join leave kick whoami peers people presence"),
        "Turns": _in("turns", "mode invoke skip mute unmute"),
        "Delivery": _in("commands", "loop")
        | _in("running", "relay")
        | _in("members", "rebind")
        | _in("commands", "mux pane run"),
        "Interfaces": _in("mcp_server", "mcp") | _in("web_server", "serve") | _in("commands", "token"),
        "Git": _in("repository", "init commit")
        | _in("exchange", "sync review why trust reconcile")
        | _in("commands", "hooks"),
        "": _in("repository", "merge-driver") | _in("agent_setup", "agent-hook"),
    },
    help="Rooms and tasks for coding agents and people, kept in git. Start with: foxroom up claude codex",
    context_settings={"token_normalize_func": aliases.option_name},
)
foxroom.params.append(
    click.Option(
        ["--version"], is_flag=True, is_eager=True, expose_value=False, callback=_show_version, help="Show the version."
    )
)
