"""The screen, and what its keys do."""

from __future__ import annotations

import asyncio
import shlex
import subprocess
from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar, TypeVar

from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import DataTable, Footer, Static

from foxroom.core.errors import FoxroomError
from foxroom.core.names import same_name
from foxroom.core.text import first_line, visible
from foxroom.top import wording
from foxroom.top.feed import Feed
from foxroom.top.widgets import Box, Page, Rows, Settling

if TYPE_CHECKING:
    from foxroom import Entry, Need, Project, Remedy, Task, Work

T = TypeVar("T")


class Top(App[None]):
    CSS_PATH, ENABLE_COMMAND_PALETTE, AUTO_FOCUS = "top.tcss", False, "#needs, Page VerticalScroll"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "open('#needs')", "Answer"),
        Binding("v", "open('#queue')", "Verdict"),
        Binding("d", "diff", "Diff"),
        Binding("l", "land", "Land"),
        Binding("p", "pane", "Pane"),
        Binding("w", "focus('box')", "Write"),
        Binding("escape", "focus('needs')", show=False),
        Binding("q", "quit", "Quit"),
    ]

    def __init__(self, open_project: Callable[[Callable[[str], None]], Project], room: str | None) -> None:
        """`open_project` is given the function that shows a warning."""
        super().__init__(ansi_color=True)
        self._problem, self.theme = "", "ansi-dark"
        self._project = open_project(self.show_problem)
        self._room = self._project.room(room)
        self._you = self._project.whoami(self._room.info().id).id
        self._feed = Feed(self._project, self._room.name, self, self.call_later)
        self._work: Work | None = None
        self._drafts: dict[str, str] = {}
        self._heading, self._timeline = Static(), Static()
        self._agents: DataTable[object] = DataTable(cursor_type="row", id="agents")
        self._needs, self._queue = Rows("Needs you", "needs"), Rows("Landing queue", "queue")

    def compose(self) -> ComposeResult:
        yield self._heading
        yield self._agents
        yield Horizontal(Vertical(self._needs, self._queue), VerticalScroll(self._timeline, id="timeline"))
        box = Box(self._send, f"Write to {self._room.name}; @NAME wakes that one alone; Escape leaves")
        box.id = "box"
        yield box
        yield Footer()

    def on_mount(self) -> None:
        timeline = self.query_one("#timeline")
        timeline.border_title = "Timeline"
        timeline.anchor()
        self._feed.start()

    def on_unmount(self) -> None:
        self._feed.stop()

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw_agents)

    def show_timeline(self, entries: list[Entry]) -> None:
        self._timeline.update(wording.timeline(entries))

    def show_needs(self, needs: list[Need]) -> None:
        self._needs.show(needs, self._room.name)

    def show_work(self, work: Work) -> None:
        if work != self._work:
            self._work = work
            self._heading.update(wording.heading(work, self._you))
            self._queue.show(work.queue, work.id)
            self._draw_agents()

    def show_problem(self, text: str) -> None:
        if text != self._problem:  # each look would repeat it
            self._problem = text
            self.notify(visible(text), severity="warning", markup=False)

    def _draw_agents(self) -> None:
        place = self._agents.cursor_row
        self._agents.clear(columns=True).add_columns(*wording.COLUMNS)
        self._agents.add_rows(
            wording.agent_cells(one, self.size.width) for one in (self._work.agents if self._work else ())
        )
        self._agents.move_cursor(row=place)

    def check_action(self, action: str, _: tuple[object, ...]) -> bool:
        """Keep the main screen's keys from acting behind a page."""
        if isinstance(self.screen, Page) and action in ("open", "land", "focus", "diff", "pane"):
            return isinstance(self.screen, Settling) and (
                action == "diff" or (action == "pane" and self.screen.may_jump)
            )
        return True

    def on_option_list_option_selected(self, event: Rows.OptionSelected) -> None:
        self.action_open(f"#{event.option_list.id}")

    def on_data_table_row_selected(self) -> None:
        self.action_pane()

    def action_open(self, rows: str) -> None:
        if need := self.query_one(rows, Rows).current:
            self.push_screen(Settling(need, self._settle, self._drafts))
        else:
            self.notify("Nothing waits there.")

    def action_diff(self) -> None:
        async def show(task: Task) -> None:
            if found := await self._try(lambda: self._project.room(task.room).tasks.diff(task.id)):
                self.push_screen(Page(wording.diff(f"{task.title}: {found.diffstat}", found.patch)))

        if task := self._in_hand()[1]:
            self.run_worker(show(task))
        else:
            self.notify("Move to a row that has a task, with Tab and the arrows.")

    def action_land(self) -> None:
        async def land() -> None:
            outcomes = await self._try(lambda: self._room.tasks.land(on_progress=self._tell))
            if outcomes is not None:
                lines = (f"{one.outcome}: {first_line(one.title, 40)}; {one.reason}" for one in outcomes)
                self._tell("\n".join(lines) or "Nothing waits to land.")

        self.run_worker(land())

    def action_pane(self) -> None:
        name, agents = self._in_hand()[0], self._work.agents if self._work else []
        if not (command := next((one.show for one in agents if same_name(one.id, name)), None)):
            self.notify("Move to the row of an agent that has a pane, with Tab and the arrows.")
            return
        with self.suspend():
            subprocess.run(shlex.split(command), check=False)

    def _in_hand(self) -> tuple[str | None, Task | None]:
        """Return the member and the task of the row that is open, or else under the cursor."""
        if isinstance(self.screen, Settling):
            return self.screen.need.member, self.screen.need.task
        if isinstance(self.focused, Rows) and (need := self.focused.current):
            return need.member, need.task
        agent = self._work.agents[self._agents.cursor_row] if self._work and self._work.agents else None
        return (agent.id, agent.task) if agent else (None, None)

    async def _settle(self, need: Need, remedy: Remedy, text: str) -> bool:
        if said := await self._try(lambda: self._project.needs.settle(need.id, remedy.name, text)):
            self._tell(said)
        return said is not None

    async def _send(self, text: str) -> bool:
        self._problem = ""  # a warning about this message is news
        return await self._try(lambda: self._room.send(text)) is not None

    async def _try(self, call: Callable[[], T]) -> T | None:
        """Make a call of the API without holding the screen up. A failure is shown, and gives None."""
        try:
            return await asyncio.to_thread(call)
        except (FoxroomError, OSError) as error:
            advice = " That takes a shell." if "--allow-secret" in str(error) else ""
            self.notify(visible(str(error)) + advice, severity="error", markup=False, timeout=10)
            return None
        finally:
            self._feed.nudge()

    def _tell(self, text: str) -> None:
        self.notify(visible(text), markup=False)
