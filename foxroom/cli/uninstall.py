"""uninstall."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from foxroom.cli.call import Call, command
from foxroom.cli.panes import outlive_the_pane
from foxroom.core.text import one_line

if TYPE_CHECKING:
    from foxroom.api.exports import Removal


@command("uninstall", "uninstall --dry-run")
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
def uninstall(call: Call, dry_run: bool) -> None:
    """Remove all that Foxroom added to this clone, outside .foxroom.

    It ends the agents that were started here and the loop, and takes out the hooks, the agents' settings and rules,
    git's settings and .git/foxroom. No event is lost. Read marks, bindings and tokens go.
    """
    if not dry_run:
        outlive_the_pane()
    call.show(call.project.uninstall(dry_run=dry_run), lambda done: _lines(done, dry_run))


def _lines(done: list[Removal], dry_run: bool) -> Iterator[str]:
    for id, action, why in done:
        yield one_line(f"{f'Would be {action}' if dry_run else action.capitalize()}: {id}{f' ({why})' if why else ''}")
    if not done:
        yield "Nothing to remove."
    elif not dry_run:
        yield "Your rooms stay in .foxroom. See `git status` for what to commit."
