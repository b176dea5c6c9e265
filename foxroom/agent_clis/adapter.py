"""All that Foxroom needs to know to work with one agent CLI."""

from collections.abc import Mapping
from importlib import import_module
from typing import NamedTuple

from foxroom.agent_clis import AGENT_CLIS
from foxroom.core.errors import BadInput, use_one_of

# What a hook's event means.
START, PROMPT, STEP, STOP, DIALOG = "start", "prompt", "step", "stop", "dialog"
RESTING, COMPACTED, FAILED, END = "resting", "compacted", "failed", "end"
DELEGATING = "delegating"  # a subagent is about to start
# What a CLI drops from its conversation when the user interrupts it.
UNFINISHED_STEP, WHOLE_TURN = "unfinished step", "whole turn"


class Hooks(NamedTuple):
    settings: str  # the project's file that holds them
    private_settings: str | None  # one that is read as well, and never committed
    rules: str  # the project's file of instructions
    phases: Mapping[str, str]  # by event, or by event:notification_type
    continues_by_blocking: bool  # context alone does not keep its turn going
    # A variable, and its values where a hook may wait. A run for a single prompt would wait for that hook.
    waits_if: tuple[str, tuple[str, ...]] | None = None
    from_main_checkout: bool = False  # in a linked worktree, it reads the main checkout's file
    rules_displace: str | None = None  # a file that it reads only while the project has no `rules` file
    forgets: str | None = None  # UNFINISHED_STEP or WHOLE_TURN, with what hooks said in it
    no_answer: str | None = None  # the response that it reports for a turn which failed, and which it forgets too
    ignores_hooks_of_failed_tools: bool = False
    most_continuations: int | None = None  # how often in a row, with no tool call between, a hook can prolong a turn
    subagent_tool: str | None = None  # the tool that runs a subagent, if that one's hooks look like the agent's own

    hides_its_dialog: bool = False  # while a hook waits for the answer to a request for permission

    def prolongs_no_more(self, stops_in_a_row: int) -> bool:
        return self.most_continuations is not None and stops_in_a_row > self.most_continuations


class Adapter(NamedTuple):
    name: str
    hooks: Hooks | None
    # Its screen. These are regular expressions.
    prompt: str  # the start of its input line, up to where a draft would begin
    placeholder: str | None  # what its empty input says, for when it has no colours
    busy_title: str | None
    busy_above: str  # a line over its input; what was said before is there too, so this must be strict
    busy_below: str | None
    dialog_title: str | None
    quiet_for: float  # seconds for which the screen must also stand still
    # How to type an @ that must not attach a file.
    at_sign: str
    # Its arguments. {} stands for the value.
    interactive: tuple[str, ...]
    with_prompt: tuple[str, ...]
    resume: tuple[str, ...]
    headless: tuple[str, ...]  # takes a prompt on standard input, and prints the answer
    skip_permissions: tuple[str, ...]
    starts_within: float = 0  # seconds after Enter for which it may still look idle
    scrolled_above: str | None = None  # the line over an input whose prompt has scrolled out of sight
    # All that is under an input which it shows before it has started, and which a dialog may yet replace.
    starting_below: str | None = None
    # Its own way in, where a shared server runs its sessions.
    server_argument: str | None = None
    queue: tuple[str, ...] = ()
    home_variable: str | None = None
    mcp_settings: str | None = None  # the project's file that lists its MCP servers


def adapter_for(name: str) -> Adapter:
    names = [cli.name for cli in AGENT_CLIS]
    if name not in names:
        hint = use_one_of(names, name)
        raise BadInput("unknown_agent", f"There is no agent CLI {name!r}.", hint)
    adapter: Adapter = import_module(f"foxroom.agent_clis.{name}").ADAPTER
    return adapter


def filled(arguments: tuple[str, ...], *values: str) -> list[str]:
    remaining = iter(values)
    return [next(remaining) if argument == "{}" else argument for argument in arguments]
