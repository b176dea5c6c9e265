"""task next and task tree."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from foxroom.cli.call import Call, command, sync_option
from foxroom.cli.plan_arguments import room_and_any_id, words_argument
from foxroom.cli.render import task_line
from foxroom.cli.task_list import selection_options
from foxroom.cli.task_show import brief_lines

if TYPE_CHECKING:
    from foxroom.api.exports import TreeNode

_DEEPEST = 20  # levels that are indented


@command("next", "task next dev --claim")
@click.argument("room", required=False)
@click.option("--claim", is_flag=True, help="Take it too. No two who ask get the same.")
@selection_options
@sync_option
def next_task(call: Call, room: str | None, **how: Any) -> None:
    """Show the best ready task or accepted story.

    Your assignments come first, and then what nobody has: by priority, then oldest first. With nothing ready, it exits
    with 3.
    """
    call.show(call.project.room(room).tasks.next(**how), brief_lines)


@command("tree", "task tree dev")
@words_argument("[ROOM] [ID]")
@click.option("--all", "everything", is_flag=True, help="Also completed and canceled tasks.")
def tree(call: Call, words: tuple[str, ...], id: str | None, everything: bool) -> None:
    """Show tasks with their subtasks and what they wait for."""
    room, id = room_and_any_id(call, words, id)
    call.show(
        room.tasks.tree(id, everything=everything), lambda found: map(_line, found) if found else "No open tasks."
    )


def _line(node: TreeNode) -> str:
    indent = "  " * min(node.depth, _DEEPEST) + (f"({node.depth}) " if node.depth > _DEEPEST else "")
    relation = {"subtask": "part: ", "dependency": "needs: "}.get(node.relation or "", "")
    remark = " (cycle)" if node.cycle else " (see above)" if node.repeated else ""
    return f"{indent}{relation}{task_line(node.task._replace(waiting_for=()))}{remark}"
