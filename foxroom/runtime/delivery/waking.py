"""Waking an agent without typing, which leaves a draft or a dialog alone."""

import os
import subprocess

from foxroom.agents.adapter import adapter_for, filled
from foxroom.features.rooms.presence import IDLE, WAITING
from foxroom.runtime.delivery.parcels import FAILED, SKIPPED, Attempt, Parcel
from foxroom.terminals.processes import is_running

_PATIENCE = 30  # seconds


def by_its_own_way(parcel: Parcel) -> Attempt | None:
    """None if it has none."""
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
