"""The parts of a plan, their states, and how a story moves between them."""

from typing import NamedTuple

from foxroom.core.event import Event
from foxroom.features import forms
from foxroom.features.forms import Sets, Slot, is_stand_in, values_in
from foxroom.features.messages.model import NORMAL
from foxroom.features.tasks.model import BLOCKED, CHORES, IN_PROGRESS, Task

EPIC, MILESTONE, STORY = "epic", forms.MILESTONE, "story"
DISCOVERY, INTAKE, READY_TO_FINALIZE = "discovery", "intake_in_progress", "ready_to_finalize"
FINALIZED, CLOSED = "finalized", "closed"
ACTIVE, PASSED = "active", "passed"
PROPOSED, ACCEPTED, IN_REVIEW, VALIDATED = "proposed", "accepted", "in_review", "validated"
WAIVED, DONE, DEFERRED = "waived", "done", "deferred"
UNSTARTED, UNDER_WAY = (PROPOSED, ACCEPTED), (IN_PROGRESS, IN_REVIEW, BLOCKED)  # of a story
UNFINISHED = (*UNSTARTED, *UNDER_WAY)
DELIVERED = (VALIDATED, DONE, WAIVED)
ENDED = (CLOSED, PASSED, *DELIVERED)  # of any kind
QUESTION_KINDS = ("product", "technical", "constraint", "success")
CREATED = {EPIC: "epic.started", MILESTONE: "milestone.started", STORY: "story.added"}
ASKED, ANSWERED, SHAPED = "epic.asked", "epic.answered", "epic.proposed"
REVIEWED, MOVED, TOUCHED = "milestone.reviewed", "story.moved", "story.touched"

# The first is where each starts. An epic's further states of intake follow from its questions.
STATUSES = {
    EPIC: {
        DISCOVERY: "intakeinprogress readytofinalize draft new",
        FINALIZED: "finalised open active inprogress",
        CLOSED: "done complete completed finished",
    },
    MILESTONE: {ACTIVE: "open inprogress", PASSED: "pass done complete completed", BLOCKED: "block failed"},
    STORY: {
        PROPOSED: "propose new draft",
        ACCEPTED: "accept todo ready pending",
        IN_PROGRESS: "start started doing wip",
        IN_REVIEW: "review",
        VALIDATED: "validate",
        BLOCKED: "block stuck onhold",
        WAIVED: "waive canceled cancelled dropped",
        DONE: "complete completed finished closed",
        DEFERRED: "defer later",
    },
}
_COMMON = {"kind": Slot(forms.KIND), "title": Slot(forms.TITLE), "status": Slot(forms.STATUS)}
SLOTS = {
    EPIC: _COMMON
    | {"owner": Slot(forms.MEMBER), "goal": Slot(forms.TEXT), "scopes": Slot(forms.WORDS), "brief": Slot(forms.TEXT)},
    MILESTONE: _COMMON | {"goal": Slot(forms.TEXT), "criteria": Slot(forms.LINES), "review": Slot(forms.TEXT)},
    STORY: _COMMON
    | {
        "milestone": Slot(forms.MILESTONE),
        "owner": Slot(forms.MEMBER),
        "description": Slot(forms.TEXT),
        "priority": Slot(forms.PRIORITY, optional=True),
    },
}

LEAD, HOLDER, PEER = "a lead", "its owner", "someone other than its owner"  # a lead may make any move


class Move(NamedTuple):
    who: str
    origins: tuple[str, ...]


MOVES = {
    ACCEPTED: Move(LEAD, (PROPOSED, IN_PROGRESS, IN_REVIEW, BLOCKED, DEFERRED, *DELIVERED)),
    IN_PROGRESS: Move(HOLDER, (ACCEPTED, IN_REVIEW, VALIDATED, BLOCKED)),
    IN_REVIEW: Move(HOLDER, (IN_PROGRESS,)),
    VALIDATED: Move(PEER, (IN_REVIEW,)),
    DONE: Move(HOLDER, (IN_PROGRESS, IN_REVIEW, VALIDATED)),
    BLOCKED: Move(HOLDER, (ACCEPTED, IN_PROGRESS, IN_REVIEW)),
    WAIVED: Move(LEAD, (*UNFINISHED, DEFERRED)),
    DEFERRED: Move(LEAD, UNFINISHED),
    PROPOSED: Move(LEAD, (ACCEPTED, DEFERRED)),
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
    """An epic, a milestone or a story, as it is folded. Each uses some of the fields."""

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
    milestone: str | None = None
    description: str = ""
    priority: int = NORMAL
    notes: str | None = None  # of its last change of status
    branch: str | None = None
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
        """Its status, with how far an epic's intake is."""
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
    is_new = event.type == CREATED[kind]
    sets = values_in(event, SLOTS[kind], SLOTS[kind] if is_new else event.texts("changed"))
    if sets.get("status") not in STATUSES[kind]:
        sets.pop("status", None)
    if is_new or (is_stand_in(event) and "kind" in sets):
        sets["kind"] = kind
    else:
        sets.pop("kind", None)
    return {"status": next(iter(STATUSES[kind])), **sets} if is_new else sets


def as_task(story: Plan) -> Task:
    """A story, for the commands that take work of either kind. Until it is started, its owner is its assignee."""
    is_waiting = story.status in (PROPOSED, ACCEPTED, DEFERRED)
    same = ("description", "priority", "milestone", "author", "created_at", "updated_at", "branch", "notes", "file")
    return Task(
        story.id,
        story.room,
        story.title,
        story.status,
        assignee=story.owner if is_waiting else None,
        owner=None if is_waiting else story.owner,
        type=STORY,
        draft=story.draft,
        completed_by=story.owner if story.status in DELIVERED else None,
        blocked_reason=story.notes if story.status == BLOCKED else None,
        **{name: getattr(story, name) for name in same},
    )
