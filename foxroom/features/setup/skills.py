"""The guides for each role, installed as Agent Skills."""

from collections.abc import Iterator

from foxroom.core.assets import asset_folder
from foxroom.features.setup.file_edits import Edit, path_if_inside, read, write
from foxroom.git.checkout import Checkout
from foxroom.git.staging import is_tracked
from foxroom.store.store import Store

ROLES = ("lead", "worker", "reviewer")
_FOLDERS = {"claude": ".claude/skills", "gemini": ".gemini/skills"}
_USUAL_FOLDER = ".agents/skills"
_MARK = "<!-- foxroom: remove this line to keep your changes -->"
_HIDDEN = "# Foxroom's copy, for this checkout alone. To commit it: foxroom setup AGENT\n*\n"


def edits_for(checkout: Checkout, cli: str, *, remove: bool = False, hidden: bool = False) -> Iterator[Edit]:
    """Yield the edits that install or remove the skills. A `hidden` copy is ignored by git, and so blocks no merge."""
    for role in ROLES:
        if (folder := path_if_inside(checkout, f"{_FOLDERS.get(cli, _USUAL_FOLDER)}/foxroom-{role}")) is None:
            continue
        old, ignoring = read(f"{folder}/SKILL.md"), read(f"{folder}/.gitignore")
        if (old and _MARK not in old) or (hidden and old and not ignoring):
            continue
        if ignoring in (None, _HIDDEN):
            yield Edit(f"{folder}/.gitignore", ignoring, _HIDDEN if hidden else None)
        text = None if remove else (asset_folder(".foxroom-template") / "agents" / f"{role}.md").read_text("utf-8")
        yield Edit(f"{folder}/SKILL.md", old, text, lambda skill: skill.splitlines()[1:2])


def removals(store: Store, cli: str) -> Iterator[Edit]:
    """Yield the edits that take the skills out. What git tracks in another checkout is left to the merge."""
    for checkout in store.checkouts():
        for edit in edits_for(checkout, cli, remove=True):
            if edit.old is not None and (checkout == store.checkout or not is_tracked(checkout, edit.path)):
                yield edit


def provide(store: Store, checkout: Checkout, cli: str) -> None:
    """Give the skills to an agent that is about to start. Without them, it still has its primer."""
    try:
        for edit in edits_for(checkout, cli, hidden=True):
            if edit.old != edit.new:
                write(edit.path, edit.new)
    except OSError as error:
        store.warn(f"{cli} gets no skills in {checkout.root}: {error}.")
