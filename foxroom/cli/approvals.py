"""approvals, approve and deny."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from foxroom.cli.call import Call, command
from foxroom.cli.render import moment
from foxroom.core.text import indented, one_line

if TYPE_CHECKING:
    from foxroom.api.exports import Approval


@command("approvals", "approvals")
def approvals(call: Call) -> None:
    """Show which agents wait for your permission, and for exactly what."""
    call.show(
        call.project.approvals.list(), lambda found: [line for one in found for line in _lines(one)] or "Nobody waits."
    )


@command("approve", "approve 7k2q")
@click.argument("id")
def approve(call: Call, id: str) -> None:
    """Allow what an agent asks, this once. Only a person may."""
    call.show(
        call.project.approvals.approve(id), lambda one: f"Approved for {one_line(one.member)}: {indented(one.summary)}"
    )


@command("deny", "deny 7k2q")
@click.argument("id")
def deny(call: Call, id: str) -> None:
    """Refuse what an agent asks. Only a person may."""
    call.show(call.project.approvals.deny(id), lambda one: f"Denied to {one_line(one.member)}: {indented(one.summary)}")


def _lines(approval: Approval) -> Iterator[str]:
    yield one_line(f"{approval.member}, {moment(approval.at)}:")
    yield f"    {indented(approval.summary)}"
    yield one_line(f"  {approval.fix}" + (f" (or deny {approval.id})" if approval.answerable else ""))
