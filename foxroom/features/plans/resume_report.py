"""What an agent with no memory needs to carry on with an epic, in under 4 KB as text or as JSON."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from foxroom.core.text import one_line, to_json
from foxroom.features.plans import model
from foxroom.features.plans.log import LISTS, LogEntry, latest_log
from foxroom.features.plans.next_report import NextAction, next_actions
from foxroom.features.plans.survey_report import Survey
from foxroom.features.tasks.model import BLOCKED, IN_PROGRESS, IN_REVIEW
from foxroom.features.tasks.stories import Progress
from foxroom.store.session import Session

_BUDGET = 3800  # bytes
# Tried in turn: the bytes of one text, and the items of one list.
_SIZES = ((1000, 8), (400, 6), (250, 5), (160, 4), (120, 3), (90, 3), (90, 2), (60, 2), (60, 1), (25, 1), (25, 0))
_MOST_LOGGED = 3


class ResumeItem(NamedTuple):
    id: str
    status: str
    owner: str | None
    title: str


class Resume(NamedTuple):
    id: str
    room: str
    title: str
    status: str
    owner: str | None
    goal: str
    brief: str
    progress: Progress
    settled: list[str]  # the intake's answers, constraints first
    milestones: list[ResumeItem]  # those that have not passed
    passed: int
    criteria: list[str]  # of those
    work: list[ResumeItem]  # what is under way
    log: list[LogEntry]  # the latest, oldest first
    next: list[NextAction]
    shortened: bool


def resume(session: Session, survey: Survey) -> Resume:
    log, actions = latest_log(session, survey.epic.room, survey.epic.id, _MOST_LOGGED), next_actions(survey)
    for width, most in _SIZES:
        if _size(found := _within(_Shears(width, most), survey, log, actions)) <= _BUDGET:
            break
    return found


class _Shears:
    def __init__(self, width: int, most: int) -> None:
        self.width, self.most, self.used = width, most, False

    def text(self, text: str, times: int = 1) -> str:
        whole = one_line(text.strip())
        start = whole.encode()[: self.width * times].decode(errors="ignore")
        self.used |= start != whole
        return whole if start == whole else f"{start}…"

    def texts(self, texts: Iterable[str]) -> list[str]:
        listed = list(islice(texts, self.most + 1))
        self.used |= len(listed) > self.most
        return [self.text(text) for text in listed[: self.most]]

    def items(self, items: list[ResumeItem]) -> list[ResumeItem]:
        titles = self.texts(item.title for item in items)
        return [
            item._replace(title=title, owner=item.owner and self.text(item.owner))
            for item, title in zip(items, titles, strict=False)
        ]

    def logged(self, entry: LogEntry, *, in_full: bool) -> LogEntry:
        """Shorten a log entry. Of an earlier entry, only what was completed still holds."""
        lists = {name: self.texts(getattr(entry, name) if in_full or name == "completed" else ()) for name in LISTS}
        notes = self.text(entry.notes) if entry.notes and in_full else None
        at, sender, title = map(self.text, (entry.at, entry.sender, entry.title))
        return LogEntry(entry.id, entry.epic, at, sender, title, notes=notes, **lists)


def _within(cut: _Shears, survey: Survey, log: list[LogEntry], actions: list[NextAction]) -> Resume:
    epic = survey.epic
    unpassed = [(one, progress) for one, progress in survey.milestones if one.status != model.PASSED]
    answered = sorted((one for one in epic.questions if one.answer), key=lambda one: one.kind != "constraint")
    under_way = (one for status in (BLOCKED, IN_PROGRESS, IN_REVIEW) for one in survey.work[status])
    found = Resume(
        id=epic.id,
        room=epic.room,
        title=cut.text(epic.title),
        status=epic.phase,
        owner=epic.owner and cut.text(epic.owner),
        goal=cut.text(epic.goal, 2),
        brief=cut.text(epic.brief, 3),
        progress=survey.progress,
        settled=cut.texts(f"{one.kind}: {one.answer}" for one in answered),
        milestones=cut.items(
            [ResumeItem(one.id, one.status, None, f"{done}/{total} {one.title}") for one, (done, total, _) in unpassed]
        ),
        passed=len(survey.milestones) - len(unpassed),
        criteria=cut.texts(criterion for one, _ in unpassed for criterion in one.criteria),
        work=cut.items([ResumeItem(one.id, one.status, one.owner, one.title) for one in under_way]),
        log=[cut.logged(entry, in_full=entry is log[-1]) for entry in log[-max(cut.most - 1, 1) :]],
        next=[one._replace(title=cut.text(one.title), reason=cut.text(one.reason)) for one in actions[: cut.most]],
        shortened=False,
    )
    return found._replace(shortened=cut.used)


def _size(value: object) -> int:
    """Measure a summary as JSON with the names of its fields, which is longer than the text."""
    if isinstance(value, tuple | list):
        return 2 + sum(len(name) + 3 for name in getattr(value, "_fields", ())) + sum(_size(item) + 1 for item in value)
    return len(to_json(value).encode())
