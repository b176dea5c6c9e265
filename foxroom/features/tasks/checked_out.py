"""Whether a checkout has the code of some work. Work that has not landed frees others only where it does."""

from foxroom.core.names import same_name
from foxroom.features.members.agent_records import launch_of
from foxroom.features.members.identity import seats
from foxroom.features.tasks.code import is_commit_id
from foxroom.git.checkout import MAIN, Checkout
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


def checkout_of(session: Session, member: str) -> Checkout:
    """Return where a member works: where they were started or joined, and else the main checkout."""
    launch, checkouts = launch_of(session.local, member), [session.checkout, *session.checkout.siblings()]
    seated = [seat["checkout"] for seat in seats(session.local) if same_name(seat["member"], member)]
    theirs = [one for one in checkouts if launch and one.root == launch.folder]
    theirs += [one for name in (*seated, MAIN) for one in checkouts if one.name == name]
    return next(iter(theirs), session.checkout)
