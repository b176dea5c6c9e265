"""The groups of commands other than `task`."""

import click

from foxroom.cli.commands import LazyGroup, found_in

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
