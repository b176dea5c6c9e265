"""Epics and milestones: their fields and statuses."""

from typing import NamedTuple

from foxroom.core.event import Event
from foxroom.features.entities import CHORES
from foxroom.features.fields import forms
from foxroom.features.fields.forms import Sets, Slot, plan_effects

EPIC, MILESTONE = "epic", forms.MILESTONE
DISCOVERY, INTAKE, READY_TO_FINALIZE = "discovery", "intake_in_progress", "ready_to_finalize"
FINALIZED, CLOSED = "finalized", "closed"
ACTIVE, PASSED, FAILED_REVIEW = "active", "passed", "blocked"
ENDED = (CLOSED, PASSED)
QUESTION_KINDS = ("product", "technical", "constraint", "success")

CREATED = {EPIC: "epic.started", MILESTONE: "milestone.started"}
ASKED, ANSWERED, SHAPED, REVIEWED = "epic.asked", "epic.answered", "epic.proposed", "milestone.reviewed"

# Each status with other words that people write for it. The first is where a plan starts. An epic's further states
# of intake follow from its questions.
STATUSES = {
    EPIC: {
        DISCOVERY: "intakeinprogress readytofinalize draft new",
        FINALIZED: "finalised open active inprogress",
        CLOSED: "done complete completed finished",
    },
    MILESTONE: {ACTIVE: "open inprogress", PASSED: "pass done complete completed", FAILED_REVIEW: "block failed"},
}
_COMMON = {"kind": Slot(forms.KIND), "title": Slot(forms.TITLE), "status": Slot(forms.STATUS)}
SLOTS = {
    EPIC: _COMMON
    | {"owner": Slot(forms.MEMBER), "goal": Slot(forms.TEXT), "scopes": Slot(forms.WORDS), "brief": Slot(forms.TEXT)},
    MILESTONE: _COMMON | {"goal": Slot(forms.TEXT), "criteria": Slot(forms.LINES), "review": Slot(forms.TEXT)},
}


class Question(NamedTuple):
    id: str
    epic: str
    kind: str
    text: str
    sender: str
    to: str | None
    answer: str | None = None
    answered_by: str | None = None


class Proposal(NamedTuple):
    id: str
    epic: str
    title: str
    goal: str
    criteria: tuple[str, ...]
    milestone: str | None = None  # the one that was started from it


class Plan(NamedTuple):
    """An epic or a milestone, as it is folded. Each uses some of the fields."""

    id: str
    room: str
    kind: str
    title: str
    status: str
    epic: str
    file: str
    owner: str | None = None
    goal: str = ""
    scopes: tuple[str, ...] = ()
    brief: str = ""
    questions: tuple[Question, ...] = ()
    proposals: tuple[Proposal, ...] = ()
    proposal: str | None = None
    criteria: tuple[str, ...] = ()
    review: str = ""
    author: str | None = None
    created_at: str | None = None
    updated_at: str | None = None
    draft: bool = False

    @property
    def is_chores(self) -> bool:
        return self.kind == MILESTONE and self.id.startswith(CHORES)

    @property
    def open_questions(self) -> list[Question]:
        return [question for question in self.questions if question.answer is None]

    @property
    def phase(self) -> str:
        """Return its status, with how far an epic's intake is."""
        if self.status != DISCOVERY or not self.questions:
            return self.status
        return INTAKE if self.open_questions else READY_TO_FINALIZE


def kind_of(event: Event) -> str:
    return event.type.partition(".")[0]


def plan_id_of(event: Event) -> str:
    return event.ref(kind_of(event)) or event.id


def effects(event: Event) -> Sets:
    if (kind := kind_of(event)) not in SLOTS:
        return {}
    return plan_effects(event, kind, SLOTS[kind], STATUSES[kind], is_new=event.type == CREATED[kind])
