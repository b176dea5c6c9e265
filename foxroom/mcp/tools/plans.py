"""Epics, their milestones and stories, and the delivery log."""

from typing import Annotated

from foxroom import Epic, EpicPulse, LogEntry, Milestone, NextAction, Proposal, Question, Resume, Stories, Story
from foxroom.api.choices import MILESTONE_VERDICTS, QUESTION_KINDS, UNFINISHED_STATES
from foxroom.api.talk import DEFAULT_LIMIT
from foxroom.mcp.arguments import Limit, Priority, Texts, one_of
from foxroom.mcp.connection import Call
from foxroom.mcp.results import Data, page
from foxroom.mcp.tool import IDS, Function, Tool

_ACTIONS: dict[str, Function] = {}
_Text = str | None


def _action(function: Function) -> Function:
    _ACTIONS[function.__name__] = function
    return function


@_action
def epic_start(call: Call, title: str, goal: _Text = None, owner: _Text = None, scopes: Texts = None) -> Epic:
    return call.trusting(call.room.epics).start(title, goal=goal, owner=owner, scopes=scopes or ())


@_action
def epic_ask(
    call: Call, epic: str, text: str, kind: Annotated[str, one_of(QUESTION_KINDS)] = "product", to: _Text = None
) -> Question:
    return call.trusting(call.room.epics).ask(epic, text, kind=kind, to=to)


@_action
def epic_answer(call: Call, question: str, text: str) -> Question:
    return call.trusting(call.room.epics).answer(question, text)


@_action
def epic_finalize(call: Call, epic: str, brief: str) -> Epic:
    return call.trusting(call.room.epics).finalize(epic, brief)


@_action
def epic_shape(call: Call, epic: str) -> list[Proposal]:
    return call.room.epics.shape(epic)


@_action
def epic_edit(
    call: Call,
    epic: str,
    title: _Text = None,
    goal: _Text = None,
    brief: _Text = None,
    owner: _Text = None,
    scopes: Texts = None,
    remove_scopes: Texts = None,
) -> Epic:
    return call.trusting(call.room.epics).edit(
        epic, title=title, goal=goal, brief=brief, owner=owner, scopes=scopes or (), remove_scopes=remove_scopes or ()
    )


@_action
def epic_close(call: Call, epic: str, notes: _Text = None, force: bool = False) -> Epic:
    return call.trusting(call.room.epics).close(epic, notes=notes, force=force)


@_action
def epic_reopen(call: Call, epic: str) -> Epic:
    return call.room.epics.reopen(epic)


@_action
def epic_show(call: Call, epic: _Text = None) -> Epic:
    return call.room.epics.show(epic)


@_action
def epic_list(call: Call, all: bool = False, limit: Limit = DEFAULT_LIMIT) -> Data:
    return page(call.room.epics.list(everything=all), limit)


@_action
def epic_resume(call: Call, epic: _Text = None) -> Resume:
    return call.room.epics.resume(epic)


@_action
def epic_next(call: Call, epic: _Text = None) -> list[NextAction]:
    return call.room.epics.next(epic)


@_action
def pulse(call: Call) -> list[EpicPulse]:
    return call.room.epics.pulse()


@_action
def milestone_start(
    call: Call, epic: str, title: _Text = None, proposal: _Text = None, goal: _Text = None
) -> Milestone:
    return call.trusting(call.room.milestones).start(epic, title, proposal=proposal, goal=goal)


@_action
def milestone_criteria(call: Call, milestone: str, criteria: list[str], remove: bool = False) -> Milestone:
    return call.trusting(call.room.milestones).criteria(milestone, criteria, remove=remove)


@_action
def milestone_review(
    call: Call, milestone: str, verdict: Annotated[str, one_of(MILESTONE_VERDICTS)], notes: _Text = None
) -> Milestone:
    return call.trusting(call.room.milestones).review(milestone, verdict, notes)


@_action
def milestone_edit(call: Call, milestone: str, title: _Text = None, goal: _Text = None) -> Milestone:
    return call.trusting(call.room.milestones).edit(milestone, title=title, goal=goal)


@_action
def milestone_show(call: Call, milestone: _Text = None) -> Milestone | list[Milestone]:
    return call.room.milestones.list() if milestone is None else call.room.milestones.show(milestone)


@_action
def milestone_list(call: Call, epic: _Text = None, limit: Limit = DEFAULT_LIMIT) -> Data:
    return page(call.room.milestones.list(epic), limit)


@_action
def story_add(
    call: Call,
    milestone: str,
    title: str,
    description: _Text = None,
    owner: _Text = None,
    priority: Priority = None,
    propose: bool = False,
) -> Story:
    stories = call.trusting(call.room.stories)
    return stories.add(milestone, title, description, owner=owner, priority=priority, propose=propose)


@_action
def story_state(
    call: Call, story: str, state: Annotated[str, one_of(Stories.STATES)], notes: _Text = None, sync: bool | None = None
) -> Story:
    return call.trusting(call.room.stories).move(story, state, notes=notes, sync=sync)


@_action
def story_edit(
    call: Call,
    story: str,
    title: _Text = None,
    description: _Text = None,
    owner: _Text = None,
    priority: Priority = None,
    milestone: _Text = None,
) -> Story:
    stories = call.trusting(call.room.stories)
    return stories.edit(
        story, title=title, description=description, owner=owner, priority=priority, milestone=milestone
    )


@_action
def story_show(call: Call, story: _Text = None) -> Story | list[Story]:
    return call.room.stories.list(limit=DEFAULT_LIMIT) if story is None else call.room.stories.show(story)


@_action
def story_list(
    call: Call,
    state: Annotated[_Text, one_of(Stories.STATES)] = None,
    all: bool = False,
    milestone: _Text = None,
    epic: _Text = None,
    owner: _Text = None,
    limit: Limit = DEFAULT_LIMIT,
) -> Data:
    states = [state] if state else Stories.STATES if all else UNFINISHED_STATES
    return page(
        call.room.stories.list(states=states, milestone=milestone, epic=epic, owner=owner, limit=limit + 1), limit
    )


@_action
def log_append(
    call: Call,
    epic: str,
    title: str,
    completed: Texts = None,
    in_flight: Texts = None,
    blockers: Texts = None,
    next: Texts = None,
    notes: _Text = None,
) -> LogEntry:
    return call.trusting(call.room.log).append(
        epic,
        title,
        completed=completed or (),
        in_flight=in_flight or (),
        blockers=blockers or (),
        next=next or (),
        notes=notes,
    )


@_action
def log_show(call: Call, epic: _Text = None, limit: Limit = DEFAULT_LIMIT) -> list[LogEntry]:
    return call.room.log.show(epic, limit=limit)


TOOLS = [
    Tool(
        "room_agile",
        "Epics, milestones, stories and their log. epic_resume catches you up; epic_next says what to do. "
        "epic, milestone, story, question and proposal are ids.",
        _ACTIONS,
        spellings={
            "id": IDS,
            "text": ("brief", "criteria", "notes"),
            "question": ("text",),
            "answer": ("text",),
            "status": ("state",),
        },
    )
]
