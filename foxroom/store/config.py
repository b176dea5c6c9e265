"""`.foxroom/config.yaml`: the settings that every clone shares."""

import os
from typing import NamedTuple

from foxroom.core import files
from foxroom.git.checkout import Checkout
from foxroom.git.stamps import head_stamp, refs_stamp, trust_stamp
from foxroom.store import layout
from foxroom.store.index import Index

FORMAT = 1
WITH_CODE, SYNC_BRANCH, LOCAL_ONLY = "code", "sync-branch", "local"


class Config(NamedTuple):
    task_files: str = "immediate"
    history: str = WITH_CODE
    sync: str = "manual"
    claims: str = "local"
    sync_ref: str = "refs/heads/foxroom-sync"

    @property
    def syncs_live(self) -> bool:
        return self.history == SYNC_BRANCH or (self.history == WITH_CODE and self.sync == "live")


def load_config(index: Index, checkouts: list[Checkout]) -> Config:
    config = _shared_config(index, checkouts)
    local_only = os.path.exists(f"{layout.state_folder(checkouts[0])}/{layout.LOCAL_ONLY}")
    return config._replace(history=LOCAL_ONLY, claims="local") if local_only else config


def leaves_out_rooms(index: Index | None, checkout: Checkout) -> bool:
    """Whether this is a sparse checkout whose commit has `.foxroom`, and whose files do not."""
    patterns = files.stamp(f"{checkout.git_dir}/info/sparse-checkout")
    if patterns == files.MISSING or os.path.exists(os.path.join(checkout.root, layout.CONFIG)):
        return False
    key, now = f"leaves out rooms {checkout.name}", [patterns, *head_stamp(checkout)]
    stamp, answer = (index and index.recall(key)) or (None, False)
    if stamp != now:
        from foxroom.git.staging import is_sparse
        from foxroom.git.trees import changes_between, exists

        answer = (
            is_sparse(checkout) and exists(checkout, "HEAD") and changes_between(checkout, None, "HEAD", layout.CONFIG)
        )
        if index:
            index.remember(key, (now, bool(answer)))
    return bool(answer)


def _shared_config(index: Index, checkouts: list[Checkout]) -> Config:
    """From the first checkout that has one: a worktree's branch may be older than `.foxroom`."""
    for checkout in checkouts:
        if (content := layout.read_file(checkout, layout.CONFIG, files.LARGEST_CONFIG)) is not None:
            # Remembered by content, since loading the YAML parser would double the cost of a command.
            key = f"settings {FORMAT} {content.hex()}"
            settings, until = index.recall(key) or (None, None)
            if settings is None or (until and until != trust_stamp(checkout)):
                from foxroom.store.config_file import trusted_settings

                stamp = trust_stamp(checkout)
                settings, is_its_own = trusted_settings(checkout, content)
                index.remember(key, (settings, None if is_its_own else stamp))
            return Config(**_unless_outdated(index, checkout, content, settings))
    return _committed_config(index, checkouts[0])


def _unless_outdated(index: Index, checkout: Checkout, content: bytes, settings: dict[str, str]) -> dict[str, str]:
    """A branch that has not changed the settings follows the default branch's, so old worktrees act as the rest."""
    key = f"newer settings {checkout.name}"
    seen, refs, stamp, newer = index.recall(key) or (None, [], None, None)
    if seen != content.hex() or stamp != refs_stamp(checkout, refs):
        from foxroom.git.refs import default_branch_candidates
        from foxroom.store.config_file import newer_settings

        refs = default_branch_candidates(checkout)
        stamp, newer = refs_stamp(checkout, refs), newer_settings(checkout, refs, content)
        index.remember(key, (content.hex(), refs, stamp, newer))
    return settings if newer is None else newer


def _committed_config(index: Index, checkout: Checkout) -> Config:
    """For an old branch, or a sparse checkout."""
    stamp, settings = index.recall(f"committed config {checkout.name}") or (None, {})
    if stamp != (now := head_stamp(checkout)) and os.path.isdir(checkout.root):
        from foxroom.store.config_file import default_branch_settings

        settings = default_branch_settings(checkout) or {}
        index.remember(f"committed config {checkout.name}", (now, settings))
    return Config(**settings)
