"""From what a user asks for to the plan of one agent's launch."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

from foxroom.agent_clis import AGENT_CLIS, agent_running
from foxroom.agent_clis.acp_agents import ACP_AGENTS
from foxroom.agent_clis.adapter import adapter_for
from foxroom.core.errors import BadInput, NotFound, use_one_of
from foxroom.core.ids import random_id
from foxroom.core.names import as_member_name, checked_member_name
from foxroom.features.agents.wrapping import require_program
from foxroom.features.members.agent_records import Launch, launches
from foxroom.features.members.identity import CLONE, git_user_of, project_name
from foxroom.features.panes.bindings import TMUX, ZELLIJ
from foxroom.features.panes.probing import check_backend
from foxroom.git import worktrees
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.terminals.here import current_pane

_WITH_A_SCREEN = [cli.name for cli in AGENT_CLIS]
REACTIVE, AUTONOMOUS = "reactive", "autonomous"
_EXEC_MODES = {REACTIVE: False, "interactive": False, AUTONOMOUS: True}
_LONGEST_ON_A_MAC = 24
_AUTO_TURNS, _MOST_AUTO_TURNS = 3, 1000


class Program(NamedTuple):
    command: list[str]
    cli: str | None = None  # the agent CLI, if it is one that runs on its own screen
    acp: str | None = None  # the agent's name, if it speaks the Agent Client Protocol

    @property
    def kind(self) -> str:
        return self.cli or self.acp or os.path.basename(self.command[0])

    def given_to(self, launch: Launch) -> Launch:
        return launch._replace(command=self.command, cli=self.cli, acp=self.acp)


def program_for(agent: str | None, command: Sequence[str], *, acp: bool = False) -> Program:
    """Work out what to run. With `agent`, the command is only its further arguments."""
    if acp and agent is None and len(command) == 1 and command[0] in ACP_AGENTS:
        agent, command = command[0], ()
    if agent is None and not command:
        if acp:
            raise BadInput("bad_agent", "No agent is named.", "Give --agent NAME, or its command after --.")
        agent = _first_installed()
    if agent is not None and (acp or agent not in _WITH_A_SCREEN):
        return _known_over_acp(agent, command)
    program, *arguments = command if agent is None else [agent, *command]
    require_program([program], os.environ)
    # The command may run in another folder, so its path must be absolute.
    whole = [os.path.abspath(program) if "/" in program else program, *arguments]
    if acp:
        return Program(
            whole,
            acp=next((name for name, row in ACP_AGENTS.items() if row.command[0] == os.path.basename(program)), "acp"),
        )
    return Program(whole, cli.name if (cli := agent_running([program])) else None)


def _known_over_acp(agent: str, arguments: Sequence[str]) -> Program:
    if (row := ACP_AGENTS.get(agent)) is None:
        hint = use_one_of(dict.fromkeys([*_WITH_A_SCREEN, *ACP_AGENTS]), agent)
        raise BadInput("unknown_agent", f"There is no agent CLI {agent!r}.", f"{hint} For any other: NAME=acp:COMMAND")
    if shutil.which(row.command[0]) is None:
        raise NotFound("no_program", f"{row.command[0]!r} was not found.", f"Install it: {row.install}")
    return Program([*row.command, *arguments], acp=agent)


def program_in(word: str) -> tuple[str | None, Program]:
    """Return the name and the program of `codex`, `api=claude`, `ui=claude --model opus` or `zed=acp:COMMAND`."""
    try:
        first, *arguments = shlex.split(word)
    except ValueError:
        raise BadInput("bad_agent", f"{word!r} names no agent.", "Write it like claude, or api=claude.") from None
    name, equals, program = first.rpartition("=")
    given, path = checked_member_name(name) if equals else None, os.path.expanduser(program.removeprefix("acp:"))
    if program.startswith("acp:"):
        return given, program_for(None, [path, *arguments], acp=True)
    if (agent := os.path.basename(path)) in _WITH_A_SCREEN:
        return given, program_for(None, [path, *arguments])
    return given, program_for(agent, arguments)


def auto_turns(cli: str | None, exec_mode: str | None, most: int | None) -> int:
    if exec_mode not in (None, *_EXEC_MODES):
        raise BadInput("bad_mode", f"There is no exec mode {exec_mode!r}.", f"Use {REACTIVE} or {AUTONOMOUS}.")
    if most is not None and not 0 <= most <= _MOST_AUTO_TURNS:
        raise BadInput("bad_count", f"--max-auto-turns cannot be {most}.", f"Choose from 0 to {_MOST_AUTO_TURNS}.")
    is_autonomous = most is not None if exec_mode is None else _EXEC_MODES[exec_mode]
    if is_autonomous and not (cli and adapter_for(cli).hooks):
        hint = "Leave out --exec-mode and --max-auto-turns, or choose another --agent."
        raise BadInput("bad_mode", f"{cli or 'This command'} has no hooks to tell it to go on.", hint)
    return 0 if not is_autonomous else _AUTO_TURNS if most is None else most


def require_skippable(cli: str | None) -> None:
    if not (cli and adapter_for(cli).skip_permissions):
        hint = "Leave out --skip-permissions, and give it its own option for that."
        raise BadInput("bad_option", f"Foxroom cannot turn off the prompts of {cli or 'this command'}.", hint)


def backend_for(given: str | None) -> str:
    """Choose the multiplexer: by default the one that this process runs in, else tmux."""
    check_backend(given)
    return given or (ZELLIJ if (here := current_pane()) and not here.socket else TMUX)


def checked_session(name: str) -> str:
    if not name or name[0] == "-" or not all(character.isalnum() or character in "_-" for character in name):
        raise BadInput("bad_name", f"{name!r} cannot name a session.", "Use letters, digits, - and _.")
    return name


def placed(store: Store, launch: Launch, backend: str | None, mux_session: str | None) -> Launch:
    """Place a launch in a pane: by default where it was before, else where the rest of its room are."""
    in_panes = [one for one in (launch, *launches(store.local)) if one.room == launch.room and one.backend]
    backend = backend_for(backend or (in_panes[0].backend if in_panes else None))
    if mux_session is None:
        mux_session = in_panes[0].session if in_panes else None
        mux_session = mux_session or _default_session(store, launch.room)
        if backend == ZELLIJ and sys.platform == "darwin":  # its socket's path would be too long there
            mux_session = mux_session[-_LONGEST_ON_A_MAC:].lstrip("-")
    return launch._replace(backend=backend, session=checked_session(mux_session))


def in_its_worktree(store: Store, launch: Launch) -> Launch:
    if launch.own_worktree:
        return launch
    return launch._replace(own_worktree=True, folder=worktrees.path_for(store.checkout, launch.id))


def free_name(store: Store, stem: str, taken: Iterable[str]) -> str:
    """Choose an unused name, such as claude-ada-7k2 and then claude2-ada-7k2. It differs between people and clones."""
    folded, tag, stem = {name.casefold() for name in taken}, clone_tag(store), as_member_name(stem)[:64] or "agent"
    names = (f"{stem}{number if number > 1 else ''}-{tag}" for number in count(1))
    return next(name for name in names if name.casefold() not in folded)


def _first_installed() -> str:
    if installed := next((cli.name for cli in AGENT_CLIS if shutil.which(cli.name)), None):
        return installed
    names = ", ".join(cli.name for cli in AGENT_CLIS)
    raise NotFound("no_program", f"None of {names} is installed.", "Install one, or give a command after --.")


def _default_session(store: Store, room: str | None) -> str:
    name = f"{project_name(store)[:16]}-{(room or 'agents')[:16]}-{clone_tag(store)}"
    return "".join(character if character.isalnum() or character in "_-" else "-" for character in name).lstrip("-")


def clone_tag(store: Store) -> str:
    """Return what tells this clone from others, such as ada-7k2."""

    def tag(session: Session) -> str:
        if not session.local.get(CLONE).get("tag"):
            session.local.put(CLONE, value={"tag": "-".join(filter(None, (owner, random_id()[:3])))})
        return str(session.local.get(CLONE).get("tag"))

    user = git_user_of(store)
    owner = "".join(filter(str.isalnum, user.id.partition("@")[0].lower()))[:10] if user else ""
    return store.run(tag)
