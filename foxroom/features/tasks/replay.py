"""Folding a task: its events run in order, and one that does not fit the state it meets is superseded."""

from collections.abc import Container, Iterable, Iterator
from typing import Any

from foxroom.core.event import Event
from foxroom.core.names import same_name
from foxroom.features.forms import Sets, Values, file_of, in_force, is_outrun, is_stand_in, with_stand_ins
from foxroom.features.messages.model import ASSIGNED, CHASED, CLAIMED
from foxroom.features.rooms.model import UNREAD
from foxroom.features.tasks.events import effects, is_creation
from foxroom.features.tasks.imported import Source, in_order_of_versions
from foxroom.features.tasks.links import ADDED, IMPORTED, READY, task_entity, task_id_of
from foxroom.features.tasks.model import (
    ACTION_OF,
    BLOCKED,
    COMPLETED,
    IN_PROGRESS,
    OPEN,
    PENDING,
    Task,
    facet,
    is_chore,
    misfit,
    state_of,
)
from foxroom.store.folding import Folded, Notice
from foxroom.store.graph import NEEDS, PART_OF, Node

_NOTE_FIELDS = ("changed", "verified", "remaining", "result", "findings", "scope")
_UNFINISHED = {"completed_by": None, "commit": None, "completion": None}
_HEARTBEATS = ("claim", "touch", "block", "unblock")
_TOLD_TO_THE_HOLDER = ("complete", "reassign", "reclaim", "cancel")


class Replay:
    def __init__(self, events: list[Event]) -> None:
        """Takes one task's events in timeline order. Those of other families are passed over."""
        own = [event for event in events if event.type.startswith("task.")]
        arrived, self.superseded = in_force([event for event in own if not is_stand_in(event)], ADDED)
        known = _in_playing_order(in_order_of_versions(arrived))
        first = (known or own)[0]
        id = task_id_of(first) or ""
        # Until the event that added it arrives, a task is what its other events say.
        self.record = Task(id, first.room, first.text("title") or "", file=file_of(first, "tasks", id))
        self._values = Values()
        self.tags = self._values.tags
        self.last: dict[str, Event] = {}  # the latest of each action that took effect
        self._told: list[Notice] = []
        self._source = source = Source()
        self._by_id = {event.id: event for event in events}
        for event in with_stand_ins(known, filter(is_stand_in, own), id):
            if is_stand_in(event):
                self._stand_in(event)
            elif event.type == IMPORTED:
                sets, details = source.news_in(event, self.record)
                self._change(event, sets, **(_UNFINISHED if "status" in sets else {}), **details)
            elif event.type == ADDED and not self.record.created_at:
                self._change(event, effects(event), author=event.sender, created_at=event.at)
            elif event.type == READY:
                self.last[READY] = event
            elif action := ACTION_OF.get(event.type):
                self._play(event, action)

    def folded(self) -> Folded:
        task = self.record
        notices = [notice for notice in (*self._told, *self._asks()) if notice.event.type != IMPORTED]
        node = node_of(task, old_ids=self._source.old_ids)
        lost = [*self.superseded, *self._values.overwritten]
        return Folded(state_of(task), task.status, notices, lost, task.completion, self._source.rank, node)

    def _asks(self) -> Iterator[Notice]:
        task = self.record
        if task.status == PENDING and task.assignee:
            assignments = [self.last[action] for action in ("assign", "reassign") if action in self.last]
            assignment = max([*assignments, self._by_id[self.tags["assignee"]]])
            yield Notice(task.assignee, ASSIGNED, assignment)
            yield from [Notice(task.assignee, CHASED, assignment)] if is_chore(task) else []
        if task.status == IN_PROGRESS and task.owner:
            yield Notice(task.owner, CLAIMED, self._heartbeat())
        ready = self.last.get(READY)
        is_news = ready and all(self.last[action] < ready for action in ("claim", "unblock") if action in self.last)
        if ready and is_news and task.status in OPEN and (to := ready.text("to")):
            yield Notice(to, UNREAD, ready)

    def _heartbeat(self) -> Event:
        """A hand edit can also put a task in progress."""
        beats = [self.last[action] for action in _HEARTBEATS if action in self.last]
        return max([*beats, *(self._by_id[self.tags[name]] for name in ("status", "owner") if name in self.tags)])

    def _play(self, event: Event, action: str) -> None:
        task = self.record
        if (quiet_since := event.ref("quiet_since")) and not (task.owner and self._heartbeat().id == quiet_since):
            self.superseded.append((event, "its owner had not gone quiet"))  # as far as one clone knew, they had
            return
        if action == "complete" and task.status == COMPLETED:  # finished twice: the first stands, and nobody lost
            self.record = task if task.commit else task._replace(**_commit_of(event))
            return
        reopen = self.last.get("reopen")
        if action == "complete" and event.ref("commit") and reopen and second_of(event) < second_of(reopen):
            return  # the commit is older than the reopen, and was found by a clone that had not heard of that
        if action == "claim" and self._displaces(event):
            if (displaced := self._standing_claim()) and not displaced.flag("confirmed"):
                self.superseded.append((displaced, f"{event.sender} has a confirmed claim"))
        elif why := self._why_not(event, action):
            self.superseded.append((event, why))
            return
        holder, sets = task.owner or task.assignee, effects(event)
        if action == "edit" and task.status not in OPEN and sets.get("status") in OPEN:
            action = "reopen"
        taken = action == "edit" and task.owner and "owner" in sets and not same_name(event.text("owner"), task.owner)
        is_news = taken or action in _TOLD_TO_THE_HOLDER or event.texts("reverts")
        if is_news and holder and not same_name(holder, event.sender):
            self._told.append(Notice(holder, UNREAD, event))
        self.last[action] = event
        self._change(event, sets, **_details(event, action))

    def _why_not(self, event: Event, action: str) -> str | None:
        if action == "complete":  # a merge must not undo finished work
            return None
        if action == "reopen" and (undone := event.ref("undoes")) and undone not in self._by_id:
            return None  # its completion has not arrived
        if action == "edit" and event.text("was") in OPEN and self.record.status not in OPEN:
            return f"it is {self.record.status}"
        problem = misfit(self.record, action, event.sender)
        return problem.why if problem else None

    def _standing_claim(self) -> Event | None:
        claim = self.last.get("claim")
        return claim if claim and same_name(claim.sender, self.record.owner) else None

    def _displaces(self, claim: Event) -> bool:
        standing = self._standing_claim()
        if not claim.flag("confirmed") or self.record.status not in OPEN:
            return False
        # The remote saw the task free after that claim. An offline event may since have undone what freed it.
        outlived = self._by_id.get(claim.ref("succeeds") or "")
        return not (standing and standing.flag("confirmed")) or (outlived is not None and standing <= outlived)

    def _stand_in(self, event: Event) -> None:
        task, sets = self.record, effects(event)
        if is_outrun(event, sets, self, reopens=task.status not in OPEN and sets.get("status") in OPEN[1:]):
            return
        # Further work may have taken a claim's tag off the status, and left it on the owner.
        claimed = sets.get("owner") and "status" not in sets and task.status == PENDING
        self._change(event, sets, updated_at=task.updated_at, **({"status": IN_PROGRESS} if claimed else {}))

    def _change(self, event: Event, sets: Sets, **details: Any) -> None:
        values: dict[str, Any] = {**self._values.after(event, self.record, sets), "updated_at": event.at, **details}
        task = self.record._replace(**values)
        self.record = task._replace(
            blocked_reason=task.blocked_reason if task.status == BLOCKED else None,
            heartbeat_at=task.heartbeat_at if task.owner else None,
            closed_at=None if task.status in OPEN else task.closed_at or event.at,
        )


