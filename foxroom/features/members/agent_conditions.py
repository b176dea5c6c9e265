"""What the loop has last seen to be the matter with an agent of this machine."""

from typing import NamedTuple

from foxroom.features.members.agent_records import agent_record
from foxroom.features.panes.bindings import Binding
from foxroom.store.local import LocalState
from foxroom.terminals.processes import is_running

EXITED, AT_LIMIT, AT_A_DIALOG = "has exited", "has hit a usage limit", "is waiting at a dialog"
_CONDITION = "condition"  # local state, by member


class Condition(NamedTuple):
    trouble: str | None = None
    since: int = 0
    wrapper: str = ""  # a restored agent's trouble is a new one
    process: str = ""  # the agent CLI that was last seen in its pane
    reported_at: int | None = None  # its activity's last change; a later one is another dialog
    has_passed: bool = False  # a usage limit is remembered for a while, in case it shows again


def condition_of(local: LocalState, member: str) -> Condition:
    try:
        return Condition(**local.get(_CONDITION, member))
    except TypeError:
        return Condition()


def keep_condition(local: LocalState, member: str, condition: Condition) -> None:
    local.put(_CONDITION, member, value=condition._asdict())


def has_ended(local: LocalState, binding: Binding) -> bool | None:
    """Say by its processes alone whether an agent has ended. None if its hooks have told of one that still runs."""
    agent = agent_record(local, binding.member)
    if agent and agent.process and not agent.ended and is_running(agent.process):
        return None
    if programs := [one for one in (binding.wrapper, binding.typing_chain[0]) if one]:
        return not all(map(is_running, programs))
    last_seen = condition_of(local, binding.member).process
    return bool((agent and (agent.ended or agent.process)) or (last_seen and not is_running(last_seen)))
