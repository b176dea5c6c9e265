"""The command line that starts an agent, with its start-up prompt."""

import sys
from typing import NamedTuple

from foxroom.agent_clis import allowed
from foxroom.agent_clis.adapter import adapter_for, filled
from foxroom.features.members.agent_records import Launch


class Start(NamedTuple):
    """A launch, and what holds for one start of it and is not remembered."""

    launch: Launch
    prompt: str | None = None
    skip_permissions: bool = False
    resume: str | None = None  # the id of a session of the agent's own
    or_afresh: bool = False  # if that cannot be resumed
    takes_over: bool = False  # its name, from an agent of another clone


def arguments(start: Start, state_folder: str) -> list[str]:
    if start.launch.acp:
        options = [f"--{name}={value}" for name, value in (("resume", start.resume), ("prompt", start.prompt)) if value]
        return [sys.executable, "-P", "-m", "foxroom", "acp-host", *options]
    if start.launch.cli is None:
        return start.launch.command
    adapter, (program, *own) = adapter_for(start.launch.cli), start.launch.command
    ours = (*adapter.interactive, *(adapter.skip_permissions if start.skip_permissions else ()))
    return [
        program,
        *(filled(adapter.resume, start.resume) if start.resume else ()),
        *(word for word in ours if word not in own),
        *allowed.arguments_for(adapter.name, state_folder),
        *own,
        *filled(adapter.with_prompt, _opening(start, adapter.at_sign)),
    ]


def _opening(start: Start, at_sign: str) -> str:
    launch = start.launch
    you = f"You are {launch.id}{f', the {launch.role},' if launch.role else ''}"
    if launch.room:
        where = f"{you} in the Foxroom room {launch.room}, with other agents and people."
    elif launch.parent:
        where = f"{you} and in no Foxroom room. Report with: foxroom send mail --to {launch.parent} TEXT."
    else:
        where = f"{you} and in no Foxroom room. Answer mail with: foxroom send mail --reply-to ID TEXT."
    first = "Unless you have been shown it, run `foxroom prime` for your tasks and commands."
    then = start.prompt or "If nothing needs you, say so in a few words and end your turn: a message will wake you."
    where = where.replace("@", at_sign)  # a name must attach no file, though the user's own prompt may
    restarted = " You have been restarted." if start.resume else ""
    return f"{where}{restarted} {first} {then}"
