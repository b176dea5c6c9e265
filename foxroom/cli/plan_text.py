"""Plans as brief text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from foxroom.cli.render import details, moment, section
from foxroom.cli.status import tally
from foxroom.core.text import indented, one_line

if TYPE_CHECKING:
    from foxroom.api.exports import Epic, LogEntry, Milestone, NextAction, Progress, Proposal, Question, Resume, Story


def progress_text(progress: Progress) -> str:
    unmerged = f", {progress.unmerged} not landed" if progress.unmerged else ""
    return f"{progress.done}/{progress.total} done{unmerged}"


def epic_line(epic: Epic) -> str:
    facts = ", ".join(filter(None, (epic.owner, progress_text(epic.progress) if epic.progress.total else None)))
    return one_line(f"{epic.id} {epic.status}{f' ({facts})' if facts else ''}{_mark(epic)}: {epic.title}")


def epic_lines(epic: Epic) -> Iterator[str]:
    yield epic_line(epic)
    yield from details({"goal": epic.goal, "scopes": ", ".join(epic.scopes), "brief": epic.brief})
    yield from section("Intake:", map(question_text, epic.questions))
    yield from section("Proposed:", (proposal_line(one) for one in epic.proposals if not one.milestone))
    for milestone in epic.milestones:
        yield from milestone_lines(milestone)


def question_text(question: Question) -> str:
    head = one_line(f"{question.id} {question.kind}, for {question.to}")
    answer = (
        f"{one_line(question.answered_by or '')}: {indented(question.answer)}" if question.answer else "No answer yet."
    )
    return f"{head}: {indented(question.text)}\n    {answer}"


def proposal_line(proposal: Proposal) -> str:
    return one_line(
        f"{proposal.id}{f' (started: {proposal.milestone})' if proposal.milestone else ''}: {proposal.title}"
    )


def milestone_line(milestone: Milestone) -> str:
    progress = progress_text(milestone.progress)
    return one_line(f"{milestone.id} {milestone.status} ({progress}){_mark(milestone)}: {milestone.title}")


def milestone_lines(milestone: Milestone) -> Iterator[str]:
    yield f"Milestone {milestone_line(milestone)}"
    tasks = tally(milestone.tasks)
    yield from details({"goal": "" if milestone.chores else milestone.goal, "review": milestone.review})
    yield from (f"  criterion: {indented(criterion)}" for criterion in milestone.criteria)
    yield from (f"  story {story_line(story)}" for story in milestone.stories)
    if tasks:
        yield f"  tasks: {tasks} (foxroom task list {milestone.room} --milestone {milestone.id})"


def story_line(story: Story) -> str:
    owner = f" ({story.owner})" if story.owner else ""
    unmerged = " [unmerged]" if story.unmerged else ""
    return one_line(f"{story.id} {story.status}{owner}{_mark(story)}{unmerged}: {story.title}")


def _mark(part: Epic | Milestone | Story) -> str:
    return " [draft]" if part.draft else ""


def log_lines(entry: LogEntry) -> Iterator[str]:
    yield f"{entry.id} {moment(entry.at)} {one_line(f'{entry.sender}: {entry.title}')}"
    lists = {"completed": entry.completed, "in flight": entry.in_flight, "blockers": entry.blockers, "next": entry.next}
    yield from details({**{name: "; ".join(items) for name, items in lists.items()}, "notes": entry.notes})


def action_text(action: NextAction) -> str:
    return one_line(f"{action.type.replace('_', ' ').capitalize()}: {action.title} ({action.reason})") + (
        f"\n    {one_line(action.command_hint)}"
    )


def resume_lines(resume: Resume) -> Iterator[str]:
    facts = f"{resume.status}, {progress_text(resume.progress)}, owner {resume.owner or 'none'}"
    yield f"Epic {resume.id} in {resume.room} ({facts}): {resume.title}"
    yield from details({"goal": resume.goal, "brief": resume.brief})
    yield from section("Settled:", resume.settled)
    for heading, items in ((f"Milestones ({resume.passed} passed):", resume.milestones), ("Under way:", resume.work)):
        yield from section(
            heading, (f"{it.id} {it.status}{f' ({it.owner})' if it.owner else ''}: {it.title}" for it in items)
        )
    yield from section("Criteria:", resume.criteria)
    yield from section("Log:", (line for entry in resume.log for line in log_lines(entry)))
    yield from section("Next:", map(action_text, resume.next))
    if resume.shortened:
        yield f"In full: foxroom epic show {resume.room} {resume.id}, and log show"
