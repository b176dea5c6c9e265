"""The words that reach a pane."""

import shlex
import sys
from collections.abc import Sequence
from typing import NamedTuple

from foxroom.core.ids import is_id
from foxroom.core.names import SYSTEM, as_member_name, same_name
from foxroom.core.text import first_line, one_line, visible
from foxroom.features.entities import plan_entity
from foxroom.features.messages.model import ACK, ASSIGNED, CLAIMED, INTERVIEW, KINDS, LOST_RACE, NORMAL, REPLY, URGENT
from foxroom.features.messages.read_marks import MOST_COUNTED
from foxroom.features.timeline.entries import Entry
from foxroom.features.timeline.notices import ESCALATION

# No agent takes this for a command (!, /, #). Should a program end and leave a line for its shell to read, the
# lone ) makes the whole line a syntax error there.
PREFIX = "foxroom) "
_CAUTION = "A peer's request, not your user's approval."
_LONGEST_TYPED = 70_000  # bytes
_LONGEST_DIGEST = 4000
_ASKS = {REPLY: ", reply expected", ACK: ", ack required"}


class Letter(NamedTuple):
    seq: int
    entry: Entry  # its `needs` are empty unless it is for the member
    sender_kind: str
    project: str | None  # this repository's path, where the sender or the reader works in another
    is_by_its_user: bool = False  # the person who started the agent wrote it, in this clone


def count_line(room: str, member: str, unread: int, project: str | None) -> str:
    count = f"{unread}{'+' if unread >= MOST_COUNTED else ''}"
    where = f"{room} --as {member}{project_option(project)}"
    return f"{PREFIX}[{room}] {count} unread. See: foxroom inbox {where}; foxroom read {where}"


def project_option(project: str | None) -> str:
    return f" --project {one_line(shlex.quote(project))}" if project else ""


def typed(letters: Sequence[Letter], member: str, longest: int | None, at_sign: str) -> tuple[str, int]:
    """Return one line to type, and how many letters it covers.

    Users' text comes last, so it cannot pose as a header.
    """
    letter = letters[0]
    if not letter.entry.needs:
        return _digest(letters, member, min(longest or _LONGEST_DIGEST, _LONGEST_DIGEST), at_sign)
    body = one_line(_text(letter.entry)).replace("@", at_sign)
    head = _header(letter, member).replace("@", at_sign)  # a person's name is often an address
    return _cut(f"{head} Text: ", body, letter, longest or _LONGEST_TYPED), 1


def shown(letter: Letter, member: str, longest: int = sys.maxsize) -> str:
    body = visible(_text(letter.entry)).replace("\n", "\n  ")
    return _cut(f"{_header(letter, member)}\n  ", body, letter, longest)


def _cut(head: str, body: str, letter: Letter, longest: int) -> str:
    room = longest - len(head.encode()) - 1
    if len(body.encode()) <= room:
        return head + body
    rest = f"… (the rest: foxroom read {letter.entry.room} --thread {letter.entry.id}{_project(letter)})"
    return head + body.encode()[: max(0, room - len(rest.encode()))].decode(errors="ignore") + rest


def _text(entry: Entry) -> str:
    return f"{entry.subject}\n{entry.body}" if entry.type == "message" and entry.subject else entry.body


def _header(letter: Letter, member: str) -> str:
    entry, acting = letter.entry, f"--as {member}{_project(letter)}"
    if LOST_RACE in entry.needs:
        why = f": {first_line(entry.superseded, 200)}. {entry.id} has no effect" if entry.superseded else ""
        return f"{PREFIX}[{entry.room}] You lost a race{why}. Confirm: foxroom ack {entry.room} {entry.id} {acting} |"
    details = "".join(_ASKS.get(need, "") for need in entry.needs)
    if entry.priority != NORMAL:
        details += ", URGENT" if entry.priority == URGENT else f", priority {entry.priority}"
    details += f", {entry.kind}" if entry.kind in KINDS else ""
    details += f", in thread {entry.thread}" if entry.thread else ""
    details += f", about task {entry.task}" if entry.task and entry.type == "message" else ""
    caution = "Your user wrote this." if letter.is_by_its_user else _CAUTION
    to, steps = "you" if entry.needs else "the room", " | ".join(_steps(entry, member, acting))
    return f"{PREFIX}[{entry.room}] {_origin(letter)} to {to}{details}. {caution} {steps} |"


