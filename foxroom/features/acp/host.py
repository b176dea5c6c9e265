"""Running an agent over the Agent Client Protocol: its session, and one turn after another."""

import asyncio
import logging
import os
import shlex
import signal
import sys
import time
from collections import deque
from contextlib import suppress
from importlib.metadata import version
from typing import Any, cast

import acp
from acp import schema
from acp.connection import StreamDirection, StreamEvent
from pydantic import ValidationError

from foxroom.agent_clis import allowed
from foxroom.agent_clis.acp_agents import ACP_AGENTS
from foxroom.core import durations
from foxroom.core.errors import FoxroomError
from foxroom.core.text import first_line
from foxroom.features.acp.client import Client
from foxroom.features.acp.inbox import Inbox
from foxroom.features.acp.pane import Pane
from foxroom.features.members.agent_records import Launch
from foxroom.features.rooms.queries import get_room
from foxroom.features.tasks.model import IN_PROGRESS
from foxroom.features.tasks.queries import held_by
from foxroom.features.watching.watcher import Watcher
from foxroom.git.settings import Settings
from foxroom.store.store import Store
from foxroom.terminals.processes import dependent_group

_NOT_LOGGED_IN = -32000
_LONGEST_START, _USUAL_SILENCE, _TOOL_FACTOR = 45.0, "15m", 4
_FIRST_REST, _LONGEST_REST = 30.0, 900.0  # seconds after a turn that has failed
_OF_THE_PROTOCOL = (acp.RequestError, ValidationError)


