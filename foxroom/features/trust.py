"""`foxroom trust`: accepting what only a stranger's commits hold."""

from typing import NamedTuple

from foxroom.features.revisions import files_at, take_in_files, take_in_trailers
from foxroom.features.task_files.history import keep_edits
from foxroom.git import refs, trees
from foxroom.git.file_history import versions_in
from foxroom.git.program import ask
from foxroom.store import layout, scan
from foxroom.store.session import Session
from foxroom.store.store import Store, refresh


class Trusted(NamedTuple):
    id: str  # the commit
    accepted: int  # events


def trust(store: Store, revision: str | None) -> Trusted:
    """Accept a revision's files or, with no revision, HEAD and the files that are checked out."""
    checkout = store.checkout
    commit = trees.resolve(checkout, revision or "HEAD")
    defaults = sorted(set(refs.default_branch(checkout).values()))
    fork = ask(checkout, "merge-base", commit, *defaults) if defaults else None
    contents = files_at(checkout, commit, fork)
    versions = versions_in(checkout, [commit, *(f"^{tip}" for tip in defaults)], layout.ROOMS)

    def accept(session: Session) -> int:
        before = session.ledger.admitted
        for path, problem in take_in_files(session, commit, contents, versions).items():
            session.warn(f"{path}:{problem}. That file is passed over.")
        keep_edits(session, versions)
        take_in_trailers(session, [commit, *(f"^{tip}" for tip in defaults)], merged=False)
        held = scan.held_changes(session.ledger.index, checkout)
        held.trusted = revision is None
        refresh(session, [held])
        return session.ledger.admitted - before

    return Trusted(commit, store.run(accept))
