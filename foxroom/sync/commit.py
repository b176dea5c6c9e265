"""`foxroom commit` and the pre-commit hook: committing this checkout's part of the rooms."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from foxroom.core.errors import FoxroomError, Refused
from foxroom.git import staging
from foxroom.git.checkout import MAIN
from foxroom.git.refs import unfinished_operation
from foxroom.git.settings import loop_lands
from foxroom.store import layout
from foxroom.store.layout import LOCAL_ONLY, WITH_CODE
from foxroom.store.session import Session
from foxroom.store.store import Store
from foxroom.sync.gather import EVERYTHING, UNWRITTEN, VANISHED, Gathered, gather
from foxroom.sync.init import add_template_files, has_config
from foxroom.sync.views import ViewRules


class Committed(NamedTuple):
    id: str | None  # None when there was nothing to commit
    files: list[str]
    restored: Sequence[str] = ()  # the ids of the events that it wrote again, since they had vanished from the files
    left_out: int = 0  # how many events only this clone's journal still holds


def commit_rooms(
    store: Store, rules: ViewRules, message: str | None, everything: bool, make_ready: Callable[[Store], None]
) -> Committed:
    checkout = store.checkout
    if (unfinished := unfinished_operation(checkout)) in ("merge", "cherry-pick"):
        raise Refused(
            "git_busy",
            f"Git cannot commit {layout.FOLDER} alone during a {unfinished}.",
            f"Finish it first (git {unfinished} --continue), then run: foxroom commit",
        )
    _require_committable(store)
    for path, problem in store.run(Session.altered, thorough=True).items():
        if staging.changed_paths(checkout, f":(literal){path}"):
            raise Refused("timeline_altered", "Nothing was committed.", layout.problem_with_lines(path, problem))
    make_ready(store)
    changed, gathered = _prepare(store, rules, EVERYTHING if everything else VANISHED)
    if not changed:
        return Committed(None, [], *gathered)
    return Committed(staging.commit_only(checkout, changed, message or _subject(changed)), sorted(changed), *gathered)


def stage_rooms(store: Store, rules: ViewRules, make_ready: Callable[[Store], None]) -> list[str]:
    """Stage the rooms, for the pre-commit hook.

    A commit of named files, and one that git replays, get nothing added.
    """
    checkout = store.checkout
    index = os.path.realpath(os.path.join(checkout.root, os.environ.get("GIT_INDEX_FILE", f"{checkout.git_dir}/index")))
    if index not in (f"{checkout.git_dir}/index", f"{checkout.git_dir}/index.lock") or unfinished_operation(checkout):
        return []
    if store.run(lambda session: session.config.history) != WITH_CODE:
        return []
    if checkout.name != MAIN and loop_lands(checkout):  # the landing carries the record of its work
        return []
    store = store.through(checkout._replace(index_file=index))
    _require_committable(store)
    make_ready(store)
    changed = sorted(_prepare(store, rules, UNWRITTEN)[0])
    changed = store.run(partial(_to_be_staged, changed))
    staging.add(store.checkout, changed)
    return changed


def _require_committable(store: Store) -> None:
    if store.run(lambda session: session.config.history) == LOCAL_ONLY:
        raise Refused(
            "local_only", "This clone keeps its rooms out of git.", "To commit them: foxroom init --history code"
        )
    if staging.is_ignored(store.checkout, layout.CONFIG):
        raise FoxroomError(
            "ignored", f"Git ignores {layout.FOLDER}.", f"Remove the rule: git check-ignore -v {layout.CONFIG}"
        )


def _to_be_staged(changed: list[str], session: Session) -> list[str]:
    """Leave out drafts, which are the user's to stage, and altered segments, since the hook may not stop a commit."""
    altered = session.altered()
    for path in altered.keys() & changed:
        session.warn(f"Not added to this commit: {layout.problem_with_lines(path, altered[path])}")
    left_out = {*altered, *(source.path for source in session.stand_ins.drafts(session.checkout.name))}
    staged = [path for path in changed if path not in left_out]
    session.ledger.placements.note_once_committed(filter(layout.is_segment, staged))
    return staged


def _prepare(store: Store, rules: ViewRules, reach: str) -> tuple[dict[str, str], Gathered]:
    """Return what there is to commit."""
    checkout = store.checkout
    history, sparse = store.run(lambda session: (session.config.history, session.leaves_out_rooms))
    if history == WITH_CODE:
        gathered = gather(store, rules, reach)
    else:
        gathered = Gathered([], 0)
        store.warn("This repository's rooms travel on the sync branch, not in commits: foxroom sync")
    if not sparse and not has_config(checkout):  # `git clean` took it before the first commit
        add_template_files(store)
    changed = staging.changed_paths(checkout, layout.FOLDER)
    if conflicted := [path for path, letters in changed.items() if "U" in letters or letters == "AA"]:
        raise Refused(
            "git_busy",
            f"{conflicted[0]} has a conflict that is not resolved.",
            "Run: foxroom reconcile && foxroom commit",
        )
    return changed, gathered


def _subject(paths: Iterable[str]) -> str:
    """Return a Conventional Commits subject. It has no scope, since a repository may allow only its own."""
    rooms = sorted({layout.locate(path)[0] for path in paths if path.startswith(f"{layout.ROOMS}/")})
    if not rooms:
        return "chore: update Foxroom's settings"
    named = f"chore: update Foxroom ({', '.join(rooms)})"
    return named if len(named) <= 72 else "chore: update Foxroom's rooms"
