"""Reading what a move of the default branch has brought, and what it has dropped."""

from collections.abc import Collection
from typing import NamedTuple

from foxroom.git import refs, trees
from foxroom.git.checkout import Checkout
from foxroom.git.history import dropped_commits
from foxroom.git.stamps import refs_stamp
from foxroom.store import layout
from foxroom.store.index import StampCache
from foxroom.store.session import Session


class Move(NamedTuple):
    """How the branch has changed since the last look."""

    tips: list[str]
    old_tips: list[str]  # none if all is to be read anew
    dropped: list[str]  # the commits that it no longer holds

    @property
    def new_commits(self) -> list[str]:
        """Return the new commits as revisions for git. Empty if there are none."""
        return [*self.tips, *(f"^{tip}" for tip in self.old_tips)] if set(self.tips) - set(self.old_tips) else []


def find_move(checkout: Checkout, cache: StampCache) -> Move | None:
    """Ask git how the default branch has moved since the look that the cache holds, and note this look there."""
    seen, candidates = cache.answer, refs.default_branch_candidates(checkout)
    watched = [*candidates, "shallow"]
    stamp = refs_stamp(checkout, watched)  # before the refs are read, so that no move is missed
    tips, ends = sorted(set(refs.default_branch(checkout, candidates).values())), trees.shallow_ends(checkout)
    cache.keep(stamp, {"refs": watched, "tips": tips, "ends": ends})
    if not seen or seen["ends"] != ends:
        return Move(tips, [], [])
    if seen["tips"] == tips:
        return None
    dropped = dropped_commits(checkout, seen["tips"], tips)
    return Move(tips, [], []) if dropped is None else Move(tips, seen["tips"], dropped)


def read_files(session: Session, move: Move) -> set[tuple[str, str]]:
    """Note the versions of files that a move brings or drops, and return their entities."""
    from foxroom.git.file_history import modified_by, versions_in
    from foxroom.store.commit_order import from_the_first_of, rank_commits

    checkout, index = session.checkout, session.ledger.index
    if move.old_tips:
        keys = set(index.among("SELECT room, entity FROM file_versions WHERE commit_id IN (…)", move.dropped))
        index.among("DELETE FROM file_versions WHERE commit_id IN (…)", move.dropped)
    else:
        keys = set(session.timeline.entities_with_pending())
        index.run("DELETE FROM file_versions")
    versions = versions_in(checkout, move.new_commits, layout.ROOMS) if move.new_commits else []
    session.ledger.placements.note_once_committed(one.path for one in versions if layout.is_segment(one.path))
    if modified := set(filter(layout.is_segment, modified_by(versions))):
        from foxroom.store.alterations import look_for_alterations

        look_for_alterations(session.ledger, checkout, modified)
    unranked = move.new_commits if move.old_tips else from_the_first_of(versions, move.tips)
    ranks = rank_commits(index, checkout, unranked) if unranked else {}
    if views := [one for one in versions if layout.is_view(one.path)]:
        from foxroom.features.task_files.history import note_versions

        keys |= note_versions(session, views, ranks)
    return keys


def read_trailers(session: Session, move: Move) -> list[str]:
    """Note the trailers that a move brings or drops, and return the prefixes that are to be looked at."""
    from foxroom.features.tasks.commits import closings_in
    from foxroom.git.log import commits_with_trailers

    index = session.ledger.index
    new = commits_with_trailers(session.checkout, move.new_commits) if move.new_commits else []
    rows = [(prefix, *commit._replace(message=commit.subject)) for prefix, commit in closings_in(new)]
    dropped: Collection[str] = move.dropped
    if not move.old_tips:
        dropped = set(index.column("SELECT id FROM trailers")).difference(commit.id for commit in new)
    gone = index.among("SELECT * FROM trailers WHERE id IN (…)", dropped)
    index.among("DELETE FROM trailers WHERE id IN (…)", dropped)
    index.run_each("INSERT OR IGNORE INTO trailers VALUES (?, ?, ?, ?, ?, ?)", rows)
    if gone:
        from foxroom.features.tasks.trailers import closings_of, take_back_closings

        take_back_closings(session, closings_of(gone))
        return index.column("SELECT prefix FROM trailers")  # another commit may name the same work
    return [row[0] for row in rows]
