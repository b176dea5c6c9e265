"""The parts of the screen: a list of rows, a box to write in, and what opens over them."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual import events, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import Screen
from textual.widgets import Footer, OptionList, Static, TextArea

from foxroom.top import wording

if TYPE_CHECKING:
    from foxroom import Need, Remedy


class Rows(OptionList):
    """The cursor stays on its row while others come and go."""

    def __init__(self, title: str, id: str) -> None:
        super().__init__(id=id)
        self.border_title = self._title = title
        self._needs: list[Need] = []
        self._lines_shown: list[Text] = []

    @property
    def current(self) -> Need | None:
        return None if self.highlighted is None else self._needs[self.highlighted]

    def show(self, needs: list[Need], room: str) -> None:
        if needs != self._needs:
            was, self._needs = self.current, needs
            self._lines_shown = [wording.need_line(need, room) for need in needs]
            self.set_options(self._lines_shown)
            self.highlighted = next((place for place, need in enumerate(needs) if was and need.target == was.target), 0)
            self.border_title = f"{self._title} ({len(needs)})" if needs else self._title
            self.watch_highlighted(self.highlighted)

    def watch_highlighted(self, highlighted: int | None) -> None:
        """Mark the chosen row, which a key acts on also while another list has the focus."""
        super().watch_highlighted(highlighted)
        for place, line in enumerate(self._lines_shown[: self.option_count]):
            self.replace_option_prompt_at_index(place, Text("▶ " if place == highlighted else "  ") + line)


class Box(TextArea):
    """Enter hands its text to `deliver`. The text stays in it until that has succeeded."""

    def __init__(self, deliver: Callable[[str], Awaitable[bool]], placeholder: str = "", text: str = "") -> None:
        super().__init__(text, placeholder=placeholder, highlight_cursor_line=False)
        self._deliver, self._is_sending, self.cursor_blink = deliver, False, False

    def on_key(self, event: events.Key) -> None:
        if event.key in ("enter", "ctrl+j"):
            event.prevent_default().stop()
            if event.key == "ctrl+j":
                self.insert("\n")
            elif self.text.strip() and not self._is_sending:
                self._is_sending = True
                self._send(self.text)

    @work
    async def _send(self, text: str) -> None:
        if await self._deliver(text):
            self.text = self.text.removeprefix(text)  # what was typed meanwhile is kept
            self.move_cursor(self.document.end)
        self._is_sending = False


class Page(Screen[None]):
    """A long text, such as a diff."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,q", "dismiss", "Back", key_display="esc")]

    def __init__(self, text: Text) -> None:
        super().__init__()
        self._text = text

    def compose(self) -> ComposeResult:
        yield VerticalScroll(Static(self._text))
        yield Footer()


class Settling(Page):
    """A row in full, with a number key for each remedy. It shows the row as it was when it was opened."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(str(number), f"choose({number})", show=False) for number in range(1, 10)),
        Binding("d", "app.diff", "Diff"),
        Binding("p", "app.pane", "Pane"),
    ]

    def __init__(
        self, need: Need, settle: Callable[[Need, Remedy, str], Awaitable[bool]], drafts: dict[str, str]
    ) -> None:
        super().__init__(wording.need_in_full(need))
        self.need, self._settle, self._drafts = need, settle, drafts
        self._chosen: Remedy | None = None
        self._box = Box(self._finish, text=drafts.get(need.target, ""))
        self._box.display = False

    def compose(self) -> ComposeResult:
        yield from super().compose()
        choices = (
            Text.assemble((f" {number} ", "reverse"), f" {one.label}")
            for number, one in enumerate(self.need.remedies, 1)
        )
        yield Static(Text("   ").join(choices))
        yield self._box

    @property
    def may_jump(self) -> bool:
        """An answer that is typed before its box has opened must not end up in an agent's pane."""
        return not any(remedy.asks for remedy in self.need.remedies)

    def action_choose(self, number: int) -> None:
        if number > len(self.need.remedies):
            return
        self._chosen = remedy = self.need.remedies[number - 1]
        if remedy.asks:
            self._box.display, self._box.border_title = True, f"{remedy.label}: {remedy.asks.lower()}, then Enter"
            self._box.move_cursor(self._box.document.end)
            self.set_focus(self._box)
        else:
            self.app.run_worker(self._settle(self.need, remedy, ""))
            self.dismiss()

    def on_text_area_changed(self) -> None:
        self._drafts[self.need.target] = self._box.text

    async def _finish(self, text: str) -> bool:
        if self._chosen is None or not await self._settle(self.need, self._chosen, text):
            return False
        self._drafts.pop(self.need.target, None)
        if self.is_active:
            self.dismiss()
        return True
