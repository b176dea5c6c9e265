"""An epic as a Mermaid flowchart, which GitHub and GitLab draw in a pull request."""

from collections.abc import Iterator

from foxroom.core.text import first_line
from foxroom.features.plans.model import Plan
from foxroom.features.plans.queries import milestones_of, within
from foxroom.features.rooms.model import Room
from foxroom.features.tasks.model import (
    BLOCKED,
    COMPLETED,
    DEFERRED,
    DELIVERED,
    IN_PROGRESS,
    IN_REVIEW,
    OPEN,
    STORY,
    WAIVED,
    Task,
)
from foxroom.features.tasks.queries import list_tasks
from foxroom.features.tasks.stories import counts_in, progress_of
from foxroom.store.session import Session

# Mermaid draws nothing past 500 edges or 50,000 characters.
_MOST_NODES, _MOST_EDGES, _MOST_MILESTONES, _LONGEST_LABEL = 120, 300, 30, 120
_LOOKS = {
    "done": ((COMPLETED, *DELIVERED), "fill:#d3f3dc,stroke:#2f8a4c,color:#111"),
    "active": ((IN_PROGRESS, IN_REVIEW), "fill:#d8e8ff,stroke:#2f62c4,color:#111"),
    "blocked": ((BLOCKED,), "fill:#ffdcd8,stroke:#c4382f,color:#111"),
}


def mermaid(session: Session, room: Room, epic: Plan) -> str:
    """Draw an epic, in a fence for pasting. Arrows lead from a task to those that wait for it."""
    done, total, _ = progress_of(session, epic)
    lines = [f'epic(["{_label(epic.title)}<br>{_label(f"{epic.phase}, {done} of {total} done")}"])']
    parts = [one for one in milestones_of(session, epic) if not one.is_chores or counts_in(session, one)]
    shown = parts[-_MOST_MILESTONES:]
    work: list[Task] = []
    for number, milestone in enumerate(shown):
        its_work = _work_in(session, room, milestone, (_MOST_NODES - len(work)) // (len(shown) - number))
        lines += [f'subgraph m{number}["{_label(milestone.title)} - {milestone.status}"]']
        lines += [f"  {_node(place, one)}" for place, one in enumerate(its_work, len(work))]
        if left_out := sum(counts_in(session, milestone).values()) - len(its_work):
            lines.append(f'  more{number}["{left_out} more"]')
        lines += ["end", f"epic --> m{number}"]
        work += its_work
    if len(parts) > len(shown):
        lines.append(f'epic --> earlier["{len(parts) - len(shown)} earlier milestones"]')
    lines += list(_edges(work))[:_MOST_EDGES]
    lines += [f"classDef {name} {style}" for name, (_, style) in _LOOKS.items()]
    return "\n".join(["```mermaid", "flowchart LR", *(f"  {line}" for line in lines), "```"])


def _work_in(session: Session, room: Room, milestone: Plan, most: int) -> list[Task]:
    """List the milestone's open work, and then what is completed or set aside."""
    having = within([milestone])
    return [
        task
        for stages in (OPEN, [COMPLETED, WAIVED, DEFERRED])
        for task in list_tasks(session, room, stages, most, having)
    ][:most]


def _node(place: int, work: Task) -> str:
    facts = ", ".join(filter(None, (work.status, work.owner or work.assignee)))
    label, look = (
        f"{_label(work.title)}<br>{_label(facts)}",
        [name for name, (its, _) in _LOOKS.items() if work.status in its],
    )
    shape = f'("{label}")' if work.type == STORY else f'["{label}"]'
    return f"w{place}{shape}" + "".join(f":::{name}" for name in look)


def _edges(work: list[Task]) -> Iterator[str]:
    places = {one.id: place for place, one in enumerate(work)}
    for place, one in enumerate(work):
        yield from (f"w{places[other]} --> w{place}" for other in one.depends_on if other in places)
        yield from [f"w{places[one.parent]} -.- w{place}"] if one.parent in places else []


def _label(text: str) -> str:
    """Escape a node's label. Any sign could be markup, so each is spelled by its number."""
    signs = [c if c.isalnum() or c in " ,.'…" else f"#{ord(c)};" for c in first_line(text, 60)]
    while sum(map(len, signs)) > _LONGEST_LABEL:
        signs[-2:] = ["…"]
    return "".join(signs)
