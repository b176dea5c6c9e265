"""Epics, their milestones and stories, and the delivery log."""

from typing import Annotated, Any

from foxroom import LogEntry, Milestone, Stories, Story
from foxroom.api.operations import Limit, calling, extending
from foxroom.core.arguments import one_of
from foxroom.features.messages.api import DEFAULT_LIMIT
from foxroom.features.plans.api import DeliveryLog, Epics
from foxroom.features.plans.milestones_api import Milestones
from foxroom.mcp.connection import Call
from foxroom.mcp.results import Data, page, paged
from foxroom.mcp.tool import IDS, Handler, Tool


def milestone_show(call: Call, milestone: str | None = None) -> Milestone | list[Milestone]:
    return call.room.milestones.list() if milestone is None else call.room.milestones.show(milestone)


def story_show(call: Call, story: str | None = None) -> Story | list[Story]:
    return call.room.stories.list(limit=DEFAULT_LIMIT) if story is None else call.room.stories.show(story)


@extending(Stories.list, without="states")
def story_list(
    call: Call,
    state: Annotated[str | None, one_of(Stories.STATES)] = None,
    all: bool = False,
    limit: Limit = DEFAULT_LIMIT,
    **given: Any,
) -> Data:
    if state or all:
        given["states"] = [state] if state else Stories.STATES
    return page(call.room.stories.list(limit=limit + 1, **given), limit)


@extending(DeliveryLog.show)
def log_show(call: Call, limit: Limit = DEFAULT_LIMIT, **given: Any) -> list[LogEntry]:
    return call.room.log.show(limit=limit, **given)


_ACTIONS: dict[str, Handler] = {
    "epic_start": calling(Epics.start),
    "epic_ask": calling(Epics.ask),
    "epic_answer": calling(Epics.answer),
    "epic_finalize": calling(Epics.finalize),
    "epic_shape": calling(Epics.shape),
    "epic_edit": calling(Epics.edit),
    "epic_close": calling(Epics.close),
    "epic_reopen": calling(Epics.reopen),
    "epic_show": calling(Epics.show),
    "epic_list": paged(Epics.list),
    "epic_resume": calling(Epics.resume),
    "epic_next": calling(Epics.next),
    "pulse": calling(Epics.pulse),
    "milestone_start": calling(Milestones.start),
    "milestone_criteria": calling(Milestones.criteria, id="milestone", text="criteria"),
    "milestone_review": calling(Milestones.review, id="milestone"),
    "milestone_edit": calling(Milestones.edit, id="milestone"),
    "milestone_show": milestone_show,
    "milestone_list": paged(Milestones.list),
    "story_add": calling(Stories.add),
    "story_state": calling(Stories.move, id="story"),
    "story_edit": calling(Stories.edit, id="story"),
    "story_show": story_show,
    "story_list": story_list,
    "log_append": calling(DeliveryLog.append),
    "log_show": log_show,
}
TOOLS = [
    Tool(
        "room_agile",
        "Epics, milestones, stories and their log. epic_resume catches you up; epic_next says what to do. "
        "epic, milestone, story, question and proposal are ids.",
        _ACTIONS,
        spellings={"id": IDS},
    )
]
