"""Folding an epic or a milestone."""

from collections.abc import Iterator
from typing import Any

from foxroom.core.event import Event
from foxroom.core.names import same_name
from foxroom.features.fields.forms import Edit, Form, Values, file_of, in_force, is_outrun, is_stand_in, with_stand_ins
from foxroom.features.messages.model import REPLY
from foxroom.features.plans import model
from foxroom.features.plans.model import EPIC, Plan, Proposal, Question, effects, kind_of
from foxroom.features.rooms.model import UNREAD
from foxroom.store.folding import Folded, Notice
from foxroom.store.graph import Node
from foxroom.store.states import facet


class PlanReplay:
    def __init__(self, events: list[Event]) -> None:
        """Take one entity's events in timeline order."""
        kind = next(kind_of(event) for event in events if kind_of(event) in model.SLOTS)
        own = [event for event in events if kind_of(event) == kind]
        arrived, self._superseded = in_force([event for event in own if not is_stand_in(event)], model.CREATED[kind])
        known = sorted(arrived, key=lambda event: event.type != model.CREATED[kind])
        first = (known or own)[0]
        id = model.plan_id_of(first)
        epic = next(filter(None, (event.ref(EPIC) for event in (*known, *own))), id)
        file = file_of(first, "epics" if kind == EPIC else f"epics/{epic}", id)
        self.record = Plan(
            id, first.room, kind, first.text("title") or "", next(iter(model.STATUSES[kind])), epic, file
        )
        self._values = Values()
        self.tags = self._values.tags
        self._told: list[Notice] = []
        self._by_id = {event.id: event for event in own}
        for event in with_stand_ins(known, filter(is_stand_in, own), id):
            self._play(event)

    def folded(self) -> Folded:
        plan, notices = self.record, [*self._told, *self._asks()]
        lost = [*self._superseded, *self._values.overwritten]
        if plan.kind == EPIC:
            shelf = f"closed {EPIC}" if plan.status == model.CLOSED else EPIC
            return Folded(plan._asdict(), shelf, notices, lost)
        return Folded(
            plan._asdict(), f"{plan.kind} {plan.status}", notices, lost, node=Node(False, [facet(EPIC, plan.epic)])
        )

    def _asks(self) -> Iterator[Notice]:
        plan = self.record
        for question in plan.open_questions if plan.status != model.CLOSED else ():
            if question.to:
                yield from (Notice(question.to, need, self._by_id[question.id]) for need in (REPLY, UNREAD))

    def _play(self, event: Event) -> None:
        plan, sets = self.record, effects(event)
        if is_stand_in(event):
            reopens = plan.status in model.ENDED and sets.get("status", plan.status) not in model.ENDED
            if not is_outrun(event, sets, self, reopens=reopens):
                self._change(event)
        elif event.type == model.CREATED[plan.kind]:
            if not plan.created_at:
                self._change(event, author=event.sender, created_at=event.at, proposal=event.ref("proposal"))
        elif event.type in (model.ASKED, model.ANSWERED, model.SHAPED):
            self._intake(event)
        elif "status" not in sets:
            self._change(event)
        elif why := self._why_not(event, str(sets["status"])):
            self._superseded.append((event, why))
        else:
            self._move(event)

    def _why_not(self, event: Event, status: str) -> str | None:
        """Say why a change of status has no effect.

        A change of status holds if the plan is still as its writer saw it. Closing an epic always holds.
        """
        if status == model.CLOSED or "was" not in event.fields or self.record.status in (event.text("was"), status):
            return None
        return f"it is {self.record.status}"

    def _move(self, event: Event) -> None:
        owner = self.record.owner
        self._change(event)
        if owner and not same_name(owner, event.sender):
            self._told.append(Notice(owner, UNREAD, event))

    def _intake(self, event: Event) -> None:
        plan, text = self.record, event.text("body") or ""
        if event.type == model.ASKED:
            question = Question(event.id, plan.id, event.text("kind") or "", text, event.sender, event.text("to"))
            self._change(event, questions=(*plan.questions, question))
        elif event.type == model.SHAPED:
            title, goal, criteria = event.text("subject") or "", event.text("goal") or "", event.texts("criteria")
            self._change(event, proposals=(*plan.proposals, Proposal(event.id, plan.id, title, goal, tuple(criteria))))
        elif asked := next((one for one in plan.questions if one.id == event.ref("question")), None):
            if asked.answer is not None:
                return self._superseded.append((event, f"{asked.answered_by} had answered it"))
            answered = asked._replace(answer=text, answered_by=event.sender)
            self._change(event, questions=tuple(answered if one is asked else one for one in plan.questions))
            self._told += [] if same_name(asked.sender, event.sender) else [Notice(asked.sender, UNREAD, event)]
        return None

    def _change(self, event: Event, **details: Any) -> None:
        values: dict[str, Any] = {**self._values.after(event, self.record, effects(event)), **details}
        values["updated_at"] = self.record.updated_at if is_stand_in(event) else event.at
        self.record = self.record._replace(**values)


def fold_plan(events: list[Event]) -> Folded:
    return PlanReplay(events).folded() if any(kind_of(event) in model.SLOTS for event in events) else Folded()


def _hand_edit(replay: PlanReplay, edit: Edit) -> tuple[str, dict[str, object]]:
    """Return the event for an edited line. It records a fact, so it needs no authority and may skip steps."""
    plan = replay.record
    return f"{plan.kind}.edited", {edit.name: edit.value, "changed": [edit.name], EPIC: plan.epic}


PLAN_FORMS = {
    kind: Form(kind, slots, model.STATUSES[kind], model.CREATED[kind], effects, PlanReplay, _hand_edit)
    for kind, slots in model.SLOTS.items()
}
