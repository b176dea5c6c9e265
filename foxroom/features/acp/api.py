"""What the pane of an agent that speaks the Agent Client Protocol runs."""

from __future__ import annotations

import asyncio
import os
from typing import TYPE_CHECKING

from foxroom.core.errors import BadInput
from foxroom.core.extras import require_extra
from foxroom.features.members.agent_records import launch_of

if TYPE_CHECKING:
    from foxroom.api.project import Project


def host(project: Project, resume: str | None, prompt: str | None) -> None:
    require_extra("acp")
    from foxroom.features.acp.host import Host

    store = project._store
    launch = launch_of(store.local, os.environ.get("FOXROOM_ACTOR", ""))
    if launch is None or not launch.acp:
        raise BadInput("bad_agent", "This is no agent's pane.", "Start one: foxroom agent spawn --acp -- COMMAND")
    with store.staying():
        asyncio.run(Host(store, launch).run(resume, prompt))
