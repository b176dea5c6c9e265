"""token."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from foxroom.cli.call import Call, command
from foxroom.cli.render import time_since
from foxroom.core.text import one_line

if TYPE_CHECKING:
    from foxroom.api.tokens import Token


@command("add", 'token add dashboard --read-only --label "Wall screen"')
@click.argument("name", required=False)
@click.option("--read-only", is_flag=True, help="It can look, and change nothing.")
@click.option("--label", metavar="TEXT", help="What it is for.")
def add(call: Call, name: str | None, read_only: bool, label: str | None) -> None:
    """Make a token that acts as NAME, or as you.

    It is shown only now. Send it as: Authorization: Bearer TOKEN
    """
    made = call.project.tokens.add(name, read_only=read_only, label=label)
    call.show(made, lambda _: made.token or "")
    if not call.json:
        call.note(f"It acts as {_holder(made)}, and is shown only now. To end it: foxroom token revoke {made.id}")


@command("list", "token list")
def list_tokens(call: Call) -> None:
    """List the tokens, without their secrets."""
    call.show(call.project.tokens.list(), lambda tokens: map(_line, tokens) if tokens else "No tokens.")


@command("revoke", "token revoke 7k2q")
@click.argument("id")
def revoke(call: Call, id: str) -> None:
    """End a token at once, given its id or the token itself."""
    call.show(call.project.tokens.revoke(id), lambda token: f"Revoked {token.id}, which acted as {_holder(token)}.")


def _holder(token: Token) -> str:
    return token.member + (" (read-only)" if token.read_only else "")


def _line(token: Token) -> str:
    label = f": {token.label}" if token.label else ""
    return one_line(f"{token.id} {_holder(token)}, {time_since(token.created_at)} old{label}")
