"""A room's base, the branch on which its finished work lands."""

from contextlib import suppress
from typing import NamedTuple

from foxroom.core import clock
from foxroom.core.errors import FoxroomError
from foxroom.features.rooms.model import Room
from foxroom.git import merging, refs, trees
from foxroom.git.checkout import Checkout
from foxroom.git.snapshots import with_scratch_objects
from foxroom.store import layout
from foxroom.store.local import LocalState

HEADS = "refs/heads/"
_TROUBLE = "base trouble"  # local state, by room


class Branch(NamedTuple):
    name: str
    local: str | None  # its commit here
    remote: str | None  # its commit on the remote, as it was last fetched


class Bases(NamedTuple):
    """Where work counts as landed. For most rooms, the two are the same branch."""

    base: Branch | None
    default: Branch | None
    remote_prefix: str  # such as refs/remotes/origin/
    watched: list[str]  # the refs on which all this depends

    @property
    def tips(self) -> list[str]:
        ends = (end for branch in (self.base, self.default) if branch for end in (branch.local, branch.remote))
        return list(dict.fromkeys(filter(None, ends)))

    @property
    def names(self) -> set[str]:
        return {branch.name for branch in (self.base, self.default) if branch}


class Trouble(NamedTuple):
    """Why a base could not move at the last try."""

    why: str
    since: int


def trouble_of(local: LocalState, room: str) -> Trouble | None:
    found = local.get(_TROUBLE, room)
    return Trouble(**found) if found else None


def note_trouble(local: LocalState, room: str, why: str | None) -> None:
    old = trouble_of(local, room)
    if why is None and old:
        local.drop(_TROUBLE, room)
    elif why and not (old and old.why == why):
        local.put(_TROUBLE, room, value=Trouble(why, clock.now_ms())._asdict())


class Tip(NamedTuple):
    name: str  # as a user would give it to git, such as main or origin/main
    commit: str


def newest_tip(checkout: Checkout, bases: Bases) -> Tip | None:
    """Return where new work starts: the base, or the default branch once that holds all of it."""
    base, default = (branch and _newer_end(checkout, bases, branch) for branch in (bases.base, bases.default))
    if base and default and base != default and not trees.is_ancestor(checkout, default.commit, base.commit):
        with with_scratch_objects(checkout) as scratch, suppress(FoxroomError):  # git may be too old to tell
            if merging.commit_with_its_content(scratch, base.commit, default.commit, layout.FOLDER):
                return default
    return base or default


def _newer_end(checkout: Checkout, bases: Bases, branch: Branch) -> Tip | None:
    local, remote = branch.local, branch.remote
    if remote and remote != local and (local is None or trees.is_ancestor(checkout, local, remote)):
        return Tip(bases.remote_prefix.removeprefix("refs/remotes/") + branch.name, remote)
    return Tip(branch.name, local) if local else None


def bases_of(checkout: Checkout, room: Room) -> Bases:
    candidates = refs.default_branch_candidates(checkout)
    prefix, found = candidates[0].removesuffix("HEAD"), refs.default_branch(checkout, candidates)
    own = [HEADS + room.base, prefix + room.base] if room.base else []

    def branch(name: str, commits: dict[str, str]) -> Branch:
        return Branch(name, commits.get(HEADS + name), commits.get(prefix + name))

    default = next((branch(ref.removeprefix(HEADS).removeprefix(prefix), found) for ref in found), None)
    base = branch(room.base, refs.refs_named(checkout, *own)) if own else default
    return Bases(base, default, prefix, [*candidates, *own])
