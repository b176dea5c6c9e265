"""Foxroom's own unedited files, which must never stop a merge, a switch or a pull."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

from foxroom.core import files
from foxroom.features.task_files.kinds import entity_at
from foxroom.features.task_files.writing import view_of
from foxroom.git import staging
from foxroom.git.checkout import Checkout
from foxroom.git.program import git
from foxroom.git.snapshots import UNTRACKED
from foxroom.store import layout
from foxroom.store.session import Session
from foxroom.store.store import Store


@contextmanager
def out_of_the_way(store: Store, coming: Mapping[Checkout, Sequence[str]], moving: Checkout | None) -> Iterator[None]:
    """Take away our untracked copies of the files that are coming, and our changes to them in the checkout that moves.

    They come back if the move raises an error.
    """
    kept: dict[str, bytes] = {}
    try:
        for checkout, paths in coming.items():
            present = [path for path in paths if layout.is_view(path) and os.path.isfile(f"{checkout.root}/{path}")]
            changed = staging.changed_paths(checkout, layout.ROOMS) if present else {}
            in_the_way = (UNTRACKED, " M") if checkout == moving else (UNTRACKED,)
            suspects = [path for path in present if changed.get(path) in in_the_way]
            unedited = store.run(partial(_unedited, checkout=checkout, paths=suspects)) if suspects else {}
            for path, content in unedited.items():
                kept[f"{checkout.root}/{path}"] = content
                if changed[path] == UNTRACKED:
                    files.remove(f"{checkout.root}/{path}")
                else:
                    git(checkout, "checkout-index", "--force", "-u", "--", path)
        yield
    except BaseException:
        for path, content in kept.items():
            files.replace(path, content, scratch=store.folder)
        raise


def _unedited(session: Session, checkout: Checkout, paths: list[str]) -> dict[str, bytes]:
    """Return those of a checkout's files that are just as Foxroom wrote them."""
    found = {}
    for path in paths:
        view, content = view_of(session, layout.locate(path)[0], entity_at(path)), layout.read_file(checkout, path)
        if view and content and view.own_keys(content):
            found[path] = content
    return found
