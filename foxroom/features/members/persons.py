"""Telling a person's process from an agent's, so that no agent acts as a person."""

import os

from foxroom.agent_clis import parent_agent
from foxroom.core.errors import Refused
from foxroom.features.members.agent_records import AGENT, agent_record, launches
from foxroom.store.local import LocalState


def agent_behind(local: LocalState) -> str | None:
    """Name the agent whose environment this process has, or that has started it, however indirectly."""
    if parent := parent_agent():
        return parent.cli
    started = [launch for launch in launches(local) if launch.is_an_agent]
    records = {name: record for name in local.keys_under(AGENT) if (record := agent_record(local, name))}
    if (given := os.environ.get("FOXROOM_ACTOR", "").casefold()) in (*records, *(one.id.casefold() for one in started)):
        return given
    processes = {one.wrapper: one.id for one in started} | {one.process: name for name, one in records.items()}
    if not any(processes):
        return None
    from foxroom.terminals.processes import ancestors

    return next((processes[one.identity] for one in ancestors() if one.identity in processes), None)


def refuse_an_agent_as(local: LocalState, person: str) -> None:
    if agent := agent_behind(local):
        message = f"This runs under the agent {agent}, which cannot act as the person {person}."
        raise Refused(
            "not_a_person", message, "Act under your own name, or ask them to run it in a terminal of their own."
        )
