"""Every public name."""

from foxroom.api.agents import Agents
from foxroom.api.data import to_data
from foxroom.api.epics import DeliveryLog, Epics
from foxroom.api.imports import Imports
from foxroom.api.interviews import Interviews
from foxroom.api.mail_requests import run_mailbox
from foxroom.api.mailbox import Mailbox
from foxroom.api.milestones import Milestones
from foxroom.api.mux import Mux, PaneText
from foxroom.api.project import Project
from foxroom.api.reminders import Reminders
from foxroom.api.reservations import Reservations
from foxroom.api.results import Identity, RoomInfo, TaskHistory
from foxroom.api.reviews import check_review, review, review_page
from foxroom.api.room import Room
from foxroom.api.settings import SETTINGS, Setting
from foxroom.api.shifts import Shifts
from foxroom.api.stories import Stories
from foxroom.api.tasks import Tasks
from foxroom.api.tokens import Token, Tokens
from foxroom.api.turns import Turns
from foxroom.api.workers import Workers
from foxroom.core.errors import BadInput, FoxroomError, NotFound, Refused, TimedOut
from foxroom.exchange.commit import Committed
from foxroom.exchange.reconcile import Settled
from foxroom.exchange.setup import Initialized
from foxroom.exchange.sync import Synced
from foxroom.features.entries import Entry
from foxroom.features.imports.operations import Imported, ImportedTask
from foxroom.features.imports.records import Problem
from foxroom.features.interviews.model import Interview, Round
from foxroom.features.interviews.queries import Obligation
from foxroom.features.membership import Joined, Left
from foxroom.features.messages.filters import Filter
from foxroom.features.messages.floor import Turn
from foxroom.features.plans.log import LogEntry
from foxroom.features.plans.model import Proposal, Question
from foxroom.features.redaction.operations import Redacted
from foxroom.features.reminders.model import Reminder
from foxroom.features.reservations.model import Reservation
from foxroom.features.reservations.queries import Overlap, ReservedFile
from foxroom.features.rooms.bindings import DeliveryBinding
from foxroom.features.rooms.model import Member
from foxroom.features.tasks.cycles import Cycle
from foxroom.features.tasks.model import Task
from foxroom.features.tasks.progress import Progress
from foxroom.features.tasks.stories import Story
from foxroom.features.trust import Trusted
from foxroom.git.hooks import HookChange
from foxroom.git.log import CommitLine
from foxroom.reports.agents import Agent
from foxroom.reports.board import Column
from foxroom.reports.cadence import Cadence
from foxroom.reports.catchup import BranchWork, Catchup
from foxroom.reports.epic_next import EpicPulse, NextAction
from foxroom.reports.epic_resume import Resume, ResumeItem
from foxroom.reports.inbox import Inbox
from foxroom.reports.loop_status import LoopStatus
from foxroom.reports.minutes import Minutes, minutes_page
from foxroom.reports.overview import Overview, RoomGlance
from foxroom.reports.peers import Peer
from foxroom.reports.plans import Epic, Milestone
from foxroom.reports.prime import Prime
from foxroom.reports.receipts import Receipt, Recipient
from foxroom.reports.review import PlanChange, Review, TaskChange, Thread
from foxroom.reports.shifts import FinishedWork, LostAgent, ShiftReport
from foxroom.reports.stalls import Stall
from foxroom.reports.status import Debt, MemberStatus, Status, SyncStatus, Unmerged
from foxroom.reports.tree import TreeNode
from foxroom.reports.why import Why
from foxroom.runtime.bridge import Pressed
from foxroom.runtime.delivery.courier import Trace
from foxroom.runtime.file_edits import FileChange
from foxroom.runtime.findings import Finding
from foxroom.runtime.launch.team import Team
from foxroom.runtime.listener import Listener
from foxroom.runtime.loop import Loop
from foxroom.runtime.targets import PaneInfo
from foxroom.runtime.uninstall import Removal
from foxroom.runtime.waiting import Heard
from foxroom.runtime.worker import Worker

__all__ = [
    "SETTINGS",
    "Agent",
    "Agents",
    "BadInput",
    "BranchWork",
    "Cadence",
    "Catchup",
    "Column",
    "CommitLine",
    "Committed",
    "Cycle",
    "Debt",
    "DeliveryBinding",
    "DeliveryLog",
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
    "Identity",
    "Imported",
    "ImportedTask",
    "Imports",
    "Inbox",
    "Initialized",
    "Interview",
    "Interviews",
    "Joined",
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
    "Mux",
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
    "Worker",
    "Workers",
    "check_review",
    "minutes_page",
    "review",
    "review_page",
    "run_mailbox",
    "to_data",
]
