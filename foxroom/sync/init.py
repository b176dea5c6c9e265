"""`foxroom init`."""

import os
from typing import NamedTuple

from foxroom.core import files
from foxroom.core.assets import asset_folder
from foxroom.core.errors import BadInput, FoxroomError
from foxroom.git.checkout import Checkout
from foxroom.git.filters import conversions_of
from foxroom.git.program import git
from foxroom.git.refs import default_branch, trusted_tips
from foxroom.git.settings import Settings
from foxroom.git.staging import is_ignored, is_sparse
from foxroom.git.trees import exists, read_blobs
from foxroom.store import layout
from foxroom.store.layout import LOCAL_ONLY, SYNC_BRANCH, WITH_CODE
from foxroom.store.segments import set_ignored
from foxroom.store.store import Store
from foxroom.sync.merge_driver_setup import register_merge_driver

_TEAM = {"sync": "live", "claims": "confirmed", "task_files": "on-commit"}
SAMPLE_PATHS = (f"{layout.ROOMS}/room/timeline/month/segment.jsonl", f"{layout.ROOMS}/room/tasks/task.yaml")


class Initialized(NamedTuple):
    id: str  # the folder that holds the rooms
    created: list[str]
    changed: dict[str, str]  # settings
    history: str
    could_sync: bool  # there is a remote, and live sync is off
    updated: tuple[str, ...] = ()  # what was out of date


def initialize(store: Store, history: str | None, team: bool) -> Initialized:
    checkout, marker = store.checkout, f"{store.folder}/{layout.LOCAL_ONLY_MARK}"
    if history not in (None, WITH_CODE, SYNC_BRANCH, LOCAL_ONLY) or (team and history == LOCAL_ONLY):
        raise BadInput(
            "bad_setting",
            f"History cannot be {history!r} here.",
            "Choose code or sync-branch, or local without --team.",
        )
    store.create()
    store.run(lambda _: None)  # refuses a newer format before anything is added to it
    if history == LOCAL_ONLY or (history is None and not team and os.path.exists(marker)):
        changed = {} if os.path.exists(marker) else {"history": LOCAL_ONLY}
        files.replace(marker, b"", shared=True)
        set_ignored(checkout, True)
        return Initialized(store.folder, [], changed, LOCAL_ONLY, could_sync=False)
    was_local = os.path.exists(marker)
    files.remove(marker)
    if is_sparse(checkout) and not has_config(checkout):
        git(checkout, "sparse-checkout", "add", layout.FOLDER)
    layout.writable_path(checkout, layout.CONFIG)
    store.run(register_merge_driver)
    created = add_template_files(store, insist=team or history is not None)
    changed = _change_settings(checkout, {**(_TEAM if team else {}), **({"history": history} if history else {})})
    config = store.run(lambda session: session.config)
    set_ignored(checkout, config.history != WITH_CODE)
    if not has_config(checkout) and not _set_up_elsewhere(store):
        store.warn(
            f"A branch of the remote adds {layout.FOLDER}, so no files were made: they would block its merge. "
            "Get its rooms with `foxroom sync`, or start afresh: foxroom init --history code"
        )
    if is_ignored(checkout, layout.CONFIG):
        store.warn(
            f"Git ignores {layout.FOLDER}, so rooms stay in this clone. See why: git check-ignore -v {layout.CONFIG}"
        )
    has_remote = Settings(checkout).remote is not None
    if changed and config.syncs_live and not has_remote:
        store.warn("This set-up needs a remote, and this clone has none. Add one: git remote add origin URL")
    could_sync = has_remote and not config.syncs_live
    changed = {**({"history": config.history} if was_local else {}), **changed}
    return Initialized(os.path.join(checkout.root, layout.FOLDER), created, changed, config.history, could_sync)


def _change_settings(checkout: Checkout, settings: dict[str, str]) -> dict[str, str]:
    if not settings:
        return {}
    from foxroom.core.document import Document

    path = layout.writable_path(checkout, layout.CONFIG)
    if (content := files.read(path)) is None:
        raise FoxroomError(
            "no_config",
            f"This branch has no {layout.CONFIG} yet.",
            "Run this on the branch that has it, or merge that.",
        )
    document, changed = Document.parse(content), {}
    for name, value in settings.items():
        if (old := document.get(name)) is None or old.value != value:
            document, changed[name] = document.with_value(name, value, old.comment if old else ""), value
    if changed:
        files.replace(path, document.to_bytes())
    return changed


def add_template_files(store: Store, *, insist: bool = False) -> list[str]:
    checkout, created = store.checkout, []
    if not (has_config(checkout) or _set_up_elsewhere(store) or (not insist and _set_up_on_the_remote(checkout))):
        warn_of_own_filter(store)
        for source in sorted(asset_folder(".foxroom-template").iterdir()):
            path = f"{layout.FOLDER}/{source.name}"
            if source.is_file() and not os.path.lexists(os.path.join(checkout.root, path)):
                files.replace(layout.writable_path(checkout, path), source.read_bytes())
                created.append(path)
    return created


def conversions_of_rooms(checkout: Checkout) -> list[str]:
    return conversions_of(checkout, SAMPLE_PATHS)


def warn_of_own_filter(store: Store) -> None:
    """Call this before writing our attributes. A filter other than Git LFS may be one that encrypts."""
    for rule in conversions_of_rooms(store.checkout):
        if rule.startswith("filter=") and rule != "filter=lfs":
            store.warn(
                f"Rooms are committed as plain text, without this repository's {rule}. "
                f"If it encrypts and they need it, end {layout.ATTRIBUTES} with the line: rooms/** {rule}"
            )


def has_config(checkout: Checkout) -> bool:
    return os.path.exists(os.path.join(checkout.root, layout.CONFIG))


def _set_up_elsewhere(store: Store) -> bool:
    """Say whether another branch or worktree has the set-up.

    Untracked twins of those files would make git refuse the merge that brings them.
    """
    if any(map(has_config, store.checkout.siblings())):
        return True
    checkout = store.checkout
    return not exists(checkout, f"HEAD:{layout.CONFIG}") and any(
        exists(checkout, f"{ref}:{layout.CONFIG}") for ref in default_branch(checkout)
    )


def _set_up_on_the_remote(checkout: Checkout) -> bool:
    """Say whether the remote has the set-up, as by a teammate's pull request that is still open."""
    at_tips = [f"{tip}:{layout.CONFIG}" for tip in trusted_tips(checkout)]
    return not exists(checkout, f"HEAD:{layout.CONFIG}") and any(read_blobs(checkout, at_tips))
