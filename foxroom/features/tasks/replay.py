"""Folding a task or a story: its events run in order, and one that has lost a race is superseded."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from foxroom.core.event import Event
from foxroom.core.names import SYSTEM, same_name
from foxroom.features.entities import IMPORTED, task_id_of
from foxroom.features.fields.forms import (
    Edit,
    Form,
    Sets,
    Values,
    file_of,
    in_force,
    is_outrun,
    is_stand_in,
    with_stand_ins,
)
from foxroom.features.messages.model import ASSIGNED, CHASED, CLAIMED
from foxroom.features.rooms.model import UNREAD
from foxroom.features.tasks import code
from foxroom.features.tasks.actions import ACTIONS, MOVED, OF_CODE, RETURNED, REVIEW_REQUESTED, is_creation
from foxroom.features.tasks.imported import Source, in_order_of_versions
from foxroom.features.tasks.model import (
    ACCEPTED,
    BLOCKED,
    CLAIMABLE,
    COMPLETED,
    DONE,
    FINISHED,
    IN_PROGRESS,
    IN_REVIEW,
    PENDING,
    STORY,
    TASK,
    VALIDATED,
    Task,
    is_chore,
    shelf_of,
    state_of,
)
from foxroom.features.tasks.story_workflow import STORIES
from foxroom.features.tasks.task_workflow import TASKS
from foxroom.features.tasks.workflow import Fields, Workflow
from foxroom.store.folding import Folded, Notice
from foxroom.store.graph import NEEDS, PART_OF, Node
from foxroom.store.states import facet

WORKFLOWS: dict[str, Workflow] = {workflow.type: workflow for workflow in (TASKS, STORIES)}
_NOTE_FIELDS = ("changed", "verified", "remaining", "result", "findings", "scope")
_NOT_COMPLETED = {"completed_by": None, **code.NO_CODE}
_HEARTBEATS = ("claim", "touch", "block", "unblock")


class Replay:
    def __init__(self, events: list[Event]) -> None:
        """Play the events of one task or story, given in timeline order. Those of other families are passed over."""
        families = (event.type.partition(".")[0] for event in events)
        self._workflow = workflow = next(WORKFLOWS[family] for family in families if family in WORKFLOWS)
        own = [event for event in events if event.type.startswith(f"{workflow.type}.")]
        arrived, self.superseded = in_force([event for event in own if not is_stand_in(event)], workflow.created)
        known = _in_playing_order(in_order_of_versions(arrived))
        self.record = _blank(workflow, [*known, *own])
        self._values = Values()
        self.tags = self._values.tags
        self.last: dict[str, Event] = {}  # the latest of each action that took effect
        self._told: list[Notice] = []
        self._blockers: dict[str | None, str] = {}  # by commit
        self._source = Source()
        self._by_id = {event.id: event for event in events}
        for event in with_stand_ins(known, filter(is_stand_in, own), self.record.id):
            self._take(event)

    def folded(self) -> Folded:
        task = self._workflow.shown(self.record)
        if task.completion and not task.reviewer:
            task = task._replace(blocker=self._blockers.get(task.commit))
        notices = [notice for notice in (*self._told, *self._asks(task)) if notice.event.type != IMPORTED]
        node = _node_of(task, self._source.old_ids)
        lost = [*self.superseded, *self._values.overwritten]
        shelf = shelf_of(task.type, task.status)
        return Folded(
            state_of(task), shelf, notices, lost, None if task.is_open else task.completion, self._source.rank, node
        )

    def _asks(self, task: Task) -> Iterator[Notice]:
        """Yield what the work, as it now stands, asks of its members."""
        if task.status in CLAIMABLE and task.assignee:
            names = ("assignee",) if "assignee" in self._workflow.slots else ("status", "owner")
            assignment = self._latest(("assign", "reassign"), names)
            yield Notice(task.assignee, ASSIGNED, assignment)
            if is_chore(task):  # nobody is nudged about a chore
                yield Notice(task.assignee, CHASED, assignment)
        if task.status == IN_PROGRESS and task.owner:
            yield Notice(task.owner, CLAIMED, self._heartbeat())
        asked = self.last.get(REVIEW_REQUESTED)
        if asked and task.commit and asked.ref("commit") == task.commit and not (task.reviewer or task.landed_as):
            yield Notice(asked.text("to") or "", UNREAD, asked)
        ready = self.last.get("ready")
        is_news = ready and all(self.last[action] < ready for action in ("claim", "unblock") if action in self.last)
        if ready and is_news and task.is_open and (to := ready.text("to")):
            yield Notice(to, UNREAD, ready)

    def _heartbeat(self) -> Event:
        """Return the owner's last sign of work. A hand edit that put the work in progress counts as one."""
        return self._latest(_HEARTBEATS, ("status", "owner"))

    def _latest(self, actions: Iterable[str], fields: Iterable[str]) -> Event:
        """Return the latest event that took one of these actions, or gave one of these fields its value."""
        taken = [self.last[action] for action in actions if action in self.last]
        return max([*taken, *(self._by_id[self.tags[name]] for name in fields if name in self.tags)])

    def _take(self, event: Event) -> None:
        workflow, task = self._workflow, self.record
        if is_stand_in(event):
            self._stand_in(event)
        elif event.type == IMPORTED:
            sets, details = self._source.news_in(event, task)
            self._change(event, sets, (_NOT_COMPLETED if "status" in sets else {}) | details)
        elif event.type == workflow.created:
            if not task.created_at:
                self._change(event, workflow.effects(event), {"author": event.sender, "created_at": event.at})
        elif event.type == workflow.ready:
            self.last["ready"] = event
        elif (verb := event.type.partition(".")[2]) in OF_CODE:
            self._follow_code(event, verb)
        elif action := workflow.action_of(event, task):
            self._play(event, action)

    def _play(self, event: Event, action: str) -> None:
        task = self.record
        if (quiet_since := event.ref("quiet_since")) and not (task.owner and self._heartbeat().id == quiet_since):
            self.superseded.append((event, "its owner had not gone quiet"))  # as far as one clone knew, they had
        elif action == "complete" and task.status == COMPLETED:  # finished twice: the first stands, and nobody lost
            self.record = task if task.completion or not event.ref("commit") else task._replace(**code.submitted(event))
        elif action == "complete" and task.type == TASK and self._predates_reopening(event):
            return  # it was found by a clone that had not heard of the reopening
        elif action == "claim" and self._displaces(event):
            if (displaced := self._standing_claim()) and not displaced.flag("confirmed"):
                self.superseded.append((displaced, f"{event.sender} has a confirmed claim"))
            self._apply(event, action)
        elif not self._undoes_the_unknown(event) and (why := self._workflow.lost_race(event, action, task)):
            self.superseded.append((event, why))
        else:
            self._apply(event, action)

    def _apply(self, event: Event, action: str) -> None:
        workflow, task = self._workflow, self.record
        if task.holder and not same_name(task.holder, event.sender) and workflow.is_news_to_holder(event, action, task):
            self._told.append(Notice(task.holder, UNREAD, event))
        if event.type == MOVED and (to := event.text("to")):
            self._told.append(Notice(to, UNREAD, event))
        sets, details = workflow.effects(event), workflow.details(event, action, task)
        if "notes" in details:
            details["note_fields"] = _note_fields(details["notes"] or "")
        if action in _HEARTBEATS or (event.type == MOVED and sets.get("status") == IN_PROGRESS):
            details["heartbeat_at"] = event.at
        if action == "complete":
            details |= {"completed_by": event.sender, "closed_at": event.at, **code.completed(task, event)}
        elif sets.get("status") == DONE:
            details |= {} if task.completion or not event.ref("commit") else code.submitted(event)
        elif sets.get("status") == IN_REVIEW:
            details |= code.submitted(event)
        elif sets.get("status") == VALIDATED:
            details |= code.validated(task, event)
        elif "status" in sets:
            details |= _NOT_COMPLETED
        if sets.get("status") == ACCEPTED:  # a story is given back
            self.last.pop("claim", None)
        # A story's standing claim is the one that started it. A later confirmed claim may thus displace an earlier.
        if not (task.type == STORY and action == "claim" and task.status != ACCEPTED):
            self.last[action] = event
        self._change(event, sets, details)

    def _follow_code(self, event: Event, verb: str) -> None:
        task = self.record
        has_code = task.status in (*FINISHED, IN_REVIEW)
        if not has_code or event.ref("completion") != (task.completion or self.tags.get("status")):
            return  # it is about an earlier completion
        self.last[verb] = event
        if verb == RETURNED:
            self.last["reopen"] = event  # an earlier commit's trailer no longer completes it
            if event.sender != SYSTEM:
                self._blockers[task.commit] = event.sender
            details = {**_NOT_COMPLETED, "returns": task.returns + 1, "heartbeat_at": event.at}
            self._change(event, self._workflow.effects(event), details)
            self._told += [Notice(name, UNREAD, event) for name in (event.text("to"), event.text("also_to")) if name]
        else:
            self.record = task._replace(**code.followed(task, verb, event))
            if event.text("branch"):
                self.record = self.record._replace(branch=event.text("branch"))

    def _predates_reopening(self, completion: Event) -> bool:
        reopen = self.last.get("reopen")
        return bool("subject" in completion.fields and reopen and second_of(completion) < second_of(reopen))

    def _undoes_the_unknown(self, event: Event) -> bool:
        """Say whether the event reopens a completion that has not arrived. It then holds, whatever the status."""
        undone = event.ref("undoes") if event.type == ACTIONS["reopen"].type else None
        return undone is not None and undone not in self._by_id

    def _standing_claim(self) -> Event | None:
        claim = self.last.get("claim")
        return claim if claim and (self.record.type == STORY or same_name(claim.sender, self.record.owner)) else None

    def _displaces(self, claim: Event) -> bool:
        """Say whether the remote has confirmed this claim, so that it takes the work from whoever seems to have it."""
        standing = self._standing_claim()
        if not claim.flag("confirmed") or self.record.status in self._workflow.ended:
            return False
        # The remote saw the work free after the claim that it `succeeds`. An offline event may have undone that.
        outlived = self._by_id.get(claim.ref("succeeds") or "")
        return not (standing and standing.flag("confirmed")) or (outlived is not None and standing <= outlived)

    def _stand_in(self, event: Event) -> None:
        task, sets, ended = self.record, self._workflow.effects(event), self._workflow.ended
        # A task's file that says `pending` tells of a reopening, which its writer meant.
        reopens = task.status in ended and sets.get("status", PENDING) not in (PENDING, *ended)
        if is_outrun(event, sets, self, reopens=reopens):
            return
        details: dict[str, Any] = {"updated_at": task.updated_at}
        if sets.get("owner") and "status" not in sets and task.status == PENDING:
            details["status"] = IN_PROGRESS  # further work has taken the claim's tag off the status, but not the owner
        self._change(event, sets, details)

    def _change(self, event: Event, sets: Sets, details: Mapping[str, Any]) -> None:
        values: dict[str, Any] = {**self._values.after(event, self.record, sets), "updated_at": event.at, **details}
        values.pop("kind", None)  # it only repeats the type
        task = self.record._replace(**values)
        self.record = task._replace(
            blocked_reason=task.blocked_reason if task.status == BLOCKED else None,
            heartbeat_at=task.heartbeat_at if task.owner else None,
            closed_at=None if task.is_open else task.closed_at or event.at,
        )


