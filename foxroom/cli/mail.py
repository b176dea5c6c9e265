"""The program foxroom-mail, and `run mailbox`."""

import os
import sys

import click

from foxroom.api.data import to_data
from foxroom.cli.call import Call, command, only_one, secret_option
from foxroom.cli.dashes import GoFlags
from foxroom.core.text import one_line, to_json
from foxroom.features.mail.requests_api import run_mailbox


@command("mailbox", """run mailbox --input '{"operation": "inbox", "inbox": {"actor_id": "ann"}}'""")
@click.option("--input", "request", metavar="JSON", help="The request. Without it, or with -, standard input.")
def mailbox(call: Call, request: str | None) -> None:
    """Send, list or acknowledge mail, with JSON in and out."""
    result = run_mailbox(call.standard_input() if request in (None, "-") else request, project=call.project_at)
    call.show(result, lambda _: to_json(to_data(result)))


@click.command("foxroom-mail", cls=GoFlags, context_settings={"help_option_names": ["-h", "-help", "--help"]})
@click.argument("subject")
@click.argument("body", required=False)
@click.option("-p", "--priority", metavar="N", help="From 1 (urgent) to 5, or high, normal or low.")
@click.option(
    "-to",
    "--to",
    multiple=True,
    callback=only_one,
    metavar="NAME",
    help="Any name, or * for everyone (default overseer).",
)
@click.option("-from", "--from", "--as", "sender", metavar="NAME", help="Who it is from (default human).")
@click.option(
    "-kind", "--kind", default="instruction", help="instruction (the default), info, alert or review_request."
)
@click.option("-ack", "--ack", is_flag=True, help="Stay in their inbox until they acknowledge.")
@click.option("-workspace", "--workspace", "-C", metavar="PATH", help="Use the checkout at this path.")
@click.option("-q", "--quiet", is_flag=True, help="Print only the message's id.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@secret_option
def foxroom_mail(
    subject: str,
    body: str | None,
    priority: str | None,
    to: str | None,
    sender: str | None,
    kind: str,
    ack: bool,
    workspace: str | None,
    quiet: bool,
    as_json: bool,
    allow_secret: bool,
) -> None:
    """Send mail to a running agent, or to one that starts later.

    The overseer is the agents of this worktree, else all of this clone. With no BODY, or -, it comes from
    standard input, unless that is a terminal or empty.

    \b
    Example: foxroom-mail -p 1 STOP "Pause and review this before you go on"
    """
    call = Call()
    call.json, call.actor = as_json, sender
    mail = call.project_at(None if workspace == "auto" and not os.path.isdir(workspace) else workspace).mailbox
    if body == "-" or (body is None and sys.stdin and not sys.stdin.isatty()):
        body = call.standard_input()
    heading, text = (subject, body) if body and body.strip() else (None, subject)
    sent = mail.send(heading, text, to=to, priority=priority, kind=kind, ack_required=ack, allow_secret=allow_secret)
    reached = ", ".join(sent.mentions) if sent.to in (None, "overseer") else sent.to
    call.show(sent, lambda _: sent.id if quiet else one_line(f"Sent {sent.id} to {reached}"))
