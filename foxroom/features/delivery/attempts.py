"""One attempt to deliver to a member: by its agent's own way in if it has one, and else through its pane."""

import os
import subprocess

from foxroom.agent_clis import agent_running
from foxroom.agent_clis.adapter import adapter_for, filled
from foxroom.core.errors import FoxroomError, without_hint
from foxroom.features.delivery import keyboard, wording
from foxroom.features.delivery.parcels import DELIVERED, FAILED, PARTIAL, SKIPPED, Attempt, Parcel
from foxroom.features.members.presence import IDLE, WAITING
from foxroom.features.panes.bindings import Binding
from foxroom.features.panes.probing import DEAD, UNKNOWN, Sighting, look_at
from foxroom.terminals import tty
from foxroom.terminals.processes import Process, is_running
from foxroom.terminals.terminal import Terminal


def deliver(parcel: Parcel) -> Attempt:
    if parcel.has_a_host:
        return Attempt(
            SKIPPED,
            "it gets its messages when it is between turns"
            if is_running(parcel.waiter)
            else "its agent is not running",
        )
    own = by_its_own_way(parcel)
    if own and own.outcome != FAILED:
        return own
    sighting = look_at(parcel.binding)
    return _to_pane(parcel, sighting).after(own.reason if own else sighting.failed_transport)


def remove_unsent_text(binding: Binding) -> bool:
    """Clear the agent's input of a paste that was never submitted. Return False if that must be tried again."""
    _, _, terminal, program, _ = look_at(binding)
    if terminal is None or program is None or (cli := agent_running(program.argv)) is None:
        return True
    try:
        return keyboard.remove_unsent_text(terminal, program, adapter_for(cli.name))
    except (FoxroomError, OSError):
        return False


def _to_pane(parcel: Parcel, sighting: Sighting) -> Attempt:
    health, reason, terminal, program, _ = sighting
    if terminal is None:
        return Attempt(FAILED if health == DEAD else SKIPPED, reason, health)
    try:
        if program is None:
            return _notify(parcel, terminal, "the pane's program cannot be told")
        if program.is_shell:
            return _show(parcel, terminal)
        bound, cli = parcel.binding.typing_chain, agent_running(program.argv)
        if program.identity in bound or (cli and not set(bound).isdisjoint(program.started_by)):
            return _type(parcel, terminal, program, adapter_for(cli.name).at_sign if cli else "@")
        if cli and not parcel.binding.person:
            return _wake(parcel, terminal, program, cli.name)
        if set(bound).isdisjoint(program.started_by):
            return _notify(parcel, terminal, f"{program.program} was not bound with --type-into")
        return _notify(parcel, terminal, f"{program.program}, which the bound program started, has the terminal")
    except (FoxroomError, OSError) as error:
        return Attempt(FAILED, without_hint(error), UNKNOWN)


def _wake(parcel: Parcel, terminal: Terminal, program: Process, cli: str) -> Attempt:
    adapter = adapter_for(cli)
    text, delivered = parcel.for_an_agent(adapter.at_sign)
    if parcel.is_starting and adapter.starts_within:  # it looks idle, but a paste would race with its first turn
        return Attempt(SKIPPED, f"{cli} is starting")
    if parcel.activity not in (None, IDLE) and parcel.silent_for < keyboard.SCREEN_LAG:
        return Attempt(SKIPPED, f"{cli} is working")
    if why := keyboard.why_not_submit(terminal, program, adapter):
        return Attempt(SKIPPED, why)
    if why := keyboard.submit(terminal, program, adapter, text):
        return Attempt(PARTIAL, why, unconfirmed=why == keyboard.UNCONFIRMED)
    return delivered._replace(reason=f"typed into {cli}, which took it")


def _type(parcel: Parcel, terminal: Terminal, program: Process, at_sign: str) -> Attempt:
    """Type a parcel into a pane. The count of unread entries goes first, by itself."""
    if why := keyboard.why_not_type(terminal, program):
        return Attempt(SKIPPED, why)
    if parcel.unread:
        line, covered = parcel.count_line, 0
    else:
        longest = tty.input_state(terminal.tty).longest_line
        line, covered = wording.typed(parcel.letters, parcel.binding.member, longest, at_sign)
    if why := keyboard.type_line(terminal, program, line):
        return Attempt(PARTIAL, why)
    return Attempt(DELIVERED, "typed", covered=parcel.letters[:covered], counted=bool(parcel.unread))


def _show(parcel: Parcel, terminal: Terminal) -> Attempt:
    binding = parcel.binding
    texts = {f"shown {letter.seq}": wording.shown(letter, binding.member) for letter in parcel.letters}
    if parcel.unread:
        texts = {"shown count": parcel.count_line, **texts}
    if new := [text for key, text in texts.items() if key not in parcel.announced]:
        tty.show(terminal.tty, "\n".join(new))
    if binding.person:
        return Attempt(DELIVERED, "shown in a shell", covered=parcel.letters, counted=bool(parcel.unread))
    rejoin = "; if the bound program has ended, start it and join again" if binding.type_into else ""
    return Attempt(SKIPPED, f"the pane runs a shell, so it was only shown there{rejoin}", announced=list(texts))


def _notify(parcel: Parcel, terminal: Terminal, obstacle: str) -> Attempt:
    binding = parcel.binding
    key = f"noticed {parcel.letters[-1].seq if parcel.letters else 'count'}"
    if key not in parcel.announced:
        inbox = f"foxroom inbox {binding.room}{wording.project_option(parcel.project)}"
        terminal.show_notice(f"foxroom: news for {binding.member}. Run: {inbox}")
    return Attempt(
        SKIPPED, obstacle, announced=[key, *(shown for shown in parcel.announced if shown.startswith("shown"))]
    )


_PATIENCE = 30  # seconds


def by_its_own_way(parcel: Parcel) -> Attempt | None:
    """Wake an agent without typing, which leaves a draft or a dialog alone. Return None if it has no such way in."""
    agent = parcel.agent
    if agent is None or agent.ended or parcel.binding.type_into or not is_running(agent.process):
        return None
    if not (agent.served_by or is_running(parcel.waiter)):
        return None
    if parcel.activity == WAITING:
        return Attempt(SKIPPED, f"{agent.cli} has a dialog open")
    if parcel.activity not in (None, IDLE):
        return Attempt(SKIPPED, f"{agent.cli} is working, and its hooks deliver at its next step")
    if not agent.served_by:
        return Attempt(SKIPPED, f"a hook of {agent.cli} is about to wake it")
    adapter, (text, delivered) = adapter_for(agent.cli), parcel.for_an_agent(None)
    home = {adapter.home_variable: agent.home} if adapter.home_variable and agent.home else {}
    command = [agent.served_by, *filled(adapter.queue, agent.session, text)]
    try:
        done = subprocess.run(
            command,
            env=os.environ | home,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PATIENCE,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return Attempt(FAILED, f"the queue of {agent.cli} failed ({type(error).__name__})")
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200]
        return Attempt(FAILED, f"the queue of {agent.cli} failed ({said})")
    return delivered._replace(reason=f"queued with {agent.cli}")
