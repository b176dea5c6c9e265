"""An epic, from its intake to its close."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice

from foxroom.core.errors import BadInput, NotFound, Refused, suggest, use_one_of
from foxroom.core.ids import derived_id
from foxroom.core.names import as_member_name, same_name
from foxroom.core.text import first_line, in_brief
from foxroom.features.entities import CHORES
from foxroom.features.fields.checks import checked_items, checked_texts
from foxroom.features.fields.forms import LINES, LONGEST_LINE, WORDS
from foxroom.features.plans import model
from foxroom.features.plans.log import APPENDED, LogEntry, log_entry_of
from foxroom.features.plans.model import EPIC, MILESTONE, Plan, Proposal, Question
from foxroom.features.plans.queries import find_plan, get_epic
from foxroom.features.plans.rules import create, leads, out_of_order, record, require_lead, require_open_epic
from foxroom.features.rooms.model import PERSON, Member, Room
from foxroom.features.rooms.queries import find_member, get_event, get_writer, members
from foxroom.store.session import Session

_LONGEST_PROPOSED_TITLE = 80
_MOST_PROPOSED = 200  # at a time, since each folds the epic again


def start(
    session: Session, room: Room, by: Member, title: str, goal: str | None, owner: str | None, scopes: Sequence[str]
) -> Plan:
    fields = {**checked_texts(room, {"title": title, "goal": goal}), "scopes": checked_items(scopes, WORDS, "scope")}
    epic = create(session, room, by, EPIC, {**fields, "owner": get_writer(session, room, owner).id if owner else by.id})
    chores_of(session, room, by, epic)
    return epic


def chores_of(session: Session, room: Room, by: Member, epic: Plan) -> Plan:
    """Return an epic's milestone for chores.

    An epic whose file was made by hand gets this milestone when it first needs it.
    """
    id = f"{CHORES}{epic.id}"[:64]
    fields = {"title": "Chores", "goal": "Small tasks that belong to no other milestone.", EPIC: epic.id}
    return find_plan(session, room.id, id) or create(session, room, by, MILESTONE, fields, id)


def ask(session: Session, room: Room, by: Member, epic: Plan, text: str, kind: str, to: str | None) -> Question:
    if kind not in model.QUESTION_KINDS:
        hint = use_one_of(model.QUESTION_KINDS, kind)
        raise BadInput("bad_kind", f"There is no kind of question {kind!r}.", hint)
    body = checked_texts(room, {"question": text})["question"]
    asked = get_writer(session, room, to or _who_knows(session, room, by, epic))
    if epic.status != model.DISCOVERY:
        hint = "To clear up a point now: " + suggest("interview start", room.id, "TOPIC", respondent="NAME")
        raise Refused("out_of_order", f"Epic {epic.id} is {epic.status}, so its intake is over.", hint)
    id = record(session, epic, by, model.ASKED, {}, {"to": asked.id, "kind": kind, "body": body})
    return _question(session, room, id)[1]


def _who_knows(session: Session, room: Room, asker: Member, epic: Plan) -> str:
    """Choose whom to ask: the epic's author, else its owner, the coordinator or a person, but not whoever asks."""
    people = (member.id for member in members(session, room) if member.kind == PERSON)
    present = (
        find_member(session, room, name) for name in (epic.author, epic.owner, room.coordinator, *people) if name
    )
    return next((one.id for one in present if one and not one.read_only and one != asker), asker.id)


def answer(session: Session, room: Room, by: Member, id: str, text: str) -> Question:
    (epic, question), body = _question(session, room, id), checked_texts(room, {"answer": text})["answer"]
    require_open_epic(session, epic.room, epic.epic)
    if not _may_answer(session, room, by, question):
        hint = "Tell them what you know: " + suggest("send", room.id, "TEXT", to=as_member_name(question.to or ""))
        raise Refused("not_yours", f"Question {question.id} is for {question.to}.", hint)
    if question.answer is not None:
        message = f"{question.answered_by} has answered question {question.id}."
        raise out_of_order(message, suggest("epic ask", room.id, epic.id, "TEXT"))
    record(session, epic, by, model.ANSWERED, {}, {"to": question.sender, "body": body, "question": question.id})
    return _question(session, room, question.id)[1]


def answerable(session: Session, room: Room, by: Member, epic: Plan) -> list[str]:
    """Return the ids of the epic's questions that the member could answer now."""
    waiting = [] if epic.status == model.CLOSED else epic.open_questions
    return [question.id for question in waiting if _may_answer(session, room, by, question)]


def _may_answer(session: Session, room: Room, by: Member, question: Question) -> bool:
    return same_name(question.to, by.id) or leads(session, room, by, question.epic)