def _form_of(workflow: Workflow) -> Form:
    def hand_edit(replay: Replay, edit: Edit) -> tuple[str, Fields]:
        return workflow.hand_edit(replay.record, replay.tags, edit)

    return Form(workflow.type, workflow.slots, workflow.statuses, workflow.created, workflow.effects, Replay, hand_edit)


WORK_FORMS = {type: _form_of(workflow) for type, workflow in WORKFLOWS.items()}


def _blank(workflow: Workflow, events: list[Event]) -> Task:
    """Return the record before any event is played. Until its first event arrives, work is what its others say."""
    first = events[0]
    id, epic, folder = task_id_of(first) or "", None, "tasks"
    if workflow.type == STORY:
        id = id or first.id
        epic = next(filter(None, (event.ref("epic") for event in events)), id)
        folder = f"epics/{epic}"
    title, status = first.text("title") or "", next(iter(workflow.statuses))
    return Task(id, first.room, title, status, type=workflow.type, epic=epic, file=file_of(first, folder, id))


def _node_of(task: Task, old_ids: Iterable[str]) -> Node:
    """Place the work in the graph of dependencies. Among work of equal priority, a chore comes last."""
    found_by = [("holder", task.holder), ("parent", task.parent), ("milestone", task.milestone)]
    found_by += [("priority", str(task.priority)), ("in the hands of", task.holder if task.is_open else None)]
    found_by += [
        ("title", task.title),
        *(("label", label) for label in task.labels),
        *(("old id", id) for id in old_ids),
    ]
    edges = [(NEEDS, id) for id in task.depends_on]
    return Node(
        finished=task.status in WORKFLOWS[task.type].ended,
        facets=[facet(name, value) for name, value in found_by if value],
        edges=[*edges, (PART_OF, task.parent)] if task.parent else edges,
        priority=2 * task.priority + is_chore(task) if task.status in CLAIMABLE else None,
        holder=(task.assignee or "").casefold(),
        id=task.id,
    )


def second_of(event: Event) -> int:
    """Return an event's time in whole seconds, as git keeps a commit's."""
    return event.ms // 1000


def _in_playing_order(events: list[Event]) -> list[Event]:
    """Sort events in timeline order, but for two things that must come first whatever their clocks say.

    Another machine may write a commit's completion again, later, under the same id. The reopen that undid it
    must still follow it.
    """
    creation = next((event for event in events if is_creation(event) or event.type == STORIES.created), None)
    undone_at = {event.ref("undoes"): place for place, event in reversed(list(enumerate(events)))}
    places = {event.id: min(place, undone_at.get(event.id, place + 1) - 0.5) for place, event in enumerate(events)}
    return sorted(events, key=lambda event: (event is not creation, places[event.id]))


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
