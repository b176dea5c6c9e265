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
        "Look": found_in("tasks", "list") | found_in("tasks", "show") | found_in("tasks", "next tree"),
        "Work": found_in("tasks", "add") | found_in("tasks", "claim touch block unblock complete abandon edit comment"),
        "Coordinate": found_in("tasks", "assign reassign reclaim cancel reopen"),
    },
    help="Add, list and work on shared tasks.",
)
foxroom = LazyGroup(
    "foxroom",
    {
        "Agents": found_in("team", "up down")
        | found_in("setup", "setup prime cadence")
        | found_in("commands", "agent shift")
        | found_in("agents", "restore"),
        "Talk": found_in("messages", "send forward read inbox")
        | found_in("waiting", "next notify-idle")
        | found_in("messages", "ack receipt resolve redact")
        | found_in("commands", "remind")
        | found_in("loop", "subscribe"),
        "Look": found_in("status", "status")
        | found_in("catchup", "catchup")
        | found_in("search", "search minutes export"),
        "Work": found_in("commands", "task import")
        | found_in("board", "board")
        | found_in("reservations", "reserve release"),
        "Plans": found_in("commands", "epic milestone story log interview") | found_in("epics", "pulse"),
        "Rooms": found_in("rooms", "create ls info patch close reopen") | found_in("commands", "coordinator"),
        "Members": found_in("members", "join leave kick whoami peers people presence"),
        "Turns": found_in("turns", "mode invoke skip mute unmute"),
        "Delivery": found_in("commands", "loop")
        | found_in("loop", "relay")
        | found_in("members", "rebind")
        | found_in("commands", "mux pane run"),
        "Interfaces": found_in("servers", "mcp serve") | found_in("commands", "token"),
        "Git": found_in("repository", "commit")
        | found_in("sync", "sync review why trust reconcile")
        | found_in("commands", "hooks"),
        "Set-up": found_in("repository", "init")
        | found_in("demo", "demo")
        | found_in("setup", "doctor")
        | found_in("completion", "completion")
        | found_in("setup", "uninstall")
        | found_in("help", "help"),
        "": found_in("repository", "merge-driver")
        | found_in("setup", "agent-hook")
        | found_in("completion", "complete-line"),
    },
    everyday="init up down join send read inbox next task board status catchup commit sync doctor",
    help="Rooms and tasks for coding agents and people, kept in git.",
    context_settings={"token_normalize_func": aliases.option_name, "max_content_width": 120},
)
foxroom.params.append(
    click.Option(
        ["--version"], is_flag=True, is_eager=True, expose_value=False, callback=_show_version, help="Show the version."
    )
)


_TAKE_A_VALUE = ("--as", "--sender", "--actor", "-C", "--workspace", "--project")


class LoopGroup(LazyGroup):
    """`loop` and `loop ROOM` mean `loop run`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # The first word that is neither an option nor an option's value.
        words = (word for before, word in zip(["", *args], args, strict=False) if before not in _TAKE_A_VALUE)
        named = next((word for word in words if not word.startswith("-")), None) in self._modules
        return super().parse_args(ctx, args if named or args in (["-h"], ["--help"]) else ["run", *args])


epic = LazyGroup(
    "epic",
    {
        "Look": found_in("epics", "list show resume next"),
        "Lead": found_in("epics", "start ask answer finalize shape edit close reopen"),
    },
    help="Plan a long piece of work, and pick it up again.",
)
milestone = LazyGroup(
    "milestone", {"Commands": found_in("milestones", "start criteria review edit show list")}, help="Divide an epic."
)
story = LazyGroup(
    "story", {"Commands": found_in("stories", "add state edit show list")}, help="Fill a milestone with work."
)
log = LazyGroup("log", {"Commands": found_in("delivery_log", "append show")}, help="Keep an epic's delivery log.")
interview = LazyGroup(
    "interview",
    {"Commands": found_in("interviews", "start ask answer verify next show list")},
    help="Check what a spec means, one question at a time.",
)
coordinator = LazyGroup("coordinator", {"Commands": found_in("rooms", "set")}, help="Hand on the coordinator's role.")
remind = LazyGroup(
    "remind", {"Commands": found_in("reminders", "add list cancel")}, help="Repeat a request until it is answered."
)
loop = LoopGroup(
    "loop",
    {"Commands": found_in("loop", "run start stop status patch")},
    help="Deliver to panes, remind and nudge. Alone, it means `loop run`.",
)
agent = LazyGroup(
    "agent",
    {"Agents": found_in("agents", "spawn list watch wait stop"), "Workers": found_in("workers", "run ask cmd")},
    help="Start, watch and end agents, and put workers to work.",
)
mux = LazyGroup(
    "mux",
    {
        "Panes": found_in("mux", "list create read send type keys observe"),
        "A whole room": found_in("mux", "submit-all interrupt-all"),
    },
    help="Read and type into panes by hand.",
)
pane = LazyGroup("pane", {"Commands": found_in("panes", "serve")}, help="Run a program so that messages can reach it.")
run = LazyGroup("run", {"Commands": found_in("mail", "mailbox")}, help="Use the mailbox with a JSON request.")
imports = LazyGroup(
    "import", {"Commands": found_in("imports", "beads backlog github")}, help="Bring in the tasks of another tracker."
)
shift = LazyGroup(
    "shift", {"Commands": found_in("shifts", "start show end")}, help="Let agents work on their own, within a budget."
)
token = LazyGroup(
    "token", {"Commands": found_in("servers", "add list revoke")}, help="Say who may use `foxroom serve`."
)
hooks = LazyGroup(
    "hooks",
    {"Commands": found_in("repository", "install uninstall"), "": found_in("repository", "run")},
    help="Let commits complete tasks, with a Closes-Task: ID line.",
)
