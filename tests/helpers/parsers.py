"""Every parser that needs no room, with good input for it. Each takes bytes, and may only refuse them."""

import io
import json
import random
import tempfile
from contextlib import suppress
from pathlib import Path

from mutating import mutated
from sandboxes import SOURCE, message
from trackers import bead, edges, issue

import foxroom
from foxroom.core import clock, durations, markdown
from foxroom.core.conflicts import conflict_sides
from foxroom.core.document import BrokenDocument, Document
from foxroom.core.secrets import refuse_secrets
from foxroom.core.spelling import spell_field
from foxroom.core.text import to_json
from foxroom.features.imports import sources
from foxroom.features.messages.mentions import at_words
from foxroom.features.reservations import globs
from foxroom.features.shifts.terms import deadline
from foxroom.git.trailers import trailer_ids
from foxroom.store.lines import parse_lines
from foxroom.sync.field_merge import Side, merge_documents
from foxroom.sync.views import Tagged, updated

TASK_FILE = b"""\
# Why it matters
title: Fix bug #12  # 0123456789ab
status: pending
owner:
priority: high
labels: [ui, "a b"]
depends_on:
  # first
  - t1
description: |
  Two
  lines
notes: {a: &x 'it''s', b: *x}
"""
CONFLICT = b"title: A\n<<<<<<< ours\nstatus: blocked\n||||||| base\nstatus: pending\n=======\nowner: bob\n>>>>>>> b\n"
_COMMENT = {"author": "ann", "text": "Yes", "created_at": "2024-03-02T09:00:00Z"}
BEAD = bead("bd-1.2", assignee="ann", labels=["ui"], acceptance_criteria="- [ ] a\n1. b", comments=[_COMMENT])
BEAD |= {"description": "Text", "issue_type": "bug", "dependencies": edges(blocks="bd-1", parent_child="bd-2")}
ISSUE = issue(2, body="Text #1", labels=[{"name": "ui"}], assignees=[{"login": "ann"}], milestone={"title": "v1"})
ISSUE |= {"comments": [{"author": {"login": "bob"}, "body": "Yes", "createdAt": "2024-03-02T09:00:00Z"}]}
BACKLOG_TASK = b"""\
---
id: task-1.2
title: 'It''s broken'
status: In Progress
assignee: [@ann, "bob"]
created_date: 01-03-24
labels:
  - ui
dependencies: [task-1]
references: {a: b}
---

## Description
<!-- SECTION:DESCRIPTION:BEGIN -->
Text
<!-- SECTION:DESCRIPTION:END -->

## Acceptance Criteria
- [x] #1 works
  well

## Comments
author: ann
created: 2024-03-02
---
Yes
---
"""
_PROSE = b"[TODO] @bob/@ann, see `@x` and\n```py\n@y\n```\n\n@ada@example.com: GH-12 token=abc [a](https://u:p@b.c)"


def _text(data):
    """As an argument arrives."""
    return data.decode(errors="surrogateescape")


def _segment(data):
    for event in parse_lines("dev", data).events:
        assert json.loads(to_json(event.fields)) == event.fields


def _document(data):
    with suppress(BrokenDocument):
        document = Document.parse(data)
        fields = {"status": Tagged("blocked", "0123456789ac"), "depends_on": Tagged(("t1", "t2"), "0123456789ac")}
        merged = merge_documents(Document(), Side(document), Side(updated(document, fields, ())))
        Document.parse(merged.document.to_bytes())


def _spelling(data):
    text = data.decode(errors="replace")
    spelled = spell_field("title", text, "tag") + spell_field("labels", (text,), "tag")
    assert [field.content for field in Document.parse(spelled.encode()).fields] == [text, (text,)]


def _glob(data):
    holdings, pattern = globs.Holdings(), _text(data)[: globs.LONGEST_GLOB]
    holdings.add(pattern, "ann", "held")
    holdings.first(pattern[::-1])
    holdings.covering("src/a/b.py")
    globs.from_root(_text(data), str(SOURCE), str(SOURCE / "docs"))


def _backlog(data):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "tasks").mkdir()
        Path(folder, "tasks/task-1.md").write_bytes(data)
        Path(folder, "config.yml").write_bytes(data.removeprefix(b"---"))
        sources.read_backlog(folder, _no_progress)


def _no_progress(*_):
    pass


def _json(*values, **how):
    return "".join(json.dumps(value, **how) + "\n" for value in values).encode()


PARSERS = {
    "segments": (_segment, [_json(message("m1", "Caf\xe9 \U0001f98a", more=[1.5, {"a": None}]), message("m2", "b"))]),
    "YAML files": (_document, [TASK_FILE, b"format: 1\r\nhistory: sync-branch # why\r\n"]),
    "YAML as it is written": (_spelling, [b"Plain words", b"Two\nlines\n", b"12e3"]),
    "conflict markers": (conflict_sides, [CONFLICT]),
    "trailers": (lambda data: trailer_ids(_text(data), "Closes-Task"), [b"Fix\n\n  * Closes-Task: 0123456789ab, t1\n"]),
    "mentions": (lambda data: at_words(_text(data)), [_PROSE]),
    "secrets": (lambda data: refuse_secrets(_text(data)), [_PROSE, b"bearer sk-abcdefghijklmnop eyJabcdefghijk.eyJ"]),
    "Markdown": (lambda data: markdown.inline(_text(data)), [_PROSE]),
    "durations": (lambda data: durations.to_ms(_text(data), "it"), [b"1h30m", b"2 hours, and 1.5 min ago", b"90"]),
    "times": (lambda data: clock.from_iso(_text(data)), [b"2026-12-25T09:14:03.120+01:00"]),
    "deadlines": (lambda data: deadline(_text(data), 1_798_000_000_000), [b"7:30 p.m.", b"2030-01-31 07:00+01:00"]),
    "globs": (_glob, [b"src/**/{a,b[!x-z]}/*.p?", b"../a/[]]/"]),
    "beads": (lambda data: sources.read_beads(io.BytesIO(data), _no_progress), [_json(BEAD, bead("bd-1"))]),
    "GitHub": (
        lambda data: sources.read_github(io.BytesIO(data), _no_progress),
        [_json([ISSUE]), _json([ISSUE], indent=1)],
    ),
    "Backlog.md": (_backlog, [BACKLOG_TASK]),
}


def parse(name, data):
    with suppress(foxroom.FoxroomError):
        PARSERS[name][0](data)


def fuzz(name, seed, count):
    chance = random.Random(f"{name} {seed}")
    for _ in range(count):
        data = mutated(chance, chance.choice(PARSERS[name][1]))
        try:
            parse(name, data)
        except Exception as error:
            error.add_note(f"{name} was given {data!r}")
            raise
