"""Finding the next piece of work among 10,000 tasks, against ten."""

from functools import cache, partial

from measuring import Row, cpu_ratio
from sandboxes import Checkout
from scene import Scene, lines_of

from foxroom.core import clock, ids

MANY, FEW = 10_000, 10
COMMANDS = ("task next dev", "task next dev --claim", "task list dev --ready --limit 20", "epic next dev")
_CLAIMABLE = 40  # more than a measurement claims


@cache
def with_tasks(scene: Scene, count: int, for_claims: bool) -> Checkout:
    """One epic has them all. Nine in ten wait in a chain, and the ready ones come last in every order."""
    checkout = scene.repository(FEW)
    lead = checkout.room("lead")
    epic = lead.epics.start("A long epic").id
    lead.epics.finalize(epic, "Do it all")
    milestone, start = lead.milestones.start(epic, "Everything").id, clock.now_ms()
    names = [ids.derived_id("task", str(number)) for number in range(count + _CLAIMABLE * for_claims)]
    waiting = count * 9 // 10
    events = [
        {"at": clock.to_iso(start), "sender": "lead", "type": "task.added", "title": f"Task {number}"}
        | {
            "priority": 1 if number < waiting else 5,
            "depends_on": names[number + 1 : number + 2] if number < waiting else [],
        }
        | {"milestone": milestone, "id": id, "clock": start + number}
        for number, id in enumerate(names)
    ]
    checkout.write(".foxroom/rooms/dev/timeline/tasks.jsonl", lines_of(events))
    for event in events:
        checkout.write(f".foxroom/rooms/dev/tasks/{event['id']}.yaml", f"title: {event['title']}  # {event['id']}\n")
    lead.info()
    checkout.commit_all()
    return checkout


def growth(command: str, scene: Scene) -> tuple[float, str]:
    words = ["foxroom", *command.split(), "--as", "bob"]
    return cpu_ratio(*((with_tasks(scene, count, "--claim" in words), words) for count in (MANY, FEW)))


def resume_size(scene: Scene) -> tuple[float, str]:
    checkout = with_tasks(scene, MANY, False)
    lead, text = checkout.room("lead"), "The retry path needs another look. " * 10
    epic = lead.epics.show().id
    for day in range(200):
        lead.log.append(epic, f"Day {day}", completed=[text], in_flight=[text], next=[text])
        milestone = lead.milestones.start(epic, f"Milestone {day}").id
        lead.milestones.criteria(milestone, text)
    text_size, json_size = (len(checkout.fox("epic", "resume", *form).stdout.encode()) for form in ([], ["--json"]))
    return max(text_size, json_size), f"as JSON; {text_size:,} as text"


ROWS = [
    *(
        Row(f"`{command.replace(' dev', '')}`, {MANY:,} tasks against {FEW}", 1.5, "{:.2f}x", partial(growth, command))
        for command in COMMANDS
    ),
    Row("`epic resume` with 200 milestones and log entries", 4000, "{:,.0f} bytes", resume_size),
]
