"""What only stories have. The routes for tasks take a story too."""

from foxroom.api.exports import Entry, Story
from foxroom.api.operations import calling
from foxroom.features.tasks.stories_api import Stories
from foxroom.web.routes.common import of_type, offering
from foxroom.web.table import ROOM, Call, expose

_STORY = f"{ROOM}/stories/{{id}}"


def _story_now(call: Call, stored: list[Entry]) -> Story:
    return call.room.stories.show(of_type(stored, "story.").fields["story"])


expose("add_story", "POST", f"{ROOM}/stories", calling(Stories.add), status=201, again=_story_now, command="story add")
expose("list_moves", "GET", f"{_STORY}/moves", offering(Stories.moves))
expose(
    "move_story",
    "POST",
    f"{_STORY}/state",
    calling(Stories.move),
    again=_story_now,
    takes_seen=True,
    command="story state",
)