def finalize(session: Session, room: Room, by: Member, epic: Plan, brief: str) -> None:
    sets = {"status": model.FINALIZED, **checked_texts(room, {"brief": brief})}
    require_open_epic(session, epic.room, epic.epic)
    if epic.status == model.FINALIZED:
        hint = (
            "Go on: "
            + suggest("epic next", room.id, epic.id)
            + ". To change the brief: "
            + suggest("epic edit", brief="TEXT")
        )
        raise Refused("out_of_order", f"Epic {epic.id} is finalized already.", hint)
    if waiting := epic.open_questions:
        questions = in_brief([f"{question.id} (for {question.to})" for question in waiting])
        message = f"Epic {epic.id} has intake questions with no answer: {questions}."
        raise out_of_order(message, suggest("epic answer", room.id, waiting[0].id, "TEXT"))
    require_lead(session, room, by, epic.epic, "finalize an epic")
    record(session, epic, by, "epic.finalized", sets)


def require_finalized(session: Session, epic: Plan) -> None:
    require_open_epic(session, epic.room, epic.epic)
    if epic.status != model.FINALIZED:
        step = suggest("epic finalize", epic.room, epic.id, "BRIEF")
        if epic.open_questions:
            step = suggest("epic answer", epic.room, epic.open_questions[0].id, "TEXT") + ", then: " + step
        raise out_of_order(f"Epic {epic.id} is not finalized: it is in {epic.phase}.", step)


def shape(session: Session, room: Room, by: Member, epic: Plan) -> None:
    """Propose milestones. Each proposal's id comes from its source, so shaping again adds only what is new."""
    require_finalized(session, epic)
    require_lead(session, room, by, epic.epic, "shape an epic")
    new = (proposal for proposal in _proposals(epic) if session.timeline.get(room.id, proposal.id) is None)
    for proposal in islice(new, _MOST_PROPOSED):
        fields = {"subject": proposal.title, "goal": proposal.goal, "criteria": list(proposal.criteria)}
        record(session, epic, by, model.SHAPED, {}, fields, proposal.id)


def reopen(session: Session, room: Room, by: Member, epic: Plan) -> None:
    if epic.status != model.CLOSED:
        raise Refused("out_of_order", f"Epic {epic.id} is open.", "Go on: " + suggest("epic next", room.id, epic.id))
    require_lead(session, room, by, epic.epic, "reopen an epic")
    record(session, epic, by, "epic.reopened", {"status": model.FINALIZED if epic.brief else model.DISCOVERY})


def append_log(
    session: Session,
    room: Room,
    by: Member,
    epic: Plan,
    title: str,
    lists: Mapping[str, Sequence[str]],
    notes: str | None,
) -> LogEntry:
    texts = checked_texts(room, {"title": title, "notes": notes or None})
    fields: dict[str, object] = {"subject": texts.pop("title"), **texts}
    fields |= {name: checked_items(items, LINES, "log item") for name, items in lists.items() if items}
    return log_entry_of(session.add(room.id, by.id, APPENDED, {**fields, EPIC: epic.id}))


def _proposals(epic: Plan) -> Iterator[Proposal]:
    """Yield one proposal for each scope, which keeps to the constraints, and one for each thing that
    counts as success.
    """

    def answers(kind: str) -> dict[str, str]:
        return {one.id: _criterion(one.answer) for one in epic.questions if one.kind == kind and one.answer}

    def proposal(source: str, title: str, goal: str, criteria: Sequence[str]) -> Proposal:
        return Proposal(derived_id(model.SHAPED, epic.id, source), epic.id, title, goal, tuple(criteria))

    goal, constraints, successes = epic.goal or epic.title, list(answers("constraint").values()), answers("success")
    for scope in epic.scopes:
        yield proposal(f"scope {scope}", *_for_scope(scope, goal), constraints)
    for id, success in successes.items():
        yield proposal(id, _for_success(success), goal, [success])
    if not (epic.scopes or successes):
        yield proposal("goal", first_line(goal, _LONGEST_PROPOSED_TITLE), goal, constraints)


def proposable_texts(goals: Collection[str], scopes: Collection[str], answers: Collection[str]) -> set[str]:
    """Return every title, goal and criterion that proposals could be given from these texts of an epic."""
    criteria = set(map(_criterion, answers))
    for_scopes = {text for scope in scopes for goal in goals for text in _for_scope(scope, goal)}
    titles = {*map(_for_success, criteria), *(first_line(goal, _LONGEST_PROPOSED_TITLE) for goal in goals)}
    return {*goals, *criteria, *for_scopes, *titles}


def _criterion(answer: str) -> str:
    return answer.strip()[:LONGEST_LINE]


def _for_scope(scope: str, goal: str) -> tuple[str, str]:
    return f"Deliver {scope}", f"For {scope}: {goal}"


def _for_success(success: str) -> str:
    return f"Show that: {first_line(success, _LONGEST_PROPOSED_TITLE)}"


def _question(session: Session, room: Room, id: str) -> tuple[Plan, Question]:
    event = get_event(session, room, id)
    if event.type == model.ASKED:
        epic = get_epic(session, room, event.ref(EPIC))
        for question in epic.questions:
            if question.id == event.id:
                return epic, question
    raise NotFound(
        "unknown_id", f"{event.id} is no intake question.", "See them: " + suggest("epic show", room.id, "EPIC")
    )