def node_of(
    task: Task, *, old_ids: Iterable[str] = (), offered: str = PENDING, unfinished: Container[str] = OPEN
) -> Node:
    """Among equals, a chore comes last."""
    found_by = [("holder", task.owner or task.assignee), ("parent", task.parent), ("milestone", task.milestone)]
    found_by += [("priority", str(task.priority)), *(("label", label) for label in task.labels)]
    found_by += [("old id", id) for id in old_ids]
    found_by += [("in the hands of", task.owner or task.assignee)] if task.status in unfinished else []
    edges = [(NEEDS, task_entity(id)) for id in task.depends_on]
    return Node(
        finished=task.status not in unfinished,
        facets=[facet(name, value) for name, value in found_by if value],
        edges=[*edges, (PART_OF, task_entity(task.parent))] if task.parent else edges,
        priority=2 * task.priority + is_chore(task) if task.status == offered else None,
        holder=(task.assignee or "").casefold(),
    )


def fold_task(events: list[Event]) -> Folded:
    return Replay(events).folded() if any(event.type.startswith("task.") for event in events) else Folded()


def second_of(event: Event) -> int:
    """For comparing with a commit, whose time git keeps in whole seconds."""
    return event.ms // 1000


def _in_playing_order(events: list[Event]) -> list[Event]:
    """Timeline order, but for two things that must come first whatever their clocks say.

    Another machine may write a commit's completion again, later, under the same id. The reopen that undid it
    must still follow it.
    """
    creation = next(filter(is_creation, events), None)
    undone_at = {event.ref("undoes"): place for place, event in reversed(list(enumerate(events)))}
    places = {event.id: min(place, undone_at.get(event.id, place + 1) - 0.5) for place, event in enumerate(events)}
    return sorted(events, key=lambda event: (event is not creation, places[event.id]))


def _details(event: Event, action: str) -> dict[str, Any]:
    details: dict[str, Any] = {}
    if (notes := event.text("notes")) and action != "comment":
        details.update(notes=notes, note_fields=_note_fields(notes))
    if action in _HEARTBEATS:
        details["heartbeat_at"] = event.at
    if branch := event.text("branch"):
        details["branch"] = branch
    if action == "block":
        details["blocked_reason"] = event.text("reason")
    elif action == "complete":
        details.update(completed_by=event.sender, closed_at=event.at, **_commit_of(event))
    elif "status" in effects(event):
        details.update(_UNFINISHED)
    return details


def _commit_of(completion: Event) -> dict[str, Any]:
    commit = completion.ref("commit")
    return {"commit": commit, "completion": completion.id if commit else None}


def _note_fields(notes: str) -> dict[str, str]:
    fields: dict[str, str] = {}
    current = None
    for line in notes.split("\n"):
        label, colon, rest = line.partition(":")
        if colon and (name := label.strip(" \t-*").lower()) in _NOTE_FIELDS:
            current, fields[name] = name, f"{fields.get(name, '')}\n{rest.strip()}".strip()
        elif current:
            fields[current] = f"{fields[current]}\n{line}".strip()
    return fields