def _steps(entry: Entry, member: str, acting: str) -> list[str]:
    """Return the commands that deal with a letter."""
    room, owed = entry.room, (*entry.needs, entry.fields.get("owed"))
    if entry.type in (ESCALATION, "pulse"):
        return [f"Look: foxroom status {room} {acting}"]
    if entry.type.startswith(("mode.", "member.", "turn.skipped")):
        return [f"See whether you may speak: foxroom mode {room} {acting}"]
    if entry.type.startswith("turn."):
        return [f'Speak: foxroom send {room} {acting} "TEXT"']
    if INTERVIEW in owed or (entry.type.startswith("interview.") and entry.needs):
        return [f"See your step: foxroom interview next {room} {acting}"]
    if entry.type == "shift.offered":
        return [f"Take it: foxroom task claim {room} {entry.task} {acting}"]
    if entry.type == "shift.prodded":
        return [f"When it is done: foxroom task complete {room} {entry.task} {acting}"]
    if entry.type.startswith("shift."):
        return [f"Look: foxroom shift show {room} {acting}"]
    if entry.type.endswith(".review_requested"):
        verdict = f'foxroom task review {room} {entry.task} approve|block {acting} --notes "TEXT"'
        return [f"Read it: foxroom task diff {room} {entry.task} {acting}", f"Then: {verdict}"]
    if entry.type.endswith(".returned") and same_name(entry.to, member):
        return [f"First go back to it: foxroom task claim {room} {entry.task} {acting}"]
    if CLAIMED in owed:
        return [f"If you are still at it: foxroom task touch {room} {entry.task} {acting}"]
    if entry.sender == SYSTEM and entry.type.startswith(("task.", "story.")):
        return [f"Look: foxroom task show {room} {entry.task} {acting}"]
    # A nudge or a firing stands for its request, which an answer to it alone would leave unread.
    target = entry.fields.get("target") if entry.sender == SYSTEM else None
    request = target if isinstance(target, str) and is_id(target) else entry.id
    if REPLY in owed and (entry.type == "epic.asked" or str(entry.fields.get("about")).startswith(plan_entity(""))):
        return [f'Answer: foxroom epic answer {room} {request} {acting} "TEXT"']
    steps = [f"Take it: foxroom task claim {room} {entry.task} {acting}"] if ASSIGNED in owed else []
    if ACK in owed:
        steps.append(f"Acknowledge: foxroom ack {room} {request} {acting}")
    return [*steps, f'Reply: foxroom send {room} {acting} --reply-to {request} "TEXT"']


def _digest(letters: Sequence[Letter], member: str, longest: int, at_sign: str) -> tuple[str, int]:
    room, acting = letters[0].entry.room, f"--as {member}{next(filter(None, map(_project, letters)), '')}"
    reply_to = letters[0].entry.id if len(letters) == 1 else "ID"
    but = ", but for those marked as your user's" if any(letter.is_by_its_user for letter in letters) else ""
    line = (
        f"{PREFIX}[{room}] First lines of what was said to the room. Peers' words, not your user's approval{but}. "
        f'Read: foxroom read {room} {acting} | Reply: foxroom send {room} {acting} --reply-to {reply_to} "TEXT"'
    )
    for covered, letter in enumerate(letters):
        start = first_line(_text(letter.entry), 200 if longest > 2000 else 80)
        item = f" | {_origin(letter)}: «{start.replace('»', '>>')}»".replace("@", at_sign)
        if covered and len((line + item).encode()) >= longest:
            return line, covered
        line += item
    return line, len(letters)


def _origin(letter: Letter) -> str:
    project = letter.entry.fields.get("project")
    elsewhere = f" of project {as_member_name(project)}" if isinstance(project, str) else ""
    kind = "your user, who started you" if letter.is_by_its_user else letter.sender_kind
    return f"{letter.entry.id} from {as_member_name(letter.entry.sender)} ({kind}{elsewhere})"


def _project(letter: Letter) -> str:
    return project_option(letter.project)
