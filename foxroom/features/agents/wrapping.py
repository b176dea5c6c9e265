"""`foxroom pane serve`: a wrapped program as a member."""

import os
import shutil
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

from foxroom.agent_clis import agent_running
from foxroom.core.errors import FoxroomError, NotFound, Refused
from foxroom.core.names import same_name
from foxroom.core.screen import from_ansi
from foxroom.features.delivery import connections
from foxroom.features.members.agent_records import LAST_SCREEN
from foxroom.features.members.directory import directory
from foxroom.features.members.liveness import shown_as_running
from foxroom.features.panes.bindings import TMUX, Binding, binding_of
from foxroom.features.panes.probing import pane_showing_this, process_to_type_into
from foxroom.features.rooms.model import MAIL, Room
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.terminals.here import ENDPOINT_VARIABLE
from foxroom.terminals.processes import Process, find_process, foreground, own_identity
from foxroom.terminals.wrapper import Wrapper

_LAUNCHER_PATIENCE = 2.0  # seconds for a shell script to start the real program


def require_program(command: Sequence[str], environment: Mapping[str, str]) -> None:
    if not command or shutil.which(command[0], path=environment.get("PATH")) is None:
        raise NotFound("no_program", f"{' '.join(command[:1])!r} was not found.", "Install it, or add it to PATH.")


def serve(
    store: Store,
    name: str,
    room: str | None,
    command: Sequence[str],
    environment: Mapping[str, str],
    endpoint: str,
    *,
    type_into: bool,
    headless: bool,
) -> int:
    """Run a wrapped program, bound to the member in all their rooms. Return its exit code, negative for a signal."""
    require_program(command, environment)
    pane = None
    with suppress(FoxroomError):  # the socket needs no pane
        pane = None if headless else pane_showing_this()
    wrapped = (pane or Binding("", ""))._replace(member=name, endpoint=endpoint, wrapper=own_identity())
    identity = {"FOXROOM_ACTOR": name, ENDPOINT_VARIABLE: endpoint, **({"FOXROOM_ROOM": room} if room else {})}
    is_an_agent, problems = bool(agent_running(command)), list[str]()
    keeps_screen = is_an_agent and wrapped.backend != TMUX  # tmux knows it best
    wrapper = Wrapper(endpoint, headless=headless, keeps_screen=keeps_screen, awaits_messages=is_an_agent or type_into)

    def bind(pid: int, tty: str) -> None:
        binding = wrapped._replace(inner_pid=pid, inner_tty=tty, type_into=_program_in(pid, tty) if type_into else None)
        try:
            store.run(partial(_bind, binding=binding))
        except (FoxroomError, OSError) as error:
            problems.append(f"{name} could not be bound: {error}")

    binders: list[threading.Thread] = []

    def on_start(pid: int, tty: str) -> None:  # in a thread, so that the program never waits for the lock
        binders.append(threading.Thread(target=bind, args=(pid, tty)))
        binders[0].start()

    def keep_last_words(code: int | None, *lines: str) -> None:
        store.local.cache(LAST_SCREEN, name, value={"endpoint": endpoint, "code": code, "text": "\n".join(lines)})

    try:
        if type_into and _is_a_bare_shell(command):
            hint = "Leave out --type-into, and the shell is shown its messages."
            raise Refused("not_typable", f"{command[0]} is a shell, and would run what is typed.", hint)
        with shown_as_running(store.local, name):
            code = wrapper.run(command, {**environment, **identity}, on_start)
    except (FoxroomError, OSError) as error:
        keep_last_words(None, str(error))  # whoever opened this pane waits for them
        raise
    binders[0].join()
    keep_last_words(code, from_ansi(wrapper.emulator.dump()[0]).text, *problems)
    for problem in problems:
        store.warn(problem)
    return code


def _is_a_bare_shell(command: Sequence[str]) -> bool:
    planned = Process(0, 0, 0, "", os.path.basename(command[0]), tuple(command))
    return planned.is_shell and not planned.has_a_script


def _program_in(pid: int, tty: str) -> str | None:
    """Return the wrapped process, which as a script may yet become the real program, and what it has started."""
    deadline = time.monotonic() + _LAUNCHER_PATIENCE
    if (first := find_process(pid)) is None:
        return None
    while (program := foreground(pid, tty)) is None or program.is_shell:
        if time.monotonic() > deadline or find_process(pid) is None:
            return first.identity
        time.sleep(0.02)
    return ",".join(dict.fromkeys([first.identity, *process_to_type_into(program, tty).split(",")]))


def _bind(session: Session, binding: Binding) -> None:
    theirs = next((rooms for member, rooms in directory(session) if same_name(member.id, binding.member)), [])
    rooms = [room for room in theirs if Room(room).is_for_a_team]
    if not rooms or binding_of(session.local, MAIL, binding.member):
        rooms.append(MAIL)
    for room in rooms:
        connections.connect(session, binding._replace(room=room))
