"""The actions on a task that tools and routes expose."""

from foxroom.api.choices import TASK_ACTIONS
from foxroom.api.operations import calling
from foxroom.features.tasks.api import Tasks

TASK_OPERATIONS = {
    **{action: calling(getattr(Tasks, action)) for action in TASK_ACTIONS},
    "assign": calling(Tasks.assign, only="id to notes"),  # the rest would start an agent, which takes a shell
    "review": calling(Tasks.review),
}
