"""Starting, finding and ending the agents of this clone."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from foxroom.core import clock
from foxroom.core.durations import Duration, to_ms
from foxroom.core.names import checked_member_name
from foxroom.features.agents import handover, planning, spawning, team
from foxroom.features.agents.report import Agent, agents, get_agent
from foxroom.features.agents.spawning import Options
from foxroom.features.agents.team import Team
from foxroom.features.members.agent_records import Launch
from foxroom.features.members.identity import try_to_identify
from foxroom.features.shifts.terms import Until, checked_terms
from foxroom.store.store import Store

if TYPE_CHECKING:
    from foxroom.api.project import Project


class Agents:
    """Get it from `Project.agents`. `skip_permissions` holds for one start, and is never remembered."""

    def __init__(self, store: Store, actor: str | None) -> None:
        self._store, self._actor = store, actor

    def list(self) -> builtins.list[Agent]:
        """List this clone's agents."""
        self._store.require_init()
        return agents(self._store.local)

    def get(self, name: str) -> Agent:
        """Return one agent of this clone."""
        return get_agent(self._store.local, name)

    def spawn(
        self,
        agent: str | None = None,
        command: Sequence[str] = (),
        *,
        name: str | None = None,
        room: str | None = None,
        role: str | None = None,
        prompt: str | None = None,
        in_pane: bool = True,
        backend: str | None = None,
        mux_session: str | None = None,
        worktree: bool = False,
        exec_mode: str | None = None,
        max_auto_turns: int | None = None,
        skip_permissions: bool = False,
        type_into: bool = False,
        peer: bool = False,
        acp: bool = False,
        take_over: bool = False,
        on_progress: Callable[[str], None] | None = None,
    ) -> Agent:
        """Start an agent CLI, or any `command`, in a pane or in the background.

        With no `room` it joins none and is reached by mail. If an agent starts it, it is private to that one,
        unless it is a `peer`. With `acp`, it speaks the Agent Client Protocol.
        """
        program = planning.program_for(agent, command, acp=acp)
        id = "" if name is None else checked_member_name(name)
        turns = planning.auto_turns(program.cli, exec_mode, max_auto_turns)
        launch = program.given_to(
            Launch(
                id,
                [],
                None,
                self._store.checkout.root,
                room,
                role,
                type_into=type_into and not program.acp,
                auto_turns=turns,
            )
        )
        options = Options(prompt, backend, mux_session, in_pane, worktree, skip_permissions, peer, take_over)
        options = options._replace(on_progress=on_progress) if on_progress else options
        return self.get(spawning.spawn(self._store, launch, options, try_to_identify(self._store, self._actor, room)))

    def restore(
        self,
        room: str,
        name: str,
        *,
        agent: str | None = None,
        agent_session: str | None = None,
        backend: str | None = None,
        mux_session: str | None = None,
        skip_permissions: bool = False,
    ) -> Agent:
        """Start a member's agent again, in its own last session or in `agent_session`.

        For one that is in no room, give `mail`.
        """
        options = Options(backend=backend, mux_session=mux_session, skip_permissions=skip_permissions)
        starter = try_to_identify(self._store, self._actor, room)
        return self.get(spawning.restore(self._store, room, name, agent, agent_session, options, starter))

    def screen(self, name: str, *, lines: int = 50) -> builtins.list[str]:
        """Return the end of what an agent shows, or last showed."""
        return spawning.screen(self._store, self.get(name).id, lines)

    def wait(self, name: str, *, timeout: Duration | None = None) -> Agent:
        """Return when an agent's turn is over or its program has ended. Raise `TimedOut` if neither is in time."""
        from foxroom.features.agents.turn_end import wait_for_turn_end

        ms = None if timeout is None else to_ms(timeout, "--timeout", may_be_zero=True)
        return wait_for_turn_end(self._store, self.get(name).id, ms)

    def stop(self, name: str, *, remove_worktree: bool = False, force: bool = False) -> Agent:
        """End an agent and its children. With `force`, its worktree goes even if it has uncommitted work."""
        agent = self.get(name)
        spawning.stop(self._store, agent.id, remove_worktree=remove_worktree, force=force)
        return next((now for now in self.list() if now.id == agent.id), agent._replace(state="stopped"))

    def up(
        self,
        *wanted: str,
        room: str | None = None,
        worktrees: bool = False,
        prompt: str | None = None,
        backend: str | None = None,
        mux_session: str | None = None,
        skip_permissions: bool = False,
        until: Until | None = None,
        max_turns: int | None = None,
        epic: str | None = None,
        lead: str | None = None,
        patience: Duration | None = None,
        land: bool | None = None,
        base: str | None = None,
        check: str | None = None,
        setup: str | None = None,
        top: bool = False,
        take_over: bool = False,
        on_progress: Callable[[str], None] | None = None,
    ) -> Team:
        """Make the room, a pane for each agent and the loop, as far as they are missing.

        An agent is `claude`, `api=claude` or `ui=claude --model opus`. Those of the room that have ended are restored.
        With `until` or `max_turns` they work a shift, as after `Shifts.start`. `land`, `check` and `setup` are
        kept in this clone's git config, and `base` in the room. With `top`, that screen opens in a tmux window.
        """
        options = Options(
            prompt, backend, mux_session, worktree=worktrees, skip_permissions=skip_permissions, take_over=take_over
        )
        options = options._replace(on_progress=on_progress) if on_progress else options
        asked = (until, max_turns, epic, lead, patience)
        terms = checked_terms(*asked, clock.now_ms()) if any(one is not None for one in asked) else None
        landing = team.HowToLand(land, base, check, setup)
        return team.up(self._store, wanted, room, options, self._actor, terms, landing, with_top=top)

    def down(self, room: str | None = None) -> Team:
        """End the agents that were started here, in one room or in all, and the loop of `up` once none is left.

        A shift that was started here ends too.
        """
        return team.down(self._store, room)

    def serve(self, command: Sequence[str], *, room: str | None = None, type_into: bool = False) -> int:
        """Run a program under the wrapper, here, as a member. Its exit code is negative for a signal."""
        return spawning.serve_here(self._store, command, room, self._actor, type_into=type_into)


def serve_handover(path: str, project_at: Callable[[str], Project]) -> int:
    """Run the agent that was handed over to a pane which Foxroom has opened."""
    order = handover.take(path)
    return handover.serve(project_at(order.folder)._store, order)
