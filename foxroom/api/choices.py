"""The words that arguments may take, for an interface that lists them."""

from foxroom.agent_clis import AGENT_CLIS
from foxroom.features.interviews.model import VERDICTS as INTERVIEW_VERDICTS
from foxroom.features.members.presence import ACTIVITIES
from foxroom.features.messages.model import KINDS, MARKERS
from foxroom.features.plans.milestones_api import VERDICTS as MILESTONE_VERDICTS
from foxroom.features.plans.model import QUESTION_KINDS
from foxroom.features.rooms.model import MODES, NOTIFY
from foxroom.features.status.stalls import LANES
from foxroom.features.tasks.actions import ACTIONS
from foxroom.features.tasks.model import STATUSES as TASK_STATUSES
from foxroom.features.tasks.model import STORY_STAGES

AGENTS = tuple(cli.name for cli in AGENT_CLIS)
TASK_ACTIONS = tuple(ACTIONS)  # each is a method of `Tasks`
STORY_STATES = tuple(STORY_STAGES)

__all__ = [
    "ACTIVITIES",
    "AGENTS",
    "INTERVIEW_VERDICTS",
    "KINDS",
    "LANES",
    "MARKERS",
    "MILESTONE_VERDICTS",
    "MODES",
    "NOTIFY",
    "QUESTION_KINDS",
    "STORY_STATES",
    "TASK_ACTIONS",
    "TASK_STATUSES",
]
