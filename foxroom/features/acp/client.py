"""What a hosted agent may send: news of its turn, and requests for permission."""

import asyncio
import re
import shlex
import time
from collections.abc import Callable
from typing import Any

from acp import schema

from foxroom.agent_clis import allowed
from foxroom.features.acp.inbox import Inbox
from foxroom.features.acp.pane import Pane
from foxroom.features.approvals.requests import POLL, asking, summary_of
from foxroom.features.members import presence
from foxroom.features.members.agent_records import Launch
from foxroom.store.store import Store

# How agents name a tool of our MCP server.
_OUR_TOOL = re.compile(r"(?:mcp_+)?foxroom[_/.: ]+(\w+)|(\w+) \(foxroom MCP Server\)")


class Client:
    def __init__(self, store: Store, launch: Launch, inbox: Inbox, pane: Pane, on_step: Callable[[], None]) -> None:
        """`on_step` hears of each use of a tool."""
        self._store, self._launch, self._inbox, self._pane, self._on_step = store, launch, inbox, pane, on_step
        self._calls: dict[str, dict[str, Any]] = {}  # the tools that are running; a request may leave out their details
        self._one_at_a_time = asyncio.Lock()
        self._typed_answer: bool | None = None
        self.last_sign, self.is_asking, self.is_cancelled = time.monotonic(), False, False

    @property
    def runs_a_tool(self) -> bool:
        return bool(self._calls)

    def begin_turn(self) -> None:
        self.last_sign, self.is_cancelled = time.monotonic(), False
        self._calls.clear()

    def answer(self, *, approved: bool) -> None:
        """Answer the open request from the pane."""
        self._typed_answer = approved

    async def session_update(self, session_id: str, update: Any, **_: Any) -> None:
        self.last_sign = time.monotonic()
        if isinstance(update, schema.AgentMessageChunk) and isinstance(update.content, schema.TextContentBlock):
            self._pane.stream(update.content.text)
        elif isinstance(update, schema.ToolCallStart | schema.ToolCallProgress):
            call = self._details_of(update)
            if isinstance(update, schema.ToolCallStart):
                self._pane.say("tool", update.title)
            if update.status in ("completed", "failed"):
                del self._calls[update.tool_call_id]
                self._inbox.report(presence.WAITING if self.is_asking else presence.BUSY)  # a step, for conflicts
            if update.status == "failed":
                self._pane.say("failed", str(call.get("title")))
            self._on_step()

    async def request_permission(
        self, session_id: str, tool_call: schema.ToolCallUpdate, options: list[schema.PermissionOption], **_: Any
    ) -> schema.RequestPermissionResponse:
        call, by_kind = self._details_of(tool_call), {option.kind: option.option_id for option in options}
        is_free = self._launch.skipped_permissions or _is_ours(call)
        approved = is_free or await self._ask(summary_of(str(call.get("title") or "A tool"), _input_of(call)))
        # Never `allow_always`: an answer is for one request.
        if approved is None or (option := by_kind.get("allow_once" if approved else "reject_once")) is None:
            return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))
        return schema.RequestPermissionResponse(outcome=schema.AllowedOutcome(outcome="selected", option_id=option))

    async def _ask(self, summary: str) -> bool | None:
        """Return the first answer, from the pane or from `approve` and `deny`. None if the turn is cancelled."""
        async with self._one_at_a_time:
            self._pane.say("asks", f"{summary}\nEnter y or n.")
            self._typed_answer, self.is_asking = None, True
            try:
                with asking(self._store, self._launch.id, summary) as answer:
                    self._inbox.report(presence.WAITING)
                    while answer() is None and self._typed_answer is None and not self.is_cancelled:
                        await asyncio.sleep(POLL)
                    approved = self._typed_answer if answer() is None else answer()
                    self._inbox.report(presence.BUSY)
            finally:
                self.last_sign, self.is_asking = time.monotonic(), False
        self._pane.say("you", "approved" if approved else "denied")
        return approved

    def _details_of(self, update: schema.ToolCallUpdate | schema.ToolCallStart) -> dict[str, Any]:
        known = self._calls.setdefault(update.tool_call_id, {})
        known |= update.model_dump(include={"title", "kind", "raw_input", "content"}, exclude_none=True)
        return known


def _input_of(call: dict[str, Any]) -> object:
    """Return a call's input, or else the changes that it shows."""
    return call.get("raw_input") or [part for part in call.get("content", ()) if part.get("type") == "diff"]


def _is_ours(call: dict[str, Any]) -> bool:
    """Say whether a call is one of Foxroom's own commands or tools for talk and work."""
    given = call.get("raw_input")
    if call.get("kind") == "execute":
        command = given.get("command") if isinstance(given, dict) else None
        if isinstance(command, list) and all(isinstance(word, str) for word in command):
            command = shlex.join(command)
        # With no input, the title may be only the start of the command, or the agent's own words.
        return isinstance(command, str) and allowed.is_allowed(command)
    found = _OUR_TOOL.fullmatch(str(call.get("title")))
    return call.get("kind") in (None, "other") and found is not None and (found[1] or found[2]) in allowed.TOOLS
