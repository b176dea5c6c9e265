"""Reading a tracker's file or folder whole."""

import io
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from foxroom.core.errors import BadInput, Refused
from foxroom.core.files import LARGEST_IMPORT, MOST_DAMAGED_LINES, too_large
from foxroom.features.imports import backlog, beads, github
from foxroom.features.imports.backlog_folder import find_backlog
from foxroom.features.imports.fields import Fields
from foxroom.features.imports.json_objects import Found, objects_in
from foxroom.features.imports.records import BadRecord, Problem, Record

File = str | os.PathLike[str] | BinaryIO
Progress = Callable[[str, int, int | None], None]  # a step, how many records it has done, and of how many

_HOW_TO_EXPORT = {
    "beads": "Give .beads/issues.jsonl, or the output of: bd export",
    "backlog": "Give the folder that has tasks/ in it, such as backlog/.",
    "github": "Give the output of gh issue list --json with at least number and title: foxroom import github --help",
}


class Export(NamedTuple):
    source: str
    records: list[Record]
    problems: list[Problem]


def read_beads(file: File, progress: Progress) -> Export:
    if isinstance(file, str | os.PathLike):
        inside = (Path(file, name) for name in ("issues.jsonl", ".beads/issues.jsonl"))
        file = next(filter(os.path.isfile, inside), file)
    return _read_json("beads", file, beads.record_of, progress)


def read_github(file: File, progress: Progress) -> Export:
    return _read_json("github", file, github.record_of, progress)


def read_backlog(folder: str | os.PathLike[str], progress: Progress) -> Export:
    export = Export("backlog", [], [])
    try:
        project = find_backlog(Path(folder))
    except OSError as error:
        raise _unreadable(export.source, error) from None
    for done, (path, kind) in enumerate(project.files, 1):
        name, old_id, problems = _name_of(path), None, list[Problem]()
        try:
            fields, markdown = backlog.fields_and_body(path, name, problems)
            old_id = fields.old_id
            export.records.append(backlog.record_of(fields, markdown, kind, project))
        except BadRecord as why:
            problems = [_skipped(f"{name}:1", old_id, why)]
        export.problems.extend(problems)
        progress("Reading", done, len(project.files))
    return _unless_wrong_kind(export, _name_of(folder))


def _read_json(
    source: str, file: File, record_of: Callable[[Mapping[str, Any], Fields], Record], progress: Progress
) -> Export:
    export = Export(source, [], [])
    name = _name_of(file) if isinstance(file, str | os.PathLike) else "<stdin>"
    for done, (place, raw) in enumerate(_objects(export, file, name), 1):
        problems: list[Problem] = []
        if isinstance(raw, BadRecord):
            problems = [_skipped(place, None, raw)]
        else:
            fields = Fields(raw, place, problems)
            try:
                export.records.append(record_of(raw, fields))
            except BadRecord as why:
                problems = [_skipped(place, fields.old_id, why)]
        export.problems.extend(problems)
        progress("Reading", done, None)
        if done - len(export.records) >= MOST_DAMAGED_LINES:
            message = f"after {MOST_DAMAGED_LINES:,} records that were skipped, the rest of the file is not read"
            export.problems.append(Problem("bad_record", place, None, message))
            break
    return _unless_wrong_kind(export, name)


def _objects(export: Export, file: File, name: str) -> Iterator[Found]:
    is_path = isinstance(file, str | os.PathLike)
    try:
        with open(file, "rb") if isinstance(file, str | os.PathLike) else nullcontext(file) as stream:
            data = _content(stream, name)
    except OSError as error:
        raise _unreadable(export.source, error) from None
    # A new beads project has an empty file. Anywhere else, the command that was to fill it has failed.
    if (not data or data.isspace()) and not (is_path and export.source == "beads"):
        raise BadInput("empty_file", f"{name} is empty.", _HOW_TO_EXPORT[export.source])
    return objects_in(data, name, export.problems)


def _content(stream: BinaryIO, name: str) -> bytes:
    """Read a file piece by piece, since a pipe does not say how much it holds."""
    content = io.BytesIO()
    while piece := stream.read(1 << 20):
        if content.tell() + len(piece) > LARGEST_IMPORT:
            hint = "Split it between records, and import each part."
            raise Refused("too_large", f"Nothing was imported from {name}: {too_large(LARGEST_IMPORT)}.", hint)
        content.write(piece)
    return content.getvalue()


def _name_of(path: str | os.PathLike[str]) -> str:
    return os.fsencode(path).decode(errors="replace")


def _skipped(place: str, old_id: str | None, why: BadRecord) -> Problem:
    return Problem("bad_record", place, old_id, f"{why}; skipped")


def _unreadable(source: str, error: OSError) -> BadInput:
    return BadInput("bad_path", f"Cannot read {error.filename}: {error.strerror}.", _HOW_TO_EXPORT[source])


def _unless_wrong_kind(export: Export, name: str) -> Export:
    if export.problems and not export.records:
        first = export.problems[0]
        why = f"{first.place}: {first.message.partition('; skipped')[0]}"
        raise BadInput("wrong_kind", f"{name} holds no {export.source} record. {why}.", _HOW_TO_EXPORT[export.source])
    return export
