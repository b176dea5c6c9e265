"""Seeing that refs may have moved, without running git."""

import os
from collections.abc import Iterable

from foxroom.core import files
from foxroom.git.checkout import Checkout


def refs_stamp(checkout: Checkout, refs: Iterable[str]) -> list[str]:
    return list(map(files.stamp, _ref_files(checkout, refs)))


def head_stamp(checkout: Checkout) -> list[str]:
    return list(map(files.stamp, _head_files(checkout)))


def trust_stamp(checkout: Checkout) -> list[str]:
    return list(map(files.stamp, trust_files(checkout)))


def trust_files(checkout: Checkout) -> list[str]:
    """List files of which one changes with every commit, merge, fetch and push, any of which may vouch for a file."""
    return _head_files(checkout) + _branch_files(checkout)


def _ref_files(checkout: Checkout, refs: Iterable[str]) -> list[str]:
    return [f"{checkout.common_dir}/{place}" for place in ("config", "packed-refs", "reftable/tables.list", *refs)]


def _head_files(checkout: Checkout) -> list[str]:
    return [f"{checkout.git_dir}/{place}" for place in ("HEAD", "logs/HEAD", "reftable/tables.list")]


def _branch_files(checkout: Checkout) -> list[str]:
    """List the folders of the branches. Moving a ref replaces its file, and so changes its folder."""
    tops = (f"{checkout.common_dir}/refs/heads", f"{checkout.common_dir}/refs/remotes")
    return _ref_files(checkout, ["refs/stash"]) + sorted(folder for top in tops for folder, _, _ in os.walk(top))
