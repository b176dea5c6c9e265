"""`.foxroom/config.yaml`: the settings that every clone shares."""

import os
from typing import NamedTuple

from foxroom.core import files
from foxroom.git.checkout import Checkout
from foxroom.git.stamps import head_stamp, refs_stamp, trust_stamp
from foxroom.store import layout
from foxroom.store.index import Index, StampCache
from foxroom.store.layout import FORMAT, LOCAL_ONLY, SYNC_BRANCH, WITH_CODE

_FOR_GOOD = "for good"  # a stamp that never changes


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
    local_only = os.path.exists(f"{layout.state_folder(checkouts[0])}/{layout.LOCAL_ONLY_MARK}")
    return config._replace(history=LOCAL_ONLY, claims="local") if local_only else config


def leaves_out_rooms(index: Index | None, checkout: Checkout) -> bool:
    """Say whether this is a sparse checkout whose commit has `.foxroom`, and whose files do not."""
    patterns = files.stamp(f"{checkout.git_dir}/info/sparse-checkout")
    if patterns == files.MISSING or os.path.exists(os.path.join(checkout.root, layout.CONFIG)):
        return False

    def ask_git() -> bool:
        from foxroom.git.staging import is_sparse
        from foxroom.git.trees import changes_between, exists

        has_a_commit = is_sparse(checkout) and exists(checkout, "HEAD")
        return has_a_commit and bool(changes_between(checkout, None, "HEAD", layout.CONFIG))

    if index is None:
        return ask_git()
    return StampCache(index, f"leaves out rooms {checkout.name}").get([patterns, *head_stamp(checkout)], ask_git)


def _shared_config(index: Index, checkouts: list[Checkout]) -> Config:
    """Read the config from the first checkout that has one: a worktree's branch may be older than `.foxroom`."""
    for checkout in checkouts:
        if (content := layout.read_file(checkout, layout.CONFIG, files.LARGEST_CONFIG)) is not None:
            return Config(**_unless_outdated(index, checkout, content, _settings_in(index, checkout, content)))
    return _committed_config(index, checkouts[0])


def _settings_in(index: Index, checkout: Checkout, content: bytes) -> dict[str, str]:
    """Return a config file's settings. They are cached, since loading the YAML parser would double a command's cost."""
    cache = StampCache(index, f"settings {FORMAT} {content.hex()}")
    if not (cache.is_current(_FOR_GOOD) or cache.is_current(stamp := trust_stamp(checkout))):
        from foxroom.store.config_file import trusted_settings

        # Settings that are not trusted yet give way to others, until a commit or a fetch vouches for them.
        settings, is_trusted = trusted_settings(checkout, content)
        cache.keep(_FOR_GOOD if is_trusted else stamp, settings)
    return dict(cache.answer)


def _unless_outdated(index: Index, checkout: Checkout, content: bytes, settings: dict[str, str]) -> dict[str, str]:
    """Return the default branch's settings if this branch has not changed them, so old worktrees act as the rest."""
    cache = StampCache(index, f"newer settings {checkout.name}")
    refs, newer = cache.answer or ([], None)
    if not cache.is_current([content.hex(), *refs_stamp(checkout, refs)]):
        from foxroom.git.refs import default_branch_candidates
        from foxroom.store.config_file import newer_settings

        refs = default_branch_candidates(checkout)
        stamp = [content.hex(), *refs_stamp(checkout, refs)]
        newer = newer_settings(checkout, refs, content)
        cache.keep(stamp, [refs, newer])
    return settings if newer is None else newer


def _committed_config(index: Index, checkout: Checkout) -> Config:
    """Return the default branch's config, for an old branch or a sparse checkout that has no file."""

    def read() -> dict[str, str]:
        from foxroom.store.config_file import default_branch_settings

        return default_branch_settings(checkout) or {}

    cache = StampCache(index, f"committed config {checkout.name}")
    return Config(**(cache.get(head_stamp(checkout), read) if os.path.isdir(checkout.root) else cache.answer or {}))
