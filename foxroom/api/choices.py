"""The words that arguments may take, for an interface that lists them."""

from foxroom.features.interviews.model import VERDICTS as INTERVIEW_VERDICTS
from foxroom.features.messages.model import KINDS, MARKERS
from foxroom.features.plans.model import QUESTION_KINDS
from foxroom.features.plans.model import UNFINISHED as UNFINISHED_STATES
from foxroom.features.rooms.model import MODES, NOTIFY
from foxroom.reports.stalls import LANES

MILESTONE_VERDICTS = ("pass", "block")

__all__ = [
    "INTERVIEW_VERDICTS",
    "KINDS",
    "LANES",
    "MARKERS",
    "MILESTONE_VERDICTS",
    "MODES",
    "NOTIFY",
    "QUESTION_KINDS",
    "UNFINISHED_STATES",
]
