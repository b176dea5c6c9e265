"""A room's base, the branch on which its finished work lands."""

from typing import NamedTuple

from foxroom.features.rooms.model import Room
from foxroom.git import refs
from foxroom.git.checkout import Checkout

HEADS = "refs/heads/"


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


def bases_of(checkout: Checkout, room: Room) -> Bases:
    candidates = refs.default_branch_candidates(checkout)
    prefix, found = candidates[0].removesuffix("HEAD"), refs.default_branch(checkout, candidates)
    own = [HEADS + room.base, prefix + room.base] if room.base else []

    def branch(name: str, commits: dict[str, str]) -> Branch:
        return Branch(name, commits.get(HEADS + name), commits.get(prefix + name))

    default = next((branch(ref.removeprefix(HEADS).removeprefix(prefix), found) for ref in found), None)
    base = branch(room.base, refs.refs_named(checkout, *own)) if own else default
    return Bases(base, default, prefix, [*candidates, *own])
