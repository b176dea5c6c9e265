"""Whether a checkout has the code of some work. Work that has not landed frees others only where it does."""

from foxroom.features.tasks.code import is_commit_id
from foxroom.git.stamps import head_stamp, refs_stamp
from foxroom.store.index import StampCache
from foxroom.store.session import Session


def has_commit(session: Session, commit: str | None) -> bool:
    if commit is None or not is_commit_id(commit):
        return False
    checkout = session.checkout
    cache = StampCache(session.ledger.index, f"commits of {checkout.name}")
    stamp = [*head_stamp(checkout), *refs_stamp(checkout, [f"refs/heads/{checkout.plain_branch()}"])]
    known: dict[str, bool] = cache.get(stamp, dict)
    if commit not in known:
        from foxroom.git.trees import is_ancestor

        known[commit] = is_ancestor(checkout, commit, "HEAD")
        cache.keep(stamp, known)
    return known[commit]
