"""`foxroom doctor`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from foxroom.cli.call import Call, command
from foxroom.core.text import one_line

if TYPE_CHECKING:
    from foxroom.api.exports import Finding


@command("doctor", "doctor")
def doctor(call: Call) -> None:
    """Check the store, hooks, merge driver, bindings and loop.

    Each finding comes with the command that fixes it. Exits with 1 if there is any.
    """
    call.show(findings := call.project.doctor(), _lines)
    if findings:
        click.get_current_context().exit(1)


def _lines(findings: list[Finding]) -> Iterator[str]:
    for finding in findings:
        yield one_line(f"{finding.kind}: {finding.cause}")
        yield f"  fix: {one_line(finding.fix)}"
    if not findings:
        yield "All is well."
