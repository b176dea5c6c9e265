"""The repositories that are measured."""

import json
import random
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path

from sandboxes import Checkout, Sandbox

from foxroom.core import clock, ids

LARGE, SMALL = 200_000, 10
EVENTS_A_SEGMENT, MANY_FILES = 100, 50_000
COMMON_WORD, RARE_WORD, ABSENT_WORD = "retry", "deadlock", "zeppelin"  # the rare one is in one early message
_YEAR_MS = 365 * 24 * 3600 * 1000
_MEMBERS = ("lead", "ann", "bob", "cy", "dee", "eli")
_WORDS = ("retry", "the", "parser", "fails", "when", "a", "timeout", "is", "merged", "test", "branch", "cache")


class Scene:
    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self._made = 0

    @cached_property
    def large(self) -> Checkout:
        """Shared between rows, since it is slow to make."""
        return self.repository(LARGE)

    @cached_property
    def many_files(self) -> Checkout:
        """A team's repository with much code and little history."""
        checkout = self.sandbox.team("many-files")
        for number in range(MANY_FILES):
            checkout.write(f"src/{number // 2500}/{number // 50}/{number}.py", f"VALUE = {number}\n")
        checkout.commit_all()
        return checkout

    def repository(self, events: int) -> Checkout:
        """Has the room dev with this many events over the past year, committed and indexed."""
        self._made += 1
        checkout = self.sandbox.repository(f"repository-{self._made}")
        checkout.fox("init")
        history = busy_year(events)
        for start in range(0, events, EVENTS_A_SEGMENT):
            part = history[start : start + EVENTS_A_SEGMENT]
            checkout.write(f".foxroom/rooms/dev/timeline/{part[0]['at'][:7]}/{part[0]['id']}.jsonl", lines_of(part))
        checkout.commit_all()
        checkout.fox("info", "dev")
        return checkout


def busy_year(events: int) -> list[dict]:
    return list(year_of(events))


def year_of(events: int, tasks_in_100: int = 6) -> Iterator[dict]:
    return islice(_History(events).events(tasks_in_100), events)


def lines_of(events: list[dict]) -> str:
    return "".join(json.dumps(event, separators=(",", ":")) + "\n" for event in events)


@contextmanager
def scene_in_scratch_folder() -> Iterator[Scene]:
    with (
        tempfile.TemporaryDirectory(prefix="foxroom-bench-") as folder,
        closing(Sandbox(Path(folder).resolve())) as sandbox,
    ):
        yield Scene(sandbox)


class _History:
    """A busy team's events, in the same order on every run."""

    def __init__(self, length: int) -> None:
        self._random = random.Random(1)
        self._clock, self._step = clock.now_ms() - _YEAR_MS, _YEAR_MS // (length + 100)

    def events(self, tasks_in_100: int) -> Iterator[dict]:
        yield self._event("lead", "room.created", rate_limit=1000)  # still checked, but never reached
        for member in _MEMBERS:
            yield self._event(member, "member.joined", member=member)
        # So that the smallest room has something for each command to show.
        yield self._message("ann", "bob", reply_expected=True)
        yield self._event("lead", "task.added", title=self._text(6))
        yield self._event("cy", "message", to=None, body=f"A {RARE_WORD} on {COMMON_WORD}")
        episodes = (self._broadcast, self._direct, self._thread, self._request, self._task)
        while True:
            (episode,) = self._random.choices(episodes, weights=(41 - tasks_in_100, 25, 25, 9, tasks_in_100))
            yield from episode(*self._random.sample(_MEMBERS, 2))

    def _broadcast(self, sender: str, _: str) -> Iterator[dict]:
        yield self._message(sender, None)

    def _direct(self, sender: str, recipient: str) -> Iterator[dict]:
        yield self._message(sender, recipient)

    def _thread(self, asker: str, asked: str) -> Iterator[dict]:
        yield (root := self._message(asker, asked, reply_expected=True))
        last = root
        for turn in range(self._random.randint(1, 5) if self._settled() else 0):
            yield (last := self._message((asked, asker)[turn % 2], None, thread=root["id"], reply_to=last["id"]))

    def _request(self, sender: str, recipient: str) -> Iterator[dict]:
        yield (request := self._message(sender, recipient, ack_required=True))
        if self._settled():
            yield self._event(recipient, "ack", target=request["id"], about=f"thread:{request['id']}")

    def _task(self, author: str, owner: str) -> Iterator[dict]:
        yield (added := self._event(author, "task.added", title=self._text(6), description=self._text(30)))
        for action in ("claimed", "touched", "completed"):
            if not self._settled():
                return
            yield self._event(owner, f"task.{action}", title=added["title"], task=added["id"])

    def _settled(self) -> bool:
        return self._random.random() < 0.95

    def _message(self, sender: str, to: str | None, **fields: object) -> dict:
        return self._event(sender, "message", to=to, body=self._text(self._random.randint(4, 50)), **fields)

    def _text(self, words: int) -> str:
        return " ".join(self._random.choices(_WORDS, k=words))

    def _event(self, sender: str, type: str, **fields: object) -> dict:
        self._clock += self._step
        id = "".join(self._random.choices(ids.ALPHABET, k=ids.LENGTH))
        return {
            "at": clock.to_iso(self._clock),
            "sender": sender,
            "type": type,
            **fields,
            "id": id,
            "clock": self._clock,
        }