class Host:
    def __init__(self, store: Store, launch: Launch) -> None:
        self._store, self._launch, self._pane, self._inbox = store, launch, Pane(), Inbox(store, launch)
        self._client = Client(store, launch, self._inbox, self._pane, self._confirm_early)
        self._watcher = Watcher(store, events_only=True, of_presence=True)
        self._typed: deque[str] = deque()
        self._session, self._can_resume, self._is_unconfirmed = "", False, False
        self._tokens, self._rest = 0, 0.0
        given = Settings(store.checkout).get("foxroom.acptimeout")
        self._longest_silence = durations.to_ms(given or _USUAL_SILENCE, "foxroom.acpTimeout") / 1000

    async def run(self, resume: str | None, prompt: str | None) -> None:
        """Go on until the agent ends or hangs, which raises an error. Its messages then wait."""
        logging.disable()  # the SDK would print a traceback for each message that it cannot read
        with dependent_group() as group, self._watcher:
            process = await asyncio.create_subprocess_exec(
                *self._launch.command,
                # Its requests do not show the command apart from its own words, so only it can tell ours.
                *(allowed.arguments_for("gemini", self._store.folder) if self._launch.acp == "gemini" else ()),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.PIPE,
                env=os.environ | {"FOXROOM_NO_HOOKS": "1"},
                process_group=group,
                limit=1 << 26,
            )
            assert process.stdout
            assert process.stderr
            messages = asyncio.StreamReader(limit=1 << 26)
            self._agent = acp.connect_to_agent(
                cast("Any", self._client), process.stdin, messages, observers=[self._note_usage]
            )
            errors = asyncio.create_task(self._show_errors(process.stderr))
            reading = asyncio.create_task(self._read(process.stdout, messages))
            working = asyncio.create_task(self._work(resume, prompt))
            try:
                await asyncio.wait([reading, working], return_when=asyncio.FIRST_COMPLETED)
                with suppress(ConnectionError):
                    if working.done():
                        working.result()
                await asyncio.wait([errors, asyncio.create_task(process.wait())], timeout=2)
                raise self._failure(
                    "has closed its output"
                    if process.returncode is None
                    else f"ended with exit code {process.returncode}"
                )
            finally:
                working.cancel()
                self._watcher.wake()
                if self._session:
                    self._inbox.end_turn(0, has_failed=False)
                os.killpg(group, signal.SIGKILL)

    async def _read(self, output: asyncio.StreamReader, messages: asyncio.StreamReader) -> None:
        """Pass the agent's messages on to the SDK, which would answer any other line with an error and show nothing."""
        while line := await output.readline():
            if line.lstrip().startswith(b"{") and b'"jsonrpc"' in line:
                messages.feed_data(line)
            elif line.strip():
                self._pane.say("not of the protocol", first_line(line.decode(errors="replace"), 300))
        messages.feed_eof()

    async def _show_errors(self, errors: asyncio.StreamReader) -> None:
        while line := await errors.readline():
            if line.strip():
                self._pane.say("log", first_line(line.decode(errors="replace"), 300))

    async def _work(self, resume: str | None, prompt: str | None) -> None:
        try:
            await asyncio.wait_for(self._open_session(resume), min(_LONGEST_START, self._longest_silence))
        except TimeoutError:
            raise self._failure("gives no answer in the Agent Client Protocol") from None
        except _OF_THE_PROTOCOL as error:
            raise self._failure(self._why(error)) from None
        primer = self._inbox.open(self._session, resumable=self._session == resume)
        self._pane.say("foxroom", f"{self._launch.id} is ready. Enter a prompt; Ctrl-C cancels a turn.")
        self._pane.listen(self._on_text)
        asyncio.get_running_loop().add_signal_handler(
            signal.SIGINT, lambda: setattr(self._client, "is_cancelled", True)
        )
        if prompt or self._has_work():
            self._typed.append(prompt or "You have been started again. Go on with your work.")
        changed, rests_until = set[str](), 0.0
        while True:
            own, news, pause = self._typed.popleft() if self._typed else "", "", rests_until - time.monotonic()
            if own or pause <= 0:
                news, pause = self._inbox.take(changed, turn_begins=bool(own))
            if not (own or news):
                changed = await asyncio.to_thread(self._watcher.wait, pause)
            elif await self._turn([text for text in (primer, own, news) if text], news):
                primer, self._rest = "", 0
            else:
                self._rest = min(2 * self._rest or _FIRST_REST, _LONGEST_REST)
                rests_until = time.monotonic() + self._rest

    async def _open_session(self, resume: str | None) -> None:
        us = schema.Implementation(name="foxroom", version=version("foxroom"))
        about = await self._agent.initialize(protocol_version=acp.PROTOCOL_VERSION, client_info=us)
        self._can_resume = bool(about.agent_capabilities and about.agent_capabilities.load_session)
        passed_on = (name for name in os.environ if name in ("PATH", "HOME") or name.startswith(("FOXROOM_", "GIT_")))
        variables = [schema.EnvVariable(name=name, value=os.environ[name]) for name in passed_on]
        tools = schema.McpServerStdio(
            name="foxroom",
            command=sys.executable,
            args=["-P", "-m", "foxroom", "mcp", "-C", self._launch.folder],
            env=variables,
        )
        if resume and self._can_resume:
            try:
                await self._agent.load_session(cwd=self._launch.folder, session_id=resume, mcp_servers=[tools])
                self._session = resume
                return
            except _OF_THE_PROTOCOL as error:
                self._pane.say("foxroom", f"It has a new session, since it {self._why(error)}")
        self._session = (await self._agent.new_session(cwd=self._launch.folder, mcp_servers=[tools])).session_id

    async def _turn(self, texts: list[str], news: str) -> bool:
        """Return whether it worked. If not, its messages are queued again."""
        self._client.begin_turn()
        self._tokens, self._is_unconfirmed, has_cancelled = 0, True, False
        turn = asyncio.create_task(
            self._agent.prompt(
                session_id=self._session, prompt=[schema.TextContentBlock(type="text", text="\n\n".join(texts))]
            )
        )
        if news:
            self._pane.say("room", news)
        while not (await asyncio.wait([turn], timeout=0.2))[0]:
            if self._client.is_cancelled and not has_cancelled:
                has_cancelled = True
                await self._agent.cancel(session_id=self._session)
            limit = self._longest_silence * (_TOOL_FACTOR if self._client.runs_a_tool else 1)
            if not self._client.is_asking and time.monotonic() - self._client.last_sign > limit:
                turn.cancel()
                raise self._failure(
                    f"has been silent for {durations.roughly(int(limit * 1000))} (see foxroom.acpTimeout)"
                )
        try:
            reason = turn.result().stop_reason
        except _OF_THE_PROTOCOL as error:
            self._pane.say(
                "foxroom", f"{self._launch.id} {self._why(error)} Its messages wait, and are tried again later."
            )
            self._inbox.end_turn(self._tokens, has_failed=True)
            return False
        self._is_unconfirmed = False
        self._inbox.confirm(resumable=self._can_resume)
        self._inbox.end_turn(self._tokens, has_failed=False)
        self._pane.say("foxroom", "The turn is over." if reason == "end_turn" else f"The turn is over: {reason}.")
        return True

    def _confirm_early(self) -> None:
        """Note that the model has acted on the turn's messages, if its session would have them after a restart."""
        if self._is_unconfirmed and self._can_resume:
            self._is_unconfirmed = False
            self._inbox.confirm(resumable=True)

    def _note_usage(self, event: StreamEvent) -> None:
        """Read a turn's tokens from its answer, where the SDK's stable types leave them out."""
        result = event.message.get("result") if event.direction == StreamDirection.INCOMING else None
        if isinstance(result, dict) and isinstance(usage := result.get("usage"), dict):
            self._tokens = total if isinstance(total := usage.get("totalTokens"), int) else 0

    def _on_text(self, text: str) -> None:
        if self._client.is_asking and text.lower() in ("y", "yes", "n", "no"):
            self._client.answer(approved=text.lower().startswith("y"))
        else:
            self._typed.append(text)
            self._watcher.wake()

    def _has_work(self) -> bool:
        room, name = self._launch.room, self._launch.id
        held = self._store.run(lambda session: held_by(session, get_room(session, room), name)) if room else []
        return any(task.status == IN_PROGRESS for task in held)

    def _why(self, error: Exception) -> str:
        if not isinstance(error, acp.RequestError):
            return "gave an answer that does not follow the Agent Client Protocol."
        if error.code != _NOT_LOGGED_IN:
            return (
                f"reports an error: {first_line(str(error), 300)} {first_line(str(error.data or ''), 300)}".strip()
                + "."
            )
        known = ACP_AGENTS.get(self._launch.acp or "")
        log_in = known.log_in if known else shlex.quote(self._launch.command[0])
        return f"is not logged in ({first_line(str(error), 100)}). To log in, run `{log_in}`."

    def _failure(self, what: str) -> FoxroomError:
        launch = self._launch
        hint = f"Its messages wait. To start it again: foxroom restore {launch.room or 'mail'} {launch.id}"
        return FoxroomError("agent_failed", f"{launch.id} {what.removesuffix('.')}.", hint)
