"""Whether an agent still runs, also when asked from a sandbox that hides other processes.

A wrapper holds a lock, which can be tested from anywhere. Of an agent with no wrapper, a sandbox cannot tell.
"""

import fcntl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from foxroom.agent_clis import parent_agent
from foxroom.features.members.agent_records import agent_record, wrappers_of
from foxroom.store.local import LocalState
from foxroom.store.lock import is_held
from foxroom.terminals.processes import is_running, process_namespace

_WRAPPED = "wrapped"  # local state, by member: the `namespace` of their last wrapper, which keeps the file locked
_OUTSIDE = "outside"  # local state: the `namespace` of the last hook or wrapper, which run outside any sandbox


def note_namespace(local: LocalState) -> None:
    """Note which processes a hook or a wrapper can see. Those include this clone's agents."""
    if local.get(_OUTSIDE) != (seen := {"namespace": process_namespace()}):
        local.cache(_OUTSIDE, value=seen)


@contextmanager
def shown_as_running(local: LocalState, member: str) -> Iterator[None]:
    """Hold a lock that shows a wrapper as running. The kernel frees it when the wrapper dies."""
    note_namespace(local)
    with ExitStack() as stack:
        with suppress(OSError):  # the git folder may be read-only
            local.put(_WRAPPED, member, value={"namespace": process_namespace()})
            fcntl.flock(stack.enter_context(open(local.path(_WRAPPED, member), "rb")), fcntl.LOCK_EX)
        yield


def in_a_sandbox(local: LocalState) -> bool:
    """Say whether this is an agent's command that cannot see the processes which its hooks see."""
    return parent_agent() is not None and local.get(_OUTSIDE).get("namespace") not in (None, process_namespace())


def is_hidden(local: LocalState, member: str) -> bool:
    """Say whether the member's processes may be running out of this one's sight."""
    return in_a_sandbox(local) or _has_a_hidden_wrapper(local, member)


def is_running_here(local: LocalState, member: str) -> bool | None:
    """Say whether the member's agent runs on this machine. None if a sandbox hides that."""
    record, wrappers = agent_record(local, member), wrappers_of(local, member)
    process = record.process if record and not record.ended else ""
    if any(map(is_running, [*wrappers, process])) or _has_a_hidden_wrapper(local, member):
        return True
    if not in_a_sandbox(local):
        return False
    if local.get(_WRAPPED, member):  # its wrapper has ended, but it may have been started without one since
        return None if process and record and not record.wrapped else False
    return None if process or wrappers else False


def _has_a_hidden_wrapper(local: LocalState, member: str) -> bool:
    is_elsewhere = local.get(_WRAPPED, member).get("namespace") not in (None, process_namespace())
    return is_elsewhere and is_held(local.path(_WRAPPED, member))
