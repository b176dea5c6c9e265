"""What is out of date in a repository's set-up. `foxroom init` mends it, and `foxroom doctor` reports it."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from hashlib import sha256
from typing import NamedTuple

from foxroom.agent_clis import AGENT_CLIS, settings_files
from foxroom.agent_clis.adapter import adapter_for
from foxroom.core import files
from foxroom.core.assets import asset_folder
from foxroom.features.setup.agents import displaced_rules
from foxroom.features.setup.file_edits import path_if_inside, read, write
from foxroom.git import filters, hooks
from foxroom.git.checkout import Checkout
from foxroom.git.refs import default_branch
from foxroom.git.trees import read_blobs
from foxroom.store import layout, permissions
from foxroom.store.layout import LOCAL_ONLY
from foxroom.store.lines import parse_segment
from foxroom.store.store import Store
from foxroom.sync.init import conversions_of_rooms, has_config, warn_of_own_filter

_EARLIER_README = "07a3bd8d6e73d2704db83cc9c84d21d8690622140024f9c50a1aab48749181d9"  # its SHA-256


class Outdated(NamedTuple):
    id: str  # the file or hook
    kind: str
    harm: str | None  # None while no rule of the repository bears on it
    mend: Callable[[], object]


def update(store: Store) -> list[str]:
    """Mend all that is out of date, and return the paths."""
    mended = []
    for item in outdated(store):  # one at a time, since new attributes decide which files git has to store again
        if item.id == layout.ATTRIBUTES:
            warn_of_own_filter(store)
        item.mend()
        mended.append(item.id)
    return list(dict.fromkeys(mended))


def outdated(store: Store) -> Iterator[Outdated]:
    checkout = store.checkout
    if wrong := next(permissions.wrong_modes(checkout), None):
        harm = f"the permissions of {wrong[0]} do not follow core.sharedRepository; its owner can mend that"
        yield Outdated(store.folder, "permissions", harm, partial(permissions.mend_modes, checkout))
    for name in hooks.in_huskys_way(checkout):
        harm = f"husky will drop Foxroom's {name} hook when it next runs"
        script = hooks.best_place(checkout, name)
        yield Outdated(str(script), "git_hook", harm, partial(hooks.install_one, checkout, name))
    if has_config(checkout) and store.run(lambda session: session.config.history) != LOCAL_ONLY:
        yield from _outdated_files(checkout)
        yield from _filtered_files(store)


def _outdated_files(checkout: Checkout) -> Iterator[Outdated]:
    converted = unformatted = None
    if conversions := conversions_of_rooms(checkout):
        converted = f"the repository's rule {conversions[0]} applies to the rooms, so they are not plain text in git"
    if _uses_prettier(checkout):
        unformatted = "prettier would find fault with files that Foxroom wrote"
    changes: list[tuple[str, Callable[[str], str], str | None]] = [
        (layout.ATTRIBUTES, _with_our_attributes, converted),
        (f"{layout.FOLDER}/.gitignore", lambda text: text or _template(".gitignore"), None),
        (f"{layout.FOLDER}/.prettierrc", lambda text: text or _template(".prettierrc"), unformatted),
        (f"{layout.FOLDER}/README.md", _newest_readme, None),
    ]
    for cli in AGENT_CLIS:
        if agent_hooks := adapter_for(cli.name).hooks:
            changes.append((agent_hooks.rules, settings_files.with_rules_set_apart, unformatted))
            if displaced := displaced_rules(checkout, cli.name):
                exists = os.path.exists(os.path.join(checkout.root, displaced))
                hidden = f"it keeps {cli.name} from reading {displaced}" if exists else None
                changes.append((agent_hooks.rules, partial(settings_files.with_import, displaced=displaced), hidden))
    for name, change, harm in changes:
        path = path_if_inside(checkout, name)
        if path is None or os.path.isdir(path) or (name.startswith(layout.FOLDER) and not path.endswith(name)):
            continue  # a link must not lead the change to another file
        old = read(path) or ""
        if (new := change(old)) != old and not _comes_with_a_merge(checkout, name, change):
            yield Outdated(name, "outdated", harm and f"{name} is out of date: {harm}", partial(write, path, new))


def _filtered_files(store: Store) -> Iterator[Outdated]:
    """Find what was committed through a filter that has stopped applying. Its next commit stores it as text."""
    checkout = store.checkout
    harm = "{} was committed through a filter, such as Git LFS, so other clones cannot read it"
    for path in filters.stored_converted(checkout, layout.FOLDER):
        yield Outdated(path, "outdated", harm.format(path), partial(os.utime, os.path.join(checkout.root, path)))
    for path, _ in store.run(lambda session: session.damage()):
        # A segment from an older branch is checked out as the filter stored it. Outside our folder, the filter applies.
        content = layout.is_segment(path) and filters.checked_out_as(checkout, path, os.path.basename(path))
        if content and _holds_no_event(checkout, path) and not parse_segment(path, content).damage:
            mend = partial(files.replace, layout.writable_path(checkout, path), content)
            yield Outdated(path, "outdated", harm.format(path), mend)


def _holds_no_event(checkout: Checkout, path: str) -> bool:
    content = layout.read_file(checkout, path, files.LARGEST_SEGMENT)
    return content not in (None, files.TOO_LARGE) and not parse_segment(path, content or b"").events


def _comes_with_a_merge(checkout: Checkout, name: str, change: Callable[[str], str]) -> bool:
    """Say whether the default branch has the update already. Made here too, it would block the pull that brings it."""
    ours, *theirs = read_blobs(checkout, [f"{place}:{name}" for place in ("HEAD", *default_branch(checkout))])
    texts = (blob.decode(errors="surrogateescape") for blob in theirs if blob and blob != ours)
    return any(change(text) == text for text in texts)


def _with_our_attributes(text: str) -> str:
    """Put the template's missing paragraphs first, so that the user's own lines still win."""
    present = {line.strip() for line in text.splitlines()}
    paragraphs = (paragraph.splitlines() for paragraph in _template(".gitattributes").split("\n\n"))
    missing = ["\n".join(lines) + "\n" for lines in paragraphs if present.isdisjoint(_without_comments(lines))]
    return "\n".join([*missing, text] if text else missing)


def _without_comments(lines: list[str]) -> list[str]:
    return [line for line in lines if not line.startswith("#")]


def _newest_readme(text: str) -> str:
    is_untouched = sha256(text.encode(errors="surrogateescape")).hexdigest() == _EARLIER_README
    return _template("README.md") if is_untouched or not text else text


def _uses_prettier(checkout: Checkout) -> bool:
    if any(name.startswith((".prettier", "prettier.config.")) for name in os.listdir(checkout.root)):
        return True
    manifests = (os.path.join(checkout.root, name) for name in ("package.json", ".pre-commit-config.yaml"))
    return any(os.path.isfile(path) and "prettier" in (read(path) or "") for path in manifests)


def _template(name: str) -> str:
    return (asset_folder(".foxroom-template") / name).read_text("utf-8")
