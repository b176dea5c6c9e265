"""Finding a Backlog.md project's task files, and what its settings say of them."""

from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from foxroom.core.errors import BadInput
from foxroom.core.files import LARGEST_DOCUMENT, too_large
from foxroom.core.text import decoded
from foxroom.features.imports.front_matter import entries, split
from foxroom.features.imports.records import KEEP_BAD_BYTES, BadRecord

TASKS, COMPLETED_FOLDER, DRAFTS, ARCHIVE = "tasks", "completed", "drafts", "archive"
_FOLDERS = (TASKS, COMPLETED_FOLDER, DRAFTS, ARCHIVE)
_MILESTONES = "milestones"
_ROOT_CONFIG = "backlog.config.yml"


class Backlog(NamedTuple):
    files: list[tuple[Path, str]]  # each with which of the project's folders holds it
    name: str
    statuses: list[str]
    priorities: list[str]  # the most urgent first
    milestones: dict[str, str]  # titles, by id


def find_backlog(given: Path) -> Backlog:
    """Find a project from the repository, its backlog folder, or one of the folders in that."""
    if not given.is_dir():
        problem = "is not a folder" if given.exists() else "does not exist"
        raise BadInput("bad_path", f"{given} {problem}.", "Give the folder that holds the tasks, such as backlog/.")
    named = str(_settings(given / _ROOT_CONFIG).get("backlog_directory") or "backlog")
    homes = [home for home in (given / named, given / ".backlog", given) if _files_in(home) or (home / TASKS).is_dir()]
    if homes and given.resolve().name != ARCHIVE:
        home, files = homes[0].resolve(), _files_in(homes[0])
    else:
        parts = given.resolve().parts
        depth = 2 if parts[-2:-1] == (ARCHIVE,) else 1
        home = Path(*parts[:-depth])
        files = [(path, parts[-depth]) for path in _markdown_in(given, deep=parts[-1] in _FOLDERS)]
        if not files and parts[-1] not in _FOLDERS:
            raise BadInput(
                "wrong_kind", f"{given} holds no tasks of Backlog.md.", "Give the folder that has tasks/ in it."
            )
    configs = (home / "config.yml", home / "config.yaml", home.parent / _ROOT_CONFIG, given / _ROOT_CONFIG)
    settings = next(filter(None, map(_settings, configs)), {})
    statuses, priorities = (_words(settings.get(name)) for name in ("statuses", "priorities"))
    return Backlog(files, str(settings.get("project_name") or "").casefold(), statuses, priorities, _milestones(home))


def text_of(path: Path) -> str:
    """Read a file's text. Bytes that are not UTF-8 are reported with the field that they are in."""
    if path.exists() and not path.is_file():  # a device or a pipe may never end
        raise BadRecord("it is not a regular file")
    with path.open("rb") as file:
        if len(data := file.read(LARGEST_DOCUMENT + 1)) > LARGEST_DOCUMENT:
            raise BadRecord(too_large(LARGEST_DOCUMENT))
    return decoded(data, KEEP_BAD_BYTES).replace("\r\n", "\n").replace("\r", "\n")


def _files_in(home: Path) -> list[tuple[Path, str]]:
    return [(path, folder) for folder in _FOLDERS for path in _markdown_in(home / folder, deep=True)]


def _markdown_in(folder: Path, *, deep: bool) -> list[Path]:
    found = folder.glob("**/*.[mM][dD]" if deep else "*.[mM][dD]")
    return sorted(
        path
        for path in found
        if path.name.lower() != "readme.md" and path.name[0] != "." and path.parent.name != _MILESTONES
    )


def _settings(path: Path) -> dict[str, Any]:
    try:
        return entries(text_of(path)).values if path.is_file() else {}
    except BadRecord as why:  # without its states and its name, tasks would come in wrong
        raise BadInput("too_large", f"Cannot read {path}: {why}.", "Shorten it, then import again.") from None


def _words(value: object) -> list[str]:
    return [str(word).casefold() for word in value] if isinstance(value, list) else []


def _milestones(home: Path) -> dict[str, str]:
    titles = {}
    for path in sorted([*home.glob(f"{ARCHIVE}/{_MILESTONES}/*.md"), *home.glob(f"{_MILESTONES}/*.md")]):
        with suppress(BadRecord, OSError, KeyError):  # its tasks then keep its id
            milestone = split(text_of(path))[0].values
            titles[str(milestone["id"]).casefold()] = str(milestone["title"])
    return titles
