"""Tasks under their parents, and under the tasks that wait for them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from foxroom.features.rooms.model import Room
from foxroom.features.tasks.model import OPEN, STATUSES, Task
from foxroom.features.tasks.queries import dated, find_task, list_tasks, task_of
from foxroom.store.session import Session
from foxroom.store.states import facet

SUBTASK, DEPENDENCY = "subtask", "dependency"
UNKNOWN = "unknown"  # the status of a task that is named, and has not arrived


class TreeNode(NamedTuple):
    task: Task
    depth: int
    under: str | None  # the id of the task above it
    relation: str | None  # to that task: subtask or dependency
    repeated: bool = False  # it stands further up, with what is under it
    cycle: bool = False  # it leads back to itself


def tree(session: Session, room: Room, root: Task | None, *, everything: bool) -> list[TreeNode]:
    """Return the tree's nodes in the order of its lines. With no `root` it has the open tasks, or `everything`."""
    if root:
        return list(_walk([root], lambda task: _all_under(session, task)))
    tasks = {task.id: dated(room, task) for task in list_tasks(session, room, STATUSES if everything else OPEN, None)}
    subtasks = defaultdict(list)
    for task in tasks.values():
        subtasks[task.parent].append(task)

    def under(task: Task) -> list[tuple[str, Task]]:
        needed = task.depends_on if everything else task.waiting_for
        found = (tasks.get(id) or _named(session, task, id) for id in needed)
        return [*((SUBTASK, one) for one in subtasks[task.id]), *((DEPENDENCY, one) for one in found)]

    below = {one.id for task in tasks.values() for _, one in under(task)}
    # A task that is not reached from any top task is part of a cycle.
    return list(_walk(sorted(tasks.values(), key=lambda task: task.id in below), under))


def _walk(roots: list[Task], under: Callable[[Task], list[tuple[str, Task]]]) -> Iterator[TreeNode]:
    """Walk the tree without recursion, since a chain may be thousands long."""
    shown: set[str] = set()
    way: list[TreeNode] = []
    depths: dict[str, int] = {}  # of the tasks on the way
    stack = [TreeNode(root, 0, None, None) for root in reversed(roots)]
    while stack:
        node = stack.pop()
        while len(way) > node.depth:
            del depths[way.pop().task.id]
        if (id := node.task.id) not in shown:
            shown.add(id)
            way.append(node)
            depths[id] = node.depth
            stack += [TreeNode(one, node.depth + 1, id, relation) for relation, one in reversed(under(node.task))]
            yield node
        elif node.depth:
            is_ring = id in depths and all(step.relation == node.relation for step in way[depths[id] + 1 :])
            yield node._replace(repeated=True, cycle=is_ring)


def _all_under(session: Session, task: Task) -> list[tuple[str, Task]]:
    subtasks = (task_of(session, state) for state in session.states.with_facet(task.room, facet("parent", task.id)))
    return [*((SUBTASK, one) for one in subtasks), *((DEPENDENCY, _named(session, task, id)) for id in task.depends_on)]


def _named(session: Session, by: Task, id: str) -> Task:
    return find_task(session, by.room, id) or Task(id, by.room, "", UNKNOWN)
