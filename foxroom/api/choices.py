"""The words that arguments may take, for an interface that lists them."""

from foxroom.features.messages.model import KINDS, MARKERS
from foxroom.features.rooms.model import MODES, NOTIFY
from foxroom.features.tasks.model import STATUSES
from foxroom.reports.stalls import LANES

__all__ = ["KINDS", "LANES", "MARKERS", "MODES", "NOTIFY", "STATUSES"]
