"""search, minutes and export."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Iterable
from contextlib import nullcontext
from functools import cache
from typing import TYPE_CHECKING, TextIO

import click

from foxroom.api.data import to_data
from foxroom.cli.call import Call, command, limit_from, limit_option
from foxroom.cli.dashes import Query
from foxroom.cli.render import entry_text
from foxroom.core.errors import FoxroomError, NotFound
from foxroom.core.extras import require_extra
from foxroom.core.text import to_json

if TYPE_CHECKING:
    from foxroom.api.exports import Entry

_SHOWN_WHOLE, _BEFORE_THE_MATCH = 300, 80  # characters


@command("search", 'search dev "retry backoff"', Query)
@click.argument("words", nargs=-1, required=True, metavar="[ROOM] QUERY")
@limit_option("entries")
@click.option("--all", "everything", is_flag=True, help="Show every match.")
def search(call: Call, words: tuple[str, ...], limit: int | None, everything: bool) -> None:
    """Find entries by their words, newest first.

    With no ROOM, in every room. All the words must be there; "words in quotes" must be together, and word* may go
    on. Nothing else is special.
    """
    where = call.project.room(words[0]) if words[1:] else call.project
    query = " ".join(words[1:] or words)
    try:
        found = where.search(query, limit=limit_from(limit, everything))
    except NotFound as error:
        hint = f"To search every room, quote the query: foxroom search {shlex.quote(' '.join(words))}"
        raise NotFound(error.code, error.message, f"{error.hint}\n{hint}") from None
    lines = (("" if words[1:] else f"[{entry.room}] ") + entry_text(_excerpt(entry, query)) for entry in found)
    call.show(found, lambda _: lines if found else "No matches.")


@command("minutes", "minutes dev --since 1d")
@click.argument("room", required=False)
@click.option("--since", metavar="TIME", help="Only this far back.")
def minutes(call: Call, room: str | None, since: str | None) -> None:
    """Write up decisions, to-dos, results and debts, in Markdown."""
    from foxroom.api.exports import minutes_page

    call.show(call.project.room(room).minutes(since=since), minutes_page)


@command("export", "export dev --html --output dev.html")
@click.argument("room", required=False)
@click.option("--format", default="markdown", metavar="FORMAT", help="markdown (the default), jsonl or html.")
@click.option("--html", is_flag=True, help="The console's view, as one static file. With no ROOM, of every room.")
@click.option("-o", "--output", default="-", metavar="FILE", help="Write to this file.")
@click.option("--jsonl", is_flag=True, hidden=True)
@click.option("--markdown", is_flag=True, hidden=True, expose_value=False)
def export(call: Call, room: str | None, format: str, html: bool, output: str, jsonl: bool) -> None:
    """Print a room's whole timeline."""
    lines: Iterable[str]
    if html or format == "html":
        lines = _html_page(call, room)
    else:
        target = call.project.room(room)
        lines = target.export("jsonl" if jsonl else "markdown" if format == "md" else format)
        if call.json:
            lines = [to_json(to_data(list(target.entries())))]
    with nullcontext(sys.stdout) if output == "-" else _create(output) as file:
        file.writelines(f"{line}\n" for line in lines)


def _create(path: str) -> TextIO:
    try:
        return open(path, "w", encoding="utf-8")
    except OSError as failure:
        if isinstance(failure, FileNotFoundError) and (folder := os.path.dirname(path)):
            why, hint = f"there is no folder {folder}", f"Make it first: mkdir -p {shlex.quote(folder)}"
        else:
            why, hint = str(failure.strerror).lower(), "Give --output a file that you can write."
        raise FoxroomError("system_error", f"Cannot write {path}: {why}.", hint) from None


def _html_page(call: Call, room: str | None) -> Iterable[str]:
    if call.json:
        raise click.UsageError("Choose one of --html and --json.", click.get_current_context())
    require_extra("web")
    from foxroom.api.project import Project
    from foxroom.web.console.export import html_page

    # The page takes many reads, and each would repeat a warning about a file.
    project = Project(call.workspace, actor=call.actor, visiting=call.visiting, on_warning=cache(call.warn))
    every = [] if room else [project.room(info.id) for info in project.rooms()]
    return html_page(every or [project.room(room)])


def _excerpt(entry: Entry, query: str) -> Entry:
    if len(entry.body) <= _SHOWN_WHOLE:
        return entry
    places = (entry.body.lower().find(word.strip('"*')) for word in query.lower().split())
    start = max(0, min((place for place in places if place >= 0), default=0) - _BEFORE_THE_MATCH)
    end = start + _SHOWN_WHOLE
    before, after = "…" if start > 0 else "", "…" if end < len(entry.body) else ""
    return entry._replace(body=before + entry.body[start:end] + after)
