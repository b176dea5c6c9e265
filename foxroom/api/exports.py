"""Every public name."""

from foxroom.api.data import to_data
from foxroom.api.project import Project
from foxroom.api.settings import SETTINGS, Setting
from foxroom.api.tokens import Token, Tokens
from foxroom.core.errors import BadInput, Changed, FoxroomError, NotFound, Refused, TimedOut
from foxroom.features.agents.api import Agents
from foxroom.features.agents.report import Agent
from foxroom.features.agents.team import Team
from foxroom.features.approvals.api import Approvals
from foxroom.features.approvals.queries import Approval
from foxroom.features.conflicts.hunks import Hunk
from foxroom.features.conflicts.report import Conflict
from foxroom.features.delivery.courier import Trace
from foxroom.features.delivery.receipts_report import Receipt, Recipient
from foxroom.features.doctor.findings import Finding
from foxroom.features.imports.api import Imports
from foxroom.features.imports.operations import Imported, ImportedTask
from foxroom.features.imports.records import Problem
from foxroom.features.interviews.api import Interviews
from foxroom.features.interviews.model import Interview, Round
from foxroom.features.interviews.queries import Obligation
from foxroom.features.joining.operations import Joined, Left
from foxroom.features.landing.operations import Landing
from foxroom.features.landing.reviews import Diff
from foxroom.features.loop.report import LoopStatus
from foxroom.features.loop.running import Loop
from foxroom.features.mail.api import Mailbox
from foxroom.features.mail.requests_api import run_mailbox
from foxroom.features.members.costs import Cost
from foxroom.features.members.peers_report import Peer
from foxroom.features.messages.filters import Filter
from foxroom.features.messages.report import Inbox
from foxroom.features.mux.api import Mux, PaneText
from foxroom.features.mux.operations import Pressed
from foxroom.features.mux.targets import PaneInfo
from foxroom.features.needs.api import Needs
from foxroom.features.needs.remedies import Remedy
from foxroom.features.needs.rows import Need
from foxroom.features.needs.team_report import AgentAtWork, Work
from foxroom.features.panes.bindings import DeliveryBinding
from foxroom.features.plans.api import DeliveryLog, Epics
from foxroom.features.plans.log import LogEntry
from foxroom.features.plans.milestones_api import Milestones
from foxroom.features.plans.model import Proposal, Question
from foxroom.features.plans.next_report import EpicPulse, NextAction
from foxroom.features.plans.report import Epic, Milestone
from foxroom.features.plans.resume_report import Resume, ResumeItem
from foxroom.features.redaction.operations import Redacted
from foxroom.features.reminders.api import Reminders
from foxroom.features.reminders.model import Reminder
from foxroom.features.reservations.api import Reservations
from foxroom.features.reservations.model import Reservation
from foxroom.features.reservations.queries import Overlap, ReservedFile
from foxroom.features.review.api import check_review, review, review_page
from foxroom.features.review.report import PlanChange, Review, TaskChange, Thread
from foxroom.features.review.why_report import Why
from foxroom.features.rooms.api import Room
from foxroom.features.rooms.model import Member
from foxroom.features.rooms.report import Identity, RoomInfo
from foxroom.features.setup.file_edits import FileChange
from foxroom.features.setup.uninstall import Removal
from foxroom.features.shifts.api import Shifts
from foxroom.features.shifts.report import FinishedWork, LostAgent, ShiftReport
from foxroom.features.status.cadence_report import Cadence
from foxroom.features.status.catchup_report import BranchWork, Catchup
from foxroom.features.status.minutes_report import Minutes, minutes_page
from foxroom.features.status.overview_report import Overview, RoomGlance
from foxroom.features.status.prime_report import Prime
from foxroom.features.status.report import Debt, MemberStatus, Status, SyncStatus, Unmerged
from foxroom.features.status.stalls import Stall
from foxroom.features.tasks.api import Tasks
from foxroom.features.tasks.board_report import Column
from foxroom.features.tasks.cycles import Cycle
from foxroom.features.tasks.model import Task
from foxroom.features.tasks.report import TaskHistory
from foxroom.features.tasks.stories import Move, Progress, Story
from foxroom.features.tasks.stories_api import Stories
from foxroom.features.tasks.tree_report import TreeNode
from foxroom.features.timeline.entries import Entry
from foxroom.features.trust import Trusted
from foxroom.features.turns.api import Turns
from foxroom.features.turns.operations import Turn
from foxroom.features.waiting.listener import Listener
from foxroom.features.waiting.operations import Heard
from foxroom.features.workers.api import Workers
from foxroom.features.workers.worker import Worker
from foxroom.git.hooks import HookChange
from foxroom.git.log import CommitLine
from foxroom.sync.commit import Committed
from foxroom.sync.exchange import Synced
from foxroom.sync.init import Initialized
from foxroom.sync.reconcile import Settled

__all__ = [
    "SETTINGS",
    "Agent",
    "AgentAtWork",
    "Agents",
    "Approval",
    "Approvals",
    "BadInput",
    "BranchWork",
    "Cadence",
    "Catchup",
    "Changed",
    "Column",
    "CommitLine",
    "Committed",
    "Conflict",
    "Cost",
    "Cycle",
    "Debt",
    "DeliveryBinding",
    "DeliveryLog",
    "Diff",
    "Entry",
    "Epic",
    "EpicPulse",
    "Epics",
    "FileChange",
    "Filter",
    "Finding",
    "FinishedWork",
    "FoxroomError",
    "Heard",
    "HookChange",
    "Hunk",
    "Identity",
    "Imported",
    "ImportedTask",
    "Imports",
    "Inbox",
    "Initialized",
    "Interview",
    "Interviews",
    "Joined",
    "Landing",
    "Left",
    "Listener",
    "LogEntry",
    "Loop",
    "LoopStatus",
    "LostAgent",
    "Mailbox",
    "Member",
    "MemberStatus",
    "Milestone",
    "Milestones",
    "Minutes",
    "Move",
    "Mux",
    "Need",
    "Needs",
    "NextAction",
    "NotFound",
    "Obligation",
    "Overlap",
    "Overview",
    "PaneInfo",
    "PaneText",
    "Peer",
    "PlanChange",
    "Pressed",
    "Prime",
    "Problem",
    "Progress",
    "Project",
    "Proposal",
    "Question",
    "Receipt",
    "Recipient",
    "Redacted",
    "Refused",
    "Remedy",
    "Reminder",
    "Reminders",
    "Removal",
    "Reservation",
    "Reservations",
    "ReservedFile",
    "Resume",
    "ResumeItem",
    "Review",
    "Room",
    "RoomGlance",
    "RoomInfo",
    "Round",
    "Setting",
    "Settled",
    "ShiftReport",
    "Shifts",
    "Stall",
    "Status",
    "Stories",
    "Story",
    "SyncStatus",
    "Synced",
    "Task",
    "TaskChange",
    "TaskHistory",
    "Tasks",
    "Team",
    "Thread",
    "TimedOut",
    "Token",
    "Tokens",
    "Trace",
    "TreeNode",
    "Trusted",
    "Turn",
    "Turns",
    "Unmerged",
    "Why",
    "Work",
    "Worker",
    "Workers",
    "check_review",
    "minutes_page",
    "review",
    "review_page",
    "run_mailbox",
    "to_data",
]
